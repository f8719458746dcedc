package fd

import (
	"github.com/durableclause/durableclause/engine/clp/intset"
	"github.com/durableclause/durableclause/engine/term"
)

// quotient is X // Y = Z, or X div Y = Z.
type quotient struct{ floored bool }

func (q quotient) divide(s *term.Store, a, b num) num {
	if q.floored {
		return intset.FloorDiv(s, a, b)
	}
	return intset.TruncDiv(s, a, b)
}

func (q quotient) propagate(s *solver, x []term.Term) verdict {
	if !s.exclude(x[1], num{}) {
		return violated
	}
	dividend := s.bounds(x[0])
	divisor := s.bounds(x[1])
	reach := intset.Nothing
	for _, part := range signedParts(divisor) {
		if !part.Empty() {
			s.Spend(term.WorkPerGas)
			reach = reach.Hull(s.corners(dividend, part, q.divide))
		}
	}
	if reach.Single() {
		return entailedIf(s.fix(x[2], reach.Lo))
	}
	if divisor.Single() {
		return undecidedIf(
			s.restrict(x[2], s.image(x[0], func(p span) span { return s.corners(p, divisor, q.divide) })) &&
				s.restrict(x[0], s.image(x[2], func(p span) span { return q.dividends(s, divisor, p) })))
	}
	if !s.clamp(x[2], reach) {
		return violated
	}
	result := s.bounds(x[2])
	return undecidedIf(s.clamp(x[0], q.dividends(s, divisor, result)) && s.clamp(x[1], q.divisors(s, dividend, divisor, result)))
}

// image returns what f makes of the spans in the domain of x.
func (s *solver) image(x term.Term, f func(span) span) set {
	var spans []span
	for _, p := range s.domain(x) {
		s.Spend(term.WorkPerGas)
		spans = append(spans, f(p))
	}
	return s.union(spans)
}

// dividends returns the range of what gives these results with these divisors.
func (q quotient) dividends(s *solver, divisor, result span) span {
	reach, parts := intset.Nothing, signedParts(divisor)
	if negative := parts[0]; !negative.Empty() {
		reach = q.dividendsOfPositive(s, negative.Neg(), result).Neg()
	}
	if positive := parts[1]; !positive.Empty() {
		reach = reach.Hull(q.dividendsOfPositive(s, positive, result))
	}
	return reach
}

func (q quotient) dividendsOfPositive(s *solver, divisor, result span) span {
	reach := intset.Between(s.scaled(divisor, result.Lo).Lo, s.scaled(divisor, result.Hi.Next()).Hi.Prev())
	if !q.floored && result.Lo.Sign() <= 0 {
		reach.Lo = s.scaled(divisor, result.Lo.Prev()).Lo.Next()
	}
	if !q.floored && result.Hi.Sign() < 0 {
		reach.Hi = s.scaled(divisor, result.Hi).Hi
	}
	return reach
}

// divisors returns a range for the divisor, where the result is known to be far enough from zero.
func (q quotient) divisors(s *solver, dividend, divisor, result span) span {
	reach := intset.Everything
	if result.Lo.Sign() > 0 {
		reach = symmetric(intset.FloorDiv(s.Store, dividend.Magnitude(), result.Lo))
	} else if result.Hi.Sign() < 0 && !q.floored {
		reach = symmetric(intset.FloorDiv(s.Store, dividend.Magnitude(), result.Hi.Neg()))
	}
	if dividend.Lo.Sign() >= 0 && divisor.Lo.Sign() > 0 && result.Hi.Sign() >= 0 {
		reach.Lo = intset.FloorDiv(s.Store, dividend.Lo, result.Hi.Next()).Next()
	}
	return reach
}

// remainder is X rem Y = Z, or X mod Y = Z.
type remainder struct{ floored bool }

func (r remainder) propagate(s *solver, x []term.Term) verdict {
	if !s.exclude(x[1], num{}) {
		return violated
	}
	s.Spend(2 * term.WorkPerGas)
	dividend, divisor := s.bounds(x[0]), s.bounds(x[1])
	if divisor.Single() && dividend.Finite() {
		// While the quotient stays the same, the remainder is the dividend less a constant.
		q := quotient(r)
		if whole := q.divide(s.Store, dividend.Lo, divisor.Lo); whole.Equal(q.divide(s.Store, dividend.Hi, divisor.Lo)) {
			taken := intset.Mul(s.Store, whole, divisor.Lo)
			if dividend.Single() {
				return entailedIf(s.fix(x[2], dividend.Lo.Sub(taken)))
			}
			return undecidedIf(s.restrict(x[2], s.domain(x[0]).Shift(taken.Neg())) && s.restrict(x[0], s.domain(x[2]).Shift(taken)))
		}
	}
	if !s.clamp(x[2], r.reach(dividend, divisor)) {
		return violated
	}
	result, signGiver := s.bounds(x[2]), x[0]
	if r.floored {
		signGiver = x[1]
	}
	ok := s.avoid(x[1], symmetric(s.leastMagnitude(x[2])))
	if result.Lo.Sign() > 0 {
		ok = ok && s.clamp(signGiver, atLeast(result.Lo))
	} else if result.Hi.Sign() < 0 {
		ok = ok && s.clamp(signGiver, atMost(result.Hi))
	}
	if divisor.Single() {
		ok = ok && s.clamp(x[0], s.congruent(s.bounds(x[0]), result, divisor.Lo.Abs()))
	}
	return undecidedIf(ok)
}

func (r remainder) reach(dividend, divisor span) span {
	towardsDividend := dividend.Hull(intset.Point(num{}))
	if !r.floored {
		return symmetric(divisor.Magnitude().Prev()).Intersect(towardsDividend)
	}
	reach := intset.Between(intset.Min(divisor.Lo.Next(), num{}), intset.Max(divisor.Hi.Prev(), num{}))
	if dividend.Lo.Sign() >= 0 {
		reach.Hi = intset.Min(reach.Hi, dividend.Hi)
	}
	if dividend.Hi.Sign() <= 0 {
		reach.Lo = intset.Max(reach.Lo, dividend.Lo)
	}
	return reach
}

// congruent moves the ends of p inwards until each is congruent to one of the residues.
func (s *solver) congruent(p, residues span, modulus num) span {
	width := residues.Hi.Sub(residues.Lo)
	if p.Lo.Finite() {
		if past := intset.Mod(s.Store, p.Lo.Sub(residues.Lo), modulus); width.Less(past) {
			p.Lo = p.Lo.Add(modulus.Sub(past))
		}
	}
	if p.Hi.Finite() {
		if past := intset.Mod(s.Store, p.Hi.Sub(residues.Lo), modulus); width.Less(past) {
			p.Hi = p.Hi.Sub(past.Sub(width))
		}
	}
	return p
}
