package terms

import (
	"slices"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

func defineTypeTests(l *machine.Library) {
	test := l.DefineTypeTest
	test("atom", term.IsAtom)
	test("number", term.IsNumber)
	test("integer", term.IsInteger)
	test("callable", term.IsCallable)
	test("float", is[term.Float])
	test("string", is[term.String])
	test("compound", is[*term.Compound])
	test("atomic", func(t term.Term) bool { return !is[*term.Var](t) && !is[*term.Compound](t) })
	test("rational", func(t term.Term) bool { return term.IsInteger(t) || is[*term.Rational](t) })
	l.Define("ground", 1, func(m *machine.Machine, args []term.Term) bool { return m.Ground(args[0]) })
	l.Define("blob", 2, blob)
	l.Define("cyclic_term", 1, func(m *machine.Machine, args []term.Term) bool { return isCyclic(m, args[0]) })
	l.Define("acyclic_term", 1, func(m *machine.Machine, args []term.Term) bool { return !isCyclic(m, args[0]) })
}

func is[T term.Term](t term.Term) bool {
	_, ok := t.(T)
	return ok
}

func blob(m *machine.Machine, args []term.Term) bool {
	switch t := args[0].(type) {
	case term.Atom, term.UninternedAtom:
		return m.Unify(args[1], m.Atom("text"))
	case term.EmptyList:
		return m.Unify(args[1], m.Atom("reserved_symbol"))
	case term.Object:
		return m.Unify(args[1], m.Atom(t.Identity().Kind))
	}
	return false
}

// isSmallTree reports whether a plain walk of t soon comes to an end, which shows more cheaply that it has no cycle.
func isSmallTree(m *machine.Machine, t term.Term) bool {
	const maxArguments = 1 << 14
	pending := []term.Term{t}
	for seen := 0; len(pending) > 0; {
		c, ok := term.Deref(pending[len(pending)-1]).(*term.Compound)
		pending = pending[:len(pending)-1]
		if !ok {
			continue
		}
		seen += len(c.Args)
		if seen > maxArguments {
			return false
		}
		m.Spend(len(c.Args))
		for _, arg := range slices.Backward(c.Args) {
			pending = append(pending, arg)
		}
	}
	return true
}

// isCyclic searches depth first on a stack of its own, so no term is too deep for it.
func isCyclic(m *machine.Machine, t term.Term) bool {
	if isSmallTree(m, t) {
		return false
	}
	type visit struct {
		compound *term.Compound
		next     int
	}
	onPath := map[*term.Compound]bool{}
	path := []visit{{compound: m.New(term.Minus, t)}}
	for len(path) > 0 {
		m.Spend(term.WorkPerGas)
		top := &path[len(path)-1]
		if top.next == len(top.compound.Args) {
			onPath[top.compound] = false
			path = path[:len(path)-1]
			continue
		}
		child, ok := term.Deref(top.compound.Args[top.next]).(*term.Compound)
		top.next++
		if !ok {
			continue
		}
		open, seen := onPath[child]
		if open {
			return true
		}
		if !seen {
			m.Spend(2 * term.WorkPerGas)
			onPath[child] = true
			path = append(path, visit{compound: child})
		}
	}
	return false
}
