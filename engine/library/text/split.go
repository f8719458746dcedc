package text

import (
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// Set is the characters of a text.
type Set struct {
	ascii [2]uint64
	wide  map[rune]bool
}

// SetOf returns the characters of an argument that must be text.
func SetOf(m *machine.Machine, t term.Term) (set Set) {
	for _, r := range Proper(m, t) {
		m.Spend(1)
		if r < utf8.RuneSelf {
			set.ascii[r/64] |= 1 << (r % 64)
			continue
		}
		m.Spend(term.WorkPerGas)
		if set.wide == nil {
			set.wide = map[rune]bool{}
		}
		set.wide[r] = true
	}
	return set
}

// Has reports whether r is in the set.
func (s *Set) Has(r rune) bool {
	if r < utf8.RuneSelf {
		return s.ascii[r/64]&(1<<(r%64)) != 0
	}
	return s.wide[r]
}

// skip returns the offset of the first character from start on whose being in the set is not as given.
func (s *Set) skip(m *machine.Machine, text string, start int, isMember bool) int {
	offset := start
	for offset < len(text) {
		r, size := rune(text[offset]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRuneInString(text[offset:])
		}
		if s.Has(r) != isMember {
			break
		}
		offset += size
	}
	m.Spend((offset - start) / 4)
	return offset
}

// trimRight returns text without the members at its end.
func (s *Set) trimRight(m *machine.Machine, text string) string {
	trimmed := strings.TrimRightFunc(text, s.Has)
	m.Spend((len(text) - len(trimmed)) / 2)
	return trimmed
}

func (s *Set) isEmpty() bool { return s.ascii == [2]uint64{} && s.wide == nil }

func splitString(m *machine.Machine, args []term.Term) bool {
	whole := Proper(m, args[0])
	separators := SetOf(m, args[1])
	pad := SetOf(m, args[2])
	start := pad.skip(m, whole, 0, true)
	text := whole[:start+len(pad.trimRight(m, whole[start:]))]
	if separators.isEmpty() {
		return m.Unify(args[3], m.List(String.Slice(m, whole, start, len(text))))
	}
	const usualFields = 8
	fields := make([]term.Term, 0, usualFields)
	for {
		if first, _ := utf8.DecodeRuneInString(text[start:]); !separators.Has(first) {
			start = pad.skip(m, text, start, true)
		}
		end := separators.skip(m, text, start, false)
		if end == len(text) {
			return m.Unify(args[3], m.List(append(fields, String.Slice(m, whole, start, end))...))
		}
		fields = appendField(m, fields, String.Slice(m, whole, start, start+len(pad.trimRight(m, text[start:end]))))
		separator, size := utf8.DecodeRuneInString(text[end:])
		// A separator that is padding too takes the padding after it along.
		start = end + size
		if pad.Has(separator) {
			start = pad.skip(m, text, start, true)
		}
	}
}

// appendField adds to what will be a list, and ends the run as soon as that cannot fit.
func appendField(m *machine.Machine, fields []term.Term, field term.Term) []term.Term {
	const cellBytes = 64
	m.Reserve(len(fields) * cellBytes)
	m.Spend(term.WorkPerGas / 2)
	return append(fields, field)
}
