package fd

import (
	"slices"

	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/clp/intset"
	"github.com/durableclause/durableclause/engine/term"
)

// absolute is abs(X) = Z.
type absolute struct{}

func (absolute) propagate(s *solver, x []term.Term) verdict {
	if n, ok := s.value(x[0]); ok {
		return entailedIf(s.fix(x[1], n.Abs()))
	}
	s.Spend(6 * term.WorkPerGas)
	return undecidedIf(s.restrict(x[1], s.domain(x[0]).Abs()) && s.restrict(x[0], s.domain(x[1]).Mirrored()))
}

// extreme is max(X, Y) = Z, or min(X, Y) = Z.
type extreme struct{ least bool }

func (e extreme) propagate(s *solver, x []term.Term) verdict {
	// The minimum is the maximum seen in a mirror.
	view := func(p span) span {
		if e.least {
			return p.Neg()
		}
		return p
	}
	a := view(s.bounds(x[0]))
	b := view(s.bounds(x[1]))
	result := view(s.bounds(x[2]))
	switch {
	case !b.Lo.Less(a.Hi):
		return entailedIf(s.equate(x[2], x[1]))
	case !a.Lo.Less(b.Hi):
		return entailedIf(s.equate(x[2], x[0]))
	}
	forA, forB := atMost(result.Hi), atMost(result.Hi)
	if b.Hi.Less(result.Lo) {
		forA = result
	}
	if a.Hi.Less(result.Lo) {
		forB = result
	}
	reach := intset.Between(intset.Max(a.Lo, b.Lo), intset.Max(a.Hi, b.Hi))
	return undecidedIf(s.clamp(x[2], view(reach)) && s.clamp(x[0], view(forA)) && s.clamp(x[1], view(forB)))
}

// bitwise is a function of is/2 that is worked out once its arguments are known.
type bitwise struct{ name term.Atom }

func (b bitwise) propagate(s *solver, x []term.Term) verdict {
	args, result := x[:len(x)-1], x[len(x)-1]
	if slices.ContainsFunc(args, term.IsVar) {
		return undecided
	}
	return entailedIf(s.fix(result, s.evaluate(b.name, args...)))
}

func (s *solver) evaluate(name term.Atom, args ...term.Term) num {
	s.Spend(term.WorkPerGas)
	return s.integer(arith.Eval(s.Store, s.New(name, args...)))
}

// product is X * Y = Z.
type product struct{}

func (product) propagate(s *solver, x []term.Term) verdict {
	if same(x[0], x[1]) {
		return power{}.propagate(s, []term.Term{x[0], term.Integer(2), x[2]})
	}
	a, b := s.bounds(x[0]), s.bounds(x[1])
	reach := s.corners(a, b, intset.Mul)
	if reach.Single() {
		return entailedIf(s.fix(x[2], reach.Lo))
	}
	return undecidedIf(s.clamp(x[2], reach) && s.narrowFactor(x[0], x[1], x[2]) && s.narrowFactor(x[1], x[0], x[2]))
}

// corners returns the range of a function that is monotonic in each argument.
func (s *solver) corners(a, b span, f func(s *term.Store, a, b num) num) span {
	s.Spend(term.WorkPerGas)
	reach := intset.Nothing
	for _, first := range [...]num{a.Lo, a.Hi} {
		reach = reach.Hull(intset.Point(f(s.Store, first, b.Lo))).Hull(intset.Point(f(s.Store, first, b.Hi)))
	}
	return reach
}

// signedParts returns the negative and the positive part of p, either of which may be empty.
func signedParts(p span) [2]span {
	return [...]span{p.Intersect(atMost(intset.Of(-1))), p.Intersect(atLeast(intset.Of(1)))}
}

func (s *solver) narrowFactor(factor, other, result term.Term) bool {
	if !s.allows(result, num{}) {
		if !s.exclude(factor, num{}) {
			return false
		}
	} else if s.allows(other, num{}) {
		return true
	}
	reach, products := intset.Nothing, s.bounds(result)
	for _, part := range signedParts(s.bounds(other)) {
		if !part.Empty() {
			reach = reach.Hull(intset.Between(s.corners(products, part, intset.CeilDiv).Lo, s.corners(products, part, intset.FloorDiv).Hi))
		}
	}
	return s.clamp(factor, reach)
}

// symmetric returns the integers no further from zero than magnitude.
func symmetric(magnitude num) span { return intset.Between(magnitude.Neg(), magnitude) }

// leastMagnitude returns the smallest absolute value that x may have.
func (s *solver) leastMagnitude(x term.Term) num {
	least := intset.Sup
	for _, p := range s.domain(x) {
		least = intset.Min(least, intset.Max(num{}, intset.Max(p.Lo, p.Hi.Neg())))
	}
	return least
}
