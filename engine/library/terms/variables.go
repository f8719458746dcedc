package terms

import (
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

var numberedName = term.Intern("$VAR")

func defineVariables(l *machine.Library) {
	l.Define("term_variables", 2, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[1], variableList(m, m.Variables(args[0]), term.Nil))
	})
	l.Define("term_variables", 3, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[1], variableList(m, m.Variables(args[0]), args[2]))
	})
	l.Define("term_singletons", 2, termSingletons)
	l.Define("nonground", 2, func(m *machine.Machine, args []term.Term) bool {
		var last term.Term
		return !m.Walk(args[0], func(sub term.Term) bool {
			last = sub
			return !term.IsVar(sub)
		}) && m.Unify(args[1], last)
	})
	l.Define("numbervars", 3, numberVariables)
}

func variableList(m *machine.Machine, vars []*term.Var, tail term.Term) term.Term {
	m.Spend(len(vars) * term.WorkPerGas)
	for i := len(vars) - 1; i >= 0; i-- {
		cell := m.ReusableCompound(term.ConsName, 2)
		cell.Args[0] = vars[i]
		cell.Args[1] = tail
		tail = cell
	}
	return tail
}

func termSingletons(m *machine.Machine, args []term.Term) bool {
	uses := map[*term.Var]int{}
	m.Walk(args[0], func(sub term.Term) bool {
		if v, ok := sub.(*term.Var); ok {
			m.Spend(term.WorkPerGas)
			uses[v]++
		}
		return true
	})
	var singletons []*term.Var
	for _, v := range m.Variables(args[0]) {
		if uses[v] == 1 {
			singletons = append(singletons, v)
		}
	}
	return m.Unify(args[1], variableList(m, singletons, term.Nil))
}

func numberVariables(m *machine.Machine, args []term.Term) bool {
	next := library.Int(m, args[1])
	for _, v := range m.Variables(args[0]) {
		if v.Attributed() {
			panic(m.Error("type_error", m.Atom("free_of_attvar"), args[0]))
		}
		m.Spend(2 * term.WorkPerGas)
		m.Bind(v, m.New(numberedName, term.Integer(next)))
		next++
	}
	return m.Unify(args[2], term.Integer(next))
}
