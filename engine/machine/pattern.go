package machine

import (
	"math"

	"github.com/durableclause/durableclause/engine/term"
)

type patternKind uint8

const (
	// constant is used as it is. So are the two kinds after it, which are quicker to match.
	constant patternKind = iota
	atomConstant
	emptyList
	// freshSlot is a variable's first use, boundSlot a later one, and unused its only one.
	freshSlot
	boundSlot
	unused
	// template is kept as a term, which is smaller, and copied for each use, since setarg/3 may change it.
	template

	// structure is a compound. The kinds after it are the usual list cells, [New|New] and [Known|New].
	structure
	freshPair
	openPair
)

// pattern is a term of a clause, ready to be matched against or built.
type pattern struct {
	kind patternKind
	// operation is what a structure does to small integers.
	operation operation
	slot      int32
	name      term.Atom
	value     term.Term
	args      []pattern
}

func constantPattern(t term.Term) pattern {
	switch value := t.(type) {
	case term.Atom:
		return pattern{kind: atomConstant, name: value, value: t}
	case term.EmptyList:
		return pattern{kind: emptyList, value: t}
	}
	return pattern{value: t}
}

// pairKind returns the kind of a structure of two arguments.
func pairKind(p *pattern) patternKind {
	switch {
	case p.args[1].kind != freshSlot:
		return structure
	case p.args[0].kind == freshSlot:
		return freshPair
	}
	return openPair
}

// lowestSlot returns the lowest slot that p reads or writes, or math.MaxInt32.
func (p *pattern) lowestSlot() int {
	lowest := math.MaxInt32
	for ; p.kind >= structure; p = &p.args[len(p.args)-1] {
		for i := range len(p.args) - 1 {
			lowest = min(lowest, p.args[i].lowestSlot())
		}
	}
	if p.kind == freshSlot || p.kind == boundSlot {
		return min(lowest, int(p.slot))
	}
	return lowest
}

// canBuildInPlace reports whether no argument uses a slot that an earlier one has been written to.
func canBuildInPlace(args []pattern) bool {
	for i := range args {
		if args[i].lowestSlot() < i {
			return false
		}
	}
	return true
}

// build returns the term that p stands for.
func (m *Machine) build(p *pattern, vars []term.Term) term.Term {
	switch p.kind {
	case constant, atomConstant, emptyList:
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
	case freshPair, openPair:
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
	for i := 0; i < len(patterns); i++ {
		p := &patterns[i]
		if p.kind == unused {
			continue
		}
		t := terms[i]
		if p.kind == freshSlot {
			vars[p.slot] = t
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
		case p.kind == freshPair:
			vars[p.args[0].slot] = c.Args[0]
			vars[p.args[1].slot] = c.Args[1]
		case i == len(patterns)-1:
			// A long list must not take Go's stack.
			patterns = p.args
			terms = c.Args
			i = -1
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
