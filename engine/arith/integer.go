package arith

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"

	"github.com/durableclause/durableclause/engine/term"
)

// MaxBits bounds an integer, at about 1.26 million digits, so that no single operation takes long.
const MaxBits = 1 << 22

func checkBits(s *term.Store, size float64) {
	if size > MaxBits {
		panic(s.Explain(s.ResourceError("integer_size"), fmt.Sprintf("an integer may have at most %d bits", MaxBits)))
	}
}

// chargeProduct meters an operation that costs at most a multiplication of numbers of these sizes.
func chargeProduct(s *term.Store, xBits, yBits int) {
	checkBits(s, float64(max(xBits, yBits)))
	s.Charge(64 + (xBits+yBits)/8)
	s.Spend(2*term.WorkPerGas + xBits/128*(yBits/512))
}

func integer(s *term.Store, x term.Term) term.Term {
	if !term.IsInteger(x) {
		panic(s.TypeError("integer", x))
	}
	return x
}

// ToBig returns an integer as a big.Int that the caller must not change, and throws for anything else.
func ToBig(s *term.Store, x term.Term) *big.Int {
	if n, ok := integer(s, x).(*term.BigInt); ok {
		return n.Int
	}
	return big.NewInt(int64(x.(term.Integer)))
}

func positive(s *term.Store, x term.Term) *big.Int {
	n := ToBig(s, x)
	if n.Sign() <= 0 {
		panic(s.DomainError("not_less_than_one", x))
	}
	return n
}

func natural(s *term.Store, x term.Term) *big.Int {
	n := ToBig(s, x)
	if n.Sign() < 0 {
		panic(s.DomainError("not_less_than_zero", x))
	}
	return n
}

func onIntegers(op func(z, x, y *big.Int) *big.Int) binary { return metered(op, chargeProduct) }

// onDigits is onIntegers for an operation that passes over its operands once.
func onDigits(op func(z, x, y *big.Int) *big.Int) binary {
	return metered(op, func(s *term.Store, xBits, yBits int) { chargeProduct(s, max(xBits, yBits), 0) })
}

func metered(op func(z, x, y *big.Int) *big.Int, charge func(s *term.Store, xBits, yBits int)) binary {
	return func(s *term.Store, x, y term.Term) term.Term {
		a, b := ToBig(s, x), ToBig(s, y)
		charge(s, a.BitLen(), b.BitLen())
		result := op(new(big.Int), a, b)
		checkBits(s, float64(result.BitLen()))
		return term.FromBig(result)
	}
}

// bySize takes an operation whose result is no larger than its operands, in its two forms.
func bySize(small func(x, y term.Integer) term.Integer, large func(z, x, y *big.Int) *big.Int) binary {
	return func(s *term.Store, x, y term.Term) term.Term {
		a, aSmall := x.(term.Integer)
		b, bSmall := y.(term.Integer)
		if aSmall && bSmall && a != math.MinInt64 && b != math.MinInt64 {
			return small(a, b)
		}
		return onIntegers(large)(s, x, y)
	}
}

func division(name string, small func(x, y term.Integer) term.Integer, large func(z, x, y *big.Int) *big.Int) binary {
	divide := bySize(small, large)
	return func(s *term.Store, x, y term.Term) term.Term {
		integer(s, x)
		if y == term.Integer(0) {
			panic(s.ZeroDivisorError(name))
		}
		return divide(s, x, y)
	}
}

// FloorMod is x mod y, which has the sign of y.
func FloorMod(x, y term.Integer) term.Integer {
	rest := x % y
	if rest != 0 && (rest < 0) != (y < 0) {
		rest += y
	}
	return rest
}

// FloorDiv is x div y, rounded towards minus infinity.
func FloorDiv(x, y term.Integer) term.Integer {
	if x%y != 0 && (x < 0) != (y < 0) {
		return x/y - 1
	}
	return x / y
}

func bigFloorMod(z, x, y *big.Int) *big.Int {
	z.Rem(x, y)
	if z.Sign() != 0 && z.Sign() != y.Sign() {
		z.Add(z, y)
	}
	return z
}

func bigFloorDiv(z, x, y *big.Int) *big.Int {
	return z.Quo(z.Sub(x, bigFloorMod(z, x, y)), y)
}

func smallGCD(x, y term.Integer) term.Integer {
	for y != 0 {
		x %= y
		x, y = y, x
	}
	return max(x, -x)
}

