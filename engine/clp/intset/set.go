package intset

import (
	"iter"
	"slices"
)

const spanBytes = 32

// Span is the integers from Lo to Hi.
type Span struct{ Lo, Hi Int }

// Everything is all the integers, and Nothing is the start for a Hull.
var (
	Everything = Span{Lo: Inf, Hi: Sup}
	Nothing    = Span{Lo: Sup, Hi: Inf}
)

// Between returns the integers from lo to hi.
func Between(lo, hi Int) Span { return Span{Lo: lo, Hi: hi} }

// Point returns the span of n alone.
func Point(n Int) Span { return Span{Lo: n, Hi: n} }

// Empty reports whether p holds no integer.
func (p Span) Empty() bool { return p.Hi.Less(p.Lo) || p.Lo == Sup || p.Hi == Inf }

// Single reports whether p holds exactly one integer.
func (p Span) Single() bool { return p.Lo.Equal(p.Hi) }

// Finite reports whether p has both its ends.
func (p Span) Finite() bool { return p.Lo.Finite() && p.Hi.Finite() }

// Contains reports whether n is in p.
func (p Span) Contains(n Int) bool { return !n.Less(p.Lo) && !p.Hi.Less(n) }

// Neg returns the negatives of p's members.
func (p Span) Neg() Span { return Span{Lo: p.Hi.Neg(), Hi: p.Lo.Neg()} }

// Hull returns the least span that holds p and q.
func (p Span) Hull(q Span) Span { return Span{Lo: Min(p.Lo, q.Lo), Hi: Max(p.Hi, q.Hi)} }

// Intersect returns what p and q share.
func (p Span) Intersect(q Span) Span { return Span{Lo: Max(p.Lo, q.Lo), Hi: Min(p.Hi, q.Hi)} }

// Magnitude returns the greatest absolute value in p.
func (p Span) Magnitude() Int { return Max(p.Lo.Abs(), p.Hi.Abs()) }

// Set is ascending spans with gaps between them. Its operations take time in
// proportion to Bytes, which the caller meters.
type Set []Span

// Union returns the set of the members of spans, and uses the slice up.
func Union(spans []Span) Set {
	spans = slices.DeleteFunc(spans, Span.Empty)
	slices.SortFunc(spans, func(p, q Span) int { return p.Lo.Compare(q.Lo) })
	merged := spans[:0]
	for _, p := range spans {
		if last := len(merged) - 1; last >= 0 && !merged[last].Hi.Next().Less(p.Lo) {
			merged[last].Hi = Max(merged[last].Hi, p.Hi)
		} else {
			merged = append(merged, p)
		}
	}
	return slices.Clone(merged)
}

// Bounds returns the least and greatest members of a set that is not empty.
func (d Set) Bounds() Span { return Span{Lo: d[0].Lo, Hi: d[len(d)-1].Hi} }

// Size returns the number of members, or Sup.
func (d Set) Size() Int {
	size := Of(len(d))
	for _, p := range d {
		size = size.Add(p.Hi.Sub(p.Lo))
	}
	return size
}

// Bytes returns the memory that d holds.
func (d Set) Bytes() int {
	bytes := spanBytes * len(d)
	for _, p := range d {
		bytes += p.Lo.ExtraBytes() + p.Hi.ExtraBytes()
	}
	return bytes
}

// reaching returns the index of the first span that does not end before n.
func (d Set) reaching(n Int) int {
	from, to := 0, len(d)
	for from < to {
		if middle := (from + to) / 2; d[middle].Hi.Less(n) {
			from = middle + 1
		} else {
			to = middle
		}
	}
	return from
}

// Contains reports whether n is a member.
func (d Set) Contains(n Int) bool { return d.Touches(Span{Lo: n, Hi: n}) }

// Touches reports whether d has a member in p, which is not empty.
func (d Set) Touches(p Span) bool {
	at := d.reaching(p.Lo)
	return at < len(d) && !p.Hi.Less(d[at].Lo)
}

// Overlaps reports whether d and e share a member.
func (d Set) Overlaps(e Set) bool { return slices.ContainsFunc(d, e.Touches) }

// Intersect returns the members that d and e share.
func (d Set) Intersect(e Set) Set {
	shared := make(Set, 0, max(len(d), len(e)))
	for len(d) > 0 && len(e) > 0 {
		if p := d[0].Intersect(e[0]); !p.Empty() {
			shared = append(shared, p)
		}
		if d[0].Hi.Less(e[0].Hi) {
			d = d[1:]
		} else {
			e = e[1:]
		}
	}
	return shared
}

// Without returns d less the members of p, which is not empty.
func (d Set) Without(p Span) Set {
	at := d.reaching(p.Lo)
	rest := append(make(Set, 0, len(d)+1), d[:at]...)
	for ; at < len(d) && !p.Hi.Less(d[at].Lo); at++ {
		if d[at].Lo.Less(p.Lo) {
			rest = append(rest, Span{Lo: d[at].Lo, Hi: p.Lo.Prev()})
		}
		if p.Hi.Less(d[at].Hi) {
			rest = append(rest, Span{Lo: p.Hi.Next(), Hi: d[at].Hi})
		}
	}
	return append(rest, d[at:]...)
}

// Complement returns the integers that are not in d.
func (d Set) Complement() Set {
	gaps, from := make(Set, 0, len(d)+1), Inf
	for _, p := range d {
		gaps = append(gaps, Span{Lo: from, Hi: p.Lo.Prev()})
		from = p.Hi.Next()
	}
	return slices.DeleteFunc(append(gaps, Span{Lo: from, Hi: Sup}), Span.Empty)
}

// Shift returns d with an integer added to each member.
func (d Set) Shift(by Int) Set {
	shifted := make(Set, len(d))
	for i, p := range d {
		shifted[i] = Span{Lo: p.Lo.Add(by), Hi: p.Hi.Add(by)}
	}
	return shifted
}

// Neg returns the negatives of d's members.
func (d Set) Neg() Set {
	negated := make(Set, len(d))
	for i, p := range d {
		negated[len(d)-1-i] = p.Neg()
	}
	return negated
}

// Mirrored returns d together with its negatives.
func (d Set) Mirrored() Set { return Union(append(d.Neg(), d...)) }

// Abs returns the absolute values of d's members.
func (d Set) Abs() Set { return d.Mirrored().Intersect(Set{{Int{}, Sup}}) }

// Equal reports whether d and e have the same members.
func (d Set) Equal(e Set) bool {
	return slices.EqualFunc(d, e, func(p, q Span) bool { return p.Lo.Equal(q.Lo) && p.Hi.Equal(q.Hi) })
}

// Members yields the members of a finite set in ascending order.
func (d Set) Members() iter.Seq[Int] {
	return func(yield func(Int) bool) {
		for _, p := range d {
			for n := p.Lo; !p.Hi.Less(n); n = n.Next() {
				if !yield(n) {
					return
				}
			}
		}
	}
}
