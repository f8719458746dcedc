package text

import (
	"cmp"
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
	m.NoteChange()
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

func defineOperators(m *machine.Machine, args []term.Term) bool {
	const operatorBytes = 128
	// The loader takes those that are directives.
	if module, _ := machine.StripModule(m.Store, machine.User, args[2]); module != machine.User && module != machine.System {
		panic(m.Explain(m.PermissionError("create", "operator", args[2]), "only a directive can define an operator in a module"))
	}
	m.NoteChange()
	for op := range library.Operators(m.Store, args) {
		m.Charge(operatorBytes + len(op.Name))
		ops := library.Env.Of(m).OwnOps()
		if !ops.IsOp(op.Name) {
			runSettings.Of(m).operatorBytes += operatorBytes + len(op.Name)
		}
		ops.Define(op.Priority, op.Kind, op.Name)
	}
	return true
}

func currentOperator(m *machine.Machine, args []term.Term) bool {
	if !term.IsVar(args[0]) {
		library.OperatorPriority(m.Store, args[0])
	}
	if !term.IsVar(args[1]) {
		library.OperatorKind(m.Store, args[1])
	}
	env := library.Env.Of(m)
	module, _ := machine.StripModule(m.Store, machine.User, args[2])
	table := cmp.Or(env.ModuleOps[module], env.Syntax.Ops)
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
