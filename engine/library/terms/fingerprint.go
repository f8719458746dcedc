package terms

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// Fingerprint is the same for terms that are variants, in every run, and differs for all others.
type Fingerprint [sha256.Size]byte

// FingerprintOf returns t's fingerprint. Attributes do not count.
func FingerprintOf(s *term.Store, t term.Term) Fingerprint {
	const chunk = 4096
	e := encoder{store: s, bytes: make([]byte, 0, 64)}
	s.Spend(4 * term.WorkPerGas)
	s.Walk(t, func(sub term.Term) bool {
		before := len(e.bytes)
		e.encode(sub)
		s.Spend(4 + (len(e.bytes)-before)/4)
		if len(e.bytes) > chunk {
			// No encoding of a subterm starts with a zero.
			sum := sha256.Sum256(e.bytes)
			e.bytes = append(append(e.bytes[:0], 0), sum[:]...)
		}
		return true
	})
	return sha256.Sum256(e.bytes)
}

type encoder struct {
	store   *term.Store
	bytes   []byte
	numbers map[*term.Var]uint64
}

func (e *encoder) number(kind byte, n uint64) {
	e.bytes = binary.AppendUvarint(append(e.bytes, kind), n)
}

func (e *encoder) text(kind byte, text string) {
	e.number(kind, uint64(len(text)))
	e.bytes = append(e.bytes, text...)
}

func (e *encoder) big(kind byte, n *big.Int) {
	e.number(kind, uint64(n.Sign()+1))
	e.text(kind, string(n.Bytes()))
}

func (e *encoder) encode(t term.Term) {
	switch t := t.(type) {
	case *term.Var:
		if e.numbers == nil {
			e.numbers = map[*term.Var]uint64{}
		}
		e.store.Spend(2 * term.WorkPerGas)
		if e.numbers[t] == 0 {
			e.numbers[t] = uint64(len(e.numbers) + 1)
		}
		e.number('v', e.numbers[t])
	case *term.Compound:
		e.number('c', uint64(len(t.Args)))
		e.text('n', term.Spelling(t.Name))
	case term.Atom, term.UninternedAtom:
		name, _ := term.AtomText(t)
		e.text('a', name)
	case term.String:
		e.text('s', string(t))
	case term.Integer:
		e.number('i', uint64(t))
	case term.Float:
		if math.IsNaN(float64(t)) {
			// Processors differ in which NaN they produce.
			t = term.Float(math.NaN())
		}
		e.number('f', math.Float64bits(float64(t)))
	case *term.BigInt:
		e.big('b', t.Int)
	case *term.Rational:
		e.big('r', t.Rat.Num())
		e.big('r', t.Rat.Denom())
	case term.Object:
		e.number('o', t.Identity().Serial)
		e.text('o', t.Identity().Kind)
	default:
		e.number('e', 0)
	}
}

// variantSet holds terms up to the names of their variables. Backtracking does not shrink it.
type variantSet struct {
	term.Handle
	members map[Fingerprint]struct{}
}

const memberBytes = 64

func (s *variantSet) Count(census *term.Census) { census.AddBytes(len(s.members) * memberBytes) }

func defineFingerprints(l *machine.Library) {
	digest := func(name string, bytes int) {
		l.Define(name, 2, func(m *machine.Machine, args []term.Term) bool {
			sum := FingerprintOf(m.Store, args[0])
			return m.Unify(args[1], m.Atom(hex.EncodeToString(sum[:bytes])))
		})
	}
	digest("variant_sha1", 20)
	digest("variant_hash", 12)
	l.Define("term_hash", 2, func(m *machine.Machine, args []term.Term) bool {
		if !m.Ground(args[0]) {
			return true
		}
		sum := FingerprintOf(m.Store, args[0])
		return m.Unify(args[1], term.Integer(binary.BigEndian.Uint32(sum[:])>>8))
	})
	l.Define("$new_variant_set", 1, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[0], &variantSet{Handle: m.NewHandle("set"), members: map[Fingerprint]struct{}{}})
	})
	// '$add_variant'(+Set, +Term) fails if the set already has Term.
	l.Define("$add_variant", 2, func(m *machine.Machine, args []term.Term) bool {
		set := asVariantSet(m, args[0])
		sum := FingerprintOf(m.Store, args[1])
		before := len(set.members)
		m.Charge(memberBytes)
		set.members[sum] = struct{}{}
		return len(set.members) > before
	})
	l.Define("$has_variant", 2, func(m *machine.Machine, args []term.Term) bool {
		_, ok := asVariantSet(m, args[0]).members[FingerprintOf(m.Store, args[1])]
		return ok
	})
}

func asVariantSet(m *machine.Machine, t term.Term) *variantSet {
	set, ok := t.(*variantSet)
	if !ok {
		panic(m.TypeError("nb_set", t))
	}
	return set
}
