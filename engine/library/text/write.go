package text

import (
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// WriteTerm returns t as write_term/2 prints it. The options change the settings that are passed.
func WriteTerm(m *machine.Machine, t, options term.Term, how syntax.WriteOptions) string {
	how.Ops = library.Env.Of(m).Syntax.Ops
	newLine := false
	for name, value := range Options(m, options) {
		switch name {
		case "quoted":
			how.Quoted = Bool(m, value)
		case "ignore_ops":
			how.IgnoreOps = Bool(m, value)
		case "numbervars":
			how.NumberVars = Bool(m, value)
		case "portray", "portrayed":
			how.NumberVars = Bool(m, value) || how.NumberVars
		case "no_lists":
			how.NoLists = Bool(m, value)
		case "dotlists":
			how.DotLists = Bool(m, value)
		case "character_escapes_unicode":
			how.UnicodeEscapes = Bool(m, value)
		case "fullstop":
			how.FullStop = Bool(m, value)
		case "nl":
			newLine = Bool(m, value)
		case "max_depth":
			how.MaxDepth = max(library.Int(m, value), 0)
		case "priority":
			how.Priority = max(operatorPriority(m, value), 1)
		case "spacing":
			spacing := library.AtomName(m, value)
			how.SpacingNextArgument = spacing == "next_argument"
			if !how.SpacingNextArgument && spacing != "standard" {
				panic(m.DomainError("spacing", value))
			}
		case "variable_names":
			how.VariableNames = variableNames(m, value)
		}
	}
	written := syntax.Write(m.Store, t, how)
	switch {
	case newLine:
		return written + "\n"
	case how.FullStop:
		return written + " "
	}
	return written
}

func operatorPriority(m *machine.Machine, t term.Term) int {
	priority := library.Int(m, t)
	if priority < 0 || priority > syntax.MaxPriority {
		panic(m.DomainError("operator_priority", t))
	}
	return priority
}

func variableNames(m *machine.Machine, bindings term.Term) map[*term.Var]string {
	names := map[*term.Var]string{}
	for _, binding := range m.Items(bindings) {
		m.Spend(term.WorkPerGas)
		sides, ok := term.Match(binding, term.Equals, 2)
		if !ok {
			panic(m.TypeError("variable_assignment", binding))
		}
		name := library.AtomName(m, sides[0])
		if v, ok := term.Deref(sides[1]).(*term.Var); ok && names[v] == "" {
			names[v] = name
		}
	}
	return names
}
