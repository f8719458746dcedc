package control

import (
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

var attName = term.Intern("att")

func defineAttributes(l *machine.Library) {
	l.Define("attvar", 1, func(_ *machine.Machine, args []term.Term) bool {
		v, ok := args[0].(*term.Var)
		return ok && v.Attributed()
	})
	l.Define("put_attr", 3, func(m *machine.Machine, args []term.Term) bool {
		m.PutAttribute(unbound(m, args[0]), module(m, args[1]), args[2])
		return true
	})
	l.Define("get_attr", 3, func(m *machine.Machine, args []term.Term) bool {
		v, ok := args[0].(*term.Var)
		if !ok {
			return false
		}
		value, ok := v.Attribute(module(m, args[1]))
		return ok && m.Unify(args[2], value)
	})
	l.Define("del_attr", 2, func(m *machine.Machine, args []term.Term) bool {
		if v, ok := args[0].(*term.Var); ok && v.Attributed() {
			m.PutAttribute(v, module(m, args[1]), nil)
		}
		return true
	})
	l.Define("get_attrs", 2, func(m *machine.Machine, args []term.Term) bool {
		v, ok := args[0].(*term.Var)
		// The variable's own chain is not handed out: setarg/3 could make it endless.
		return ok && v.Attributed() && m.Unify(args[1], rebuildChain(m, v.Attributes(), 0))
	})
	l.Define("put_attrs", 2, func(m *machine.Machine, args []term.Term) bool {
		m.SetAttributes(unbound(m, args[0]), rebuildChain(m, args[1], 0))
		return true
	})
	l.Define("term_attvars", 2, termAttvars)
	l.Define("unifiable", 3, unifiable)
}

func unbound(m *machine.Machine, t term.Term) *term.Var {
	v, ok := t.(*term.Var)
	if !ok {
		panic(m.Error("uninstantiation_error", t))
	}
	return v
}

func module(m *machine.Machine, t term.Term) term.Term {
	if !term.IsAtom(t) {
		panic(m.TypeError("atom", t))
	}
	return t
}

func rebuildChain(m *machine.Machine, chain term.Term, depth int) term.Term {
	if term.Deref(chain) == term.Nil {
		return term.Nil
	}
	att, ok := term.Match(chain, attName, 3)
	if !ok {
		panic(m.TypeError("attributes", chain))
	}
	return m.New(attName, module(m, term.Deref(att[0])), att[1], rebuildChain(m, att[2], m.Descend(depth)))
}

// termAttvars finds the attributed variables of a term, and of their attributes in turn.
func termAttvars(m *machine.Machine, args []term.Term) bool {
	var found []term.Term
	seen := map[*term.Var]bool{}
	visit := func(t term.Term) bool {
		if v, ok := t.(*term.Var); ok && v.Attributed() && !seen[v] {
			seen[v] = true
			found = append(found, v)
		}
		return true
	}
	m.Walk(args[0], visit)
	for i := 0; i < len(found); i++ {
		m.Walk(found[i].(*term.Var).Attributes(), visit)
	}
	return m.Unify(args[1], m.List(found...))
}

// unifiable lists the bindings that would make two terms equal, newest first.
func unifiable(m *machine.Machine, args []term.Term) bool {
	bindings := term.Nil
	var unify func(a, b term.Term, depth int) bool
	unify = func(a, b term.Term, depth int) bool {
		var spine term.Spine
		for {
			a = term.Deref(a)
			b = term.Deref(b)
			x, ok := a.(*term.Compound)
			y, alsoOK := b.(*term.Compound)
			if !ok || !alsoOK {
				break
			}
			if sameShape := x.Is(y.Name, len(y.Args)); !sameShape || x == y || len(x.Args) == 0 {
				return sameShape
			}
			m.Follow(&spine, x)
			last := len(x.Args) - 1
			for i := range last {
				if !unify(x.Args[i], y.Args[i], m.Descend(depth)) {
					return false
				}
			}
			a = x.Args[last]
			b = y.Args[last]
		}
		if !m.Unify(a, b) {
			return false
		}
		if term.Deref(a) == a {
			a, b = b, a
		}
		if term.Deref(a) != a {
			m.Spend(2 * term.WorkPerGas)
			bindings = m.Cons(m.New(term.Equals, a, b), bindings)
		}
		return true
	}
	return m.Tentatively(func() bool { return unify(args[0], args[1], 0) }) && m.Unify(args[2], bindings)
}
