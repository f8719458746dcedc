// Package term is the data of DML: ichiban/prolog's terms, the kinds that
// SWI-Prolog adds to them, and the Store that binds and meters them for one run.
//
// Code that works on terms reports a Prolog error by panicking with *Thrown and a
// broken limit with *LimitError. The solver, or Try, turns both back into values.
package term

import (
	"math/big"

	prolog "github.com/ichiban/prolog/engine"
)

type (
	// Term is a *Var, *Compound, Atom, UninternedAtom, EmptyList, String, Integer,
	// *BigInt, *Rational, Float or Object.
	Term = prolog.Term
	// Atom is an interned atom. See Store.Atom for when an atom is one.
	Atom = prolog.Atom
	// Integer is an integer that fits in 64 bits.
	Integer = prolog.Integer
	// Float is a double.
	Float = prolog.Float
)

// String is an SWI-Prolog string. It is always valid UTF-8.
type String string

// EmptyList is the type of Nil, which in SWI-Prolog is not the atom '[]'.
type EmptyList struct{}

// Nil is the empty list.
var Nil Term = EmptyList{}

// BigInt is an integer that does not fit in an Integer. It is never changed.
type BigInt struct{ Int *big.Int }

// Rational is a fraction that is not an integer. It is never changed.
type Rational struct{ Rat *big.Rat }

// Compound is a name with arguments. List cells and dicts are compounds too.
type Compound struct {
	Name Atom
	Args []Term
}

// Is reports whether c has this name and arity.
func (c *Compound) Is(name Atom, arity int) bool {
	return c.Name == name && len(c.Args) == arity
}

// Match returns the arguments of t if it is a compound of this name and arity.
func Match(t Term, name Atom, arity int) ([]Term, bool) {
	if c, ok := Deref(t).(*Compound); ok && c.Is(name, arity) {
		return c.Args, true
	}
	return nil, false
}

// Object is a Go value that Prolog can pass around but not look into, such as
// a stream. A pointer to a struct that embeds a Handle is one.
type Object interface {
	Term
	Identity() Handle
}

// Handle names an Object in a way that is the same on every replay.
type Handle struct {
	Kind   string
	Serial uint64
}

// Identity implements Object.
func (h Handle) Identity() Handle { return h }

// IsNumber reports whether t, already dereferenced, is a number.
func IsNumber(t Term) bool {
	switch t.(type) {
	case Integer, Float, *BigInt, *Rational:
		return true
	}
	return false
}

// IsInteger reports whether t, already dereferenced, is an integer of any size.
func IsInteger(t Term) bool {
	switch t.(type) {
	case Integer, *BigInt:
		return true
	}
	return false
}

// IsCallable reports whether t, already dereferenced, could be a goal.
func IsCallable(t Term) bool {
	switch t := t.(type) {
	case Atom, UninternedAtom:
		return true
	case *Compound:
		return t.Name != DictName
	}
	return false
}

// FromBig returns n as an Integer if it fits, or else as a *BigInt that owns it.
func FromBig(n *big.Int) Term {
	if n.IsInt64() {
		return Integer(n.Int64())
	}
	return &BigInt{Int: n}
}

// FromRat returns r as an integer if it is one, or else as a *Rational that owns it.
func FromRat(r *big.Rat) Term {
	if r.IsInt() {
		return FromBig(r.Num())
	}
	return &Rational{Rat: r}
}

// ToRat returns the exact value of a number, or nil for an infinity, a NaN or
// any other term. The caller must not change it.
func ToRat(t Term) *big.Rat {
	switch t := t.(type) {
	case Integer:
		return new(big.Rat).SetInt64(int64(t))
	case *BigInt:
		return new(big.Rat).SetInt(t.Int)
	case *Rational:
		return t.Rat
	case Float:
		return new(big.Rat).SetFloat64(float64(t))
	}
	return nil
}
