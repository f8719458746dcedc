package text

import (
	"iter"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// layoutOptions say how any term is written. Those that WriteSettings does not read allow only what the writer does anyway.
const layoutOptions = "quoted(Bool) ignore_ops(Bool) numbervars(Bool) portray(Bool) portrayed(Bool) no_lists(Bool) dotlists(Bool) " +
	"max_depth(Integer) spacing(Atom) variable_names(List) character_escapes_unicode(Bool) " +
	"character_escapes(true) brace_terms(Bool) cycles(Bool) attributes(ignore) blobs(default) back_quotes(codes) module(user)"

var (
	// WriteTermOptions are those of write_term/2.
	WriteTermOptions = library.Options{
		Predicate: "write_term",
		Supported: layoutOptions + " priority(Integer) fullstop(Bool) nl(Bool) partial(false)",
	}
	// PortrayClauseOptions are those of portray_clause/3.
	PortrayClauseOptions = library.Options{Predicate: "portray_clause", Supported: layoutOptions + " indent(Nonneg)"}
)

// WriteTerm returns t as write_term/2 prints it. The options change the settings that are passed.
func WriteTerm(m *machine.Machine, t term.Term, options iter.Seq2[string, term.Term], how syntax.WriteOptions) string {
	how = WriteSettings(m, options, how)
	written := syntax.Write(m.Store, t, how)
	switch {
	case how.NewLine:
		return written + "\n"
	case how.FullStop:
		return written + " "
	}
	return written
}

// WriteSettings returns the settings as the options of write_term/2 change them.
func WriteSettings(m *machine.Machine, options iter.Seq2[string, term.Term], how syntax.WriteOptions) syntax.WriteOptions {
	how.Ops = library.Env.Of(m).Syntax.Ops
	for name, value := range options {
		switch name {
		case "quoted":
			how.Quoted = library.Bool(m, value)
		case "ignore_ops":
			how.IgnoreOps = library.Bool(m, value)
		case "numbervars":
			how.NumberVars = library.Bool(m, value)
		case "portray", "portrayed":
			how.NumberVars = library.Bool(m, value) || how.NumberVars
			if library.Bool(m, value) && HasPortray(m) {
				panic(m.Explain(m.DomainError("write_option", m.New(portrayName, value)), "only print, write_term and format call portray/1"))
			}
		case "no_lists":
			how.NoLists = library.Bool(m, value)
		case "dotlists":
			how.DotLists = library.Bool(m, value)
		case "character_escapes_unicode":
			how.UnicodeEscapes = library.Bool(m, value)
		case "fullstop":
			how.FullStop = library.Bool(m, value)
		case "nl":
			how.NewLine = library.Bool(m, value)
		case "max_depth":
			how.MaxDepth = max(library.Int(m, value), 0)
		case "priority":
			how.Priority = max(library.OperatorPriority(m.Store, value), 1)
		case "spacing":
			spacing := library.AtomName(m, value)
			how.SpacingNextArgument = spacing == "next_argument"
			if !how.SpacingNextArgument && spacing != "standard" {
				panic(m.DomainError("spacing", value))
			}
		case "variable_names":
			how.VariableNames = variableNames(m, value)
		case "indent":
			how.Indent = library.Int(m, value)
		}
	}
	return how
}

var portrayName = term.Intern("portray")

// HasPortray reports whether the skill defines portray/1, which says how print/1 shows a term.
func HasPortray(m *machine.Machine) bool {
	return m.Predicate(machine.Key{Name: portrayName, Arity: 1}) != nil && m.Version.Has(version.LibraryCorrections)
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
