package arith

import "math"

// wide is a double-double: the exact sum of two floats, good for about 32 digits. Each product is
// converted or fused by name, so that no compiler's choice changes a result.
type wide struct{ high, low float64 }

func widen(x float64) wide { return wide{high: x} }

func exactSum(a, b float64) wide {
	sum := a + b
	fromB := sum - a
	return wide{high: sum, low: (a - (sum - fromB)) + (b - fromB)}
}

func exactProduct(a, b float64) wide {
	product := float64(a * b)
	return wide{high: product, low: math.FMA(a, b, -product)}
}

func (a wide) negated() wide { return wide{high: -a.high, low: -a.low} }

func (a wide) plus(b wide) wide {
	high := exactSum(a.high, b.high)
	low := exactSum(a.low, b.low)
	sum := exactSum(high.high, high.low+low.high)
	return exactSum(sum.high, sum.low+low.low)
}

func (a wide) minus(b wide) wide { return a.plus(b.negated()) }

func (a wide) times(b wide) wide {
	product := exactProduct(a.high, b.high)
	return exactSum(product.high, math.FMA(a.high, b.low, math.FMA(a.low, b.high, product.low)))
}

func (a wide) over(b wide) wide {
	quotient := a.high / b.high
	return exactSum(quotient, a.minus(b.times(widen(quotient))).high/b.high)
}

func (a wide) scaled(twos int) wide {
	return wide{high: math.Ldexp(a.high, twos), low: math.Ldexp(a.low, twos)}
}

// series sums coefficients[first + i*step] * x^i.
func series(x wide, coefficients []wide, first, step int) (sum wide) {
	for i := first + (len(coefficients)-1-first)/step*step; i >= first; i -= step {
		sum = sum.times(x).plus(coefficients[i])
	}
	return sum
}
