package term

import (
	"cmp"
	"math"
	"strings"
)

// rank is a kind's position in the standard order of terms.
type rank int

const (
	rankVar rank = iota
	rankNumber
	rankString
	rankObject
	rankNil
	rankAtom
	rankCompound
)

func rankOf(t Term) rank {
	switch t.(type) {
	case *Var:
		return rankVar
	case Integer, Float, *BigInt, *Rational:
		return rankNumber
	case Atom, UninternedAtom:
		return rankAtom
	case EmptyList:
		return rankNil
	case String:
		return rankString
	case *Compound:
		return rankCompound
	}
	return rankObject
}

// Compare returns -1, 0 or 1 by SWI-Prolog's standard order of terms.
func (s *Store) Compare(a, b Term) int { return s.compare(a, b, 0) }

// Identical is ==/2.
func (s *Store) Identical(a, b Term) bool {
	a = Deref(a)
	b = Deref(b)
	if _, ok := a.(*Compound); ok {
		return s.compare(a, b, 0) == 0
	}
	return s.SameAtomic(a, b)
}

func (s *Store) compare(a, b Term, depth int) int {
	var spine Spine
	for {
		a = Deref(a)
		b = Deref(b)
		x, ok := a.(*Compound)
		y, alsoOK := b.(*Compound)
		if !ok || !alsoOK {
			return s.compareSimple(a, b)
		}
		if x == y {
			return 0
		}
		if order := cmp.Compare(len(x.Args), len(y.Args)); order != 0 {
			return order
		}
		if x.Name != y.Name {
			return strings.Compare(Spelling(x.Name), Spelling(y.Name))
		}
		last := len(x.Args) - 1
		if last < 0 {
			return 0
		}
		s.Follow(&spine, x)
		for i := range last {
			if order := s.compare(x.Args[i], y.Args[i], s.Descend(depth)); order != 0 {
				return order
			}
		}
		a = x.Args[last]
		b = y.Args[last]
	}
}

func (s *Store) compareSimple(a, b Term) int {
	s.Spend(1)
	if x, ok := a.(Integer); ok {
		if y, ok := b.(Integer); ok {
			return cmp.Compare(x, y)
		}
	}
	kind := rankOf(a)
	if order := cmp.Compare(kind, rankOf(b)); order != 0 {
		return order
	}
	switch kind {
	case rankVar:
		return cmp.Compare(a.(*Var).serial, b.(*Var).serial)
	case rankNumber:
		return s.orderNumbers(a, b)
	case rankAtom, rankString:
		x, _ := Text(a)
		y, _ := Text(b)
		s.Scan(min(len(x), len(y)) / textCompareSpeedup)
		return strings.Compare(x, y)
	case rankObject:
		return compareObjects(a.(Object), b.(Object))
	default:
		return 0
	}
}

func compareObjects(a, b Object) int {
	x, y := a.Identity(), b.Identity()
	return cmp.Or(cmp.Compare(x.Serial, y.Serial), strings.Compare(x.Kind, y.Kind))
}

// orderNumbers orders by value, with NaN first and a float before an equal integer.
func (s *Store) orderNumbers(a, b Term) int {
	x, aIsFloat := a.(Float)
	y, bIsFloat := b.(Float)
	switch {
	case aIsFloat && bIsFloat:
		if x == 0 && y == 0 {
			return cmp.Compare(math.Copysign(1, float64(x)), math.Copysign(1, float64(y)))
		}
		return cmp.Compare(x, y)
	case aIsFloat:
		return s.orderFloatAndExact(x, b)
	case bIsFloat:
		return -s.orderFloatAndExact(y, a)
	}
	return s.compareExactly(a, b)
}

func (s *Store) orderFloatAndExact(f Float, exact Term) int {
	const exactInFloat = 1 << 53
	if n, ok := exact.(Integer); ok && -exactInFloat < n && n < exactInFloat {
		return cmp.Or(cmp.Compare(f, Float(n)), -1)
	}
	if isNaN(f) || math.IsInf(float64(f), 0) {
		return cmp.Compare(f, 0)
	}
	return cmp.Or(s.compareExactly(f, exact), -1)
}

func (s *Store) compareExactly(a, b Term) int {
	x, y := ToRat(a), ToRat(b)
	s.Spend(4*WorkPerGas + len(x.Num().Bits()) + len(y.Num().Bits()))
	return x.Cmp(y)
}
