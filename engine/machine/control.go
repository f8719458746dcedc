package machine

import (
	"cmp"
	"slices"

	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/internal/ordered"
)

const maxCallArguments = 11

func defineControl(l *Library) {
	reserve := func(name string, builtin Builtin, args ...MetaArg) {
		l.Define(name, len(args), builtin)
		l.DeclareMeta(term.Intern(name), args...)
		l.Reserve(Key{Name: term.Intern(name), Arity: len(args)})
	}
	for extra := range maxCallArguments {
		reserve("call", call, append([]MetaArg{MetaArg(extra)}, slices.Repeat([]MetaArg{Data}, extra)...)...)
	}
	reserve("catch", catch, CalledGoal, Data, CalledGoal)
	reserve("throw", throw, Data)
	reserve(":", callInModule, Data, InspectedGoal)
	l.DeclareQualified(Key{Name: term.Colon, Arity: 2})
	reserve("$watch_cleanup", watchCleanup, Data, Data)
	reserve(notDetName.String(), func(m *Machine, _ []term.Term) bool { panic(m.determinismError("fail")) })
	reserve("$cleanup_if_done", cleanupIfDone, Data)

	// Goals that are compiled in place are predicates too, for call/N.
	l.Define("=", 2, func(m *Machine, args []term.Term) bool { return m.Unify(args[0], args[1]) })
	l.Define("is", 2, func(m *Machine, args []term.Term) bool {
		value := arith.Eval(m.Store, args[1])
		return m.Unify(args[0], value) || arith.IsShownBy(m.Store, value, args[0])
	})
	l.is = l.predicate(isKey)
	for _, key := range sortedKeys(tests) {
		test := tests[key]
		l.Define(key.Name.String(), key.Arity, func(m *Machine, args []term.Term) bool {
			return m.holds(test, args[0], args[len(args)-1])
		})
		l.comparisons[test] = l.predicate(key)
	}
}

func compiledInPlace() []Key { return sortedKeys(constructs) }

func sortedKeys[V testKind | construct](table map[Key]V) []Key {
	return ordered.KeysBy(table, func(a, b Key) int { return cmp.Compare(a.String(), b.String()) })
}

func call(m *Machine, args []term.Term) bool { return m.Call(args[0], args[1:]...) }

func callInModule(m *Machine, args []term.Term) bool {
	if !term.IsAtom(args[0]) {
		panic(m.TypeError("module", args[0]))
	}
	return m.Call(m.New(term.Colon, args...))
}

func (m *Machine) determinismError(found string) *term.Thrown {
	return m.Error("determinism_error", m.NewVar(), m.Atom("det"), m.Atom(found), m.Atom("guard_in_caller"))
}

// watchCleanup is '$watch_cleanup'(+Goal, -Choice): Goal runs when the choice made here goes away.
func watchCleanup(m *Machine, args []term.Term) bool {
	m.cleanups++
	m.pushWithArgs(cleanupChoice, args[0])
	return m.Unify(args[1], term.Integer(len(m.choices)-1))
}

// cleanupIfDone is '$cleanup_if_done'(+Choice): it runs the cleanup now if no choice was left since.
func cleanupIfDone(m *Machine, args []term.Term) bool {
	if at := len(m.choices) - 1; args[0] == term.Integer(at) && m.top().kind == cleanupChoice {
		return m.Call(m.takeCleanup(at))
	}
	return true
}
