package linear

import (
	"math"
	"math/big"

	"github.com/durableclause/durableclause/engine/clp/simplex"
	"github.com/durableclause/durableclause/engine/term"
)

// What clpr puts down to rounding: an absolute error, or one relative to the numbers in a constraint.
const absoluteTolerance, relativeTolerance = 1e-10, 1e-14

// comparison relates its left side less its right side, or the reverse, to zero.
type comparison struct {
	relation simplex.Relation
	reversed bool
}

var (
	atMostName    = term.Intern("=<")
	atLeastName   = term.Intern(">=")
	differentName = term.Intern(`=\=`)

	comparisons = map[term.Atom]comparison{
		term.Equals:        {simplex.IsZero, false},
		term.Intern("=:="): {simplex.IsZero, false},
		differentName:      {simplex.NotZero, false},
		'<':                {simplex.Negative, false},
		'>':                {simplex.Negative, true},
		atMostName:         {simplex.NotPositive, false},
		atLeastName:        {simplex.NotPositive, true},
	}

	postedName  = term.Intern("posted")
	blockedName = term.Intern("blocked")
)

// post is '$linear_post'(Constraint, Outcome). Outcome is posted, or if the constraint is not linear,
// Expression = Number when it comes down to that, and otherwise blocked.
func post(s *solver, args []term.Term) bool {
	var (
		how   comparison
		known bool
	)
	c, ok := args[0].(*term.Compound)
	if ok && len(c.Args) == 2 {
		how, known = comparisons[c.Name]
	}
	if !known {
		panic(s.TypeError(s.library+"_constraint", args[0]))
	}
	left, right := simplex.One, simplex.MinusOne
	if how.reversed {
		left, right = right, left
	}
	e := &expression{constant: simplex.Zero}
	s.add(e, left, c.Args[0], 0)
	s.add(e, right, c.Args[1], 0)
	switch {
	case e.undefined:
		return false
	case len(e.nonlinear) == 1 && e.linear == nil && how.relation == simplex.IsZero:
		value := s.Neg(s.Mul(e.constant, s.Inv(e.nonlinear[0].coefficient)))
		return s.Unify(args[1], s.New(term.Equals, e.nonlinear[0].of, s.exactTerm(value)))
	case e.nonlinear != nil:
		return s.Unify(args[1], blockedName)
	case e.linear == nil && s.negligible(e.constant, e):
		return how.relation.Holds(0) && s.Unify(args[1], postedName)
	case e.linear == nil:
		return how.relation.Holds(e.constant.Sign()) && s.Unify(args[1], postedName)
	}
	y := s.open(columnRef{}, e)
	return y.constrain(y.sum(e), how.relation, e) && s.Unify(args[1], postedName)
}

// negligible reports whether clpr should take n, which comes of e, for a rounding error.
func (s *solver) negligible(n *big.Rat, e *expression) bool {
	if !s.floating() {
		return false
	}
	s.Spend(6 * term.WorkPerGas)
	size, _ := n.Float64()
	return !math.IsInf(size, 0) && math.Abs(size) <= max(absoluteTolerance, relativeTolerance*e.magnitude)
}

// constrain adds a constraint on a sum that comes of e, and commits.
func (y *system) constrain(sum *simplex.Sum, relation simplex.Relation, e *expression) bool {
	forgiving := y.floating() && relation.Holds(0)
	before := y.tableau
	if forgiving {
		y.tableau = before.Clone()
	}
	if y.tableau.Constrain(simplex.Constraint{Sum: sum, Relation: relation}) {
		y.commit()
		return true
	}
	if !forgiving {
		return false
	}
	// A float that was once an answer may lie just outside the region that it came from.
	y.tableau = before
	if before.Value(sum).Sign() < 0 {
		sum = y.Scale(simplex.MinusOne, sum)
	}
	gap, _ := y.tableau.Minimize(sum)
	return gap != nil && y.negligible(gap, e) && y.settleAt(sum, gap)
}

// settleAt makes a sum equal a value, and commits.
func (y *system) settleAt(sum *simplex.Sum, value *big.Rat) bool {
	ok := y.tableau.Constrain(simplex.Constraint{Sum: y.Minus(sum, value), Relation: simplex.IsZero})
	if ok {
		y.commit()
	}
	return ok
}

// unified is '$linear_unify'(Attribute, Value, Waiting), for a variable that has been bound.
func unified(s *solver, args []term.Term) bool {
	at, waiting := s.unpack(args[0])
	s.requireValue(args[1])
	if at.home != nil {
		e := s.parse(args[1])
		y := s.open(at, e)
		if !y.constrain(y.sum(e, simplex.Term{Variable: y.columnAt(at), Coefficient: simplex.MinusOne}), simplex.IsZero, e) {
			return false
		}
	}
	return s.Unify(args[2], waiting)
}

func (s *solver) requireValue(t term.Term) {
	_, isFloat := t.(term.Float)
	switch {
	case term.IsVar(t) || term.IsInteger(t):
	case s.floating() && !isFloat:
		panic(s.TypeError("real", t))
	case !s.floating() && (isFloat || !term.IsNumber(t)):
		panic(s.TypeError("rational", t))
	}
}

// wait is '$linear_wait'(Term, Entry). It adds Entry to the waiting list of each variable in Term.
func wait(s *solver, args []term.Term) bool {
	for _, v := range s.Variables(args[0]) {
		at, waiting := s.stateOf(v)
		s.setState(v, at, s.Cons(args[1], waiting))
	}
	return true
}

// waiting is '$linear_waiting'(Variable, Entries). It fails if the variable is not constrained.
func waiting(s *solver, args []term.Term) bool {
	v, ok := args[0].(*term.Var)
	if !ok {
		return false
	}
	at, entries := s.stateOf(v)
	return (at.home != nil || term.Deref(entries) != term.Nil) && s.Unify(args[1], entries)
}

// lowest is '$linear_lowest'(Objective, Expressions, Infimum, Values), with exact
// results. Values are those of the Expressions at a vertex where the infimum is reached.
func lowest(s *solver, args []term.Term) bool {
	expressions := []*expression{s.parse(args[0])}
	for _, item := range s.Items(args[1]) {
		expressions = append(expressions, s.parse(item))
	}
	y := s.open(columnRef{}, expressions...)
	sums := make([]*simplex.Sum, len(expressions))
	for i, e := range expressions {
		if e.nonlinear != nil {
			panic(s.Explain(s.InstantiationError(), "an expression to optimise over is not linear"))
		}
		sums[i] = y.sum(e)
		if e.undefined {
			return false
		}
	}
	if _, bounded := y.tableau.Minimize(sums[0]); !bounded {
		return false
	}
	values := make([]term.Term, len(sums))
	for i, sum := range sums {
		values[i] = s.exactTerm(y.tableau.Value(sum))
	}
	return s.Unify(args[2], values[0]) && s.Unify(args[3], s.List(values[1:]...))
}

// minimize is '$linear_minimize'(Objective), which must be linear.
func minimize(s *solver, args []term.Term) bool {
	e := s.parse(args[0])
	y := s.open(columnRef{}, e)
	sum := y.sum(e)
	least, bounded := y.tableau.Minimize(sum)
	return bounded && !e.undefined && y.settleAt(sum, least)
}
