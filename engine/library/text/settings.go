package text

import (
	"slices"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

func defineSettings(l *machine.Library) {
	l.Define("op", 3, defineOperators)
	l.Define("current_op", 3, currentOperator)
	l.Define("$set_flag", 2, setFlag)
	l.Define("$changed_flags", 1, func(m *machine.Machine, args []term.Term) bool {
		quotes := m.New(term.Minus, doubleQuotesName, m.Atom(library.Env.Of(m).QuotesName()))
		return m.Unify(args[0], m.Cons(quotes, m.List(runSettings.Of(m).flags...)))
	})
}

// settings is what a run has changed with set_prolog_flag/2 and op/3.
type settings struct {
	// flags holds Name-Value.
	flags         []term.Term
	operatorBytes int
}

var (
	runSettings = &machine.Local[*settings]{
		New:     func(*machine.Machine) *settings { return &settings{} },
		Inherit: func(parent *settings) *settings { return &settings{flags: slices.Clone(parent.flags)} },
	}
	doubleQuotesName = term.Intern("double_quotes")
)

func (s *settings) Count(c *term.Census) {
	c.Add(s.flags...)
	c.AddBytes(s.operatorBytes)
}

func setFlag(m *machine.Machine, args []term.Term) bool {
	if args[0] == doubleQuotesName {
		library.Env.Of(m).Syntax.DoubleQuotes = quotesOf(m, args[1])
		return true
	}
	s := runSettings.Of(m)
	m.Spend(len(s.flags))
	s.flags = slices.DeleteFunc(s.flags, func(flag term.Term) bool { return m.Identical(flag.(*term.Compound).Args[0], args[0]) })
	s.flags = append(s.flags, m.Copy(m.New(term.Minus, args[0], args[1])))
	return true
}

func operatorKind(m *machine.Machine, t term.Term) syntax.Kind {
	kind, ok := syntax.ParseKind(library.AtomName(m, t))
	if !ok {
		panic(m.DomainError("operator_specifier", t))
	}
	return kind
}

func defineOperators(m *machine.Machine, args []term.Term) bool {
	const minForBar, operatorBytes = 1001, 128
	priority := operatorPriority(m, args[0])
	kind := operatorKind(m, args[1])
	names := []term.Term{machine.WithoutModule(args[2])}
	if !term.IsAtom(names[0]) {
		names = m.Items(names[0])
	}
	for _, t := range names {
		name := library.AtomName(m, t)
		switch {
		case name == ",":
			panic(m.PermissionError("modify", "operator", t))
		case name == "|" && (kind > syntax.YFX || priority > 0 && priority < minForBar):
			panic(m.PermissionError("create", "operator", t))
		}
		m.Charge(operatorBytes + len(name))
		ops := library.Env.Of(m).OwnOps()
		if !ops.IsOp(name) {
			runSettings.Of(m).operatorBytes += operatorBytes + len(name)
		}
		ops.Define(priority, kind, name)
	}
	return true
}

func currentOperator(m *machine.Machine, args []term.Term) bool {
	if !term.IsVar(args[0]) {
		operatorPriority(m, args[0])
	}
	if !term.IsVar(args[1]) {
		operatorKind(m, args[1])
	}
	table := library.Env.Of(m).Syntax.Ops
	var ops []syntax.Op
	if term.IsVar(args[2]) {
		ops = table.All()
		m.Spend(6 * len(ops) * term.WorkPerGas)
	} else {
		name := library.AtomName(m, machine.WithoutModule(args[2]))
		for _, lookUp := range []func(string) (syntax.Op, bool){table.Prefix, table.Infix, table.Postfix} {
			if op, ok := lookUp(name); ok {
				ops = append(ops, op)
			}
		}
	}
	return library.Each(m, args, len(ops), func(i int) bool {
		return m.Unify(args[0], term.Integer(ops[i].Priority)) && m.Unify(args[1], m.Atom(ops[i].Kind.String())) &&
			m.Unify(machine.WithoutModule(args[2]), m.Atom(ops[i].Name))
	})
}
