package term

import (
	"slices"
	"sort"
	"strings"
)

// Dict is a view of the compound DictName(Tag, Key1, Value1, ...), whose keys
// are in standard order. Being a compound, a dict unifies and copies like one.
type Dict struct{ *Compound }

// Pair is one entry of a dict.
type Pair struct{ Key, Value Term }

// AsDict returns t as a dict if it is one.
func AsDict(t Term) (Dict, bool) {
	c, ok := Deref(t).(*Compound)
	return Dict{Compound: c}, ok && c.Name == DictName && len(c.Args)%2 == 1
}

// IsDictKey reports whether t, already dereferenced, is an atom or a small integer.
func IsDictKey(t Term) bool {
	_, isInteger := t.(Integer)
	return isInteger || IsAtom(t) || t == Nil
}

// NewDict returns a dict of the pairs, which it reorders. It throws for a bad or repeated key.
func (s *Store) NewDict(tag Term, pairs []Pair) *Compound {
	for i := range pairs {
		pairs[i].Key = Deref(pairs[i].Key)
		if !IsDictKey(pairs[i].Key) {
			panic(s.TypeError("dict-key", pairs[i].Key))
		}
	}
	slices.SortStableFunc(pairs, func(a, b Pair) int { return s.compareKeys(a.Key, b.Key) })
	dict := s.Alloc(DictName, 1+2*len(pairs))
	dict.Args[0] = tag
	for i, pair := range pairs {
		if i > 0 && pair.Key == pairs[i-1].Key {
			panic(s.Error("duplicate_key", pair.Key))
		}
		dict.Args[1+2*i] = pair.Key
		dict.Args[2+2*i] = pair.Value
	}
	return dict
}

// Tag returns the dict's tag.
func (d Dict) Tag() Term { return Deref(d.Args[0]) }

// Len returns the number of entries.
func (d Dict) Len() int { return len(d.Args) / 2 }

// At returns the i-th entry in key order, dereferenced.
func (d Dict) At(i int) Pair { return Pair{Key: Deref(d.Args[1+2*i]), Value: Deref(d.Args[2+2*i])} }

// FindKey returns where key is in the dict, or where it would go.
func (s *Store) FindKey(d Dict, key Term) (int, bool) {
	// Most dicts are small and have the key, and to see that two atoms are the same needs neither name.
	const small = 16
	if atom, ok := key.(Atom); ok && d.Len() <= small {
		s.Spend(2)
		for i := range d.Len() {
			if other, ok := d.Args[1+2*i].(Atom); ok && other == atom {
				return i, true
			}
		}
	}
	return sort.Find(d.Len(), func(i int) int { return s.compareKeys(key, d.Args[1+2*i]) })
}

// compareKeys is Compare, with a shorter way for interned atoms.
func (s *Store) compareKeys(a, b Term) int {
	x, aIsAtom := a.(Atom)
	y, bIsAtom := b.(Atom)
	if !aIsAtom || !bIsAtom {
		return s.Compare(a, b)
	}
	s.Spend(2)
	return strings.Compare(Spelling(x), Spelling(y))
}

// Lookup returns the dereferenced value of key.
func (s *Store) Lookup(d Dict, key Term) (Term, bool) {
	if i, ok := s.FindKey(d, key); ok {
		return d.At(i).Value, true
	}
	return nil, false
}
