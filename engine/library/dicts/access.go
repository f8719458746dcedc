package dicts

import (
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

func dictOf(m *machine.Machine, t term.Term) term.Dict {
	dict, ok := term.AsDict(t)
	if !ok {
		panic(m.TypeError("dict", t))
	}
	return dict
}

func keyOf(m *machine.Machine, key term.Term) term.Term {
	key = term.Deref(key)
	if !term.IsDictKey(key) {
		panic(m.TypeError("dict-key", key))
	}
	return key
}

// get looks a key up, or tries each entry if the key is unbound.
func get(m *machine.Machine, args []term.Term, dict term.Dict, key, value term.Term) bool {
	if term.IsVar(key) {
		return library.Each(m, args, dict.Len(), func(i int) bool {
			return m.Unify(key, dict.At(i).Key) && m.Unify(value, dict.At(i).Value)
		})
	}
	found, ok := m.Lookup(dict, keyOf(m, key))
	return ok && m.Unify(value, found)
}

func getExisting(m *machine.Machine, args []term.Term, dict term.Dict, key, value term.Term) bool {
	if term.IsVar(key) {
		return get(m, args, dict, key, value)
	}
	return m.Unify(value, *valueSlot(m, key, dict.Compound))
}

func valueSlot(m *machine.Machine, key, t term.Term) *term.Term {
	dict := dictOf(m, t)
	at, ok := m.FindKey(dict, keyOf(m, key))
	if !ok {
		panic(m.Error("existence_error", m.Atom("key"), key, t))
	}
	return &dict.Args[2+2*at]
}

var (
	functionName = term.Intern("$dict_function")
	getName      = term.Intern("get")
	putName      = term.Intern("put")
)

// evaluate is '.'(+Dict, +KeyOrFunction, -Value).
func evaluate(m *machine.Machine, args []term.Term) bool {
	dict, ok := term.AsDict(args[0])
	if !ok {
		if _, isList := m.AsList(args[0]); !isList {
			panic(m.TypeError("dict", args[0]))
		}
		dict = asDict(m, args[0])
	}
	call, isCall := args[1].(*term.Compound)
	switch {
	case !isCall:
		return getExisting(m, args, dict, args[1], args[2])
	case call.Is(putName, 2) && term.IsDictKey(term.Deref(call.Args[0])):
		return m.Unify(args[2], put(m, dict, term.Deref(call.Args[0]), call.Args[1]))
	case call.Is(getName, 1) && term.IsDictKey(term.Deref(call.Args[0])):
		return get(m, args, dict, call.Args[0], args[2])
	}
	return m.Call(functionName, call, dict.Compound, args[2])
}

func dictPairs(m *machine.Machine, args []term.Term) bool {
	if term.IsVar(args[0]) {
		return m.Unify(args[0], m.NewDict(args[1], pairsOf(m, args[2])))
	}
	dict := asDict(m, args[0])
	m.Spend(dict.Len() * term.WorkPerGas)
	pairs := term.Nil
	for i := dict.Len() - 1; i >= 0; i-- {
		entry := dict.At(i)
		pairs = m.Cons(m.New(term.Minus, entry.Key, entry.Value), pairs)
	}
	return m.Unify(args[1], dict.Tag()) && m.Unify(args[2], pairs)
}

// unifyShared unifies the tags of two dicts and the values of the keys that both have, which it counts.
func unifyShared(m *machine.Machine, a, b term.Dict) (shared int, ok bool) {
	for i := range a.Len() {
		m.Spend(2)
		if value, found := m.Lookup(b, a.At(i).Key); found {
			shared++
			if !m.Unify(a.At(i).Value, value) {
				return 0, false
			}
		}
	}
	return shared, m.Unify(a.Tag(), b.Tag())
}
