package tabling

import (
	"math"
	"math/big"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/durableclause/durableclause/engine/term"
)

// fewVariables is how many are quicker to scan than to look up.
const fewVariables = 8

// placeholder stands for a variable in a stored term. They are numbered in order of first appearance, so variants are stored alike.
type placeholder struct {
	term.Handle
	number int
}

// variants hashes, compares and stores terms up to the names of their variables. It works on one row of terms at a time.
//
// Which hashes collide depends on how a process has numbered its atoms. So only hashing spends gas, and comparing does not.
type variants struct {
	store *term.Store
	// vars are those of the row, in order of first appearance.
	vars         []*term.Var
	numbers      map[*term.Var]int
	placeholders []*placeholder
}

// start begins a new row, and returns the hash of its first terms.
func (v *variants) start(terms []term.Term) uint32 {
	v.vars = v.vars[:0]
	v.numbers = nil
	return v.extend(terms)
}

// extend adds terms to the row, and returns their hash. It throws if one is cyclic or too deep.
func (v *variants) extend(terms []term.Term) uint32 {
	v.store.Spend(len(terms))
	var hash uint64
	for _, t := range terms {
		hash = v.hash(hash, t, 0)
	}
	return uint32(mix(hash, 0) >> 32)
}

func mix(hash, value uint64) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	return (hash ^ hash>>29 ^ value + 1) * goldenRatio
}

func (v *variants) hash(hash uint64, t term.Term, depth int) uint64 {
	var spine term.Spine
	for {
		switch x := term.Deref(t).(type) {
		case term.Integer:
			return mix(hash, uint64(x))
		case term.Atom:
			return mix(hash, uint64(x)<<32)
		case *term.Var:
			return mix(hash, ^uint64(v.number(x)))
		case *term.Compound:
			hash = mix(hash, uint64(x.Name)<<16+uint64(len(x.Args)))
			last := len(x.Args) - 1
			if last < 0 {
				return hash
			}
			v.store.Follow(&spine, x)
			for _, arg := range x.Args[:last] {
				hash = v.hash(hash, arg, v.store.Descend(depth))
			}
			t = x.Args[last]
		default:
			return mix(hash, v.hashAtomic(x))
		}
	}
}

func (v *variants) hashAtomic(t term.Term) uint64 {
	switch t := t.(type) {
	case term.String:
		v.store.Spend(len(t) / 64)
		return xxhash.Sum64String(string(t))
	case term.UninternedAtom:
		v.store.Spend(term.LongAtomBytes(t) / 64)
		return xxhash.Sum64String(string(t))
	case term.Float:
		return floatBits(t)
	case *term.BigInt:
		return v.hashBig(t.Int)
	case *term.Rational:
		return mix(v.hashBig(t.Rat.Num()), v.hashBig(t.Rat.Denom()))
	case term.Object:
		return t.Identity().Serial
	}
	return 0
}

func (v *variants) hashBig(n *big.Int) (hash uint64) {
	v.store.Spend(n.BitLen() / 256)
	for _, word := range n.Bits() {
		hash = mix(hash, uint64(word))
	}
	return hash
}

// floatBits is the same for every NaN, since processors differ in which they produce.
func floatBits(f term.Float) uint64 {
	if math.IsNaN(float64(f)) {
		return math.MaxUint64
	}
	return math.Float64bits(float64(f))
}

func (v *variants) find(x *term.Var) int {
	if v.numbers != nil {
		return v.numbers[x] - 1
	}
	return slices.Index(v.vars, x)
}

func (v *variants) number(x *term.Var) int {
	if number := v.find(x); number >= 0 {
		return number
	}
	v.vars = append(v.vars, x)
	if len(v.vars) > fewVariables {
		v.store.Spend(4 * term.WorkPerGas)
		if v.numbers == nil {
			v.numbers = map[*term.Var]int{}
		}
		for i := len(v.numbers); i < len(v.vars); i++ {
			v.numbers[v.vars[i]] = i + 1
		}
	}
	return len(v.vars) - 1
}

// match reports whether terms of the row are variants of stored ones.
func (v *variants) match(stored, terms []term.Term) bool {
	for i, t := range terms {
		if !v.matchOne(stored[i], t) {
			return false
		}
	}
	return true
}

func (v *variants) matchOne(stored, t term.Term) bool {
	for {
		t = term.Deref(t)
		switch x := stored.(type) {
		case term.Integer:
			y, ok := t.(term.Integer)
			return ok && x == y
		case *placeholder:
			return x.number < len(v.vars) && t == v.vars[x.number]
		case *term.Compound:
			y, ok := t.(*term.Compound)
			if !ok || !y.Is(x.Name, len(x.Args)) {
				return false
			}
			last := len(x.Args) - 1
			if last < 0 || !v.match(x.Args[:last], y.Args[:last]) {
				return last < 0
			}
			stored = x.Args[last]
			t = y.Args[last]
		default:
			return sameAtomic(stored, t)
		}
	}
}

// sameAtomic is Store.SameAtomic without its gas.
func sameAtomic(a, b term.Term) bool {
	switch x := a.(type) {
	case term.Float:
		y, ok := b.(term.Float)
		return ok && floatBits(x) == floatBits(y)
	case *term.BigInt:
		y, ok := b.(*term.BigInt)
		return ok && x.Int.Cmp(y.Int) == 0
	case *term.Rational:
		y, ok := b.(*term.Rational)
		return ok && x.Rat.Cmp(y.Rat) == 0
	}
	return a == b
}

// freeze returns a term of the row as it is stored.
func (v *variants) freeze(t term.Term) term.Term {
	return rebuild(v.store, t, (*term.Store).Alloc, func(leaf term.Term) term.Term {
		x, ok := leaf.(*term.Var)
		if !ok {
			return leaf
		}
		number := v.find(x)
		for len(v.placeholders) <= number {
			v.placeholders = append(v.placeholders, &placeholder{number: len(v.placeholders)})
		}
		return v.placeholders[number]
	})
}

// thaw returns a copy of a stored term, with the row's variables for its placeholders, and new ones where those run out.
// Even a ground term is copied, since setarg/3 may change it.
func (v *variants) thaw(stored term.Term) term.Term {
	return rebuild(v.store, stored, (*term.Store).ReusableCompound, func(leaf term.Term) term.Term {
		x, ok := leaf.(*placeholder)
		if !ok {
			return leaf
		}
		for len(v.vars) <= x.number {
			v.vars = append(v.vars, v.store.ReusableVar())
		}
		return v.vars[x.number]
	})
}

type allocator func(s *term.Store, name term.Atom, arity int) *term.Compound

// rebuild copies a term that has been hashed, and so is neither cyclic nor too deep, and replaces its leaves.
func rebuild(s *term.Store, t term.Term, alloc allocator, replace func(leaf term.Term) term.Term) term.Term {
	var root term.Term
	for hole := &root; ; {
		t = term.Deref(t)
		c, ok := t.(*term.Compound)
		if !ok || len(c.Args) == 0 {
			*hole = replace(t)
			return root
		}
		s.Spend(2 + len(c.Args))
		s.Reserve(0)
		copied := alloc(s, c.Name, len(c.Args))
		last := len(c.Args) - 1
		for i, arg := range c.Args[:last] {
			copied.Args[i] = rebuild(s, arg, alloc, replace)
		}
		*hole = copied
		hole = &copied.Args[last]
		t = c.Args[last]
	}
}
