package terms

import (
	"slices"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

var orderNames = []term.Term{term.Atom('<'), term.Equals, term.Atom('>')}

func defineComparison(l *machine.Library) {
	order := func(name string, least, most int) {
		l.Define(name, 2, func(m *machine.Machine, args []term.Term) bool {
			found := m.Compare(args[0], args[1])
			return least <= found && found <= most
		})
	}
	order("@<", -1, -1)
	order("@=<", -1, 0)
	order("@>", 1, 1)
	order("@>=", 0, 1)
	l.Define("compare", 3, compare)
	l.Define(`\=`, 2, notUnifiable)
	l.Define("=@=", 2, func(m *machine.Machine, args []term.Term) bool { return areVariants(m, args[0], args[1]) })
	l.Define(`\=@=`, 2, func(m *machine.Machine, args []term.Term) bool { return !areVariants(m, args[0], args[1]) })
	l.Define("same_term", 2, func(m *machine.Machine, args []term.Term) bool { return m.SameAtomic(args[0], args[1]) })
	l.Define("subsumes_term", 2, subsumes)
	l.Define("unify_with_occurs_check", 2, unifyWithOccursCheck)
}

func compare(m *machine.Machine, args []term.Term) bool {
	if !term.IsVar(args[0]) && !slices.Contains(orderNames, args[0]) {
		if !term.IsAtom(args[0]) {
			panic(m.TypeError("atom", args[0]))
		}
		panic(m.DomainError("order", args[0]))
	}
	return m.Unify(args[0], orderNames[1+m.Compare(args[1], args[2])])
}

var negationName = term.Intern(`\+`)

func notUnifiable(m *machine.Machine, args []term.Term) bool {
	wakes := false
	unifies := m.Tentatively(func() bool {
		ok := m.Unify(args[0], args[1])
		wakes = len(m.Woken) > 0
		return ok
	})
	if unifies && wakes {
		// A hook may still refuse.
		return m.Call(m.New(negationName, m.New(term.Equals, args[0], args[1])))
	}
	return !unifies
}

// pairwise walks two terms together while they are compounds of the same shape, and gives leaf every other pair.
func pairwise(m *machine.Machine, a, b term.Term, depth int, leaf func(a, b term.Term) bool) bool {
	var spine term.Spine
	for {
		a = term.Deref(a)
		b = term.Deref(b)
		x, ok := a.(*term.Compound)
		y, alsoOK := b.(*term.Compound)
		if !ok || !alsoOK {
			return leaf(a, b)
		}
		if !x.Is(y.Name, len(y.Args)) {
			return false
		}
		last := len(x.Args) - 1
		if last < 0 {
			return true
		}
		m.Follow(&spine, x)
		for i := range last {
			if !pairwise(m, x.Args[i], y.Args[i], m.Descend(depth), leaf) {
				return false
			}
		}
		a = x.Args[last]
		b = y.Args[last]
	}
}

func areVariants(m *machine.Machine, a, b term.Term) bool {
	forth := map[*term.Var]*term.Var{}
	back := map[*term.Var]*term.Var{}
	return pairwise(m, a, b, 0, func(a, b term.Term) bool {
		v, ok := a.(*term.Var)
		w, alsoOK := b.(*term.Var)
		if !ok || !alsoOK {
			return m.SameAtomic(a, b)
		}
		m.Spend(5 * term.WorkPerGas)
		if forth[v] == nil && back[w] == nil {
			forth[v] = w
			back[w] = v
		}
		return forth[v] == w && v.Attributed() == w.Attributed()
	})
}

func subsumes(m *machine.Machine, args []term.Term) bool {
	specific := m.Variables(args[1])
	return m.Tentatively(func() bool {
		if !m.Unify(args[0], args[1]) {
			return false
		}
		distinct := map[*term.Var]bool{}
		for _, v := range specific {
			m.Spend(2 * term.WorkPerGas)
			still, ok := term.Deref(v).(*term.Var)
			if !ok || distinct[still] {
				return false
			}
			distinct[still] = true
		}
		return true
	})
}

func unifyWithOccursCheck(m *machine.Machine, args []term.Term) bool {
	return pairwise(m, args[0], args[1], 0, func(a, b term.Term) bool {
		if term.IsVar(b) {
			a, b = b, a
		}
		if term.IsVar(a) && is[*term.Compound](b) && !m.Walk(b, func(sub term.Term) bool { return sub != a }) {
			return false
		}
		return m.Unify(a, b)
	})
}
