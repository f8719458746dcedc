package arith

import "math/big"

// These cancel common factors before they multiply (Henrici's method). big.Rat does so
// afterwards, on numbers twice as long, which takes far longer when one operand is short.

func addRationals(x, y *big.Rat) *big.Rat {
	xScale, yScale, common := cancel(y.Denom(), x.Denom())
	sum := new(big.Int).Mul(x.Num(), xScale)
	sum.Add(sum, new(big.Int).Mul(y.Num(), yScale))
	numerator, denominator, _ := cancel(sum, common)
	return inLowestTerms(numerator, denominator.Mul(denominator, xScale).Mul(denominator, yScale))
}

func subtractRationals(x, y *big.Rat) *big.Rat { return addRationals(x, new(big.Rat).Neg(y)) }

func multiplyRationals(x, y *big.Rat) *big.Rat {
	a, d, _ := cancel(x.Num(), y.Denom())
	c, b, _ := cancel(y.Num(), x.Denom())
	return inLowestTerms(a.Mul(a, c), b.Mul(b, d))
}

func divideRationals(x, y *big.Rat) *big.Rat { return multiplyRationals(x, new(big.Rat).Inv(y)) }

// cancel returns new numbers: x and the positive y, each divided by their greatest common factor, and that.
func cancel(x, y *big.Int) (restOfX, restOfY, common *big.Int) {
	common = gcd(new(big.Int), x, y)
	return new(big.Int).Quo(x, common), new(big.Int).Quo(y, common), common
}

func inLowestTerms(numerator, denominator *big.Int) *big.Rat {
	r := new(big.Rat).SetInt(numerator)
	r.Denom().Set(denominator)
	return r
}
