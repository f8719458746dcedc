package arith

import (
	"math"
	"math/big"

	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// AddSmall returns x+y and whether it fits.
func AddSmall(x, y term.Integer) (term.Integer, bool) {
	sum := x + y
	return sum, (sum > x) == (y > 0)
}

// SubtractSmall returns x-y and whether it fits.
func SubtractSmall(x, y term.Integer) (term.Integer, bool) {
	difference := x - y
	return difference, (difference < x) == (y > 0)
}

// MultiplySmall returns x*y and whether it fits.
func MultiplySmall(x, y term.Integer) (term.Integer, bool) {
	product := x * y
	if x == term.Integer(int32(x)) && y == term.Integer(int32(y)) || x == 0 {
		return product, true
	}
	return product, product/x == y && (x != -1 || y != math.MinInt64)
}

// operation is one of + - * on each rung of the tower.
type operation struct {
	small    func(x, y term.Integer) (term.Integer, bool)
	big      binary
	rational func(x, y *big.Rat) *big.Rat
	float    func(x, y float64) float64
}

var (
	addition = operation{
		small:    AddSmall,
		big:      onDigits((*big.Int).Add),
		rational: addRationals,
		float:    func(x, y float64) float64 { return x + y },
	}
	subtraction = operation{
		small:    SubtractSmall,
		big:      onDigits((*big.Int).Sub),
		rational: subtractRationals,
		float:    func(x, y float64) float64 { return x - y },
	}
	multiplication = operation{
		small:    MultiplySmall,
		big:      onIntegers((*big.Int).Mul),
		rational: multiplyRationals,
		float:    func(x, y float64) float64 { return x * y },
	}
)

func (op *operation) apply(s *term.Store, x, y term.Term) term.Term {
	switch commonKind(x, y) {
	case smallKind:
		if result, fits := op.small(x.(term.Integer), y.(term.Integer)); fits {
			return result
		}
		fallthrough
	case bigKind:
		return op.big(s, x, y)
	case rationalKind:
		return onRationals(s, op.rational, x, y)
	default:
		a, b := ToFloat(s, x), ToFloat(s, y)
		return checkFloat(s, op.float(a, b), a, b)
	}
}

// Add returns the sum of two numbers.
func Add(s *term.Store, x, y term.Term) term.Term { return addition.apply(s, x, y) }

// Subtract returns the difference of two numbers.
func Subtract(s *term.Store, x, y term.Term) term.Term { return subtraction.apply(s, x, y) }

// Multiply returns the product of two numbers.
func Multiply(s *term.Store, x, y term.Term) term.Term { return multiplication.apply(s, x, y) }

// Divide is x/y: an integer where integers divide evenly, and otherwise a float, unless either is a fraction.
func Divide(s *term.Store, x, y term.Term) term.Term {
	switch commonKind(x, y) {
	case smallKind:
		a, b := x.(term.Integer), y.(term.Integer)
		if b > 0 && a%b == 0 {
			return a / b
		}
		if b > 0 {
			return term.Float(a) / term.Float(b)
		}
		fallthrough
	case bigKind:
		quotient := divideExactly(s, x, y)
		if term.IsInteger(quotient) {
			return quotient
		}
		return term.Float(ToFloat(s, quotient))
	case rationalKind:
		return divideExactly(s, x, y)
	default:
		a, b := ToFloat(s, x), ToFloat(s, y)
		if b == 0 && a != 0 && isFinite(a) {
			panic(s.ZeroDivisorError("/"))
		}
		return checkFloat(s, a/b, a, b)
	}
}

func divideExactly(s *term.Store, x, y term.Term) term.Term {
	if rational(s, y).Sign() == 0 {
		panic(s.ZeroDivisorError("/"))
	}
	return onRationals(s, divideRationals, x, y)
}

func onRationals(s *term.Store, op func(x, y *big.Rat) *big.Rat, x, y term.Term) term.Term {
	a, b := rational(s, x), rational(s, y)
	bits := a.Num().BitLen() + a.Denom().BitLen() + b.Num().BitLen() + b.Denom().BitLen()
	chargeProduct(s, bits, bits)
	return term.FromRat(op(a, b))
}

// rational returns an integer or fraction as a Rat, and throws for a float.
func rational(s *term.Store, x term.Term) *big.Rat {
	if kindOf(x) == floatKind {
		panic(s.TypeError("rational", x))
	}
	return term.ToRat(x)
}

// Negate returns -x.
func Negate(s *term.Store, x term.Term) term.Term {
	if f, ok := x.(term.Float); ok {
		return -f
	}
	return Subtract(s, term.Integer(0), x)
}

// Sign returns -1, 0 or 1 as the number is negative, zero or positive.
func Sign(s *term.Store, x term.Term) int {
	order, _ := Compare(s, x, term.Integer(0))
	return order
}

func sign(s *term.Store, x term.Term) term.Term {
	f, ok := x.(term.Float)
	if !ok {
		return term.Integer(Sign(s, x))
	}
	if f == 0 || math.IsNaN(float64(f)) {
		return f
	}
	return term.Float(math.Copysign(1, float64(f)))
}

func abs(s *term.Store, x term.Term) term.Term {
	if f, ok := x.(term.Float); ok {
		return term.Float(math.Abs(float64(f)))
	}
	if Sign(s, x) < 0 {
		return Negate(s, x)
	}
	return x
}

// extreme returns max for +1 and min for -1. Of equal values it takes the float. Any number beats NaN.
func extreme(direction int) binary {
	return func(s *term.Store, x, y term.Term) term.Term {
		order, ordered := Compare(s, x, y)
		switch {
		case !ordered && !s.Version.Has(version.LibraryCorrections):
			return term.Float(math.NaN())
		case !ordered && isNaN(x):
			return y
		case !ordered:
			return x
		case order == 0 && kindOf(x) == kindOf(y):
			order = s.Compare(x, y)
		case order == 0 && kindOf(x) == floatKind:
			return x
		}
		if order == direction {
			return x
		}
		return y
	}
}

func isNaN(x term.Term) bool {
	f, ok := x.(term.Float)
	return ok && math.IsNaN(float64(f))
}
