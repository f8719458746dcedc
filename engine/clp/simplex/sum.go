package simplex

import (
	"cmp"
	"math/big"
	"math/bits"
	"slices"

	"github.com/durableclause/durableclause/engine/term"
)

// Term is a multiple, other than zero, of a variable.
type Term struct {
	Variable    int
	Coefficient *big.Rat
}

// Sum is a constant plus terms in ascending order of variable. It is never changed.
type Sum struct {
	Terms    []Term
	Constant *big.Rat
	bytes    int
}

// Count implements term.Holder.
func (e *Sum) Count(c *term.Census) { c.AddBytes(e.bytes) }

func (f Field) newSum(terms []Term, constant *big.Rat) *Sum {
	f.Spend(2*term.WorkPerGas + 3*len(terms))
	e := &Sum{Terms: terms, Constant: constant, bytes: numberBytes + bitLen(constant)/8}
	for _, t := range terms {
		e.bytes += numberBytes + bitLen(t.Coefficient)/8
	}
	return e
}

// Collect returns the sum of a constant and of terms in any order, and uses the slice up.
func (f Field) Collect(terms []Term, constant *big.Rat) *Sum {
	f.Spend(2 * len(terms) * bits.Len(uint(len(terms))))
	slices.SortStableFunc(terms, func(a, b Term) int { return cmp.Compare(a.Variable, b.Variable) })
	merged := terms[:0]
	for _, t := range terms {
		if last := len(merged) - 1; last >= 0 && merged[last].Variable == t.Variable {
			merged[last].Coefficient = f.Add(merged[last].Coefficient, t.Coefficient)
		} else {
			merged = append(merged, t)
		}
	}
	return f.newSum(slices.DeleteFunc(merged, func(t Term) bool { return t.Coefficient.Sign() == 0 }), constant)
}

// Variable returns the sum that is one variable.
func (f Field) Variable(v int) *Sum { return f.newSum([]Term{{v, One}}, Zero) }

// Minus returns e - n.
func (f Field) Minus(e *Sum, n *big.Rat) *Sum { return f.newSum(e.Terms, f.Sub(e.Constant, n)) }

// Scale returns factor * e, for a factor other than zero.
func (f Field) Scale(factor *big.Rat, e *Sum) *Sum {
	return f.combine(&Sum{Constant: Zero}, factor, e)
}

// combine returns a + factor*b.
func (f Field) combine(a *Sum, factor *big.Rat, b *Sum) *Sum {
	terms := make([]Term, 0, len(a.Terms)+len(b.Terms))
	rest := a.Terms
	for _, t := range b.Terms {
		for len(rest) > 0 && rest[0].Variable < t.Variable {
			terms = append(terms, rest[0])
			rest = rest[1:]
		}
		t.Coefficient = f.Mul(factor, t.Coefficient)
		if len(rest) > 0 && rest[0].Variable == t.Variable {
			t.Coefficient = f.Add(t.Coefficient, rest[0].Coefficient)
			rest = rest[1:]
		}
		if t.Coefficient.Sign() != 0 {
			terms = append(terms, t)
		}
	}
	return f.newSum(append(terms, rest...), f.Add(a.Constant, f.Mul(factor, b.Constant)))
}

// coefficient returns that of a variable, or nil if e is nil or lacks it.
func (e *Sum) coefficient(v int) *big.Rat {
	if e == nil {
		return nil
	}
	at, found := slices.BinarySearchFunc(e.Terms, v, func(t Term, v int) int { return t.Variable - v })
	if !found {
		return nil
	}
	return e.Terms[at].Coefficient
}
