// Package fd is library(clpfd): constraints over the integers.
//
// All that changes is kept in ordinary terms under each variable's attribute,
// and the Go values among them are immutable. So backtracking undoes
// everything, and copy_term/2 gives an independent copy of a whole network.
package fd

import (
	"embed"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

//go:embed *.pl
var prolog embed.FS

// Part is this area of the library.
var Part = library.Part{
	Title:   "Constraints over integers",
	Define:  define,
	Prolog:  prolog,
	Modules: []string{"clpfd", "clp/clpfd"},
	Operators: []syntax.Op{
		{Priority: 760, Kind: syntax.YFX, Name: "#<==>"},
		{Priority: 750, Kind: syntax.XFY, Name: "#==>"},
		{Priority: 750, Kind: syntax.YFX, Name: "#<=="},
		{Priority: 740, Kind: syntax.YFX, Name: `#\/`},
		{Priority: 730, Kind: syntax.YFX, Name: `#\`},
		{Priority: 720, Kind: syntax.YFX, Name: `#/\`},
		{Priority: 710, Kind: syntax.FY, Name: `#\`},
		{Priority: 700, Kind: syntax.XFX, Name: "#>"},
		{Priority: 700, Kind: syntax.XFX, Name: "#<"},
		{Priority: 700, Kind: syntax.XFX, Name: "#>="},
		{Priority: 700, Kind: syntax.XFX, Name: "#=<"},
		{Priority: 700, Kind: syntax.XFX, Name: "#="},
		{Priority: 700, Kind: syntax.XFX, Name: `#\=`},
		{Priority: 700, Kind: syntax.XFX, Name: "in"},
		{Priority: 700, Kind: syntax.XFX, Name: "ins"},
		{Priority: 450, Kind: syntax.XFX, Name: ".."},
	},
}

// action is a predicate that changes constraints or reads them. Propagation follows it.
type action func(s *solver, args []term.Term) bool

func define(l *machine.Library) {
	add := func(name string, arity int, act action) {
		l.Define(name, arity, func(m *machine.Machine, args []term.Term) bool {
			s := begin(m)
			return act(s, args) && s.propagateAll()
		})
	}
	for _, c := range comparisons {
		add(c.name.String(), 2, func(s *solver, args []term.Term) bool { return s.compare(c, args[0], args[1], yes) })
	}
	for _, c := range connectives {
		add(c.name.String(), 2, func(s *solver, args []term.Term) bool { return s.connect(c, args[0], args[1], yes, 0) })
	}
	add(`#\`, 1, func(s *solver, args []term.Term) bool { return s.reify(args[0], no, 0) })
	add("in", 2, in)
	add("ins", 2, ins)
	add("sum", 3, sum)
	add("scalar_product", 4, scalarProduct)

	add("all_different", 1, allDifferent)
	add("all_distinct", 1, allDistinct)
	add("element", 3, postElement)
	add("tuples_in", 2, tuplesIn)
	add("circuit", 1, postCircuit)
	add("serialized", 2, serialized)
	add("$fd_cardinality", 3, postCardinality)
	add("$fd_cumulative", 4, postCumulative)

	add("fd_var", 1, isConstrained)
	add("fd_inf", 2, reflection(func(s *solver, x term.Term) term.Term { return s.bounds(x).Lo.Term() }))
	add("fd_sup", 2, reflection(func(s *solver, x term.Term) term.Term { return s.bounds(x).Hi.Term() }))
	add("fd_size", 2, reflection(func(s *solver, x term.Term) term.Term { return s.size(x).Term() }))
	add("fd_dom", 2, reflection(func(s *solver, x term.Term) term.Term { return s.domainTerm(s.domain(x)) }))
	add("fd_degree", 2, reflection(func(s *solver, x term.Term) term.Term { return term.Integer(s.degree(x)) }))

	add("$fd_finite", 1, requireFinite)
	add("$fd_select", 4, selectVariable)
	add("$fd_fix", 2, func(s *solver, args []term.Term) bool { return s.fix(args[0], s.integer(args[1])) })
	add("$fd_exclude", 2, func(s *solver, args []term.Term) bool { return s.exclude(args[0], s.integer(args[1])) })
	add("$fd_hook", 2, unified)
	add("$fd_propagate", 2, resume)
}
