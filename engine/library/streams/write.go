package streams

import (
	"strings"

	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

func defineWriting(l *machine.Library) {
	writer := func(name string, render func(*machine.Machine, term.Term) string) {
		defineOutput(l, name, 1, func(m *machine.Machine, s *Stream, args []term.Term) bool {
			s.Write(m, render(m, args[0]))
			return true
		})
	}
	character := func(m *machine.Machine, t term.Term) string { return string(text.Rune(m, t)) }
	writer("write", library.Write)
	writer("writeln", func(m *machine.Machine, t term.Term) string { return library.Write(m, t) + "\n" })
	writer("writeq", library.WriteQuoted)
	writer("write_canonical", func(m *machine.Machine, t term.Term) string { return syntax.WriteCanonical(m.Store, t) })
	writer("portray_clause", portrayed)
	writer("put_char", character)
	writer("put_code", character)
	writer("put", character)
	writer("tab", spaces)
	defineOutput(l, "nl", 0, func(m *machine.Machine, s *Stream, _ []term.Term) bool {
		s.Write(m, "\n")
		return true
	})
	defineOutput(l, "flush_output", 0, func(*machine.Machine, *Stream, []term.Term) bool { return true })
	defineOutput(l, "print", 1, func(m *machine.Machine, s *Stream, args []term.Term) bool {
		if text.HasPortray(m) {
			return m.Call(printHookedName, s, args[0])
		}
		s.Write(m, printed(m, args[0]))
		return true
	})
	defineOutput(l, "write_term", 2, func(m *machine.Machine, s *Stream, args []term.Term) bool {
		if text.HasPortray(m) {
			return m.Call(writeHookedName, s, args[0], args[1])
		}
		s.Write(m, writtenWith(m, args[0], args[1]))
		return true
	})
	l.Define("$write_term", 3, func(m *machine.Machine, args []term.Term) bool {
		Output(m, args[0]).Write(m, writtenWith(m, args[1], args[2]))
		return true
	})
	l.Define("portray_clause", 3, func(m *machine.Machine, args []term.Term) bool {
		options := args[2]
		if !m.Version.Has(version.CheckedOptions) {
			options = term.Nil
		}
		Output(m, args[0]).Write(m, portrayedWith(m, args[1], options))
		return true
	})
	l.Define("print_term", 2, printTerm)
}

var (
	printHookedName = term.Intern("$print_hooked")
	writeHookedName = term.Intern("$write_hooked")
)

func writtenWith(m *machine.Machine, t, options term.Term) string {
	return text.WriteTerm(m, t, text.WriteTermOptions.Read(m, options), syntax.WriteOptions{UnicodeEscapes: true})
}

func portrayed(m *machine.Machine, clause term.Term) string {
	return portrayedWith(m, clause, term.Nil)
}

func portrayedWith(m *machine.Machine, clause, options term.Term) string {
	how := text.WriteSettings(m, text.PortrayClauseOptions.Read(m, options), syntax.ClauseStyle())
	return syntax.PortrayClause(m.Store, clause, how)
}

func spaces(m *machine.Machine, expression term.Term) string {
	count := max(library.Int(m, arith.Eval(m.Store, expression)), 0)
	m.Charge(count)
	return strings.Repeat(" ", count)
}
