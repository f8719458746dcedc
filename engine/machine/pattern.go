package machine

import "github.com/durableclause/durableclause/engine/term"

type patternKind uint8

const (
	// constant is used as it is.
	constant patternKind = iota
	// freshSlot is a variable's first use, boundSlot a later one, and unused its only one.
	freshSlot
	boundSlot
	unused
	structure
	// largeGround is kept as a term, which is smaller, and copied for each use, since setarg/3 may change it.
	largeGround
)

// pattern is a term of a clause, ready to be matched against or built.
type pattern struct {
	kind  patternKind
	slot  int32
	name  term.Atom
	value term.Term
	args  []pattern
}

// build returns the term that p stands for.
func (m *Machine) build(p *pattern, vars []term.Term) term.Term {
	switch p.kind {
	case constant:
		return p.value
	case boundSlot:
		return vars[p.slot]
	case freshSlot:
		v := m.NewVar()
		vars[p.slot] = v
		return v
	case unused:
		return m.NewVar()
	case largeGround:
		return m.Copy(p.value)
	}
	if len(p.args) == 2 && p.args[1].kind == freshSlot {
		pair, rest := m.OpenPair(p.name, m.argument(&p.args[0], vars))
		vars[p.args[1].slot] = rest
		return pair
	}
	root := m.Alloc(p.name, len(p.args))
	for c := root; ; {
		last := len(p.args) - 1
		for i := range last {
			c.Args[i] = m.argument(&p.args[i], vars)
		}
		p = &p.args[last]
		if p.kind != structure {
			c.Args[last] = m.argument(p, vars)
			return root
		}
		tail := m.Alloc(p.name, len(p.args))
		c.Args[last] = tail
		c = tail
	}
}

// argument is build, small enough to be inlined for the commonest kind.
func (m *Machine) argument(p *pattern, vars []term.Term) term.Term {
	if p.kind == boundSlot {
		return vars[p.slot]
	}
	return m.build(p, vars)
}

// match unifies p with t, building only the parts that t lacks.
func (m *Machine) match(p *pattern, t term.Term, vars []term.Term) bool {
	for p.kind == structure {
		t = term.Deref(t)
		c, ok := t.(*term.Compound)
		if !ok {
			v, ok := t.(*term.Var)
			if ok {
				m.Bind(v, m.build(p, vars))
			}
			return ok
		}
		patterns, args := p.args, c.Args
		if c.Name != p.name || len(args) != len(patterns) {
			return false
		}
		last := len(patterns) - 1
		for i := range last {
			if arg := &patterns[i]; arg.kind == freshSlot {
				vars[arg.slot] = args[i]
			} else if arg.kind != unused && !m.match(arg, args[i], vars) {
				return false
			}
		}
		p = &patterns[last]
		t = args[last]
	}
	switch p.kind {
	case freshSlot:
		vars[p.slot] = t
	case boundSlot:
		return m.Unify(vars[p.slot], t)
	case constant:
		return m.Unify(p.value, t)
	case largeGround:
		return m.Unify(m.Copy(p.value), t)
	}
	return true
}
