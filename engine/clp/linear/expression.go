package linear

import (
	"math"
	"math/big"

	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/clp/simplex"
	"github.com/durableclause/durableclause/engine/term"
)

const (
	plusName  term.Atom = '+'
	timesName term.Atom = '*'
	powerName term.Atom = '^'

	multipleBytes = 128
	// maxExactPower is the greatest exponent that clpr does not leave to floats.
	maxExactPower = 64
)

var floatPowerName = term.Intern("**")

type functor struct {
	name  term.Atom
	arity int
}

// functions says how the functions that are not linear are worked out on numbers.
var functions = map[functor]func(s *solver, name term.Atom, args []*big.Rat) *big.Rat{
	{term.Intern("abs"), 1}: (*solver).evaluate,
	{term.Intern("sin"), 1}: (*solver).evaluate,
	{term.Intern("cos"), 1}: (*solver).evaluate,
	{term.Intern("tan"), 1}: (*solver).evaluate,
	{term.Intern("min"), 2}: (*solver).evaluate,
	{term.Intern("max"), 2}: (*solver).evaluate,
	{term.Intern("pow"), 2}: (*solver).power,
	{term.Intern("exp"), 2}: (*solver).power,
	{powerName, 2}:          (*solver).power,
}

// multiple is a coefficient times a variable, or times an expression that is not linear.
type multiple struct {
	coefficient *big.Rat
	of          term.Term
}

// expression is a sum, in which a variable may occur more than once.
type expression struct {
	constant          *big.Rat
	linear, nonlinear []multiple
	// undefined says that it divides by zero.
	undefined bool
	// magnitude is that of the largest number that went into the constant. Only clpr keeps it.
	magnitude float64
}

func (e *expression) isConstant() bool { return e.linear == nil && e.nonlinear == nil }

func (s *solver) parse(t term.Term) *expression { return s.parseAt(t, 0) }

func (s *solver) parseAt(t term.Term, depth int) *expression {
	e := &expression{constant: simplex.Zero}
	s.add(e, simplex.One, t, depth)
	return e
}

func (s *solver) addConstant(e *expression, factor, n *big.Rat) {
	n = s.Mul(factor, n)
	e.constant = s.Add(e.constant, n)
	if s.floating() {
		e.magnitude = max(e.magnitude, math.Ldexp(1, n.Num().BitLen()-n.Denom().BitLen()))
	}
}

// add adds factor times t to e.
func (s *solver) add(e *expression, factor *big.Rat, t term.Term, depth int) {
	s.Spend(term.WorkPerGas)
	t = term.Deref(t)
	depth = s.Descend(depth)
	c, ok := t.(*term.Compound)
	switch {
	case term.IsVar(t):
		s.Reserve(len(e.linear) * multipleBytes)
		e.linear = append(e.linear, multiple{coefficient: factor, of: t})
	case term.IsNumber(t):
		s.addConstant(e, factor, s.exact(t))
	case !ok:
		panic(arith.AdviseOnText(s.Store, s.TypeError(s.library+"_expression", t), t))
	case c.Is(plusName, 1), c.Is(plusName, 2):
		for _, arg := range c.Args {
			s.add(e, factor, arg, depth)
		}
	case c.Is(term.Minus, 1):
		s.add(e, s.Neg(factor), c.Args[0], depth)
	case c.Is(term.Minus, 2):
		s.add(e, factor, c.Args[0], depth)
		s.add(e, s.Neg(factor), c.Args[1], depth)
	default:
		s.addApplication(e, factor, c, depth)
	}
}

func (s *solver) addApplication(e *expression, factor *big.Rat, c *term.Compound, depth int) {
	function := functions[functor{name: c.Name, arity: len(c.Args)}]
	if function == nil && !c.Is(timesName, 2) && !c.Is(term.Slash, 2) {
		panic(s.TypeError(s.library+"_expression", c))
	}
	args := make([]*expression, len(c.Args))
	var constants []*big.Rat
	for i, arg := range c.Args {
		args[i] = s.parseAt(arg, depth)
		e.undefined = e.undefined || args[i].undefined
		if args[i].isConstant() {
			constants = append(constants, args[i].constant)
		}
	}
	first, last := args[0], args[len(args)-1]
	switch {
	case c.Name == timesName && first.isConstant():
		s.addScaled(e, s.Mul(factor, first.constant), last)
	case c.Name == timesName && last.isConstant():
		s.addScaled(e, s.Mul(factor, last.constant), first)
	case c.Name == term.Slash && last.isConstant() && last.constant.Sign() == 0:
		e.undefined = true
	case c.Name == term.Slash && last.isConstant():
		s.addScaled(e, s.Mul(factor, s.Inv(last.constant)), first)
	case len(constants) == len(args):
		s.addConstant(e, factor, function(s, c.Name, constants))
	case c.Name == powerName && last.isConstant() && s.Cmp(last.constant, simplex.One) == 0:
		s.addScaled(e, factor, first)
	default:
		s.Reserve(len(e.nonlinear) * multipleBytes)
		e.nonlinear = append(e.nonlinear, multiple{coefficient: factor, of: s.simplified(c, args)})
	}
}

// simplified returns c with its constant arguments as numbers.
func (s *solver) simplified(c *term.Compound, args []*expression) term.Term {
	simple := s.New(c.Name, c.Args...)
	for i, arg := range args {
		if arg.isConstant() {
			simple.Args[i] = s.exactTerm(arg.constant)
		}
	}
	return simple
}

func (s *solver) addScaled(e *expression, factor *big.Rat, other *expression) {
	if factor.Sign() == 0 {
		return
	}
	s.addConstant(e, factor, other.constant)
	s.Spend(2 * (len(other.linear) + len(other.nonlinear)))
	s.Reserve((len(e.linear) + len(e.nonlinear)) * multipleBytes)
	for _, m := range other.linear {
		e.linear = append(e.linear, multiple{coefficient: s.Mul(factor, m.coefficient), of: m.of})
	}
	for _, m := range other.nonlinear {
		e.nonlinear = append(e.nonlinear, multiple{coefficient: s.Mul(factor, m.coefficient), of: m.of})
	}
}

func (s *solver) evaluate(name term.Atom, args []*big.Rat) *big.Rat {
	call := s.Alloc(name, len(args))
	for i, arg := range args {
		call.Args[i] = s.exactTerm(arg)
	}
	return s.exact(arith.Eval(s.Store, call))
}

func (s *solver) power(_ term.Atom, args []*big.Rat) *big.Rat {
	base, exponent := args[0], args[1]
	if !exponent.IsInt() || s.floating() && exponent.Num().CmpAbs(big.NewInt(maxExactPower)) > 0 {
		inexact := term.Float(arith.ToFloat(s.Store, s.exactTerm(base)))
		return s.exact(arith.Eval(s.Store, s.New(floatPowerName, inexact, s.exactTerm(exponent))))
	}
	if exponent.Sign() < 0 && base.Sign() != 0 {
		base = s.Inv(base)
		exponent = s.Neg(exponent)
	}
	return s.evaluate(powerName, []*big.Rat{base, exponent})
}
