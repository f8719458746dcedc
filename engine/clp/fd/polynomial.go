package fd

import (
	"slices"

	"github.com/durableclause/durableclause/engine/clp/intset"
	"github.com/durableclause/durableclause/engine/term"
)

const (
	numBytes = 16
	// minIndexed is the number of variables from which a polynomial keeps an index.
	minIndexed = 16
)

// polynomial is a linear sum being put together, with each variable once.
type polynomial struct {
	variables    []term.Term
	coefficients []num
	constant     num
	index        map[term.Term]int
}

// add adds a multiple of a variable or integer.
func (p *polynomial) add(s *solver, coefficient num, x term.Term) {
	s.Spend(term.WorkPerGas + (coefficient.ExtraBytes()+p.constant.ExtraBytes())/8)
	if n, ok := s.value(x); ok {
		p.constant = p.constant.Add(intset.Mul(s.Store, coefficient, n))
		return
	}
	x = term.Deref(x)
	if at := p.find(x); at >= 0 {
		p.coefficients[at] = p.coefficients[at].Add(coefficient)
		return
	}
	s.Allocated(2 * numBytes)
	s.Spend(term.WorkPerGas)
	if p.variables == nil {
		p.variables = make([]term.Term, 0, 3)
		p.coefficients = make([]num, 0, 3)
	}
	p.variables = append(p.variables, x)
	p.coefficients = append(p.coefficients, coefficient)
}

func (p *polynomial) find(x term.Term) int {
	if len(p.variables) < minIndexed {
		return slices.Index(p.variables, x)
	}
	if p.index == nil {
		p.index = map[term.Term]int{}
	}
	for at := len(p.index); at < len(p.variables); at++ {
		p.index[p.variables[at]] = at
	}
	if at, ok := p.index[x]; ok {
		return at
	}
	return -1
}

func (p *polynomial) addAll(s *solver, factor num, q *polynomial) {
	p.constant = p.constant.Add(intset.Mul(s.Store, factor, q.constant))
	for i, x := range q.variables {
		p.add(s, intset.Mul(s.Store, factor, q.coefficients[i]), x)
	}
}

// dropZeros removes the variables that have cancelled out. They must still be integers.
func (p *polynomial) dropZeros(s *solver) {
	kept := 0
	for i, x := range p.variables {
		if p.coefficients[i].Is(0) {
			s.declare(x)
			continue
		}
		p.variables[kept] = x
		p.coefficients[kept] = p.coefficients[i]
		kept++
	}
	p.variables = p.variables[:kept]
	p.coefficients = p.coefficients[:kept]
	p.index = nil
}

// reduced returns the constraint on p, divided by the common factor of its coefficients.
func (p *polynomial) reduced(s *solver, r relation) linear {
	p.dropZeros(s)
	var factor num
	for _, coefficient := range p.coefficients {
		factor = intset.GCD(s.Store, coefficient, factor)
		if factor.Is(1) {
			break
		}
	}
	if factor.Less(intset.Of(2)) {
		return linear{coefficients: p.coefficients, constant: p.constant, relation: r}
	}
	divisible := r == notPositive || intset.Mod(s.Store, p.constant, factor).Is(0)
	for i, coefficient := range p.coefficients {
		p.coefficients[i] = intset.FloorDiv(s.Store, coefficient, factor)
	}
	if !divisible {
		for _, x := range p.variables {
			s.declare(x)
		}
		p.variables = nil
		return linear{coefficients: nil, constant: intset.Of(1), relation: r}
	}
	return linear{coefficients: p.coefficients, constant: intset.CeilDiv(s.Store, p.constant, factor), relation: r}
}

// relate makes the boolean truth say whether p stands in a relation to zero. It uses p up.
func (s *solver) relate(p *polynomial, r relation, truth term.Term) bool {
	l := p.reduced(s, r)
	switch n, known := s.value(truth); {
	case !known:
		s.postReified(l, p.variables, truth)
		return true
	case n.Is(0):
		return s.postLinear(*l.negated(), p.variables)
	}
	return s.postLinear(l, p.variables)
}

func (s *solver) postLinear(l linear, x []term.Term) bool {
	if len(x) <= 1 {
		// One pass settles it, so plain arithmetic makes no propagator.
		ok := l.propagate(s, x) != violated
		if ok && len(x) == 1 {
			s.declare(x[0])
		}
		return ok
	}
	switch {
	case l.relation != notZero:
		s.post(l.clone(), onBounds, cheap, x...)
	case len(x) == 2 && l.coefficients[0].Is(1) && l.coefficients[1].Is(-1):
		s.postDifference(x[0], x[1], l.constant)
	case len(x) == 2 && l.coefficients[0].Is(-1) && l.coefficients[1].Is(1):
		s.postDifference(x[1], x[0], l.constant)
	default:
		s.post(l.clone(), onValue, cheap, x...)
	}
	return true
}

// named returns a variable or integer that equals p. It uses p up.
func (s *solver) named(p *polynomial) term.Term {
	p.dropZeros(s)
	switch {
	case len(p.variables) == 0:
		return p.constant.Term()
	case len(p.variables) == 1 && p.constant.Is(0) && p.coefficients[0].Is(1):
		return p.variables[0]
	}
	name := s.NewVar()
	p.add(s, intset.Of(-1), name)
	s.post(&linear{coefficients: p.coefficients, constant: p.constant, relation: isZero}, onBounds, cheap, p.variables...)
	return name
}

// combination returns constant + a*x + b*y.
func (s *solver) combination(constant, a int, x term.Term, b int, y term.Term) *polynomial {
	p := &polynomial{constant: intset.Of(constant)}
	p.add(s, intset.Of(a), x)
	p.add(s, intset.Of(b), y)
	return p
}
