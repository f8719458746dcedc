package database

import (
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

const globalBytes = 128

// global is a variable of b_setval/2 and nb_setval/2. Its value is nil while it has none.
type global struct {
	name, value term.Term
}

type globalTable struct {
	byName map[term.Term]*global
	order  []*global
	// outer has what a branch started with. It copies a value when it first uses it.
	outer *globalTable
}

var globals = &machine.Local[*globalTable]{New: func(*machine.Machine) *globalTable {
	return &globalTable{byName: map[term.Term]*global{}}
}, Inherit: func(parent *globalTable) *globalTable {
	return &globalTable{byName: map[term.Term]*global{}, outer: parent}
}}

func (t *globalTable) Count(census *term.Census) {
	for _, g := range t.order {
		census.AddBytes(globalBytes)
		census.Add(g.name, g.value)
	}
}

func findGlobal(m *machine.Machine, name term.Term) *global {
	if uninterned, ok := name.(term.UninternedAtom); ok {
		m.Spend(term.LongAtomBytes(uninterned) / 16)
	} else if !term.IsAtom(name) {
		panic(m.TypeError("atom", name))
	}
	table := globals.Of(m)
	if g := table.byName[name]; g != nil {
		return g
	}
	for outer := table.outer; outer != nil; outer = outer.outer {
		if inherited := outer.byName[name]; inherited != nil && inherited.value != nil {
			return table.add(m, name, m.CopyToKeep(inherited.value))
		} else if inherited != nil {
			break
		}
	}
	return nil
}

func (t *globalTable) add(m *machine.Machine, name, value term.Term) *global {
	m.Charge(globalBytes)
	g := &global{name: name, value: value}
	t.byName[name] = g
	t.order = append(t.order, g)
	return g
}

func makeGlobal(m *machine.Machine, name term.Term) *global {
	if g := findGlobal(m, name); g != nil {
		return g
	}
	return globals.Of(m).add(m, name, nil)
}

func (g *global) read(m *machine.Machine, into term.Term) bool {
	return g != nil && g.value != nil && m.Unify(into, g.value)
}

func defineGlobals(l *machine.Library) {
	l.Define("nb_setval", 2, setNonBacktrackable)
	l.Define("nb_linkval", 2, setNonBacktrackable)
	l.Define("b_setval", 2, func(m *machine.Machine, args []term.Term) bool {
		m.Assign(&makeGlobal(m, args[0]).value, args[1])
		return true
	})
	l.Define("nb_getval", 2, getGlobal)
	l.Define("b_getval", 2, getGlobal)
	l.Define("nb_current", 2, currentGlobal)
	l.Define("nb_delete", 1, func(m *machine.Machine, args []term.Term) bool {
		if g := findGlobal(m, args[0]); g != nil {
			m.NoteChange()
			g.value = nil
		}
		return true
	})
}

func setNonBacktrackable(m *machine.Machine, args []term.Term) bool {
	m.NoteChange()
	makeGlobal(m, args[0]).value = m.CopyToKeep(args[1])
	return true
}

func getGlobal(m *machine.Machine, args []term.Term) bool {
	g := findGlobal(m, args[0])
	if g == nil || g.value == nil {
		panic(m.ExistenceError("variable", args[0]))
	}
	return g.read(m, args[1])
}

func currentGlobal(m *machine.Machine, args []term.Term) bool {
	if !term.IsVar(args[0]) {
		return term.IsAtom(args[0]) && findGlobal(m, args[0]).read(m, args[1])
	}
	for outer := globals.Of(m).outer; outer != nil; outer = outer.outer {
		for _, g := range outer.order {
			m.Spend(1)
			findGlobal(m, g.name)
		}
	}
	all := globals.Of(m).order
	return library.Each(m, args, len(all), func(i int) bool {
		return all[i].read(m, args[1]) && m.Unify(args[0], all[i].name)
	})
}
