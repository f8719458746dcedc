package lists

import (
	"slices"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// ordering is the Order of sort/4.
type ordering struct{ descending, unique bool }

var orderings = map[string]ordering{
	"@<": {unique: true}, "@=<": {}, "@>": {descending: true, unique: true}, "@>=": {descending: true},
	"<": {unique: true}, "=<": {}, ">": {descending: true, unique: true}, ">=": {descending: true},
}

func defineSorting(l *machine.Library) {
	define := func(name string, by ordering, key func(*machine.Machine, term.Term) term.Term) {
		l.Define(name, 2, func(m *machine.Machine, args []term.Term) bool {
			return m.Unify(args[1], sortList(m, args[0], by, key))
		})
	}
	whole := func(_ *machine.Machine, item term.Term) term.Term { return item }
	define("sort", ordering{unique: true}, whole)
	define("msort", ordering{}, whole)
	define("keysort", ordering{}, pairKey)
	l.Define("sort", 4, sortOnKey)
}

func pairKey(m *machine.Machine, item term.Term) term.Term {
	pair, ok := term.Match(item, term.Minus, 2)
	if !ok {
		panic(m.TypeError("pair", item))
	}
	return term.Deref(pair[0])
}

func sortOnKey(m *machine.Machine, args []term.Term) bool {
	path := keyPath(m, args[0])
	by, ok := orderings[library.AtomName(m, args[1])]
	if !ok {
		panic(m.DomainError("order", args[1]))
	}
	return m.Unify(args[3], sortList(m, args[2], by, func(m *machine.Machine, item term.Term) term.Term {
		for _, step := range path {
			item = part(m, item, step)
		}
		return item
	}))
}

// keyPath returns the argument numbers and dict keys that lead from an item to its key.
func keyPath(m *machine.Machine, key term.Term) []term.Term {
	if key == term.Integer(0) {
		return nil
	}
	path, ok := m.AsList(key)
	if !ok {
		path = []term.Term{key}
	}
	for _, step := range path {
		if n, isNumber := step.(term.Integer); isNumber && n < 1 {
			panic(m.DomainError("not_less_than_one", step))
		} else if !isNumber && !term.IsAtom(step) {
			panic(m.TypeError("sort_key", key))
		}
	}
	return path
}

func part(m *machine.Machine, item, step term.Term) term.Term {
	m.Spend(1)
	if dict, ok := term.AsDict(item); ok {
		value, found := m.Lookup(dict, step)
		if !found {
			panic(m.Error("existence_error", m.Atom("key"), step, item))
		}
		return value
	}
	n, isNumber := step.(term.Integer)
	c, isCompound := item.(*term.Compound)
	switch {
	case !isNumber:
		panic(m.TypeError("dict", item))
	case !isCompound:
		panic(m.TypeError("compound", item))
	case int(n) > len(c.Args):
		panic(m.Error("existence_error", m.Atom("argument"), step, item))
	}
	return term.Deref(c.Args[n-1])
}

type keyed struct{ key, item term.Term }

func sortList(m *machine.Machine, list term.Term, by ordering, key func(*machine.Machine, term.Term) term.Term) term.Term {
	items := m.Items(list)
	entries := make([]keyed, len(items))
	for i, item := range items {
		entries[i] = keyed{key: key(m, item), item: item}
	}
	mergeSort(entries, make([]keyed, len(entries)/2), func(a, b term.Term) bool {
		if by.descending {
			a, b = b, a
		}
		m.Spend(term.WorkPerGas / 2)
		x, ok := a.(term.Integer)
		if y, alsoOK := b.(term.Integer); ok && alsoOK {
			return x < y
		}
		m.Spend(term.WorkPerGas / 4)
		return m.Compare(a, b) < 0
	})
	if by.unique {
		entries = slices.CompactFunc(entries, func(a, b keyed) bool { return m.Identical(a.key, b.key) })
	}
	for i, entry := range entries {
		items[i] = entry.item
	}
	return m.List(items[:len(entries)]...)
}

// mergeSort is stable. It is written out because gas counts comparisons, and
// how many the standard library makes may change with the Go release.
func mergeSort(entries, spare []keyed, before func(a, b term.Term) bool) {
	if len(entries) < 2 {
		return
	}
	left := entries[:len(entries)/2]
	right := entries[len(entries)/2:]
	mergeSort(left, spare, before)
	mergeSort(right, spare, before)
	if !before(right[0].key, left[len(left)-1].key) {
		return
	}
	left = spare[:copy(spare, left)]
	for i := 0; len(left) > 0; i++ {
		if len(right) > 0 && before(right[0].key, left[0].key) {
			entries[i] = right[0]
			right = right[1:]
		} else {
			entries[i] = left[0]
			left = left[1:]
		}
	}
}
