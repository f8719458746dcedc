package fd

import (
	"slices"

	"github.com/durableclause/durableclause/engine/clp/intset"
	"github.com/durableclause/durableclause/engine/term"
)

// relation is how a sum compares with zero.
type relation uint8

const (
	isZero relation = iota
	notZero
	notPositive
)

// linear relates to zero the sum of a constant and of its operands times their coefficients.
type linear struct {
	coefficients []num
	constant     num
	relation     relation
}

func (l *linear) Count(c *term.Census) {
	c.AddBytes(ruleBytes + l.constant.ExtraBytes())
	for _, coefficient := range l.coefficients {
		c.AddBytes(numBytes + coefficient.ExtraBytes())
	}
}

func (l *linear) clone() *linear {
	return &linear{coefficients: slices.Clone(l.coefficients), constant: l.constant, relation: l.relation}
}

// negated returns the constraint that holds exactly when l does not.
func (l *linear) negated() *linear {
	switch l.relation {
	case isZero:
		return &linear{coefficients: l.coefficients, constant: l.constant, relation: notZero}
	case notZero:
		return &linear{coefficients: l.coefficients, constant: l.constant, relation: isZero}
	}
	opposite := &linear{
		coefficients: make([]num, len(l.coefficients)),
		constant:     l.constant.Neg().Next(),
		relation:     notPositive,
	}
	for i, coefficient := range l.coefficients {
		opposite.coefficients[i] = coefficient.Neg()
	}
	return opposite
}

// openTerm is an unbound operand, its coefficient, and the range of their product.
type openTerm struct {
	x           term.Term
	coefficient num
	reach       span
}

// total is a sum from which a term can be taken out again, even an infinite one.
type total struct {
	finite     num
	infinities int
}

func (t *total) add(n num) {
	if n.Finite() {
		t.finite = t.finite.Add(n)
	} else {
		t.infinities++
	}
}

// without returns the sum of the other terms, or otherwise if that is infinite.
func (t total) without(n, otherwise num) num {
	switch {
	case t.infinities == 0:
		return t.finite.Sub(n)
	case t.infinities == 1 && !n.Finite():
		return t.finite
	}
	return otherwise
}

// sumState is what the current domains say about a linear sum.
type sumState struct {
	open []openTerm
	// settled is the sum of all that is not open.
	settled   num
	low, high total
}

func (l *linear) sumState(s *solver, x []term.Term) sumState {
	v := sumState{open: s.open[:0], settled: l.constant}
	s.Spend(len(x) * (3 + l.constant.ExtraBytes()/8))
	for i, coefficient := range l.coefficients {
		d, n := s.read(x[i])
		if d == nil {
			v.settled = v.settled.Add(intset.Mul(s.Store, coefficient, n))
			continue
		}
		reach := s.scaled(d.bounds, coefficient)
		v.low.add(reach.Lo)
		v.high.add(reach.Hi)
		v.open = append(v.open, openTerm{x: x[i], coefficient: coefficient, reach: reach})
	}
	v.low.add(v.settled)
	v.high.add(v.settled)
	s.open = v.open
	return v
}

func (v *sumState) reach() span {
	return intset.Between(v.low.without(num{}, intset.Inf), v.high.without(num{}, intset.Sup))
}

// root returns the value of the first open operand that cancels what is settled, if there is one.
func (v *sumState) root(s *solver) (num, bool) {
	coefficient := v.open[0].coefficient
	wanted := v.settled.Neg()
	n := intset.FloorDiv(s.Store, wanted, coefficient)
	return n, intset.Mul(s.Store, n, coefficient).Equal(wanted)
}

// paired reports whether the sum is zero just when two operands, or one and the other's negative, differ by a constant.
func (v *sumState) paired() bool {
	return len(v.open) == 2 && v.open[0].coefficient.Abs().Equal(v.open[1].coefficient.Abs())
}

func (s *solver) scaled(p span, by num) span {
	lo := intset.Mul(s.Store, p.Lo, by)
	hi := intset.Mul(s.Store, p.Hi, by)
	if by.Sign() < 0 {
		lo, hi = hi, lo
	}
	return intset.Between(lo, hi)
}

