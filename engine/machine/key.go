package machine

import (
	"math"

	"github.com/durableclause/durableclause/engine/term"
)

// indexKey sums up an argument: terms with different keys cannot unify, unless one is anyKey.
// Its top bits are the kind of term, so that which keys collide never depends on how atoms are numbered.
type indexKey uint64

const (
	anyKey indexKey = iota << 61
	compoundKey
	atomKey
	integerKey
	looseAtomKey
	stringKey
	floatKey
	otherKey

	keyValueMask = 1<<61 - 1
)

func keyOf(s *term.Store, t term.Term) indexKey {
	switch t := term.Deref(t).(type) {
	case *term.Compound:
		return functorKey(t.Name, len(t.Args))
	case *term.Var:
		return anyKey
	case term.Atom:
		return atomKey | indexKey(t)
	case term.Integer:
		return integerKey | indexKey(t)&keyValueMask
	case term.UninternedAtom:
		s.Spend(min(term.LongAtomBytes(t), 2*hashedEnd) / 8)
		return looseAtomKey | hashText(string(t))
	case term.String:
		s.Spend(min(len(t), 2*hashedEnd) / 8)
		return stringKey | hashText(string(t))
	case *term.BigInt:
		words := t.Int.Bits()
		return otherKey | indexKey(words[0]^words[len(words)-1])&keyValueMask
	case term.Float:
		if !math.IsNaN(float64(t)) {
			return floatKey | indexKey(math.Float64bits(float64(t))>>3)
		}
	}
	return otherKey
}

func functorKey(name term.Atom, arity int) indexKey {
	return compoundKey | indexKey(name)<<16 | indexKey(uint16(arity))
}

// joinKeys returns the key of two parts together.
func joinKeys(a, b indexKey) indexKey {
	if a == anyKey || b == anyKey {
		return anyKey
	}
	// Small integers differ in their low bits alone, and an atom and its number in their top bits, so both are spread.
	a *= 0x9e3779b97f4a7c15
	b *= 0xbf58476d1ce4e5b9
	return otherKey | ((a^a>>32)+(b^b>>32))&keyValueMask
}

// hashedEnd is how much of each end of a text is hashed, so that passing a long one costs no more than a short one.
const hashedEnd = 128

func hashText(text string) indexKey {
	hash := indexKey(len(text))
	if len(text) > 2*hashedEnd {
		hash = hashOnto(hash, text[:hashedEnd])
		text = text[len(text)-hashedEnd:]
	}
	return hashOnto(hash, text)
}

// hashOnto is FNV-1a, written out because hash/fnv would copy the text on every call.
func hashOnto(hash indexKey, text string) indexKey {
	hash += 14695981039346656037
	for i := range len(text) {
		hash = (hash ^ indexKey(text[i])) * 1099511628211
	}
	return hash & keyValueMask
}

// argumentPath leads to a part of a head: an argument, an argument of that, and so on.
type argumentPath struct {
	steps [maxPathDepth]uint8
	depth uint8
}

const maxPathDepth = 7

func (p argumentPath) child(position int) argumentPath {
	p.steps[p.depth] = uint8(position)
	p.depth++
	return p
}

// partsOf returns what tells apart terms that have the same key: a compound's arguments, or the hash of all of a long text.
func partsOf(s *term.Store, t term.Term) []term.Term {
	if c, ok := term.Deref(t).(*term.Compound); ok {
		return c.Args
	}
	if text, _ := term.Text(t); len(text) > 2*hashedEnd {
		s.Spend(len(text) / 8)
		return []term.Term{term.Integer(hashOnto(0, text))}
	}
	return nil
}

// keyAt returns the key of a part of the clause's head: anyKey within a variable, and otherKey if there is no such part.
func (c *Code) keyAt(s *term.Store, path argumentPath) indexKey {
	p, steps := &c.head[path.steps[0]], path.steps[1:path.depth]
	for p.kind >= structure {
		if len(steps) == 0 {
			return functorKey(p.name, len(p.args))
		}
		if int(steps[0]) >= len(p.args) {
			return otherKey
		}
		p = &p.args[steps[0]]
		steps = steps[1:]
	}
	if p.value == nil {
		return anyKey
	}
	t := p.value
	for _, step := range steps {
		if term.IsVar(t) {
			return anyKey
		}
		parts := partsOf(s, t)
		if int(step) >= len(parts) {
			return otherKey
		}
		t = parts[step]
	}
	return keyOf(s, t)
}
