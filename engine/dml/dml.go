// Package dml holds the predicates that make Prolog into DML: those that talk
// to models, tools and people. Each reaches the host by suspending the machine
// on an effect.Request.
package dml

import (
	"embed"
	"slices"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

//go:embed *.pl
var prolog embed.FS

// Part is DML's own predicates.
var Part = library.Part{Title: "DML", Prolog: prolog, Modules: []string{"filesex"}, Define: func(l *machine.Library) {
	defineLoading(l)
	defineParams(l)
	defineEvents(l)
	defineMemory(l)
	defineFacts(l)
	defineScopes(l)
	defineChoices(l)
	defineTasks(l)
	defineCompletions(l)
	defineExec(l)
	defineSchemas(l)
	defineJudgments(l)
	definePaths(l)
	definePatterns(l)
	defineTime(l)
	defineFiles(l)
	defineMedia(l)
	defineFanOut(l)
	defineRows(l)

	for arity := 1; arity <= 1+maxOutputs; arity++ {
		l.Reserve(machine.Key{Name: term.Intern("task"), Arity: arity})
	}
	l.Reserve(machine.Key{Name: term.Intern("exec"), Arity: 2})
	l.Reserve(machine.Key{Name: term.Intern("answer"), Arity: 1})
}}

// define adds a builtin that works on the run's session.
func define(l *machine.Library, name string, arity int, builtin func(s *Session, args []term.Term) bool) {
	l.Define(name, arity, func(m *machine.Machine, args []term.Term) bool { return builtin(sessions.Of(m), args) })
}

// AsksModel reports whether DML's predicates of this name call a model.
func AsksModel(name term.Atom) bool {
	names := []string{"task", "prompt", "llm", "sample_token", "choose", "rate", "verify", "probability", "holds", "judge"}
	return slices.Contains(names, name.String())
}