// unscaled returns the integers whose product with by is in p.
func (s *solver) unscaled(p span, by num) span {
	if by.Sign() < 0 {
		p.Lo, p.Hi = p.Hi, p.Lo
	}
	return intset.Between(intset.CeilDiv(s.Store, p.Lo, by), intset.FloorDiv(s.Store, p.Hi, by))
}

func (l *linear) propagate(s *solver, x []term.Term) verdict {
	if merged, ok := l.merged(s, x); ok {
		return entailedIf(s.relate(merged, l.relation, yes))
	}
	v := l.sumState(s, x)
	switch l.relation {
	case isZero:
		return v.makeZero(s)
	case notZero:
		return v.avoidZero(s)
	}
	switch reach := v.reach(); {
	case reach.Lo.Sign() > 0:
		return violated
	case reach.Hi.Sign() <= 0:
		return entailed
	case len(v.open) == 1:
		return entailedIf(v.narrow(s, false))
	}
	return undecidedIf(v.narrow(s, false))
}

// merged returns the sum with like terms collected, if unification has made two operands one.
func (l *linear) merged(s *solver, x []term.Term) (*polynomial, bool) {
	if !s.aliased {
		return nil, false
	}
	p, unbound := &polynomial{constant: l.constant}, 0
	for i, coefficient := range l.coefficients {
		p.add(s, coefficient, x[i])
		if term.IsVar(x[i]) {
			unbound++
		}
	}
	return p, len(p.variables) < unbound
}

func (v *sumState) makeZero(s *solver) verdict {
	switch {
	case !v.reach().Contains(num{}):
		return violated
	case len(v.open) == 0:
		return entailed
	case len(v.open) == 1:
		n, ok := v.root(s)
		return entailedIf(ok && s.fix(v.open[0].x, n))
	case !v.paired():
		return undecidedIf(v.narrow(s, true))
	}
	x, y := v.open[0], v.open[1]
	offset, ok := v.root(s)
	switch {
	case !ok:
		return violated
	case x.coefficient.Equal(y.coefficient):
		return undecidedIf(s.restrict(x.x, s.domain(y.x).Neg().Shift(offset)) && s.restrict(y.x, s.domain(x.x).Neg().Shift(offset)))
	case offset.Is(0):
		return entailedIf(s.equate(x.x, y.x))
	}
	return undecidedIf(s.restrict(x.x, s.domain(y.x).Shift(offset)) && s.restrict(y.x, s.domain(x.x).Shift(offset.Neg())))
}

func (v *sumState) avoidZero(s *solver) verdict {
	switch len(v.open) {
	case 0:
		return entailedIf(!v.settled.Is(0))
	case 1:
		n, ok := v.root(s)
		return entailedIf(!ok || s.exclude(v.open[0].x, n))
	}
	return undecided
}

// narrow bounds each term so that the sum can be at most zero, and if exactly is set, at least zero.
func (v *sumState) narrow(s *solver, exactly bool) bool {
	s.Spend(3 * len(v.open))
	for _, t := range v.open {
		room := atMost(v.low.without(t.reach.Lo, intset.Inf).Neg())
		if exactly {
			room.Lo = v.high.without(t.reach.Hi, intset.Sup).Neg()
		}
		if (room.Hi.Less(t.reach.Hi) || t.reach.Lo.Less(room.Lo)) && !s.clamp(t.x, s.unscaled(room, t.coefficient)) {
			return false
		}
	}
	return true
}

// decide says whether the current domains settle l, and changes nothing.
func (l *linear) decide(s *solver, x []term.Term) verdict {
	v := l.sumState(s, x)
	reach := v.reach()
	switch {
	case l.relation == notPositive && reach.Hi.Sign() <= 0:
		return entailed
	case l.relation == notPositive:
		return undecidedIf(reach.Lo.Sign() <= 0)
	case !v.mayBeZero(s):
		return entailedIf(l.relation == notZero)
	case len(v.open) == 0:
		return entailedIf(l.relation == isZero)
	}
	return undecided
}

func (v *sumState) mayBeZero(s *solver) bool {
	switch {
	case !v.reach().Contains(num{}):
		return false
	case len(v.open) == 1:
		n, ok := v.root(s)
		return ok && s.allows(v.open[0].x, n)
	case v.paired() && v.settled.Is(0) && !v.open[0].coefficient.Equal(v.open[1].coefficient):
		return s.domain(v.open[0].x).Overlaps(s.domain(v.open[1].x))
	}
	return true
}
