package intset

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/term"
)

// maxPowerBits bounds the powers that are worked out merely to narrow a domain.
const maxPowerBits = 1 << 14

var divName = term.Intern("div")

// Mul returns a*b. Zero times an infinity is zero.
func Mul(s *term.Store, a, b Int) Int {
	if product, fits := arith.MultiplySmall(a.small, b.small); fits && a.big == nil && b.big == nil {
		return Int{small: product}
	}
	switch {
	case a.Is(0) || b.Is(0):
		return Int{}
	case !a.Finite() || !b.Finite():
		return infinity(a.Sign() * b.Sign())
	}
	product, _ := FromTerm(arith.Multiply(s, a.Term(), b.Term()))
	return product
}

// FloorDiv returns a/b rounded down, for b other than zero. An infinite b counts as a huge integer.
func FloorDiv(s *term.Store, a, b Int) Int {
	switch {
	case b.Is(1):
		return a
	case b.Is(-1):
		return a.Neg()
	case a.big == nil && b.big == nil:
		return Int{small: arith.FloorDiv(a.small, b.small)}
	case !a.Finite():
		return infinity(a.Sign() * b.Sign())
	case !b.Finite():
		return Of(min(a.Sign()*b.Sign(), 0))
	}
	quotient, _ := FromTerm(arith.Eval(s, s.New(divName, a.Term(), b.Term())))
	return quotient
}

// CeilDiv is FloorDiv that rounds up.
func CeilDiv(s *term.Store, a, b Int) Int { return FloorDiv(s, a.Neg(), b).Neg() }

// TruncDiv is FloorDiv that rounds towards zero.
func TruncDiv(s *term.Store, a, b Int) Int {
	if a.Sign()*b.Sign() < 0 {
		return CeilDiv(s, a, b)
	}
	return FloorDiv(s, a, b)
}

// Mod returns the remainder of FloorDiv on integers, which has the sign of b.
func Mod(s *term.Store, a, b Int) Int { return a.Sub(Mul(s, FloorDiv(s, a, b), b)) }

// GCD returns the greatest common divisor of two integers.
func GCD(s *term.Store, a, b Int) Int {
	for !b.Is(0) {
		s.Spend(2)
		a = Mod(s, a, b)
		a, b = b, a
	}
	return a.Abs()
}

func (a Int) bitLen() int {
	switch {
	case a.big == nil:
		return bits.Len64(uint64(max(a.small, -a.small)))
	case !a.Finite():
		return math.MaxInt
	}
	return a.big.BitLen()
}

// Power returns a span that holds base^exponent, for arguments that are not negative.
// It is that one value, unless the value is too large to be worth working out.
func Power(s *term.Store, base, exponent Int) Span {
	switch {
	case exponent.Is(0):
		return Span{Lo: Of(1), Hi: Of(1)}
	case base.Is(0) || base.Is(1):
		return Span{Lo: base, Hi: base}
	case exponent.Clipped() > maxPowerBits/(base.bitLen()-1):
		return Span{Lo: base, Hi: Sup}
	}
	result := Of(1)
	for bit := exponent.bitLen() - 1; bit >= 0; bit-- {
		s.Spend(2)
		result = Mul(s, result, result)
		if exponent.small>>bit&1 == 1 {
			result = Mul(s, result, base)
		}
	}
	return Span{Lo: result, Hi: result}
}

// Root returns the root of n, which is not negative, rounded down as Lo and up as Hi.
func Root(s *term.Store, n, degree Int) Span {
	switch {
	case !n.Finite() || n.Less(Of(2)) || degree.Is(1):
		return Span{Lo: n, Hi: n}
	case degree.Clipped() >= n.bitLen():
		return Span{Lo: Of(1), Hi: Of(2)}
	}
	// Newton's method falls towards the root from any start above it.
	root := Int{small: 1}
	if size := n.bitLen()/degree.Clipped() + 1; size < 63 {
		root.small <<= size
	} else {
		root = fromBig(new(big.Int).Lsh(big.NewInt(1), uint(size)))
	}
	for {
		lower := root
		for range degree.Clipped() - 2 {
			s.Spend(1)
			lower = Mul(s, lower, root)
		}
		s.Spend(term.WorkPerGas)
		next := FloorDiv(s, Mul(s, root, degree.Prev()).Add(FloorDiv(s, n, lower)), degree)
		switch {
		case next.Less(root):
			root = next
		case Mul(s, lower, root).Equal(n):
			return Span{Lo: root, Hi: root}
		default:
			return Span{Lo: root, Hi: root.Next()}
		}
	}
}

// Log returns the logarithm of a positive integer to a base of 2 or more, rounded down as Lo and up as Hi.
func Log(s *term.Store, n, base Int) Span {
	exponent, power := 0, Of(1)
	for ; power.Less(n); exponent++ {
		s.Spend(2)
		power = Mul(s, power, base)
	}
	if power.Equal(n) {
		return Span{Lo: Of(exponent), Hi: Of(exponent)}
	}
	return Span{Lo: Of(exponent - 1), Hi: Of(exponent)}
}
