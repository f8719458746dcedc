package dml

import (
	"fmt"

	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

func defineLoading(l *machine.Library) {
	define(l, "$open_skill", 1, func(s *Session, args []term.Term) bool {
		s.loadRemembered()
		return s.Unify(args[0], s.openFile(s.unit.Files[0]))
	})
	l.Define("$next_directive", 3, func(m *machine.Machine, args []term.Term) bool {
		return loader.Evaluating.Of(m) == nil && sessions.Of(m).nextDirective(args)
	})
	define(l, "$enter_directive", 1, func(s *Session, args []term.Term) bool {
		s.Assign(&s.directive, args[0])
		return true
	})
	define(l, "$directive_failed", 0, func(s *Session, _ []term.Term) bool { return s.warnOfDirective("this directive failed") })
	define(l, "$enter_skill", 0, (*Session).enterSkill)
}

// openFile is a source file whose clauses are being added to the database.
type openFile struct {
	term.Handle
	rest, deferred []*loader.Clause
}

func (s *Session) openFile(file *loader.File) *openFile {
	open := &openFile{Handle: term.Handle{Kind: "file"}}
	if !s.consulted[file] {
		s.consulted[file] = true
		open.rest = file.Clauses
	}
	return open
}

// nextDirective is '$next_directive'(+File, -Site, -Goal). It adds the clauses up to the directive, and fails at the end.
func (s *Session) nextDirective(args []term.Term) bool {
	file := args[0].(*openFile)
	for len(file.rest) > 0 {
		clause := file.rest[0]
		file.rest = file.rest[1:]
		if clause.Code != nil {
			s.Install(clause.Code)
		}
		switch {
		case clause.Tool != nil:
			s.tools = append(s.tools, clause.Tool)
		case clause.Deferred:
			file.deferred = append(file.deferred, clause)
		case clause.Goal != nil:
			return s.Unify(args[1], clause.Site) && s.Unify(args[2], clause.Goal)
		}
	}
	if len(file.deferred) == 0 {
		return false
	}
	clause := file.deferred[0]
	file.deferred = file.deferred[1:]
	return s.Unify(args[1], clause.Site) && s.Unify(args[2], clause.Goal)
}

func (s *Session) warnOfDirective(message string) bool {
	site := term.Deref(s.directive).(*machine.Site)
	s.warnings = append(s.warnings, loader.NewProblem(s.unit.File(site.File).Source, site.Offset, loader.Warning, message))
	s.emit(Event{Type: Log, Content: fmt.Sprintf("%s: warning: %s", site.Place(), message)})
	return true
}

// Warnings returns what went wrong in the directives run so far.
func (s *Session) Warnings() loader.Problems { return s.warnings }

func (s *Session) enterSkill([]term.Term) bool {
	args := make([]term.Term, len(s.settings.Args))
	for i, arg := range s.settings.Args {
		args[i] = s.fromJSON(arg)
	}
	s.SetSite(nil)
	s.ForgetFailures()
	seeded := &memory{}
	for _, message := range s.settings.Messages {
		seeded = s.remember(seeded, message)
	}
	return s.setMemory(seeded) && s.compactMemory(func() bool { return s.Call(s.settings.Entry, args...) }, BeforeUserMessage)
}

// fromJSON returns the term for a value from outside the run.
func (s *Session) fromJSON(data []byte) term.Term {
	value, err := jsonterm.Decode(s.Store, data)
	if err != nil {
		panic(s.Explain(s.Error("syntax_error", s.Atom("json")), err.Error()))
	}
	return value
}
