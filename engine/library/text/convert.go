package text

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// Form is one of the ways in which a term holds text.
type Form uint8

// The forms of text.
const (
	Atom Form = iota
	String
	Codes
	Chars
)

var formNames = []string{Atom: "atom", String: "string", Codes: "codes", Chars: "chars"}

// FormNamed returns the form that an option or an output specification names.
func FormNamed(name string) (Form, bool) {
	at := slices.Index(formNames, name)
	return Form(at), at >= 0
}

// Make returns text in this form. The term keeps text alive: pass a part of a larger text to Excerpt.
func (f Form) Make(m *machine.Machine, text string) term.Term {
	switch f {
	case Atom:
		return m.Atom(text)
	case String:
		return m.String(text)
	}
	return f.List(m, text, term.Nil)
}

// Excerpt is Make for a part of a larger text, which the term must not keep alive.
func (f Form) Excerpt(m *machine.Machine, part string) term.Term {
	if f == Atom || f == String {
		part = strings.Clone(part)
	}
	return f.Make(m, part)
}

// List returns text as a list of Codes or Chars that ends in tail.
func (f Form) List(m *machine.Machine, text string, tail term.Term) term.Term {
	return f.list(m, text, tail, m.ListCells(countStarts(text)))
}

// result is Make for a term that only a binding will hold, so that backtracking may reuse its cells.
func (f Form) result(m *machine.Machine, text string) term.Term {
	const maxReusedCells = 4096
	if f == Atom || f == String || len(text) > maxReusedCells {
		return f.Make(m, text)
	}
	return f.list(m, text, term.Nil, func() *term.Compound { return m.ReusableCompound(term.ConsName, 2) })
}

func (f Form) list(m *machine.Machine, text string, tail term.Term, newCell func() *term.Compound) term.Term {
	const cellBytes = 64
	count := countStarts(text)
	m.Reserve(count * cellBytes)
	m.Spend(count * term.WorkPerGas)
	var list term.Term
	hole := &list
	for _, r := range text {
		cell := newCell()
		cell.Args[0] = f.Character(m, r)
		*hole = cell
		hole = &cell.Args[1]
	}
	*hole = tail
	return list
}

// Character returns r as an item of a list of Codes or Chars.
func (f Form) Character(m *machine.Machine, r rune) term.Term {
	if f == Codes {
		return term.Integer(r)
	}
	if r != utf8.RuneError && utf8.ValidRune(r) || r < 0 {
		return term.Atom(r)
	}
	return m.Atom(string(r))
}

// FromAtomic returns the text of an atom, a string or a number.
func FromAtomic(m *machine.Machine, t term.Term) (string, bool) {
	switch t := term.Deref(t).(type) {
	case term.String:
		return string(t), true
	case term.Atom, term.UninternedAtom:
		return term.AtomText(t)
	case term.Integer:
		return strconv.FormatInt(int64(t), 10), true
	case *term.Var, *term.Compound, term.EmptyList:
		return "", false
	default:
		return library.Write(m, t), true
	}
}

// FromList returns the text of a proper list of codes or of characters.
func FromList(m *machine.Machine, list term.Term) (string, bool) {
	const usualBytes = 128
	text := make([]byte, 0, usualBytes)
	codes := false
	tail := m.EachItem(list, func(item term.Term) bool {
		code, isCode := item.(term.Integer)
		if len(text) == 0 {
			codes = isCode
		}
		if isCode && code >= 0 && code < utf8.RuneSelf {
			text = append(text, byte(code))
			return codes
		}
		r, ok := runeOf(item)
		text = utf8.AppendRune(text, r)
		return ok && isCode == codes
	})
	m.Allocated(len(text))
	return string(text), tail == term.Nil
}

// From returns the text of an atomic term or of a list of codes or characters. The empty list has none in it.
func From(m *machine.Machine, t term.Term) (string, bool) {
	t = term.Deref(t)
	if _, isCompound := t.(*term.Compound); isCompound || t == term.Nil {
		return FromList(m, t)
	}
	return FromAtomic(m, t)
}

// Of is From for an argument that must be text.
func Of(m *machine.Machine, t term.Term) string { return textOf(m, t, "text") }

// Proper is Of where a number does not count as text.
func Proper(m *machine.Machine, t term.Term) string {
	if term.IsNumber(term.Deref(t)) {
		panic(m.TypeError("text", t))
	}
	return Of(m, t)
}

func textOf(m *machine.Machine, t term.Term, kind string) string {
	text, ok := From(m, t)
	if !ok {
		panic(notText(m, t, kind))
	}
	return text
}

// notText blames the first thing that keeps t from being text.
func notText(m *machine.Machine, t term.Term, kind string) *term.Thrown {
	var thrown *term.Thrown
	expected := ""
	tail := m.EachItem(t, func(item term.Term) bool {
		_, isCode := item.(term.Integer)
		_, ok := runeOf(item)
		switch {
		case expected == "" && (isCode || !ok):
			expected = "character_code"
		case expected == "":
			expected = "character"
		}
		if !ok || isCode != (expected == "character_code") {
			thrown = m.TypeError(expected, item)
		}
		return thrown == nil
	})
	switch {
	case thrown != nil:
		return thrown
	case term.IsVar(tail):
		return m.InstantiationError()
	}
	return m.TypeError(kind, t)
}

// atomicText returns the text of an argument that may not be a list.
func atomicText(m *machine.Machine, t term.Term, expected string) string {
	text, ok := FromAtomic(m, t)
	if !ok {
		if term.Deref(t) == term.Nil && expected == "atomic" {
			expected = "atom"
		}
		panic(m.TypeError(expected, t))
	}
	return text
}

// runeOf reads a dereferenced character code, or an atom of one character.
func runeOf(t term.Term) (rune, bool) {
	if code, ok := t.(term.Integer); ok {
		return rune(code), code >= 0 && code <= utf8.MaxRune && utf8.ValidRune(rune(code))
	}
	if atom, ok := t.(term.Atom); ok && atom <= utf8.MaxRune && utf8.ValidRune(rune(atom)) {
		return rune(atom), true
	}
	text, _ := term.AtomText(t)
	r, size := utf8.DecodeRuneInString(text)
	return r, size > 0 && size == len(text)
}

// Rune returns an argument that must be a character or its code.
func Rune(m *machine.Machine, t term.Term) rune {
	r, ok := runeOf(term.Deref(t))
	if s, isString := term.Deref(t).(term.String); isString {
		r, ok = runeOf(term.UninternedAtom(s))
	}
	if !ok {
		panic(m.TypeError("character", t))
	}
	return r
}

// sameText reports whether two texts are equal, and pays for looking.
func sameText(m *machine.Machine, a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	m.Scan(len(a))
	return a == b
}

// Give unifies out with text in this form. Text that out holds already counts in any form.
func (f Form) Give(m *machine.Machine, out term.Term, text string) bool {
	if known, ok := FromAtomic(m, out); ok {
		return sameText(m, known, text)
	}
	return m.Unify(out, f.Make(m, text))
}
