package terms

import (
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

func defineStructure(l *machine.Library) {
	l.Define("functor", 3, functor)
	l.Define("arg", 3, arg)
	l.DeclareShortcut("functor", 3, nameAndArity)
	l.DeclareShortcut("arg", 3, nthArgument)
	l.Define("=..", 2, univ)
	l.Define("compound_name_arity", 3, compoundNameArity)
	l.Define("compound_name_arguments", 3, compoundNameArguments)
	l.Define("copy_term", 2, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[1], (&renamer{store: m.Store, attributes: true}).rename(args[0], 0))
	})
	l.Define("copy_term_nat", 2, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[1], Rename(m.Store, args[0], nil))
	})
	l.Define("duplicate_term", 2, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[1], m.CopyWithAttributes(args[0]))
	})
	l.Define("setarg", 3, changeArg(func(m *machine.Machine, slot *term.Term, value term.Term) { m.Assign(slot, value) }))
	// Bindings inside a value that was only linked would be undone, so nb_linkarg/3 copies too.
	keep := changeArg(func(m *machine.Machine, slot *term.Term, value term.Term) { *slot = m.CopyToKeep(value) })
	l.Define("nb_setarg", 3, keep)
	l.Define("nb_linkarg", 3, keep)
}

func functor(m *machine.Machine, args []term.Term) bool {
	switch t := args[0].(type) {
	case *term.Compound:
		requireArguments(m, t)
		return m.Unify(args[1], m.NameOf(t.Name)) && m.Unify(args[2], term.Integer(len(t.Args)))
	case *term.Var:
		if term.IsVar(args[1]) || is[*term.Compound](args[1]) {
			panic(m.TypeError("atomic", args[1]))
		}
		arity := natural(m, args[2])
		if arity == 0 {
			return m.Unify(t, args[1])
		}
		return m.Unify(t, skeleton(m, compoundName(m, args[1]), arity))
	}
	return m.Unify(args[1], args[0]) && m.Unify(args[2], term.Integer(0))
}

// nameAndArity is functor(+Compound, -Name, -Arity).
func nameAndArity(m *machine.Machine, args []term.Term) bool {
	c, ok := args[0].(*term.Compound)
	if !ok || len(c.Args) == 0 || args[1] != nil || args[2] != nil {
		return false
	}
	args[1] = m.NameOf(c.Name)
	args[2] = term.Integer(len(c.Args))
	return true
}

// nthArgument is arg(+N, +Compound, -Argument).
func nthArgument(_ *machine.Machine, args []term.Term) bool {
	n, _ := args[0].(term.Integer)
	c, ok := args[1].(*term.Compound)
	if !ok || n < 1 || int(n) > len(c.Args) {
		return false
	}
	args[2] = term.Deref(c.Args[n-1])
	return true
}

func requireArguments(m *machine.Machine, c *term.Compound) {
	if len(c.Args) == 0 {
		panic(m.DomainError("compound_non_zero_arity", c))
	}
}

func natural(m *machine.Machine, t term.Term) int {
	n := library.Int(m, t)
	if n < 0 {
		panic(m.DomainError("not_less_than_zero", t))
	}
	return n
}

func compoundName(m *machine.Machine, name term.Term) term.Atom {
	switch name := name.(type) {
	case term.Atom:
		return name
	case term.UninternedAtom:
		return m.Functor(string(name))
	case term.EmptyList:
		return m.Functor("[]")
	}
	panic(m.TypeError("atom", name))
}

func skeleton(m *machine.Machine, name term.Atom, arity int) term.Term {
	const argumentBytes, pastAnyMemory = 48, 1 << 48
	m.Reserve(min(arity, pastAnyMemory) * argumentBytes)
	m.Spend(arity * term.WorkPerGas / 2)
	c := m.ReusableCompound(name, arity)
	for i := range c.Args {
		c.Args[i] = m.ReusableVar()
	}
	return c
}

func compound(m *machine.Machine, t term.Term) *term.Compound {
	c, ok := t.(*term.Compound)
	if !ok {
		panic(m.TypeError("compound", t))
	}
	return c
}

func arg(m *machine.Machine, args []term.Term) bool {
	c := compound(m, args[1])
	switch n := args[0].(type) {
	case term.Integer:
		return natural(m, args[0]) >= 1 && int(n) <= len(c.Args) && m.Unify(args[2], c.Args[n-1])
	case *term.BigInt:
		return false
	case *term.Var:
		return library.Each(m, args, len(c.Args), func(i int) bool {
			return m.Unify(args[2], c.Args[i]) && m.Unify(n, term.Integer(i+1))
		})
	}
	panic(m.TypeError("integer", args[0]))
}

func univ(m *machine.Machine, args []term.Term) bool {
	if !term.IsVar(args[0]) {
		if _, isCell := term.Match(args[1], term.ConsName, 2); !isCell && !term.IsVar(args[1]) && args[1] != term.Nil {
			panic(m.TypeError("list", args[1]))
		}
		c, ok := args[0].(*term.Compound)
		if !ok {
			return m.Unify(args[1], m.List(args[0]))
		}
		requireArguments(m, c)
		return m.Unify(args[1], m.Cons(m.NameOf(c.Name), m.List(c.Args...)))
	}
	items := m.Items(args[1])
	switch {
	case len(items) == 0:
		panic(m.DomainError("non_empty_list", term.Nil))
	case len(items) > 1:
		return m.Unify(args[0], m.New(compoundName(m, items[0]), items[1:]...))
	case term.IsVar(items[0]) || is[*term.Compound](items[0]):
		panic(m.TypeError("atomic", items[0]))
	}
	return m.Unify(args[0], items[0])
}

func compoundNameArity(m *machine.Machine, args []term.Term) bool {
	if term.IsVar(args[0]) {
		return m.Unify(args[0], skeleton(m, compoundName(m, args[1]), natural(m, args[2])))
	}
	c := compound(m, args[0])
	return m.Unify(args[1], m.NameOf(c.Name)) && m.Unify(args[2], term.Integer(len(c.Args)))
}

func compoundNameArguments(m *machine.Machine, args []term.Term) bool {
	if term.IsVar(args[0]) {
		return m.Unify(args[0], m.New(compoundName(m, args[1]), m.Items(args[2])...))
	}
	c := compound(m, args[0])
	return m.Unify(args[1], m.NameOf(c.Name)) && m.Unify(args[2], m.List(c.Args...))
}

func changeArg(change func(m *machine.Machine, slot *term.Term, value term.Term)) machine.Builtin {
	return func(m *machine.Machine, args []term.Term) bool {
		n, c := natural(m, args[0]), compound(m, args[1])
		if n == 0 || n > len(c.Args) {
			return false
		}
		if c.Name == term.DictName && n%2 == 0 {
			panic(m.PermissionError("modify", "dict_key", c.Args[n-1]))
		}
		m.Overwrites++
		change(m, &c.Args[n-1], args[2])
		return true
	}
}
