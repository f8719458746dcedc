// Package charset is the sets of characters that a regular expression can name.
package charset

import (
	"cmp"
	"slices"
	"sync"
	"unicode"
)

// Range is the characters from Low to High, with both.
type Range struct{ Low, High rune }

// bitmapSize covers the characters of up to two bytes, and so most alphabets.
const bitmapSize = 0x800

// Set is a set of characters. It is never changed.
type Set struct {
	bitmap [bitmapSize / 64]uint64
	ranges []Range
}

// Of returns the set of the characters in any of the ranges.
func Of(ranges ...Range) *Set {
	sorted := slices.Clone(ranges)
	slices.SortFunc(sorted, func(a, b Range) int { return cmp.Compare(a.Low, b.Low) })
	s := &Set{ranges: sorted[:0]}
	for _, r := range sorted {
		last := len(s.ranges) - 1
		if last >= 0 && r.Low <= s.ranges[last].High+1 {
			s.ranges[last].High = max(s.ranges[last].High, r.High)
		} else {
			s.ranges = append(s.ranges, r)
		}
	}
	for _, r := range s.ranges {
		for c := r.Low; c <= r.High && c < bitmapSize; c = c | 63 + 1 {
			count := min(r.High, c|63) - c + 1
			s.bitmap[c/64] |= (1<<count - 1) << (c % 64)
		}
	}
	return s
}

// OfCharacters returns the set of the characters in a text.
func OfCharacters(text string) *Set {
	var ranges []Range
	for _, c := range text {
		ranges = append(ranges, Range{c, c})
	}
	return Of(ranges...)
}

// Ranges returns the members in order. The caller must not change them.
func (s *Set) Ranges() []Range { return s.ranges }

// Bytes returns about how much memory the set takes.
func (s *Set) Bytes() int { return bitmapSize/8 + 8*cap(s.ranges) }

// Has reports whether c is a member.
func (s *Set) Has(c rune) bool {
	if uint32(c) < bitmapSize {
		return s.bitmap[uint32(c)/64]&(1<<(uint32(c)%64)) != 0
	}
	return s.search(c)
}

func (s *Set) search(c rune) bool {
	low, high := 0, len(s.ranges)
	for low < high {
		middle := (low + high) / 2
		if s.ranges[middle].High < c {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low < len(s.ranges) && s.ranges[low].Low <= c
}

// Complement returns the set of all other characters.
func (s *Set) Complement() *Set {
	var gaps []Range
	next := rune(0)
	for _, r := range s.ranges {
		if r.Low > next {
			gaps = append(gaps, Range{next, r.Low - 1})
		}
		next = r.High + 1
	}
	if next <= unicode.MaxRune {
		gaps = append(gaps, Range{next, unicode.MaxRune})
	}
	return Of(gaps...)
}

func union(sets ...*Set) *Set {
	var ranges []Range
	for _, s := range sets {
		ranges = append(ranges, s.ranges...)
	}
	return Of(ranges...)
}

func (s *Set) without(other *Set) *Set { return union(s.Complement(), other).Complement() }

// cased lists the characters that have another case, in order.
var cased = sync.OnceValue(func() (list []rune) {
	for _, r := range unicode.CaseRanges {
		for c := rune(r.Lo); c <= rune(r.Hi); c++ {
			list = append(list, c, unicode.SimpleFold(c))
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
})

// AppendCases appends a range, and the other cases of its characters.
func AppendCases(ranges []Range, r Range) []Range {
	ranges = append(ranges, r)
	list := cased()
	first, _ := slices.BinarySearch(list, r.Low)
	end, _ := slices.BinarySearch(list, r.High+1)
	for _, c := range list[first:end] {
		for other := unicode.SimpleFold(c); other != c; other = unicode.SimpleFold(other) {
			ranges = append(ranges, Range{other, other})
		}
	}
	return ranges
}
