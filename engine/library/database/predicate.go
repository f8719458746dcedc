package database

import (
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

func definePredicates(l *machine.Library) {
	l.Define("$current_predicate", 3, currentPredicate)
	l.Define("$own_predicate", 4, ownPredicate)
	l.Define("$declare", 1, func(m *machine.Machine, args []term.Term) bool {
		key, _ := machine.QualifiedHead(m.Store, machine.User, args[0])
		m.Spend(4 * term.WorkPerGas)
		if m.Imported(key).Strength == machine.Strong {
			key = m.Owner(key)
		}
		m.Declare(key)
		return true
	})
}

// ownPredicate is '$own_predicate'(+Head, -Module, -Clauses, -Specifiers), for the predicate that Head would call.
// Specifiers are those of its meta_predicate declaration, or [].
func ownPredicate(m *machine.Machine, args []term.Term) bool {
	key, _ := machine.QualifiedHead(m.Store, machine.User, args[0])
	p := own(m, key)
	return p != nil && m.Unify(args[1], machine.ModuleName(m.Store, p.Module)) &&
		m.Unify(args[2], term.Integer(p.ClauseCount())) && m.Unify(args[3], m.List(m.DeclaredMeta(p.Key)...))
}

// currentPredicate is '$current_predicate'(?Module, ?Name, ?Arity). It lists what modules define or import.
// If Name and Arity are given, it also finds what Module sees in user and in the library.
func currentPredicate(m *machine.Machine, args []term.Term) bool {
	module, name, arity := args[0], args[1], args[2]
	var found []machine.Key
	if count, ok := arity.(term.Integer); ok && !term.IsVar(name) {
		key, _ := machine.Callable(m.Store, name)
		key.Arity = int(count)
		if !term.IsVar(module) {
			seenFrom, _ := machine.StripModule(m.Store, machine.User, m.New(term.Colon, module, name))
			return own(m, key.In(seenFrom)) != nil || isPublic(m, key)
		}
		if own(m, key) == nil && isPublic(m, key) {
			found = append(found, key)
		}
	}
	found = append(found, keysNamed(m, name)...)
	if !term.IsVar(module) && !m.Version.Has(version.Modules) {
		module = m.NewVar()
	}
	found = slices.DeleteFunc(found, func(key machine.Key) bool {
		return differs(module, machine.ModuleName(m.Store, key.Module)) || differs(arity, term.Integer(key.Arity))
	})
	return library.Each(m, args, len(found), func(i int) bool {
		key := found[i]
		return m.Unify(module, machine.ModuleName(m.Store, key.Module)) && m.Unify(name, m.NameOf(key.Name)) && m.Unify(arity, term.Integer(key.Arity))
	})
}

func differs(wanted, found term.Term) bool { return !term.IsVar(wanted) && wanted != found }

func isPublic(m *machine.Machine, key machine.Key) bool {
	return m.Library().Has(key) && !key.IsPrivate()
}

// keysNamed returns the program's own and imported predicates of a name, which may be unbound.
func keysNamed(m *machine.Machine, name term.Term) (keys []machine.Key) {
	hasName := func(key machine.Key) bool {
		m.Spend(term.WorkPerGas)
		return name == m.NameOf(key.Name) || term.IsVar(name) && !strings.HasPrefix(key.Name.String(), "$")
	}
	for _, p := range m.OwnPredicates() {
		if hasName(p.Key) {
			keys = append(keys, p.Key)
		}
	}
	for _, key := range m.ImportedKeys() {
		if hasName(key) && !m.Defines(key) && own(m, key) != nil {
			keys = append(keys, key)
		}
	}
	return keys
}
