package streams

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/term"
)

const (
	usualPrecision = 6
	usualGroup     = 3
)

// integer runs ~d, ~D, ~I, ~r and ~R.
func (f *formatter) integer(d directive) string {
	n := f.next()
	if !term.IsNumber(n) {
		n = arith.Eval(f.m.Store, n)
	}
	if !term.IsInteger(n) {
		panic(f.wrongArgument(string(d.letter), n))
	}
	if d.letter == 'r' || d.letter == 'R' {
		return f.inRadix(term.ToRat(n).Num(), d)
	}
	digits := library.Write(f.m, n)
	if d.letter == 'I' {
		return f.group(digits, d.countOr(usualGroup), "_")
	}
	digits = f.withPoint(digits, d.countOr(0))
	if d.letter == 'D' {
		return f.group(digits, usualGroup, ",")
	}
	return digits
}

func (f *formatter) inRadix(n *big.Int, d directive) string {
	const usualRadix, maxRadix = 8, 36
	d.count = d.countOr(usualRadix)
	if d.count < 2 || d.count > maxRadix {
		panic(f.m.DomainError("radix", term.Integer(d.count)))
	}
	f.payForConversion(n.BitLen())
	if d.letter == 'R' {
		return strings.ToUpper(n.Text(d.count))
	}
	return n.Text(d.count)
}

// payForConversion covers dividing a number of this size and turning it into digits, which is more than linear.
func (f *formatter) payForConversion(bits int) {
	f.m.Charge(bits)
	words := float64(bits/64 + 1)
	f.m.Spend(int(4 * term.WorkPerGas * words * math.Sqrt(words)))
}

func cutSign(number string) (sign, digits string) {
	digits = strings.TrimPrefix(number, "-")
	return number[:len(number)-len(digits)], digits
}

// withPoint puts a decimal point before the last places digits of an integer.
func (f *formatter) withPoint(integer string, places int) string {
	if places == 0 {
		return integer
	}
	f.m.Charge(places)
	sign, digits := cutSign(integer)
	digits = strings.Repeat("0", max(places+1-len(digits), 0)) + digits
	return sign + digits[:len(digits)-places] + "." + digits[len(digits)-places:]
}

// group separates the digits before the point into groups.
func (f *formatter) group(number string, size int, separator string) string {
	if size == 0 {
		return number
	}
	f.m.Spend(len(number))
	sign, digits := cutSign(number)
	whole, _, _ := strings.Cut(digits, ".")
	out := []byte(sign)
	for i := range len(whole) {
		if i > 0 && (len(whole)-i)%size == 0 {
			out = append(out, separator...)
		}
		out = append(out, whole[i])
	}
	return string(out) + digits[len(whole):]
}

// real runs ~e, ~f and ~g.
func (f *formatter) real(d directive) string {
	n := arith.Eval(f.m.Store, f.next())
	places := d.countOr(usualPrecision)
	f.m.Charge(places)
	f.m.Spend(places / 2)
	x, isFloat := n.(term.Float)
	switch {
	case isFloat:
		return f.float(float64(x), byte(d.letter), places)
	case d.letter == 'f':
		return f.exactly(term.ToRat(n), places)
	}
	r := term.ToRat(n)
	f.payForConversion(r.Num().BitLen() + r.Denom().BitLen())
	if nearest, exact := r.Float64(); d.letter == 'g' || exact {
		return f.float(nearest, byte(d.letter), places)
	}
	return f.exactlyWithExponent(r, places)
}

func (f *formatter) float(x float64, letter byte, places int) string {
	switch {
	case math.IsNaN(x):
		return "nan"
	case math.IsInf(x, 1):
		return "inf"
	case math.IsInf(x, -1):
		return "-inf"
	}
	// Past the fast path, the work grows with the exponent.
	_, exponent := math.Frexp(x)
	f.m.Spend(2*term.WorkPerGas + max(exponent, -exponent))
	return strconv.FormatFloat(x, letter, places, 64)
}

const bitsPerDigit = 4

func (f *formatter) exactly(r *big.Rat, places int) string {
	f.payForConversion(r.Num().BitLen() + r.Denom().BitLen() + bitsPerDigit*places)
	return r.FloatString(places)
}

func (f *formatter) exactlyWithExponent(r *big.Rat, places int) string {
	// The estimate is at most the true exponent, and at most two short of it.
	exponent := int(math.Floor(float64(r.Num().BitLen()-r.Denom().BitLen()-1) * math.Log10(2)))
	for ; ; exponent++ {
		shift := places - exponent
		f.payForConversion(r.Num().BitLen() + r.Denom().BitLen() + bitsPerDigit*max(shift, -shift))
		scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(shift, -shift))), nil)
		top := new(big.Int).Abs(r.Num())
		bottom := new(big.Int).Set(r.Denom())
		if shift > 0 {
			top.Mul(top, scale)
		} else {
			bottom.Mul(bottom, scale)
		}
		top.Add(top.Lsh(top, 1), bottom)
		if digits := top.Quo(top, bottom.Lsh(bottom, 1)).String(); len(digits) <= places+1 {
			if r.Sign() < 0 {
				digits = "-" + digits
			}
			return f.withPoint(digits, places) + exponentSuffix(exponent)
		}
	}
}

func exponentSuffix(exponent int) string {
	sign, digits := cutSign(strconv.Itoa(exponent))
	if sign == "" {
		sign = "+"
	}
	if len(digits) == 1 {
		digits = "0" + digits
	}
	return "e" + sign + digits
}
