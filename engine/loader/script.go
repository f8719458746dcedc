package loader

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

var scriptFileName = term.Intern("script_file")

// linkScripts captures the files that script_file/2 facts name.
func (l *loader) linkScripts() {
	for _, clause := range l.Clauses() {
		if args, ok := term.Match(clause.Head, scriptFileName, 2); ok {
			if problem := l.linkScript(args[0], args[1]); problem != "" {
				l.report(clause, clause.Written.Span, Error, problem)
			}
		}
	}
}

func (l *loader) linkScript(name, file term.Term) (problem string) {
	atom, isAtom := name.(term.Atom)
	written, isText := term.Text(file)
	if !isAtom || !isText {
		return `link a script as script_file(name, "path/to/file").`
	}
	for arity := range machine.MaxArity {
		if l.Defined[machine.Key{Name: atom, Arity: arity}] {
			return fmt.Sprintf("%s is the name of a predicate too; give the script another", atom)
		}
	}
	relative := strings.TrimPrefix(path.Clean(written), effect.Workspace+"/")
	if !fs.ValidPath(relative) {
		return "a script must be in or below the skill's folder, since it takes the same place in the workspace"
	}
	if slices.Contains(l.Scripts, relative) {
		return ""
	}
	text, err := l.readText(relative)
	switch {
	case err != nil:
		return fmt.Sprintf("cannot link %s: %v", written, err)
	case !utf8.ValidString(text):
		return written + " is not UTF-8 text; save it as UTF-8, or put it in the workspace"
	}
	l.Scripts = append(l.Scripts, relative)
	return ""
}
