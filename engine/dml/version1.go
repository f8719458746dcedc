package dml

import (
	"embed"
	"io/fs"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

//go:embed version1/version1.pl
var version1 embed.FS

// Version1 loads files as the first version did: into one module, going on after a directive that throws.
var Version1 = func() library.Part {
	folder, _ := fs.Sub(version1, "version1")
	return library.Part{Prolog: folder, Until: version.Modules, Define: func(l *machine.Library) {
		define(l, "$open_consulted", 2, func(s *Session, args []term.Term) bool {
			file := s.unit.Find(sourceFile(s.Machine), s.text(args[0]))
			return file != nil && s.Unify(args[1], s.openFile(file))
		})
		define(l, "$directive_threw", 1, func(s *Session, args []term.Term) bool {
			return s.warnOfDirective("in this directive: " + library.Describe(s.Store, args[0]))
		})
	}}
}()
