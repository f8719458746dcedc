package markup

import (
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

type dialect uint8

const (
	sgml dialect = iota
	xml
	html
)

// spacing says what happens to the white space in text. Its values are those of the option space.
type spacing string

const (
	// sgmlSpace drops a line break just after a start tag and just before an end tag.
	sgmlSpace spacing = "sgml"
	// defaultSpace also makes one space of each run of white space, and removeSpace also trims.
	defaultSpace spacing = "default"
	removeSpace  spacing = "remove"
	// preserveSpace drops only the white space in an element that cannot hold text, and strictSpace none.
	preserveSpace spacing = "preserve"
	strictSpace   spacing = "strict"
)

type readOptions struct {
	dialect dialect
	// space is empty for the dialect's own.
	space               spacing
	textForm, valueForm text.Form

	namespaces, keepPrefix, qualifyAttributes bool
	// prefixes are the namespaces in force from the start, and entities the entities, each by name.
	prefixes, entities map[string]string

	useDefaults, numbersAsIntegers, ignoreDoctype bool

	// maxErrors is negative for no limit.
	maxErrors int
	quiet     bool
	// file and firstLine say where the text came from, in messages.
	file      string
	firstLine int
}

const supportedForReading = "dialect(sgml|xml|xmlns|html|html4|html5|xhtml|xhtml5) space(sgml|preserve|default|remove|strict) " +
	"cdata(atom|string) attribute_value(atom|string) keep_prefix(Bool) qualify_attributes(Bool) xmlns(Text) " +
	"defaults(Bool) number(token|integer) ignore_doctype(Bool) max_errors(Integer) syntax_errors(quiet|print|style) " +
	"file(Text) line(Integer) dtd(html) shorttag(false) parse(file) encoding(utf8|utf-8|UTF-8)"

var (
	entityName = term.Intern("entity")
	xmlnsName  = term.Intern("xmlns")
)

func readOptionsOf(m *machine.Machine, predicate string, list term.Term) *readOptions {
	const defaultMaxErrors = 50
	o := &readOptions{prefixes: map[string]string{}, entities: map[string]string{}, useDefaults: true, maxErrors: defaultMaxErrors, firstLine: 1}
	switch predicate {
	case "load_xml":
		o.dialect = xml
	case "load_html":
		o.dialect = html
	}
	hasHTMLRules := o.dialect == html
	for name, value := range (library.Options{Predicate: predicate, Supported: supportedForReading}).Read(m, o.takeDefinitions(m, list)) {
		word, _ := term.Text(value)
		switch name {
		case "dialect":
			o.setDialect(word)
		case "dtd":
			hasHTMLRules = true
		case "space":
			o.space = spacing(word)
		case "cdata":
			o.textForm, _ = text.FormNamed(word)
		case "attribute_value":
			o.valueForm, _ = text.FormNamed(word)
		case "keep_prefix":
			o.keepPrefix = library.Bool(m, value)
		case "qualify_attributes":
			o.qualifyAttributes = library.Bool(m, value)
		case "xmlns":
			o.prefixes[""] = word
		case "defaults":
			o.useDefaults = library.Bool(m, value)
		case "number":
			o.numbersAsIntegers = word == "integer"
		case "ignore_doctype":
			o.ignoreDoctype = library.Bool(m, value)
		case "max_errors":
			o.maxErrors = library.Int(m, value)
		case "syntax_errors":
			o.quiet = word == "quiet"
		case "file":
			o.file = word
		case "line":
			o.firstLine = library.Int(m, value)
		}
	}
	if hasHTMLRules && o.dialect == sgml {
		o.dialect = html
	}
	return o
}

func (o *readOptions) setDialect(name string) {
	o.namespaces = name == "xmlns"
	switch name {
	case "sgml":
		o.dialect = sgml
	case "xml", "xmlns":
		o.dialect = xml
	default:
		o.dialect = html
	}
}

// takeDefinitions reads the options of two arguments, and returns the others.
func (o *readOptions) takeDefinitions(m *machine.Machine, list term.Term) term.Term {
	options, isList := m.AsList(list)
	if !isList {
		return list
	}
	var others []term.Term
	for _, option := range options {
		if args, ok := term.Match(option, entityName, 2); ok {
			o.entities[text.Of(m, args[0])] = text.Of(m, args[1])
		} else if args, ok := term.Match(option, xmlnsName, 2); ok {
			o.prefixes[text.Of(m, args[0])] = text.Of(m, args[1])
		} else {
			others = append(others, option)
		}
	}
	return m.List(others...)
}
