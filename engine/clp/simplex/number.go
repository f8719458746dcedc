package simplex

import (
	"cmp"
	"math/big"

	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/term"
)

// Zero, One and MinusOne, like every number here, are never changed.
var (
	Zero     = big.NewRat(0, 1)
	One      = big.NewRat(1, 1)
	MinusOne = big.NewRat(-1, 1)
)

const numberBytes = 96

func bitLen(x *big.Rat) int {
	if x.IsInt() {
		return x.Num().BitLen()
	}
	return x.Num().BitLen() + x.Denom().BitLen()
}

// Field is exact arithmetic that a store pays for.
type Field struct{ *term.Store }

// pay meters one operation, most of which is reducing the result to lowest terms.
func (f Field) pay(x, y *big.Rat) {
	size := bitLen(x) + bitLen(y)
	if size > arith.MaxBits {
		panic(f.Explain(f.ResourceError("integer_size"), "the numbers in a linear constraint have grown too long"))
	}
	f.Spend(12*term.WorkPerGas + size/2 + size/64*(size/512))
}

// short returns the parts of x if two products of such parts can be added in 64 bits.
func short(x *big.Rat) (numerator, denominator int64, ok bool) {
	const maxBits = 31
	switch {
	case x.Num().BitLen() > maxBits:
		return 0, 0, false
	case x.IsInt():
		return x.Num().Int64(), 1, true
	}
	return x.Num().Int64(), x.Denom().Int64(), x.Denom().BitLen() <= maxBits
}

// fraction is big.NewRat for a positive denominator, without its slow way to lowest terms.
func (f Field) fraction(numerator, denominator int64) *big.Rat {
	f.Spend(4 * term.WorkPerGas)
	common, rest := denominator, max(numerator, -numerator)
	for rest != 0 {
		common %= rest
		common, rest = rest, common
	}
	x := new(big.Rat).SetInt64(numerator / common)
	x.Denom().SetInt64(denominator / common)
	return x
}

// Add returns x+y.
func (f Field) Add(x, y *big.Rat) *big.Rat {
	switch {
	case x.Sign() == 0:
		return y
	case y.Sign() == 0:
		return x
	}
	if a, b, ok := short(x); ok {
		if c, d, ok := short(y); ok {
			return f.fraction(a*d+c*b, b*d)
		}
	}
	f.pay(x, y)
	return new(big.Rat).Add(x, y)
}

// Sub returns x-y.
func (f Field) Sub(x, y *big.Rat) *big.Rat { return f.Add(x, f.Neg(y)) }

// Neg returns -x.
func (f Field) Neg(x *big.Rat) *big.Rat {
	if x.Sign() == 0 {
		return x
	}
	f.Spend(2*term.WorkPerGas + bitLen(x)/128)
	return new(big.Rat).Neg(x)
}

// Mul returns x*y.
func (f Field) Mul(x, y *big.Rat) *big.Rat {
	switch {
	case x.Sign() == 0 || y == One:
		return x
	case y.Sign() == 0 || x == One:
		return y
	}
	if a, b, ok := short(x); ok {
		if c, d, ok := short(y); ok {
			return f.fraction(a*c, b*d)
		}
	}
	f.pay(x, y)
	return new(big.Rat).Mul(x, y)
}

// Inv returns 1/x, for x other than zero.
func (f Field) Inv(x *big.Rat) *big.Rat {
	f.Spend(2*term.WorkPerGas + bitLen(x)/128)
	return new(big.Rat).Inv(x)
}

// Cmp returns the sign of x-y.
func (f Field) Cmp(x, y *big.Rat) int {
	if x == y {
		return 0
	}
	if a, b, ok := short(x); ok {
		if c, d, ok := short(y); ok {
			f.Spend(term.WorkPerGas / 2)
			return cmp.Compare(a*d, c*b)
		}
	}
	f.Spend(2*term.WorkPerGas + (1+bitLen(x)/64)*(1+bitLen(y)/512))
	return x.Cmp(y)
}

// point is real + δ*delta, for a positive δ smaller than any number.
type point struct{ real, delta *big.Rat }

func (f Field) addScaled(p point, factor *big.Rat, q point) point {
	return point{real: f.Add(p.real, f.Mul(factor, q.real)), delta: f.Add(p.delta, f.Mul(factor, q.delta))}
}

// gap returns factor * (to - from).
func (f Field) gap(from, to point, factor *big.Rat) point {
	return point{real: f.Mul(factor, f.Sub(to.real, from.real)), delta: f.Mul(factor, f.Sub(to.delta, from.delta))}
}

func (f Field) order(p, q point) int {
	if order := f.Cmp(p.real, q.real); order != 0 {
		return order
	}
	return f.Cmp(p.delta, q.delta)
}
