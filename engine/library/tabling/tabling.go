// Package tabling remembers the answers of predicates, so that each call's clauses run once and recursion over cycles ends.
//
// It is SLG resolution with local scheduling. The first call of a variant runs all its clauses before it returns an
// answer. A call of a table that is still being filled takes the answers so far, and then waits, as a consumer, for
// more. Tables that depend on each other are found as in Tarjan's algorithm. The oldest of them resumes consumers until
// none has an answer left, and then all are complete.
package tabling

import (
	"embed"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

var (
	//go:embed tabling.pl
	prolog embed.FS
	//go:embed version1.pl
	prologOfVersion1 embed.FS
)

var modules = []string{"tabling", "tables"}

// Part is table/1 and the predicates on tables.
var Part = library.Part{Title: "Tabling", Define: define, Prolog: prolog, Modules: modules, Since: version.Tabling}

// Version1 is Part for the runs that table by iteration.
var Version1 = library.Part{Title: "Tabling", Define: defineIteration, Prolog: prologOfVersion1, Modules: modules, Until: version.Tabling}

func define(l *machine.Library) {
	on := func(name string, arity int, builtin func(*tables, []term.Term) bool) {
		l.Define(name, arity, func(m *machine.Machine, args []term.Term) bool { return builtin(tablesOf(m), args) })
		// Tables copy what they keep, and capturing a continuation keeps its terms.
		l.DeclareStateless(machine.Key{Name: term.Intern(name), Arity: arity})
	}
	on("$table", 2, (*tables).declare)
	on("$untable", 1, (*tables).undeclare)
	on("$is_tabled", 1, func(ts *tables, args []term.Term) bool { return ts.predicateOf(args[0]) != nil })
	on("$table_clauses", 2, (*tables).runClauses)
	on("$table_add", 1, (*tables).add)
	on("$table_replace", 1, (*tables).replace)
	on("$table_resume", 0, (*tables).resumeAll)
	on("$table_end", 0, (*tables).end)
	on("$table_abandon", 1, (*tables).abandon)
	on("$table_answers", 2, func(ts *tables, args []term.Term) bool {
		t := object[*table](ts.Machine, args[0])
		return ts.consume(t, ts.asAnswer(t, args[1]))
	})
	on("$tables", 2, (*tables).list)
	on("abolish_all_tables", 0, (*tables).abolishAll)
	on("abolish_table_subgoals", 1, (*tables).abolishSubgoals)
	qualified := func(name string, arity int) {
		l.DeclareQualified(machine.Key{Name: term.Intern(name), Arity: arity}, 0)
	}
	qualified("table", 1)
	qualified("untable", 1)
	qualified("current_table", 2)
	qualified("abolish_table_subgoals", 1)
}

// object returns an argument that must be an object that this package made.
func object[T term.Object](m *machine.Machine, t term.Term) T {
	found, ok := t.(T)
	if !ok {
		panic(m.TypeError("table", t))
	}
	return found
}
