package linear

import (
	"math/big"

	"github.com/durableclause/durableclause/engine/clp/simplex"
	"github.com/durableclause/durableclause/engine/term"
)

// operators has, for each relation, its name as it stands and with its sides swapped.
var operators = map[simplex.Relation][2]term.Atom{
	simplex.NotZero:     {differentName, differentName},
	simplex.Negative:    {'<', '>'},
	simplex.NotPositive: {atMostName, atLeastName},
}

// project is '$linear_project'(Variables, Names, Constraints).
func project(s *solver, args []term.Term) bool {
	targets, names := s.Items(args[0]), s.Items(args[1])
	all := &expression{}
	for _, target := range targets {
		if !term.IsVar(target) {
			panic(s.Error("uninstantiation_error", target))
		}
		all.linear = append(all.linear, multiple{coefficient: simplex.One, of: target})
	}
	if len(targets) != len(names) {
		return false
	}
	y := s.open(columnRef{}, all)
	w := writer{solver: s, names: map[int]term.Term{}}
	columns := make([]int, len(targets))
	for i, target := range targets {
		columns[i] = y.column(target.(*term.Var))
		w.names[columns[i]] = names[i]
	}
	definitions, constraints := y.tableau.Project(columns)
	var written []term.Term
	for _, d := range definitions {
		written = append(written, s.New(term.Equals, w.names[d.Variable], w.sum(d.Sum.Constant, d.Sum.Terms)))
	}
	for _, c := range constraints {
		written = append(written, w.constraint(c))
	}
	return s.Unify(args[2], s.List(written...))
}

// writer turns sums into terms.
type writer struct {
	*solver
	names map[int]term.Term
}

// constraint writes c with 1 as its first coefficient, and its constant on the right.
func (w writer) constraint(c simplex.Constraint) term.Term {
	leading := c.Sum.Terms[0].Coefficient
	operator := operators[c.Relation][0]
	if leading.Sign() < 0 {
		operator = operators[c.Relation][1]
	}
	sum := w.Scale(w.Inv(leading), c.Sum)
	return w.New(operator, w.sum(simplex.Zero, sum.Terms), w.answer(w.Neg(sum.Constant)))
}

func (w writer) sum(constant *big.Rat, terms []simplex.Term) (t term.Term) {
	if constant.Sign() != 0 || len(terms) == 0 {
		t = w.answer(constant)
	}
	for _, each := range terms {
		switch name := w.names[each.Variable]; {
		case t == nil:
			t = w.multiple(each.Coefficient, name)
		case each.Coefficient.Sign() < 0:
			t = w.New(term.Minus, t, w.multiple(w.Neg(each.Coefficient), name))
		default:
			t = w.New(plusName, t, w.multiple(each.Coefficient, name))
		}
	}
	return t
}

func (w writer) multiple(coefficient *big.Rat, name term.Term) term.Term {
	switch {
	case w.Cmp(coefficient, simplex.One) == 0:
		return name
	case w.Cmp(coefficient, simplex.MinusOne) == 0:
		return w.New(term.Minus, name)
	}
	return w.New(timesName, w.answer(coefficient), name)
}
