package dicts

import (
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// asDict returns an argument that may be a dict or a list of pairs.
func asDict(m *machine.Machine, t term.Term) term.Dict {
	if dict, ok := term.AsDict(t); ok {
		return dict
	}
	return term.Dict{Compound: m.NewDict(m.NewVar(), pairsOf(m, t))}
}

// pairsOf reads a dict, or a list of Key-Value, Key=Value, Key:Value and Key(Value).
func pairsOf(m *machine.Machine, data term.Term) (pairs []term.Pair) {
	if dict, ok := term.AsDict(data); ok {
		return entries(m, dict, 0, dict.Len())
	}
	items, ok := m.AsList(data)
	if !ok {
		panic(m.TypeError("dict-data", data))
	}
	m.Spend(len(items) * term.WorkPerGas)
	pairs = make([]term.Pair, 0, len(items))
	for _, item := range items {
		c, ok := item.(*term.Compound)
		switch {
		case ok && (c.Is(term.Minus, 2) || c.Is(term.Equals, 2) || c.Is(term.Colon, 2)):
			pairs = append(pairs, term.Pair{Key: c.Args[0], Value: c.Args[1]})
		case ok && len(c.Args) == 1 && c.Name != term.DictName:
			pairs = append(pairs, term.Pair{Key: m.NameOf(c.Name), Value: c.Args[0]})
		default:
			panic(m.TypeError("pair", item))
		}
	}
	return pairs
}

func entries(m *machine.Machine, dict term.Dict, from, to int) []term.Pair {
	m.Spend(2 * (to - from))
	pairs := make([]term.Pair, to-from)
	for i := range pairs {
		pairs[i] = dict.At(from + i)
	}
	return pairs
}

// fromSorted returns a dict of entries that are in order already.
func fromSorted(m *machine.Machine, tag term.Term, pairs []term.Pair) *term.Compound {
	m.Spend(2 * len(pairs))
	dict := m.Alloc(term.DictName, 1+2*len(pairs))
	dict.Args[0] = tag
	for i, pair := range pairs {
		dict.Args[1+2*i] = pair.Key
		dict.Args[2+2*i] = pair.Value
	}
	return dict
}

// splice returns a dict in which the keys and values given stand for the entries from one index up to another.
func splice(m *machine.Machine, dict term.Dict, from, to int, inserted ...term.Term) *term.Compound {
	m.Spend(len(dict.Args))
	result := m.Alloc(term.DictName, len(dict.Args)-2*(to-from)+len(inserted))
	filled := result.Args[:0]
	for _, part := range [...][]term.Term{dict.Args[:1+2*from], inserted, dict.Args[1+2*to:]} {
		for _, t := range part {
			filled = append(filled, term.Deref(t))
		}
	}
	return result
}

func put(m *machine.Machine, dict term.Dict, key, value term.Term) *term.Compound {
	at, found := m.FindKey(dict, key)
	if found {
		return splice(m, dict, at, at+1, key, value)
	}
	return splice(m, dict, at, at, key, value)
}

func merge(m *machine.Machine, old, updates term.Dict) *term.Compound {
	const usualSize = 64
	m.Spend(len(old.Args) + len(updates.Args))
	args := append(make([]term.Term, 0, usualSize), old.Args[0])
	done := 0
	for i := range updates.Len() {
		update := updates.At(i)
		at, found := m.FindKey(old, update.Key)
		args = append(args, old.Args[1+2*done:1+2*max(at, done)]...)
		args = append(args, update.Key, update.Value)
		done = at
		if found {
			done++
		}
	}
	args = append(args, old.Args[1+2*done:]...)
	merged := m.Alloc(term.DictName, len(args))
	for i, arg := range args {
		merged.Args[i] = term.Deref(arg)
	}
	return merged
}

// deleteKey is del_dict(?Key, +Dict, ?Value, -Rest).
func deleteKey(m *machine.Machine, args []term.Term) bool {
	dict := asDict(m, args[1])
	try := func(i int) bool {
		return m.Unify(args[0], dict.At(i).Key) && m.Unify(args[2], dict.At(i).Value) && m.Unify(args[3], splice(m, dict, i, i+1))
	}
	if term.IsVar(args[0]) {
		return library.Each(m, args, dict.Len(), try)
	}
	at, found := m.FindKey(dict, keyOf(m, args[0]))
	return found && try(at)
}

// selectDict is select_dict(+Wanted, +From, -Rest).
func selectDict(m *machine.Machine, args []term.Term) bool {
	wanted, from := asDict(m, args[0]), asDict(m, args[1])
	if shared, ok := unifyShared(m, wanted, from); !ok || shared < wanted.Len() {
		return false
	}
	var rest []term.Pair
	for _, pair := range entries(m, from, 0, from.Len()) {
		if _, selected := m.FindKey(wanted, pair.Key); !selected {
			rest = append(rest, pair)
		}
	}
	return m.Unify(args[2], fromSorted(m, m.NewVar(), rest))
}
