// Package linear is library(clpq) and library(clpr). Both run on one exact
// simplex, and differ in the numbers that they take and give.
package linear

import (
	"embed"
	"math"
	"math/big"
	"slices"

	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/clp/simplex"
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

//go:embed *.pl
var prolog embed.FS

// Part is this area of the library.
var Part = library.Part{
	Title:   "Constraints over rationals and reals",
	Define:  define,
	Prolog:  prolog,
	Modules: []string{"clpq", "clpr"},
}

func define(l *machine.Library) {
	add := func(name string, arity int, act func(s *solver, args []term.Term) bool) {
		l.Define(name, arity, func(m *machine.Machine, args []term.Term) bool { return act(newSolver(m), args) })
	}
	add("$linear_post", 2, post)
	add("$linear_unify", 3, unified)
	add("$linear_wait", 2, wait)
	add("$linear_waiting", 2, waiting)
	add("$linear_expression", 1, func(s *solver, args []term.Term) bool { return s.parse(args[0]).nonlinear == nil })
	add("$linear_lowest", 4, lowest)
	add("$linear_minimize", 1, minimize)
	add("$linear_project", 3, project)
	add("$linear_library", 1, func(s *solver, args []term.Term) bool { return s.Unify(args[0], s.Atom(s.library)) })
}

// solver is the work of one builtin.
type solver struct {
	simplex.Field
	// library is clpq or clpr.
	library string
}

func newSolver(m *machine.Machine) *solver {
	m.Spend(4 * term.WorkPerGas)
	for _, module := range slices.Backward(library.Env.Of(m).Modules) {
		if module == "clpq" || module == "clpr" {
			return &solver{Field: simplex.Field{Store: m.Store}, library: module}
		}
	}
	return &solver{Field: simplex.Field{Store: m.Store}, library: "clpq"}
}

func (s *solver) floating() bool { return s.library == "clpr" }

var rationalizeName = term.Intern("rationalize")

// exact returns the value of a number, taking a float for the simplest fraction that rounds to it.
func (s *solver) exact(number term.Term) *big.Rat {
	s.Spend(2 * term.WorkPerGas)
	if f, ok := number.(term.Float); ok {
		if math.IsInf(float64(f), 0) {
			panic(s.EvaluationError("float_overflow"))
		}
		s.Spend(40 * term.WorkPerGas)
		number = arith.Eval(s.Store, s.New(rationalizeName, f))
	}
	return term.ToRat(number)
}

// exactTerm returns n as an integer or fraction.
func (s *solver) exactTerm(n *big.Rat) term.Term {
	s.Charge(128 + (n.Num().BitLen()+n.Denom().BitLen())/8)
	return term.FromRat(n)
}

// answer returns n as the loaded library gives it.
func (s *solver) answer(n *big.Rat) term.Term {
	if s.floating() {
		s.Spend(4 * term.WorkPerGas)
		return term.Float(arith.ToFloat(s.Store, s.exactTerm(n)))
	}
	return s.exactTerm(n)
}
