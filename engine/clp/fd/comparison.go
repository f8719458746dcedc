package fd

import (
	"cmp"

	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/clp/intset"
	"github.com/durableclause/durableclause/engine/term"
)

const maxPlainDepth = 4

// comparison relates sign*(left-right) + offset to zero.
type comparison struct {
	name         term.Atom
	sign, offset int
	relation     relation
}

var comparisons = []comparison{
	{name: term.Intern("#="), sign: 1, offset: 0, relation: isZero},
	{name: term.Intern(`#\=`), sign: 1, offset: 0, relation: notZero},
	{name: term.Intern("#=<"), sign: 1, offset: 0, relation: notPositive},
	{name: term.Intern("#<"), sign: 1, offset: 1, relation: notPositive},
	{name: term.Intern("#>="), sign: -1, offset: 0, relation: notPositive},
	{name: term.Intern("#>"), sign: -1, offset: 1, relation: notPositive},
}

func comparisonNamed(name term.Term) (comparison, bool) {
	for _, c := range comparisons {
		if name == c.name {
			return c, true
		}
	}
	return comparison{}, false
}

// compare makes the boolean truth say whether two expressions are defined and compare in this way.
func (s *solver) compare(c comparison, left, right, truth term.Term) bool {
	p := parser{solver: s, guarded: term.Deref(truth) != yes}
	if !p.guarded {
		if holds, plain := s.comparePlain(c, left, right); plain {
			return holds
		}
	}
	if distance, ok := term.Match(left, absName, 1); ok && c.relation == notZero && !p.guarded && term.IsInteger(term.Deref(right)) {
		return p.avoidDistance(distance[0], s.integer(right))
	}
	difference := polynomial{
		variables:    s.fewVariables[:0],
		coefficients: s.fewCoefficients[:0],
		constant:     intset.Of(c.offset),
	}
	p.add(&difference, intset.Of(c.sign), left, 0)
	p.add(&difference, intset.Of(-c.sign), right, 0)
	if len(p.conditions) == 0 {
		return !p.failed && s.relate(&difference, c.relation, truth)
	}
	holds := p.holds(&difference, c.relation)
	return !p.failed && s.conjoin(append(p.conditions, holds), truth)
}

// comparePlain is the short cut for a comparison that is/2 or </2 could have made, and says if this is one.
func (s *solver) comparePlain(c comparison, left, right term.Term) (holds, plain bool) {
	y, known := s.smallValue(right, maxPlainDepth)
	if !known {
		return false, false
	}
	if c.relation == isZero && term.IsVar(left) {
		return s.fix(left, intset.Of(int(y))), true
	}
	x, known := s.smallValue(left, maxPlainDepth)
	switch order := cmp.Compare(x, y); c.relation {
	case isZero:
		return order == 0, known
	case notZero:
		return order != 0, known
	default:
		return c.sign*order+c.offset <= 0, known
	}
}

// smallValue returns the value of a shallow expression of +, - and *, if it is ground and fits in 64 bits.
func (s *solver) smallValue(t term.Term, depth int) (term.Integer, bool) {
	s.Spend(1)
	c, ok := term.Deref(t).(*term.Compound)
	if !ok || len(c.Args) != 2 || depth == 0 {
		n, ok := term.Deref(t).(term.Integer)
		return n, ok
	}
	x, ok := s.smallValue(c.Args[0], depth-1)
	if !ok {
		return 0, false
	}
	switch y, ok := s.smallValue(c.Args[1], depth-1); {
	case ok && c.Name == plusName:
		return arith.AddSmall(x, y)
	case ok && c.Name == term.Minus:
		return arith.SubtractSmall(x, y)
	case ok && c.Name == timesName:
		return arith.MultiplySmall(x, y)
	}
	return 0, false
}

// avoidDistance posts abs(expression) #\= n as two disequations, which prune inside domains.
func (p *parser) avoidDistance(expression term.Term, n num) bool {
	above := p.sum(expression, 0)
	if n.Sign() < 0 {
		p.declare(p.named(above))
		return !p.failed
	}
	below := &polynomial{constant: n}
	below.addAll(p.solver, intset.Of(1), above)
	above.constant = above.constant.Sub(n)
	return !p.failed && p.relate(above, notZero, yes) && p.relate(below, notZero, yes)
}

func sum(s *solver, args []term.Term) bool {
	return s.compareSum(s.variables(args[0]), func(int) num { return intset.Of(1) }, args[1], args[2])
}

func scalarProduct(s *solver, args []term.Term) bool {
	coefficients, x := s.integers(args[0]), s.variables(args[1])
	return len(coefficients) == len(x) && s.compareSum(x, func(i int) num { return coefficients[i] }, args[2], args[3])
}

func (s *solver) integers(list term.Term) []num {
	items := s.Items(list)
	s.Charge(len(items) * numBytes)
	values := make([]num, len(items))
	for i, item := range items {
		values[i] = s.integer(item)
	}
	return values
}

func (s *solver) compareSum(x []term.Term, coefficient func(i int) num, operator, right term.Term) bool {
	c, ok := comparisonNamed(operator)
	switch {
	case term.IsVar(operator):
		panic(s.InstantiationError())
	case !ok:
		panic(s.DomainError("scalar_product_relation", operator))
	}
	difference := &polynomial{constant: intset.Of(c.offset)}
	for i := range x {
		difference.add(s, intset.Mul(s.Store, intset.Of(c.sign), coefficient(i)), x[i])
	}
	p := parser{solver: s}
	p.add(difference, intset.Of(-c.sign), right, 0)
	return !p.failed && s.relate(difference, c.relation, yes)
}
