package arith

import "math"

// The functions here round once, as the C library's all but always do. Go's own are often
// a digit off, and not by the same on every processor, which a replay would notice.

var (
	one  = widen(1)
	ln2  = wide{high: math.Ln2, low: 2.3190468138462996e-17}
	ln10 = wide{high: math.Ln10, low: -2.1707562233822494e-16}
	// halfPi has a third part for the digits that cancel near its multiples.
	halfPi = [...]float64{math.Pi / 2, 6.123233995736766e-17, -1.4973849048591698e-33}

	inverseFactorials = coefficients(26, func(before wide, n float64) wide { return before.over(widen(n)) })
	inverses          = coefficients(36, func(_ wide, n float64) wide { return one.over(widen(n)) })
)

const (
	// Beyond largestExponent, e to that power is infinite or zero.
	largestExponent = 750
	largestAngle    = 1 << 40
	// Below negligible, an odd function such as sin is its argument.
	negligible = 0x1p-27
)

func coefficients(count int, next func(before wide, n float64) wide) []wide {
	table := []wide{one}
	for n := 1; n < count; n++ {
		table = append(table, next(table[n-1], float64(n)))
	}
	return table
}

// wideExp returns e^x as a fraction and a power of two.
func wideExp(x wide) (fraction wide, twos int) {
	whole := math.Round(x.high / math.Ln2)
	return series(x.minus(ln2.times(widen(whole))), inverseFactorials, 0, 1), int(whole)
}

func roundedExp(x wide) float64 {
	if !(math.Abs(x.high) < largestExponent) {
		return math.Exp(x.high)
	}
	fraction, twos := wideExp(x)
	return math.Ldexp(fraction.high, twos)
}

func exp(x float64) float64 { return roundedExp(widen(x)) }

func wideLog(x float64) wide {
	fraction, twos := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction += fraction
		twos--
	}
	ratio := widen(fraction - 1).over(exactSum(fraction, 1))
	return series(ratio.times(ratio), inverses, 1, 2).times(ratio).scaled(1).plus(ln2.times(widen(float64(twos))))
}

func logarithm(logOfBase wide) func(float64) float64 {
	return func(x float64) float64 {
		if x <= 0 || !isFinite(x) {
			return math.Log(x)
		}
		return wideLog(x).over(logOfBase).high
	}
}

// pow is for a result that is finite and not zero.
func pow(base, exponent float64) float64 {
	size := roundedExp(wideLog(math.Abs(base)).times(widen(exponent)))
	if base < 0 && math.Mod(exponent, 2) != 0 {
		return -size
	}
	return size
}

// turn is an angle as a number of right angles, and a rest of at most half of one.
type turn struct {
	quarters int64
	rest     wide
}

func reduced(x float64) turn {
	quarters, rest := math.Round(x/halfPi[0]), widen(x)
	for _, part := range halfPi {
		rest = rest.minus(exactProduct(quarters, part))
	}
	return turn{quarters: int64(quarters), rest: rest}
}

func (a turn) sin() (sin wide) {
	if square := a.rest.times(a.rest).negated(); a.quarters&1 == 0 {
		sin = series(square, inverseFactorials, 1, 2).times(a.rest)
	} else {
		sin = series(square, inverseFactorials, 0, 2)
	}
	if a.quarters&2 != 0 {
		return sin.negated()
	}
	return sin
}

func (a turn) cos() wide { return turn{quarters: a.quarters + 1, rest: a.rest}.sin() }

func sinAndCos(x float64) (sin, cos wide) {
	a := reduced(x)
	return a.sin(), a.cos()
}

func circular(rough func(float64) float64, of func(turn) wide) func(float64) float64 {
	return func(x float64) float64 {
		if size := math.Abs(x); size > negligible && size < largestAngle {
			return of(reduced(x)).high
		}
		return rough(x)
	}
}

// arc improves a rough inverse by Newton's method. Step says how far an angle with this sine and cosine falls short.
func arc(rough func(float64) float64, step func(x, sin, cos wide) wide) func(float64) float64 {
	return func(x float64) float64 {
		angle := rough(x)
		if size := math.Abs(x); size > negligible && size < largestAngle && size != 1 && isFinite(angle) {
			for range 2 {
				sin, cos := sinAndCos(angle)
				before := angle
				angle += step(widen(x), sin, cos).high
				if angle == before {
					break
				}
			}
		}
		return angle
	}
}

func hyperbolic(rough func(float64) float64, of func(rising, falling wide) wide) func(float64) float64 {
	const largest = 700
	return func(x float64) float64 {
		if size := math.Abs(x); size > negligible && size < largest {
			fraction, twos := wideExp(widen(x))
			return of(fraction.scaled(twos-1), one.over(fraction).scaled(-twos-1)).high
		}
		return rough(x)
	}
}

var (
	naturalLog = logarithm(one)

	sine    = circular(math.Sin, turn.sin)
	cosine  = circular(math.Cos, turn.cos)
	tangent = circular(math.Tan, func(a turn) wide { return a.sin().over(a.cos()) })

	arcSine    = arc(math.Asin, func(x, sin, cos wide) wide { return x.minus(sin).over(cos) })
	arcCosine  = arc(math.Acos, func(x, sin, cos wide) wide { return cos.minus(x).over(sin) })
	arcTangent = arc(math.Atan, func(x, sin, cos wide) wide { return x.times(cos).minus(sin).times(cos) })

	hyperbolicSine    = hyperbolic(math.Sinh, wide.minus)
	hyperbolicCosine  = hyperbolic(math.Cosh, wide.plus)
	hyperbolicTangent = hyperbolic(math.Tanh, func(rising, falling wide) wide { return rising.minus(falling).over(rising.plus(falling)) })
)

func arcTangent2(y, x float64) float64 {
	angle := math.Atan2(y, x)
	if slope := math.Abs(y / x); slope > negligible && slope < largestAngle {
		_, twos := math.Frexp(x)
		rise, run := widen(y).scaled(-twos), widen(x).scaled(-twos)
		sin, cos := sinAndCos(angle)
		angle += rise.times(cos).minus(run.times(sin)).over(run.times(cos).plus(rise.times(sin))).high
	}
	return angle
}
