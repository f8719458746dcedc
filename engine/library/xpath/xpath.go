// Package xpath is SWI-Prolog's library(xpath), which selects from the terms that package markup reads.
package xpath

import (
	"embed"
	"strings"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/markup"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

//go:embed *.pl
var sources embed.FS

// Part is this package's share of the library.
var Part = library.Part{
	Title:   "Paths in XML and HTML",
	Define:  define,
	Prolog:  sources,
	Modules: []string{"xpath"},
	Operators: []syntax.Op{
		{Priority: 400, Kind: syntax.FX, Name: "//"},
		{Priority: 400, Kind: syntax.FX, Name: "/"},
		{Priority: 200, Kind: syntax.FY, Name: "@"},
	},
}

func define(l *machine.Library) {
	l.Define("$xpath_step", 6, step)
	l.Define("$xpath_text", 3, func(m *machine.Machine, args []term.Term) bool {
		form, _ := text.FormNamed(library.AtomName(m, args[1]))
		characters, ok := textOf(m, args[0])
		return ok && m.Unify(args[2], form.Make(m, characters))
	})
	l.Define("$xpath_number", 2, func(m *machine.Machine, args []term.Term) bool {
		characters, _ := textOf(m, args[0])
		number, ok := markup.ParseNumber(m, strings.TrimSpace(characters))
		return ok && m.Unify(args[1], number)
	})
}

// textOf returns all the text in an element, a list of nodes or a text.
func textOf(m *machine.Machine, node term.Term) (string, bool) {
	var out strings.Builder
	var gather func(node term.Term, depth int) bool
	gather = func(node term.Term, depth int) bool {
		m.Spend(term.WorkPerGas / 2)
		if characters, ok := text.FromAtomic(m, node); ok {
			m.Scan(len(characters))
			m.Reserve(out.Len() + len(characters))
			out.WriteString(characters)
			return true
		}
		return term.Nil == m.EachItem(contentOf(node), func(child term.Term) bool {
			gather(child, m.Descend(depth))
			return true
		})
	}
	ok := gather(node, 0)
	return out.String(), ok
}

// contentOf returns an element's content, and anything else as it is.
func contentOf(node term.Term) term.Term {
	if args, ok := term.Match(node, markup.ElementName, 3); ok {
		return args[2]
	}
	return node
}
