package streams

import (
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

var printTermOptions = library.Options{
	Predicate: "print_term",
	Supported: "output(Any) right_margin(Nonneg) left_margin(Nonneg) tab_width(Nonneg) indent_arguments(auto|Bool|Nonneg) " +
		"operators(Bool) write_options(List) fullstop(Bool) nl(Bool)",
}

func printTerm(m *machine.Machine, args []term.Term) bool {
	const usualMargin, usualTab, widest = 72, 8, 1 << 30
	columns := func(value term.Term) int { return min(library.Int(m, value), widest) }
	how := syntax.WriteOptions{Ops: library.Env.Of(m).Syntax.Ops, Quoted: true, NumberVars: true, UnicodeEscapes: true}
	page := syntax.Page{RightMargin: usualMargin, TabWidth: usualTab, BreaksOperands: true}
	stream := Output(m, currentOutputName)
	oneLine := false
	for name, value := range printTermOptions.Read(m, args[1]) {
		switch name {
		case "output":
			stream = Output(m, value)
		case "right_margin":
			page.RightMargin = max(columns(value), 1)
		case "left_margin":
			page.Column = columns(value)
		case "tab_width":
			page.TabWidth = columns(value)
		case "indent_arguments":
			oneLine = value == term.False
			if term.IsInteger(value) {
				page.ArgumentIndent = columns(value)
			}
		case "operators":
			how.IgnoreOps = !library.Bool(m, value)
		case "write_options":
			how = text.WriteSettings(m, text.WriteTermOptions.Read(m, value), how)
		case "fullstop":
			how.FullStop = library.Bool(m, value)
		case "nl":
			how.NewLine = library.Bool(m, value)
		}
	}
	if oneLine {
		page.RightMargin = widest
	}
	stream.Write(m, syntax.PrintTerm(m.Store, args[0], how, page))
	if how.NewLine {
		stream.Write(m, "\n")
	}
	return true
}
