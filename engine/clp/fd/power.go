package fd

import (
	"github.com/durableclause/durableclause/engine/clp/intset"
	"github.com/durableclause/durableclause/engine/term"
)

// power is X ^ Y = Z. A negative Y needs an X of 1 or -1.
type power struct{}

var units = set{intset.Point(intset.Of(-1)), intset.Point(intset.Of(1))}

func (power) propagate(s *solver, x []term.Term) verdict {
	s.Spend(4 * term.WorkPerGas)
	base, result := x[0], x[2]
	switch exponent, known := s.value(x[1]); {
	case term.Deref(base) == term.Integer(1), known && exponent.Is(0):
		return entailedIf(s.fix(result, intset.Of(1)))
	case !known:
		return undecidedIf(s.narrowPower(base, x[1], result))
	case exponent.Is(1):
		return entailedIf(s.equate(base, result))
	case exponent.Sign() < 0 && exponent.Odd():
		return entailedIf(s.restrict(base, units) && s.equate(base, result))
	case exponent.Sign() < 0:
		return entailedIf(s.restrict(base, units) && s.fix(result, intset.Of(1)))
	case !term.IsVar(base):
		return entailedIf(s.fix(result, s.evaluate(powerName, base, x[1])))
	case exponent.Odd():
		return undecidedIf(s.narrowOddPower(base, exponent, result))
	default:
		return undecidedIf(s.narrowEvenPower(base, exponent, result))
	}
}

// signed extends a function on natural numbers to one that is symmetric about the origin.
func (s *solver) signed(f func(s *term.Store, n, degree num) span, n, degree num) span {
	if n.Sign() < 0 {
		return f(s.Store, n.Neg(), degree).Neg()
	}
	return f(s.Store, n, degree)
}

func (s *solver) narrowOddPower(base term.Term, exponent num, result term.Term) bool {
	from := s.bounds(base)
	if !s.clamp(result, intset.Between(s.signed(intset.Power, from.Lo, exponent).Lo, s.signed(intset.Power, from.Hi, exponent).Hi)) {
		return false
	}
	to := s.bounds(result)
	return s.clamp(base, intset.Between(s.signed(intset.Root, to.Lo, exponent).Hi, s.signed(intset.Root, to.Hi, exponent).Lo))
}

func (s *solver) narrowEvenPower(base term.Term, exponent num, result term.Term) bool {
	least := s.leastMagnitude(base)
	most := s.bounds(base).Magnitude()
	if !s.clamp(result, intset.Between(intset.Power(s.Store, least, exponent).Lo, intset.Power(s.Store, most, exponent).Hi)) {
		return false
	}
	to := s.bounds(result)
	least = intset.Root(s.Store, to.Lo, exponent).Hi
	most = intset.Root(s.Store, to.Hi, exponent).Lo
	return s.clamp(base, symmetric(most)) && s.avoid(base, symmetric(least.Prev()))
}

// narrowPower narrows a power whose exponent is not known.
func (s *solver) narrowPower(base, exponent, result term.Term) bool {
	if !s.domain(base).Overlaps(units) && !s.clamp(exponent, atLeast(num{})) {
		return false
	}
	one := intset.Of(1)
	from := s.bounds(base)
	times := s.bounds(exponent)
	reach := symmetric(intset.Power(s.Store, intset.Max(from.Magnitude(), one), intset.Max(times.Hi, num{})).Hi)
	if from.Lo.Sign() > 0 {
		reach.Lo = intset.Power(s.Store, from.Lo, intset.Max(times.Lo, num{})).Lo
	} else if from.Lo.Is(0) {
		reach.Lo = num{}
	}
	if !s.clamp(result, reach) {
		return false
	}
	least := s.leastMagnitude(result)
	most := s.bounds(result).Magnitude()
	allowed := intset.Everything
	if smallest := s.leastMagnitude(base); one.Less(smallest) && most.Finite() {
		allowed.Hi = intset.Log(s.Store, intset.Max(most, one), smallest).Lo
	}
	if one.Less(least) && one.Less(from.Magnitude()) {
		allowed.Lo = intset.Log(s.Store, least, from.Magnitude()).Hi
	}
	return s.clamp(exponent, allowed) && (times.Lo.Sign() <= 0 || s.clamp(base, symmetric(intset.Root(s.Store, most, times.Lo).Lo)))
}
