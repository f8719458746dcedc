package fd

import (
	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/clp/intset"
	"github.com/durableclause/durableclause/engine/term"
)

const (
	plusName  term.Atom = '+'
	timesName term.Atom = '*'
	powerName term.Atom = '^'
	// ?(X) and #(X) mark X as an integer, never an expression.
	oldMarkName term.Atom = '?'
	markName    term.Atom = '#'
)

var (
	absName  = term.Intern("abs")
	rdivName = term.Intern("rdiv")
)

type functor struct {
	name  term.Atom
	arity int
}

// functions has the rule that relates each function's arguments to its result, which is the last operand.
var functions = map[functor]rule{
	{absName, 1}:                 absolute{},
	{term.Intern("min"), 2}:      extreme{least: true},
	{term.Intern("max"), 2}:      extreme{},
	{term.Intern("//"), 2}:       quotient{},
	{term.Intern("div"), 2}:      quotient{floored: true},
	{term.Intern("rem"), 2}:      remainder{},
	{term.Intern("mod"), 2}:      remainder{floored: true},
	{powerName, 2}:               power{},
	{complementName, 1}:          bitwise{name: complementName},
	{term.Intern(`/\`), 2}:       bitwise{name: term.Intern(`/\`)},
	{unionName, 2}:               bitwise{name: unionName},
	{term.Intern("xor"), 2}:      bitwise{name: term.Intern("xor")},
	{term.Intern("<<"), 2}:       bitwise{name: term.Intern("<<")},
	{term.Intern(">>"), 2}:       bitwise{name: term.Intern(">>")},
	{term.Intern("msb"), 1}:      bitwise{name: term.Intern("msb")},
	{term.Intern("lsb"), 1}:      bitwise{name: term.Intern("lsb")},
	{term.Intern("popcount"), 1}: bitwise{name: term.Intern("popcount")},
}

// parser turns expressions into linear sums, naming each part that is not linear by a new variable.
type parser struct {
	*solver
	// guarded makes an undefined result, as of X // 0, falsify a condition instead of failing.
	guarded bool
	// conditions are booleans that are all 1 when the expressions are defined.
	conditions []term.Term
	failed     bool
}

func (p *parser) require(ok bool) { p.failed = p.failed || !ok }

// add adds factor times an expression to a sum.
func (p *parser) add(sum *polynomial, factor num, t term.Term, depth int) {
	t = term.Deref(t)
	c, ok := t.(*term.Compound)
	if !ok {
		if !term.IsVar(t) && !term.IsInteger(t) {
			panic(arith.AdviseOnText(p.Store, p.DomainError("clpfd_expression", t), t))
		}
		sum.add(p.solver, factor, t)
		return
	}
	p.Spend(term.WorkPerGas/2 + factor.ExtraBytes()/8)
	depth = p.Descend(depth)
	switch (functor{name: c.Name, arity: len(c.Args)}) {
	case functor{name: plusName, arity: 2}:
		p.add(sum, factor, c.Args[0], depth)
		p.add(sum, factor, c.Args[1], depth)
	case functor{name: term.Minus, arity: 2}:
		p.add(sum, factor, c.Args[0], depth)
		p.add(sum, factor.Neg(), c.Args[1], depth)
	case functor{name: term.Minus, arity: 1}:
		p.add(sum, factor.Neg(), c.Args[0], depth)
	case functor{name: timesName, arity: 2}:
		p.addProduct(sum, factor, c.Args[0], c.Args[1], depth)
	case functor{name: markName, arity: 1}, functor{name: oldMarkName, arity: 1}:
		sum.add(p.solver, factor, c.Args[0])
	default:
		sum.add(p.solver, factor, p.function(c, depth))
	}
}

func (p *parser) sum(t term.Term, depth int) *polynomial {
	sum := &polynomial{}
	p.add(sum, intset.Of(1), t, depth)
	return sum
}

func (p *parser) addProduct(sum *polynomial, factor num, left, right term.Term, depth int) {
	if n, ok := intset.FromTerm(term.Deref(left)); ok {
		p.add(sum, intset.Mul(p.Store, factor, n), right, depth)
		return
	}
	switch a, b := p.sum(left, depth), p.sum(right, depth); {
	case len(a.variables) == 0:
		sum.addAll(p.solver, intset.Mul(p.Store, factor, a.constant), b)
	case len(b.variables) == 0:
		sum.addAll(p.solver, intset.Mul(p.Store, factor, b.constant), a)
	default:
		sum.add(p.solver, factor, p.apply(product{}, p.named(a), p.named(b)))
	}
}

// function returns the variable or integer that a function's application equals.
func (p *parser) function(c *term.Compound, depth int) term.Term {
	r, known := functions[functor{name: c.Name, arity: len(c.Args)}]
	if !known && !c.Is(rdivName, 2) {
		panic(p.DomainError("clpfd_expression", c))
	}
	x := make([]term.Term, len(c.Args), len(c.Args)+1)
	for i, arg := range c.Args {
		x[i] = p.named(p.sum(arg, depth))
	}
	switch r.(type) {
	case nil:
		return p.exactQuotient(x[0], p.divisor(x[1]))
	case quotient, remainder:
		x[1] = p.divisor(x[1])
	case power:
		x[1] = p.exponent(x[0], x[1])
	}
	return p.apply(r, x...)
}

// apply returns the result of a rule on these arguments.
func (p *parser) apply(r rule, x ...term.Term) term.Term {
	p.Spend(2 * term.WorkPerGas)
	result, ground := p.NewVar(), true
	for _, arg := range x {
		ground = ground && !term.IsVar(arg)
	}
	x = append(x, result)
	switch {
	case ground:
		p.require(r.propagate(p.solver, x) != violated)
	case r == absolute{}:
		p.post(r, onDomain, cheap, x...)
	default:
		p.post(r, onBounds, cheap, x...)
	}
	return result
}

// holds returns a boolean that says whether a sum stands in a relation to zero.
func (p *parser) holds(sum *polynomial, r relation) term.Term {
	truth := p.newBoolean()
	p.require(p.relate(sum, r, truth))
	return truth
}

// divisor returns y, or if guarded, a stand-in that is 1 when y is 0.
func (p *parser) divisor(y term.Term) term.Term {
	if !p.guarded || !p.allows(y, num{}) {
		return y
	}
	defined := p.holds(p.combination(0, 1, y, 0, no), notZero)
	p.conditions = append(p.conditions, defined)
	return p.named(p.combination(1, 1, y, -1, defined))
}

// exponent returns y, or if guarded, a stand-in that is 0 when x^y is not an integer.
func (p *parser) exponent(x, y term.Term) term.Term {
	if !p.guarded || p.bounds(y).Lo.Sign() >= 0 {
		return y
	}
	natural := p.holds(p.combination(0, -1, y, 0, no), notPositive)
	unit := p.holds(p.combination(-1, 1, p.apply(absolute{}, x), 0, no), isZero)
	defined := p.holds(p.combination(1, -1, natural, -1, unit), notPositive)
	p.conditions = append(p.conditions, defined)
	return p.apply(product{}, y, defined)
}

// exactQuotient returns x rdiv y, which is defined if y divides x.
func (p *parser) exactQuotient(x, y term.Term) term.Term {
	if rest := p.apply(remainder{}, x, y); p.guarded {
		p.conditions = append(p.conditions, p.holds(p.combination(0, 1, rest, 0, no), isZero))
	} else {
		p.require(p.fix(rest, num{}))
	}
	return p.apply(quotient{}, x, y)
}
