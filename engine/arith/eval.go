// Package arith evaluates expressions as SWI-Prolog does with its default flags:
// unbounded integers, rationals, and floats that throw rather than overflow.
package arith

import (
	"cmp"
	"math"

	"github.com/durableclause/durableclause/engine/term"
)

type (
	constant func(s *term.Store) term.Term
	unary    func(s *term.Store, x term.Term) term.Term
	binary   func(s *term.Store, x, y term.Term) term.Term
)

var powmName = term.Intern("powm")

// Eval returns the number that expr stands for.
func Eval(s *term.Store, expr term.Term) term.Term { return eval(s, expr, 0) }

func eval(s *term.Store, expr term.Term, depth int) term.Term {
	switch t := term.Deref(expr).(type) {
	case term.Integer, term.Float:
		return t
	case *term.BigInt:
		s.Spend(len(t.Int.Bits()))
		return t
	case *term.Rational:
		s.Spend(4 * (len(t.Rat.Num().Bits()) + len(t.Rat.Denom().Bits())))
		return t
	case *term.Var:
		panic(s.InstantiationError())
	case *term.Compound:
		return evalCompound(s, t, s.Descend(depth))
	case term.Atom:
		if value, ok := constants[t]; ok {
			refuseIfMadeFromText(s, t)
			return value(s)
		}
	}
	return evalText(s, term.Deref(expr))
}

func evalCompound(s *term.Store, c *term.Compound, depth int) term.Term {
	s.Spend(2 * len(c.Args))
	switch len(c.Args) {
	case 0:
		if value, ok := constants[c.Name]; ok {
			return value(s)
		}
		return eval(s, s.NameOf(c.Name), depth)
	case 1:
		if f, ok := unaries[c.Name]; ok {
			return f(s, eval(s, c.Args[0], depth))
		}
	case 2:
		if f, ok := binaries[c.Name]; ok {
			x := eval(s, c.Args[0], depth)
			return f(s, x, eval(s, c.Args[1], depth))
		}
		if c.Name == term.ConsName {
			return evalSingleton(s, c, depth)
		}
	case 3:
		if c.Name == powmName {
			return powerModulo(s, eval(s, c.Args[0], depth), eval(s, c.Args[1], depth), eval(s, c.Args[2], depth))
		}
	}
	panic(s.TypeError("evaluable", s.Indicator(c.Name, len(c.Args))))
}

// Constant returns the function of this name and no argument, or nil.
func Constant(name term.Atom) func(s *term.Store) term.Term { return constants[name] }

// Unary returns the function of this name and one argument, or nil. It takes a number that Eval has returned.
func Unary(name term.Atom) func(s *term.Store, x term.Term) term.Term { return unaries[name] }

// Binary is Unary for two arguments.
func Binary(name term.Atom) func(s *term.Store, x, y term.Term) term.Term { return binaries[name] }

// Evaluable reports whether name/arity is a function.
func Evaluable(name term.Atom, arity int) bool {
	switch arity {
	case 0:
		return constants[name] != nil
	case 1:
		return unaries[name] != nil
	case 2:
		return binaries[name] != nil || name == term.ConsName
	}
	return arity == 3 && name == powmName
}

// Compare orders two numbers by value. They are not ordered if either is NaN.
func Compare(s *term.Store, x, y term.Term) (order int, ordered bool) {
	switch commonKind(x, y) {
	case smallKind:
		return cmp.Compare(x.(term.Integer), y.(term.Integer)), true
	case floatKind:
		a, b := nearestFloat(x), nearestFloat(y)
		return cmp.Compare(a, b), !math.IsNaN(a) && !math.IsNaN(b)
	default:
		return s.Compare(x, y), true
	}
}

// kind is a rung of the numeric tower; an operation works in the higher of its operands'.
type kind int

const (
	smallKind kind = iota
	bigKind
	rationalKind
	floatKind
)

func kindOf(x term.Term) kind {
	switch x.(type) {
	case term.Integer:
		return smallKind
	case *term.BigInt:
		return bigKind
	case *term.Rational:
		return rationalKind
	}
	return floatKind
}

func commonKind(x, y term.Term) kind { return max(kindOf(x), kindOf(y)) }