func gcd(z, x, y *big.Int) *big.Int { return z.GCD(nil, nil, x, y) }

func lcm(z, x, y *big.Int) *big.Int {
	if gcd(z, x, y).Sign() == 0 {
		return z
	}
	return z.Abs(z.Mul(z.Quo(x, z), y))
}

func shiftLeft(s *term.Store, x, y term.Term) term.Term {
	small, isSmall := integer(s, x).(term.Integer)
	by := nearestFloat(integer(s, y))
	if isSmall && math.Abs(by) < 64 {
		if by <= 0 {
			return small >> int(-by)
		}
		if shifted := small << int(by); shifted>>int(by) == small {
			return shifted
		}
	}
	n := ToBig(s, x)
	if n.Sign() == 0 {
		return x
	}
	size := float64(n.BitLen()) + by
	checkBits(s, size)
	s.Charge(64 + int(max(size, 0))/8)
	if by < 0 {
		return term.FromBig(new(big.Int).Rsh(n, uint(min(-by, float64(n.BitLen())))))
	}
	return term.FromBig(new(big.Int).Lsh(n, uint(by)))
}

func getBit(s *term.Store, x, y term.Term) term.Term {
	n, at := natural(s, x), natural(s, y)
	if !at.IsInt64() {
		return term.Integer(0)
	}
	return term.Integer(n.Bit(int(at.Int64())))
}

func popcount(s *term.Store, x term.Term) term.Term {
	count, words := 0, natural(s, x).Bits()
	s.Spend(len(words))
	for _, word := range words {
		count += bits.OnesCount(uint(word))
	}
	return term.Integer(count)
}

func powerModulo(s *term.Store, base, exponent, modulus term.Term) term.Term {
	b := natural(s, base)
	e := natural(s, exponent)
	m := positive(s, modulus)
	words := m.BitLen()/64 + 1
	s.Spend(e.BitLen() * words * words)
	chargeProduct(s, b.BitLen(), m.BitLen())
	return term.FromBig(new(big.Int).Exp(b, e, m))
}

// power is exact for an integer exponent, except that an integer to a negative power is a float.
func power(s *term.Store, x, y term.Term) term.Term {
	if y == term.Integer(0) || y == term.Float(0) || x == term.Integer(1) {
		return term.Integer(1)
	}
	if x == term.Integer(0) && Sign(s, y) > 0 {
		return x
	}
	if commonKind(x, y) == floatKind {
		return floatPower(s, x, y)
	}
	if fraction, ok := y.(*term.Rational); ok {
		return fractionalPower(s, x, fraction)
	}
	if result, ok := smallPower(x, y); ok {
		return result
	}
	exponent := ToBig(s, y)
	switch {
	case x == term.Integer(-1):
		return term.Integer(1 - 2*int(exponent.Bit(0)))
	case exponent.Sign() > 0:
		base := term.ToRat(x)
		numerator := term.FromBig(raise(s, base.Num(), exponent))
		if base.IsInt() {
			return numerator
		}
		return divideExactly(s, numerator, term.FromBig(raise(s, base.Denom(), exponent)))
	case kindOf(x) == rationalKind:
		return power(s, divideExactly(s, term.Integer(1), x), Negate(s, y))
	}
	return floatPower(s, x, y)
}

func smallPower(x, y term.Term) (result term.Integer, ok bool) {
	base, ok := x.(term.Integer)
	times, _ := y.(term.Integer)
	if times < 1 || times >= 64 {
		return 0, false
	}
	for result = base; ok && times > 1; times-- {
		result, ok = MultiplySmall(result, base)
	}
	return result, ok
}

// fractionalPower is exact where the root is a whole number, as in 8^2r3.
func fractionalPower(s *term.Store, x term.Term, y *term.Rational) term.Term {
	degree := term.FromBig(y.Rat.Denom())
	root := round(s, floatPower(s, x, divideExactly(s, term.Integer(1), degree)))
	if s.Identical(power(s, root, degree), x) {
		return power(s, root, term.FromBig(y.Rat.Num()))
	}
	return floatPower(s, x, y)
}

func raise(s *term.Store, base, exponent *big.Int) *big.Int {
	if base.BitLen() > 1 {
		times, _ := exponent.Float64()
		checkBits(s, float64(base.BitLen()-1)*times)
		half := base.BitLen() * int(times) / 2
		chargeProduct(s, half, half)
	}
	result := new(big.Int).Exp(base, exponent, nil)
	checkBits(s, float64(result.BitLen()))
	return result
}
