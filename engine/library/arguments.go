package library

import (
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// Int returns an argument that must be an integer of ordinary size.
func Int(m *machine.Machine, t term.Term) int {
	switch n := term.Deref(t).(type) {
	case term.Integer:
		return int(n)
	case *term.BigInt:
		panic(m.RepresentationError("int64_t"))
	}
	panic(m.TypeError("integer", t))
}

// AtomName returns the name of an argument that must be an atom.
func AtomName(m *machine.Machine, t term.Term) string { return atomName(m.Store, t) }

func atomName(s *term.Store, t term.Term) string {
	name, ok := term.AtomText(term.Deref(t))
	if !ok {
		panic(s.TypeError("atom", t))
	}
	return name
}

// Each makes a builtin try the solutions numbered 0 to count-1. Bind nothing before calling it.
func Each(m *machine.Machine, args []term.Term, count int, try func(i int) bool) bool {
	if count <= 1 {
		return count == 1 && try(0)
	}
	i := -1
	return m.Solutions(args, func() (ok, more bool) {
		i++
		return try(i), i+1 < count
	})
}

// Bool returns an argument, or the value of an option, that must be true or false.
func Bool(m *machine.Machine, t term.Term) bool {
	truth, ok := parseBool(t)
	if !ok {
		panic(m.TypeError("bool", t))
	}
	return truth
}

func parseBool(t term.Term) (truth, ok bool) {
	name, _ := term.AtomText(term.Deref(t))
	truth = name == "true" || name == "on"
	return truth, truth || name == "false" || name == "off"
}
