package term

import "math"

// Unify makes a and b equal if it can. After a failure the caller must
// backtrack, since some bindings may have been made.
func (s *Store) Unify(a, b Term) bool { return s.unify(a, b, 0) }

// Unifiable reports whether a and b unify, hooks aside, and binds nothing.
func (s *Store) Unifiable(a, b Term) bool {
	return s.Tentatively(func() bool { return s.Unify(a, b) })
}

func (s *Store) unify(a, b Term, depth int) bool {
	a = Deref(a)
	b = Deref(b)
	v, aIsVar := a.(*Var)
	w, bIsVar := b.(*Var)
	switch {
	case aIsVar && bIsVar:
		s.alias(w, v)
	case aIsVar:
		s.Bind(v, b)
	case bIsVar:
		s.Bind(w, a)
	default:
		if x, ok := a.(*Compound); ok {
			y, ok := b.(*Compound)
			return ok && s.unifyCompounds(x, y, depth)
		}
		return s.SameAtomic(a, b)
	}
	return true
}

func (s *Store) unifyCompounds(x, y *Compound, depth int) bool {
	var spine Spine
	for x.Name == y.Name && len(x.Args) == len(y.Args) {
		last := len(x.Args) - 1
		if x == y || last < 0 {
			return true
		}
		s.Follow(&spine, x)
		for i := range last {
			if !s.unify(x.Args[i], y.Args[i], s.Descend(depth)) {
				return false
			}
		}
		a := Deref(x.Args[last])
		b := Deref(y.Args[last])
		var aIsCompound, bIsCompound bool
		x, aIsCompound = a.(*Compound)
		y, bIsCompound = b.(*Compound)
		if !aIsCompound || !bIsCompound {
			return s.unify(a, b, depth)
		}
	}
	return false
}

// alias binds a plain variable to an attributed one, and otherwise the younger to the older.
func (s *Store) alias(v, w *Var) {
	if v == w {
		return
	}
	bindW := v.serial < w.serial
	if v.Attributed() != w.Attributed() {
		bindW = v.Attributed()
	}
	if bindW {
		v, w = w, v
	}
	s.Bind(v, w)
}

// SameAtomic reports whether the atomic a is identical to the dereferenced b.
func (s *Store) SameAtomic(a, b Term) bool {
	switch x := a.(type) {
	case Integer:
		y, ok := b.(Integer)
		return ok && x == y
	case String:
		y, ok := b.(String)
		return ok && s.sameText(string(x), string(y))
	case Atom:
		y, ok := b.(Atom)
		return ok && x == y
	case UninternedAtom:
		if y, ok := b.(UninternedAtom); ok && len(x) > maxInternedAtom && len(x) == len(y) {
			s.Scan(len(x) / textCompareSpeedup)
		}
	case Float:
		y, ok := b.(Float)
		return ok && (math.Float64bits(float64(x)) == math.Float64bits(float64(y)) || isNaN(x) && isNaN(y))
	case *BigInt, *Rational:
		return IsNumber(b) && s.Compare(a, b) == 0
	}
	return a == b
}

// textCompareSpeedup is how much faster text is compared than scanned.
const textCompareSpeedup = 8

func (s *Store) sameText(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	s.Scan(len(a) / textCompareSpeedup)
	return a == b
}

func isNaN(t Term) bool {
	f, ok := t.(Float)
	return ok && math.IsNaN(float64(f))
}
