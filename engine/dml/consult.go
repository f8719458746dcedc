package dml

import (
	"embed"
	"io/fs"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

//go:embed consult/*.pl
var consultSources embed.FS

// Consulting is the predicates that load files. They also work in the loader's own machine, which has no session.
var Consulting = func() library.Part {
	folder, _ := fs.Sub(consultSources, "consult")
	return library.Part{Title: "Loading files", Prolog: folder, Define: defineConsulting, Since: version.Modules}
}()

func defineConsulting(l *machine.Library) {
	l.Define("$source_file", 1, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[0], m.String(sourceFile(m)))
	})
	l.Define("$open_captured", 4, openCaptured)
	l.Define("$has_source", 2, hasSource)
	l.Define("$directive_context", 3, directiveContext)
}

// newSession is called for a DML goal in a machine that has no session, which is the loader's.
func newSession(*machine.Machine) *Session {
	panic(&term.LimitError{Resource: "effects", Message: "parameters, models, tools, files and the clock are there only in a run"})
}

func unitOf(m *machine.Machine) *loader.Unit {
	if evaluator := loader.Evaluating.Of(m); evaluator != nil {
		return evaluator.Unit
	}
	return sessions.Of(m).unit
}

// sourceFile returns the file that paths are taken from: that of the current goal.
func sourceFile(m *machine.Machine) string {
	if site := m.Site(); site != nil {
		return site.File
	}
	return unitOf(m).Files[0].Source.Name
}

// openCaptured is '$open_captured'(+From, +Spec, -File, -Modules). Modules lists the one that the file declares, if any.
// It fails for a file that was not there at submit.
func openCaptured(m *machine.Machine, args []term.Term) bool {
	from, _ := term.Text(args[0])
	spec, isPath := loader.SpecText(m.Store, args[1])
	unit := unitOf(m)
	m.Spend(len(unit.Files))
	file := unit.Find(from, spec)
	if !isPath || file == nil {
		return false
	}
	// The loader gives its own machine the clauses itself.
	open := &openFile{Handle: term.Handle{Kind: "file"}}
	if loader.Evaluating.Of(m) == nil {
		open = sessions.Of(m).openFile(file)
	}
	modules := term.Nil
	if file.IsModule {
		modules = m.List(machine.ModuleName(m.Store, file.Module))
	}
	return m.Unify(args[2], open) && m.Unify(args[3], modules)
}

// hasSource is '$has_source'(+From, +Spec).
func hasSource(m *machine.Machine, args []term.Term) bool {
	from, _ := term.Text(args[0])
	spec, isPath := loader.SpecText(m.Store, args[1])
	if evaluator := loader.Evaluating.Of(m); evaluator != nil && isPath {
		evaluator.Probe(from, spec)
	}
	unit := unitOf(m)
	m.Spend(len(unit.Files))
	return isPath && unit.HasSource(from, spec)
}

// directiveContext is '$directive_context'(-Module, -File, -Line). It fails unless a file that was there at submit is loading.
func directiveContext(m *machine.Machine, args []term.Term) bool {
	unify := func(module term.Atom, file string, line int) bool {
		return m.Unify(args[0], machine.ModuleName(m.Store, module)) && m.Unify(args[1], m.Atom(file)) && m.Unify(args[2], term.Integer(line))
	}
	if evaluator := loader.Evaluating.Of(m); evaluator != nil {
		clause := evaluator.Clause
		at := clause.File.Source.Position(clause.Written.Span.Start)
		return unify(clause.Module, at.File, at.Line)
	}
	site, ok := term.Deref(sessions.Of(m).directive).(*machine.Site)
	return ok && unify(site.Module, site.File, site.Line)
}
