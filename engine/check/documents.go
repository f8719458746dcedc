package check

import "github.com/durableclause/durableclause/engine/term"

// documentReaders bind their second argument to what they read from their first, which may be a file.
var documentReaders = []string{
	"load_structure", "load_xml", "load_html", "load_sgml", "load_xml_file", "load_html_file", "load_sgml_file", "yaml_read",
}

var stringSourceName = term.Intern("string")

// isGivenText reports whether a document's source is string(Text), and so no worse than that text.
func isGivenText(source term.Term) bool {
	_, ok := term.Match(source, stringSourceName, 1)
	return ok
}
