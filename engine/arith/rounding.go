package arith

import (
	"math"
	"math/big"

	"github.com/durableclause/durableclause/engine/term"
)

// exact returns the value of any finite number as a fraction.
func exact(s *term.Store, x term.Term) *big.Rat {
	r := term.ToRat(x)
	if r == nil {
		panic(s.EvaluationError("undefined"))
	}
	return r
}

func roundWith(s *term.Store, x term.Term, onFloat func(float64) float64, onFraction func(z, num, denom *big.Int) *big.Int) term.Term {
	switch x := x.(type) {
	case term.Float:
		whole := onFloat(float64(x))
		if math.Abs(whole) < 1<<63 {
			return term.Integer(whole)
		}
		if !isFinite(whole) {
			return x
		}
		return term.FromRat(term.ToRat(term.Float(whole)))
	case *term.Rational:
		return onIntegers(onFraction)(s, term.FromBig(x.Rat.Num()), term.FromBig(x.Rat.Denom()))
	}
	return x
}

func floor(s *term.Store, x term.Term) term.Term { return roundWith(s, x, math.Floor, bigFloorDiv) }

func truncate(s *term.Store, x term.Term) term.Term {
	return roundWith(s, x, math.Trunc, (*big.Int).Quo)
}

func ceiling(s *term.Store, x term.Term) term.Term { return Negate(s, floor(s, Negate(s, x))) }

// round takes halves away from zero.
func round(s *term.Store, x term.Term) term.Term {
	return roundWith(s, x, math.Round, func(z, num, denom *big.Int) *big.Int {
		half := new(big.Int).Rsh(denom, 1)
		if num.Sign() < 0 {
			half.Neg(half)
		}
		return z.Quo(z.Add(num, half), denom)
	})
}

func integerPart(s *term.Store, x term.Term) term.Term {
	if f, ok := x.(term.Float); ok {
		return term.Float(math.Trunc(float64(f)))
	}
	return truncate(s, x)
}

// Rationalize returns the first convergent of a float's continued fraction that rounds to it: 1r10 for 0.1.
func Rationalize(s *term.Store, x term.Term) term.Term {
	f, ok := x.(term.Float)
	if !ok {
		return x
	}
	rest := exact(s, x)
	num, denom := big.NewInt(1), big.NewInt(0)
	lastNum, lastDenom := big.NewInt(0), big.NewInt(1)
	for {
		s.Spend(16 * term.WorkPerGas)
		whole := bigFloorDiv(new(big.Int), rest.Num(), rest.Denom())
		// The convergent before last becomes the next one.
		lastNum.Add(lastNum, new(big.Int).Mul(whole, num))
		lastDenom.Add(lastDenom, new(big.Int).Mul(whole, denom))
		num, lastNum = lastNum, num
		denom, lastDenom = lastDenom, denom
		guess := new(big.Rat).SetFrac(num, denom)
		if nearest, _ := guess.Float64(); nearest == float64(f) {
			return term.FromRat(guess)
		}
		rest.Inv(rest.Sub(rest, new(big.Rat).SetInt(whole)))
	}
}
