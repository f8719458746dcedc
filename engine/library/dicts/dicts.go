// Package dicts is SWI-Prolog's predicates on dicts, and the evaluation of Dict.Key.
package dicts

import (
	"embed"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

//go:embed *.pl
var sources embed.FS

// Part is this package's share of the library.
var Part = library.Part{Title: "Dicts", Define: define, Prolog: sources, Modules: []string{"dicts"}}

func define(l *machine.Library) {
	l.Define("is_dict", 1, func(_ *machine.Machine, args []term.Term) bool {
		_, ok := term.AsDict(args[0])
		return ok
	})
	l.Define("is_dict", 2, func(m *machine.Machine, args []term.Term) bool {
		dict, ok := term.AsDict(args[0])
		return ok && m.Unify(args[1], dict.Tag())
	})
	l.Define("dict_size", 2, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[1], term.Integer(dictOf(m, args[0]).Len()))
	})
	l.Define("get_dict", 3, func(m *machine.Machine, args []term.Term) bool {
		return get(m, args, dictOf(m, args[1]), args[0], args[2])
	})
	l.Define("get_dict_ex", 3, func(m *machine.Machine, args []term.Term) bool {
		return getExisting(m, args, dictOf(m, args[1]), args[0], args[2])
	})
	l.Define(".", 3, evaluate)
	l.Define("dict_pairs", 3, dictPairs)
	l.Define("dict_create", 3, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[0], m.NewDict(args[1], pairsOf(m, args[2])))
	})
	l.Define("put_dict", 3, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[2], merge(m, asDict(m, args[1]), asDict(m, args[0])))
	})
	l.Define("put_dict", 4, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[3], put(m, asDict(m, args[1]), keyOf(m, args[0]), args[2]))
	})
	l.Define("del_dict", 4, deleteKey)
	l.Define("select_dict", 3, selectDict)
	l.Define(":<", 2, func(m *machine.Machine, args []term.Term) bool {
		wanted := asDict(m, args[0])
		shared, ok := unifyShared(m, wanted, asDict(m, args[1]))
		return ok && shared == wanted.Len()
	})
	l.Define(">:<", 2, func(m *machine.Machine, args []term.Term) bool {
		_, ok := unifyShared(m, asDict(m, args[0]), asDict(m, args[1]))
		return ok
	})
	l.Define("b_set_dict", 3, func(m *machine.Machine, args []term.Term) bool {
		m.Overwrites++
		m.Assign(valueSlot(m, args[0], args[1]), args[2])
		return true
	})
	for _, name := range []string{"nb_set_dict", "nb_link_dict"} {
		l.Define(name, 3, func(m *machine.Machine, args []term.Term) bool {
			m.Overwrites++
			*valueSlot(m, args[0], args[1]) = m.CopyToKeep(args[2])
			return true
		})
	}
}
