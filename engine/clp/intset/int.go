// Package intset has the values of CLP(FD): integers of any size with two
// infinities, and sets of them. Both are immutable.
package intset

import (
	"cmp"
	"math"
	"math/big"

	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/term"
)

// Int is an integer, Inf or Sup. The zero value is 0.
type Int struct {
	// small is the value, or the nearest that fits, so that most comparisons need nothing else.
	small term.Integer
	big   *big.Int
}

// infinite marks Inf and Sup.
var infinite = new(big.Int)

// Inf is below every integer, and Sup above.
var (
	Inf = Int{small: math.MinInt64, big: infinite}
	Sup = Int{small: math.MaxInt64, big: infinite}
)

// Of returns n as an Int.
func Of(n int) Int { return Int{small: term.Integer(n)} }

// FromTerm returns the value of a dereferenced term, if it is an integer.
func FromTerm(t term.Term) (Int, bool) {
	switch t := t.(type) {
	case term.Integer:
		return Int{small: t}, true
	case *term.BigInt:
		return fromBig(t.Int), true
	}
	return Int{}, false
}

func fromBig(n *big.Int) Int {
	switch {
	case n.IsInt64():
		return Int{small: term.Integer(n.Int64())}
	case n.Sign() < 0:
		return Int{small: math.MinInt64, big: n}
	}
	return Int{small: math.MaxInt64, big: n}
}

func (a Int) toBig() *big.Int {
	if a.big != nil {
		return a.big
	}
	return big.NewInt(int64(a.small))
}

var infName, supName = term.Intern("inf"), term.Intern("sup")

// Term returns an integer, or the atom inf or sup.
func (a Int) Term() term.Term {
	switch {
	case a.big == nil:
		return a.small
	case a == Inf:
		return infName
	case a == Sup:
		return supName
	}
	return &term.BigInt{Int: a.big}
}

// Clipped returns a, or the nearest int.
func (a Int) Clipped() int { return int(a.small) }

// Finite reports whether a is an integer.
func (a Int) Finite() bool { return a.big != infinite }

// ExtraBytes returns the memory that a large integer holds, which is also the cost of adding it.
func (a Int) ExtraBytes() int {
	if a.big == nil || a.big == infinite {
		return 0
	}
	const overhead = 256
	return overhead + a.big.BitLen()/8
}

// Sign returns -1, 0 or 1.
func (a Int) Sign() int { return cmp.Compare(a.small, 0) }

// Is reports whether a equals n, which is not an extreme int.
func (a Int) Is(n int) bool { return int(a.small) == n }

// Less reports whether a < b.
func (a Int) Less(b Int) bool {
	return a.small < b.small || a.big != b.big && a.compareLarge(b) < 0
}

// Equal reports whether a = b.
func (a Int) Equal(b Int) bool {
	return a.small == b.small && (a.big == b.big || a.compareLarge(b) == 0)
}

// Compare returns -1, 0 or 1 as a is below, at or above b.
func (a Int) Compare(b Int) int {
	if a.big == b.big {
		return cmp.Compare(a.small, b.small)
	}
	return a.compareLarge(b)
}

func (a Int) compareLarge(b Int) int {
	switch {
	case a.small != b.small:
		return cmp.Compare(a.small, b.small)
	case !a.Finite():
		return a.Sign()
	case !b.Finite():
		return -b.Sign()
	}
	return a.toBig().Cmp(b.toBig())
}

// Min returns the lesser of a and b.
func Min(a, b Int) Int {
	if b.Less(a) {
		return b
	}
	return a
}

// Max returns the greater of a and b.
func Max(a, b Int) Int {
	if a.Less(b) {
		return b
	}
	return a
}

func infinity(sign int) Int {
	if sign < 0 {
		return Inf
	}
	return Sup
}

// Neg returns -a.
func (a Int) Neg() Int {
	switch {
	case a.big == nil && a.small != math.MinInt64:
		return Int{small: -a.small}
	case !a.Finite():
		return infinity(-a.Sign())
	}
	return fromBig(new(big.Int).Neg(a.toBig()))
}

// Abs returns a without its sign.
func (a Int) Abs() Int {
	if a.small < 0 {
		return a.Neg()
	}
	return a
}

// Add returns a+b. They must not be opposite infinities.
func (a Int) Add(b Int) Int {
	if sum, fits := arith.AddSmall(a.small, b.small); fits && a.big == nil && b.big == nil {
		return Int{small: sum}
	}
	switch {
	case !a.Finite():
		return a
	case !b.Finite():
		return b
	}
	return fromBig(new(big.Int).Add(a.toBig(), b.toBig()))
}

// Sub returns a-b. They must not be the same infinity.
func (a Int) Sub(b Int) Int {
	if difference, fits := arith.SubtractSmall(a.small, b.small); fits && a.big == nil && b.big == nil {
		return Int{small: difference}
	}
	return a.Add(b.Neg())
}

// Next returns a+1.
func (a Int) Next() Int { return a.Add(Of(1)) }

// Prev returns a-1.
func (a Int) Prev() Int { return a.Add(Of(-1)) }

// Odd reports whether the integer a is odd.
func (a Int) Odd() bool {
	if a.big == nil {
		return a.small&1 == 1
	}
	return a.big.Bit(0) == 1
}
