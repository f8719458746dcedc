package fd

import (
	"github.com/durableclause/durableclause/engine/clp/intset"
	"github.com/durableclause/durableclause/engine/term"
)

var (
	no, yes term.Term = term.Integer(0), term.Integer(1)

	booleans = intset.Between(intset.Of(0), intset.Of(1))

	notName        = term.Intern(`#\`)
	andName        = term.Intern(`#/\`)
	equivalentName = term.Intern("#<==>")
	inName         = term.Intern("in")
	tuplesInName   = term.Intern("tuples_in")
)

// connective relates constant + left*P + right*Q to zero, for the truths P and Q of its arguments.
type connective struct {
	name                  term.Atom
	constant, left, right int
	relation              relation
}

var connectives = []connective{
	{name: equivalentName, constant: 0, left: 1, right: -1, relation: isZero},
	{name: notName, constant: 0, left: 1, right: -1, relation: notZero},
	{name: term.Intern("#==>"), constant: 0, left: 1, right: -1, relation: notPositive},
	{name: term.Intern("#<=="), constant: 0, left: -1, right: 1, relation: notPositive},
	{name: term.Intern(`#\/`), constant: 1, left: -1, right: -1, relation: notPositive},
	{name: andName, constant: 2, left: -1, right: -1, relation: notPositive},
}

func (s *solver) newBoolean() term.Term {
	v := s.NewVar()
	s.clamp(v, booleans)
	return v
}

// reify makes the boolean truth say whether a formula holds.
func (s *solver) reify(formula, truth term.Term, depth int) bool {
	s.Spend(term.WorkPerGas)
	formula = term.Deref(formula)
	depth = s.Descend(depth)
	if term.IsVar(formula) || formula == no || formula == yes {
		return s.equate(formula, truth)
	}
	c, ok := formula.(*term.Compound)
	switch {
	case !ok:
	case c.Is(markName, 1), c.Is(oldMarkName, 1):
		return s.equate(c.Args[0], truth)
	case c.Is(notName, 1):
		opposite, ok := s.truthOf(c.Args[0], depth)
		return ok && s.relate(s.combination(-1, 1, truth, 1, opposite), isZero, yes)
	case c.Is(inName, 2):
		s.declare(c.Args[0])
		inside := s.parseDomain(c.Args[1])
		s.post(&membership{inside: inside, outside: inside.Complement()}, onDomain, cheap, c.Args[0], truth)
		return true
	case c.Is(tuplesInName, 2):
		return s.reifyTuples(c.Args[0], c.Args[1], truth)
	case len(c.Args) == 2:
		if comparison, ok := comparisonNamed(c.Name); ok {
			return s.compare(comparison, c.Args[0], c.Args[1], truth)
		}
		for _, connective := range connectives {
			if connective.name == c.Name {
				return s.connect(connective, c.Args[0], c.Args[1], truth, depth)
			}
		}
	}
	panic(s.DomainError("clpfd_reifiable_expression", formula))
}

// truthOf returns a boolean that says whether a formula holds.
func (s *solver) truthOf(formula term.Term, depth int) (term.Term, bool) {
	if term.IsVar(formula) {
		return formula, s.clamp(formula, booleans)
	}
	truth := s.newBoolean()
	return truth, s.reify(formula, truth, depth)
}

func (s *solver) connect(c connective, left, right, truth term.Term, depth int) bool {
	if term.Deref(truth) == yes {
		switch c.name {
		case andName:
			return s.reify(left, yes, depth) && s.reify(right, yes, depth)
		case equivalentName:
			if term.IsVar(right) {
				left, right = right, left
			}
			shared, ok := s.truthOf(left, depth)
			return ok && s.reify(right, shared, depth)
		}
	}
	p, ok := s.truthOf(left, depth)
	if !ok {
		return false
	}
	q, ok := s.truthOf(right, depth)
	return ok && s.relate(s.combination(c.constant, c.left, p, c.right, q), c.relation, truth)
}

// conjoin makes truth say whether all of these booleans are 1.
func (s *solver) conjoin(all []term.Term, truth term.Term) bool {
	return s.atLeastTrue(len(all), all, truth)
}

func (s *solver) atLeastTrue(count int, among []term.Term, truth term.Term) bool {
	missing := &polynomial{constant: intset.Of(count)}
	for _, each := range among {
		missing.add(s, intset.Of(-1), each)
	}
	return s.relate(missing, notPositive, truth)
}

// reified makes its last operand say whether a linear constraint holds on the others.
type reified struct{ holds, fails *linear }

func (r *reified) Count(c *term.Census) {
	c.AddHolder(r.holds)
	c.AddHolder(r.fails)
}

func (s *solver) postReified(l linear, x []term.Term, truth term.Term) {
	on := onDomain
	if l.relation == notPositive {
		on = onBounds
	}
	holds := l.clone()
	s.post(&reified{holds: holds, fails: holds.negated()}, on, cheap, append(x, truth)...)
}

func (r *reified) propagate(s *solver, x []term.Term) verdict {
	x, truth := x[:len(x)-1], x[len(x)-1]
	if n, known := s.value(truth); known && n.Is(0) {
		return r.fails.propagate(s, x)
	} else if known {
		return r.holds.propagate(s, x)
	}
	if merged, ok := r.holds.merged(s, x); ok {
		return entailedIf(s.relate(merged, r.holds.relation, truth))
	}
	switch r.holds.decide(s, x) {
	case entailed:
		return entailedIf(s.equate(truth, yes))
	case violated:
		return entailedIf(s.equate(truth, no))
	default:
		return undecided
	}
}

// membership makes its second operand say whether the first is in a set.
type membership struct{ inside, outside set }

func (m *membership) Count(c *term.Census) { c.AddBytes(m.inside.Bytes() + m.outside.Bytes()) }

func (m *membership) propagate(s *solver, x []term.Term) verdict {
	switch truth, known := s.value(x[1]); {
	case known && truth.Is(0):
		return entailedIf(s.restrict(x[0], m.outside))
	case known:
		return entailedIf(s.restrict(x[0], m.inside))
	case !s.domain(x[0]).Overlaps(m.inside):
		return entailedIf(s.equate(x[1], no))
	case !s.domain(x[0]).Overlaps(m.outside):
		return entailedIf(s.equate(x[1], yes))
	}
	return undecided
}
