package check

import (
	"slices"

	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/term"
)

// This file says which library predicates reach files.

var (
	// fileReaders bind their second argument to text from files, or to their names.
	fileReaders = []string{
		"read_file", "read_file_to_string", "read_file_to_codes", "read_file_to_terms", "csv_read_file", "csv_read_file_row",
		"directory_files", "directory_member", "expand_file_name",
	}
	// documentReaders are file readers, unless their first argument is string(Text).
	documentReaders = []string{
		"load_structure", "load_xml", "load_html", "load_sgml", "load_xml_file", "load_html_file", "load_sgml_file", "yaml_read",
	}
	// fileWriters has open, whatever its mode.
	fileWriters = []string{
		"open", "write_file", "append_file", "csv_write_file", "save_image", "copy_file", "rename_file",
		"make_directory", "make_directory_path", "delete_file", "delete_directory", "delete_directory_contents", "delete_directory_and_contents",
	}
	otherFileGoals = []string{"phrase_from_file", "read_media", "exists_file", "exists_directory", "access_file", "size_file", "time_file"}
	// readingTools are the host tools that never change a file.
	readingTools = []string{"read_document", "pi_workspace_list", "validate_dml", "web_search", "news_search", "ask_user"}

	stringSourceName = term.Intern("string")
)

// usesFiles also counts a closure, as in maplist(delete_file, Files).
func (c *checker) usesFiles(goal loader.Goal) bool {
	key, isKnown := goal.Key()
	if !isKnown || c.unit.Defined[key] || !c.unit.Library().Has(key) {
		return false
	}
	name := key.Name.String()
	return readsFile(name, goal.Args()) || slices.Contains(fileWriters, name) || slices.Contains(otherFileGoals, name)
}

// ChangesFiles reports whether a skill has a goal that may change its workspace. It does not see goals that are built while the skill runs.
func ChangesFiles(unit *loader.Unit, tools []HostTool) bool {
	c := newChecker(unit, Options{Tools: tools})
	for _, clause := range c.clauses {
		for goal := range unit.Goals(clause) {
			if c.changesFiles(goal) {
				return true
			}
		}
	}
	return false
}

func (c *checker) changesFiles(goal loader.Goal) bool {
	key, isKnown := goal.Key()
	if !isKnown || c.unit.Defined[key] || !c.unit.Library().Has(key) {
		return false
	}
	if name := key.Name.String(); name != "exec" {
		return name == "run_script" || slices.Contains(fileWriters, name)
	}
	if goal.Extra > 0 {
		return true
	}
	call, _ := c.readToolCall(goal.Args()[0])
	if call.name == urlFetch {
		return call.arguments["save_to"] != nil
	}
	return !slices.Contains(readingTools, call.name)
}

func readsFile(name string, args []term.Term) bool {
	if slices.Contains(documentReaders, name) {
		return len(args) == 0 || !isGivenText(args[0])
	}
	return slices.Contains(fileReaders, name)
}

// isGivenText reports whether a document's source is string(Text), and so no worse than that text.
func isGivenText(source term.Term) bool {
	_, ok := term.Match(source, stringSourceName, 1)
	return ok
}
