package machine

import (
	"math"

	"github.com/durableclause/durableclause/engine/term"
)

type patternKind uint8

const (
	// constant is used as it is. So are the three kinds after it, which are quicker to match or to rule out.
	constant patternKind = iota
	uninternedAtom
	atomConstant
	emptyList
	// freshSlot is a variable's first use, boundSlot a later one, and unused its only one.
	freshSlot
	boundSlot
	unused
	// template is kept as a term, which is smaller, and copied for each use, since setarg/3 may change it.
	template

	// structure is a compound. So are the kinds after it.
	structure
	// freshArguments has only new variables, in a row of slots.
	freshArguments
	// openPair is like [Known|New].
	openPair
)

// pattern is a term of a clause, ready to be matched against or built.
type pattern struct {
	kind patternKind
	// operation is what a structure does to small integers.
	operation operation
	// skip is how many of the patterns after this one need no matching.
	skip  uint8
	slot  int32
	name  term.Atom
	value term.Term
	args  []pattern
}

func constantPattern(t term.Term) pattern {
	switch value := t.(type) {
	case term.Atom:
		return pattern{kind: atomConstant, name: value, value: t}
	case term.UninternedAtom:
		return pattern{kind: uninternedAtom, value: t}
	case term.EmptyList:
		return pattern{kind: emptyList, value: t}
	}
	return pattern{value: t}
}

// specialise gives a structure whose last argument is a variable the quickest kind that fits it.
func (p *pattern) specialise() {
	first := p.args[0].slot
	isRow := true
	for i := range p.args {
		isRow = isRow && p.args[i].kind == freshSlot && p.args[i].slot == first+int32(i)
	}
	switch {
	case isRow:
		p.kind = freshArguments
		p.slot = first
	case len(p.args) == 2 && p.args[1].kind == freshSlot:
		p.kind = openPair
	}
	markSkips(p.args)
}

func markSkips(patterns []pattern) {
	for i := len(patterns) - 2; i >= 0; i-- {
		if next := &patterns[i+1]; next.kind == unused && next.skip < math.MaxUint8 {
			patterns[i].skip = next.skip + 1
		}
	}
}

// build returns the term that p stands for.
func (m *Machine) build(p *pattern, vars []term.Term) term.Term {
	switch p.kind {
	case constant, uninternedAtom, atomConstant, emptyList:
		return p.value
	case boundSlot:
		return vars[p.slot]
	case freshSlot:
		v := m.ReusableVar()
		vars[p.slot] = v
		return v
	case unused:
		return m.ReusableVar()
	case template:
		return m.ReusableCopy(p.value.(*term.Compound))
	}
	if len(p.args) == 2 && p.args[1].kind == freshSlot {
		pair, rest := m.ReusablePair(p.name, m.argument(&p.args[0], vars))
		vars[p.args[1].slot] = rest
		return pair
	}
	root := m.ReusableCompound(p.name, len(p.args))
	for c := root; ; {
		patterns := p.args
		args := c.Args[:len(patterns)]
		last := len(patterns) - 1
		for i := range last {
			args[i] = m.argument(&patterns[i], vars)
		}
		p = &patterns[last]
		if p.kind != structure {
			args[last] = m.argument(p, vars)
			return root
		}
		c = m.ReusableCompound(p.name, len(p.args))
		args[last] = c
	}
}

// argument is build, small enough to be inlined for the commonest kind.
func (m *Machine) argument(p *pattern, vars []term.Term) term.Term {
	if p.kind == boundSlot {
		return vars[p.slot]
	}
	return m.build(p, vars)
}

// match unifies the first of p with t, building only the parts that t lacks.
func (m *Machine) match(p []pattern, t term.Term, vars []term.Term) bool {
	if p[0].kind == freshSlot {
		vars[p[0].slot] = t
		return true
	}
	return m.matchAll(p[:1], []term.Term{t}, vars)
}

// matchAll matches each pattern with the term at its place.
func (m *Machine) matchAll(patterns []pattern, terms, vars []term.Term) bool {
	for next := 0; next < len(patterns); {
		p := &patterns[next]
		t := terms[next]
		next += 1 + int(p.skip)
		if p.kind == freshSlot {
			vars[p.slot] = t
			continue
		}
		if p.kind == unused {
			continue
		}
		t = term.Deref(t)
		if v, isVar := t.(*term.Var); isVar {
			switch p.kind {
			case boundSlot, constant:
				// Either may be this very variable.
				m.Unify(m.argument(p, vars), v)
			case openPair:
				pair, rest := m.ReusablePair(p.name, m.argument(&p.args[0], vars))
				vars[p.args[1].slot] = rest
				m.Bind(v, pair)
			default:
				m.Bind(v, m.build(p, vars))
			}
			continue
		}
		if p.kind < structure {
			if !m.matchLeaf(p, t, vars) {
				return false
			}
			continue
		}
		c, isCompound := t.(*term.Compound)
		switch {
		case !isCompound || c.Name != p.name || len(c.Args) != len(p.args):
			return false
		case p.kind == freshArguments:
			for i, arg := range c.Args {
				vars[int(p.slot)+i] = arg
			}
		case next >= len(patterns):
			// A long list must not take Go's stack.
			patterns = p.args
			terms = c.Args
			next = 0
		case !m.matchAll(p.args, c.Args, vars):
			return false
		}
	}
	return true
}

// matchLeaf matches a pattern that is no structure with a dereferenced term that is no variable.
func (m *Machine) matchLeaf(p *pattern, t term.Term, vars []term.Term) bool {
	switch p.kind {
	case atomConstant:
		atom, ok := t.(term.Atom)
		return ok && atom == p.name
	case emptyList:
		_, ok := t.(term.EmptyList)
		return ok
	case boundSlot:
		return m.Unify(vars[p.slot], t)
	case template:
		return m.Unify(m.build(p, vars), t)
	}
	return m.Unify(p.value, t)
}
