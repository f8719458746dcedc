package term

import (
	"math/big"
	"unicode/utf8"
)

// atomSet has a bit for each interned atom. It holds no atom of one character beyond ASCII.
type atomSet struct{ bits big.Int }

func (s *atomSet) add(atom Atom) {
	if bit, ok := bitOf(atom); ok && s.bits.Bit(bit) == 0 {
		s.bits.SetBit(&s.bits, bit, 1)
	}
}

func (s *atomSet) has(atom Atom) bool {
	bit, ok := bitOf(atom)
	return ok && s.bits.Bit(bit) == 1
}

func bitOf(atom Atom) (int, bool) {
	if atom >= firstNamed {
		return int(atom-firstNamed) + utf8.RuneSelf, true
	}
	return int(atom), atom < utf8.RuneSelf
}
