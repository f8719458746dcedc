package arith

import (
	"math"
	"math/big"

	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

func nearestFloat(x term.Term) float64 {
	switch x := x.(type) {
	case term.Integer:
		return float64(x)
	case *term.BigInt:
		f, _ := x.Int.Float64()
		return f
	case *term.Rational:
		f, _ := x.Rat.Float64()
		return f
	}
	return float64(x.(term.Float))
}

// ToFloat returns the float nearest to a number, and throws if there is none.
func ToFloat(s *term.Store, x term.Term) float64 {
	f := nearestFloat(x)
	if math.IsInf(f, 0) && kindOf(x) != floatKind {
		panic(s.EvaluationError("float_overflow"))
	}
	return f
}

func isFinite(f float64) bool { return !math.IsInf(f, 0) && !math.IsNaN(f) }

// checkFloat throws if an operation on x and y gave a NaN, or made an infinity that was not there before.
func checkFloat(s *term.Store, result, x, y float64) term.Term {
	if math.IsNaN(result) && (!math.IsNaN(x) && !math.IsNaN(y) || s.Version.Has(version.LibraryCorrections)) {
		panic(s.EvaluationError("undefined"))
	}
	if math.IsInf(result, 0) && isFinite(x) && isFinite(y) {
		panic(s.EvaluationError("float_overflow"))
	}
	return term.Float(result)
}

func floatFunction(f func(float64) float64) unary {
	return func(s *term.Store, x term.Term) term.Term {
		a := ToFloat(s, x)
		return checkFloat(s, f(a), a, a)
	}
}

func floatFunction2(f func(x, y float64) float64) binary {
	return func(s *term.Store, x, y term.Term) term.Term {
		a, b := ToFloat(s, x), ToFloat(s, y)
		return checkFloat(s, f(a, b), a, b)
	}
}

// elementaryWork is what a function that sums a series costs.
const elementaryWork = 8 * term.WorkPerGas

func elementary(f func(float64) float64) unary {
	checked := floatFunction(f)
	return func(s *term.Store, x term.Term) term.Term {
		s.Spend(elementaryWork)
		return checked(s, x)
	}
}

func angleOf(s *term.Store, y, x term.Term) term.Term {
	s.Spend(elementaryWork)
	return floatFunction2(arcTangent2)(s, y, x)
}

func floatPower(s *term.Store, x, y term.Term) term.Term {
	base, exponent := ToFloat(s, x), ToFloat(s, y)
	if base == 0 && exponent < 0 {
		panic(s.ZeroDivisorError("**"))
	}
	result := math.Pow(base, exponent)
	if isFinite(result) && result != 0 && isFinite(base) && isFinite(exponent) && base != 0 {
		s.Spend(2 * elementaryWork)
		// Only a whole power can fall exactly between two floats, where a series cannot tell which way to round.
		const largestWhole = 64
		if exponent == math.Trunc(exponent) && math.Abs(exponent) <= largestWhole {
			result = wholePower(base, int(exponent))
		} else {
			result = pow(base, exponent)
		}
	}
	return checkFloat(s, result, base, exponent)
}

// wholePower rounds once, as C's pow does. math.Pow rounds at each squaring, so
// that compound interest would differ from SWI-Prolog's in the last digits.
func wholePower(base float64, exponent int) float64 {
	if exponent == 2 {
		return base * base
	}
	const precision = 128
	result := big.NewFloat(1).SetPrec(precision)
	square := big.NewFloat(base).SetPrec(precision)
	for n := max(exponent, -exponent); n > 0; n >>= 1 {
		if n&1 == 1 {
			result.Mul(result, square)
		}
		square.Mul(square, square)
	}
	if exponent < 0 {
		result.Quo(big.NewFloat(1), result)
	}
	f, _ := result.Float64()
	return f
}
