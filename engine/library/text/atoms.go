package text

import (
	"strings"
	"unicode"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

func defineConversions(l *machine.Library) {
	l.Define("atom_length", 2, length)
	l.Define("string_length", 2, length)
	l.Define("atom_codes", 2, spelling(Atom, Codes))
	l.Define("atom_chars", 2, spelling(Atom, Chars))
	l.Define("string_codes", 2, spelling(String, Codes))
	l.Define("string_chars", 2, spelling(String, Chars))
	l.Define("number_codes", 2, numberSpelling(Codes))
	l.Define("number_chars", 2, numberSpelling(Chars))
	l.Define("number_string", 2, numberString)
	l.Define("atom_number", 2, atomNumber)
	l.Define("name", 2, name)
	l.Define("char_code", 2, charCode)
	l.Define("atom_string", 2, func(m *machine.Machine, args []term.Term) bool {
		return convert(m, args[0], Atom, args[1], String)
	})
	l.Define("string_to_atom", 2, func(m *machine.Machine, args []term.Term) bool {
		return convert(m, args[0], String, args[1], Atom)
	})
	l.Define("text_to_string", 2, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[1], String.convert(m, args[0], Proper(m, args[0])))
	})
	l.Define("upcase_atom", 2, mapping(Atom, strings.ToUpper))
	l.Define("downcase_atom", 2, mapping(Atom, strings.ToLower))
	l.Define("string_upper", 2, mapping(String, strings.ToUpper))
	l.Define("string_lower", 2, mapping(String, strings.ToLower))
	l.Define("$normalize_space", 2, mapping(String, normalizeSpace))
}

func length(m *machine.Machine, args []term.Term) bool {
	count := indexOf(m, Of(m, args[0])).length
	if !term.IsVar(args[1]) && !term.IsInteger(args[1]) {
		panic(m.TypeError("integer", args[1]))
	}
	return m.Unify(args[1], term.Integer(count))
}

func convert(m *machine.Machine, a term.Term, aForm Form, b term.Term, bForm Form) bool {
	if term.IsVar(a) {
		return m.Unify(a, aForm.convert(m, b, textOf(m, b, formNames[bForm])))
	}
	text := textOf(m, a, formNames[aForm])
	if known, ok := From(m, b); ok {
		return sameText(m, known, text)
	}
	return m.Unify(b, bForm.convert(m, a, text))
}

// spelled returns the text of a list of codes or characters, or of a string in its place.
func spelled(m *machine.Machine, list term.Term) (string, bool) {
	if s, ok := list.(term.String); ok {
		return string(s), true
	}
	return FromList(m, list)
}

func mustSpell(m *machine.Machine, list term.Term) string {
	text, ok := spelled(m, list)
	if !ok {
		panic(notText(m, list, "list"))
	}
	return text
}

func spelling(whole, items Form) machine.Builtin {
	return func(m *machine.Machine, args []term.Term) bool {
		var text string
		switch {
		case term.IsVar(args[0]):
			return m.Unify(args[0], whole.Make(m, mustSpell(m, args[1])))
		case whole == Atom:
			text = atomicText(m, args[0], "atom")
		default:
			text = Of(m, args[0])
		}
		if known, ok := spelled(m, args[1]); ok {
			return sameText(m, known, text)
		}
		return m.Unify(args[1], items.result(m, text))
	}
}

func numberText(m *machine.Machine, n term.Term) string {
	if !term.IsNumber(n) {
		panic(m.TypeError("number", n))
	}
	return atomicText(m, n, "number")
}

func numberSpelling(items Form) machine.Builtin {
	return func(m *machine.Machine, args []term.Term) bool {
		if _, known := spelled(m, args[1]); !known && !term.IsVar(args[0]) {
			return m.Unify(args[1], items.result(m, numberText(m, args[0])))
		}
		text := mustSpell(m, args[1])
		m.Spend(len(text))
		n, ok := syntax.ParseNumber(m.Store, strings.TrimLeftFunc(text, isSpace))
		if !ok {
			panic(m.Error("syntax_error", m.Atom("illegal_number")))
		}
		return m.Unify(args[0], n)
	}
}

func numberString(m *machine.Machine, args []term.Term) bool {
	if term.IsVar(args[1]) {
		return m.Unify(args[1], m.String(numberText(m, args[0])))
	}
	n, ok := syntax.ParseNumber(m.Store, mustSpell(m, args[1]))
	return ok && m.Unify(args[0], n)
}

func atomNumber(m *machine.Machine, args []term.Term) bool {
	if term.IsVar(args[0]) {
		return m.Unify(args[0], m.Atom(numberText(m, args[1])))
	}
	text, ok := term.Text(args[0])
	if !ok {
		panic(m.TypeError("atom", args[0]))
	}
	n, ok := syntax.ParseNumber(m.Store, text)
	return ok && m.Unify(args[1], n)
}

func name(m *machine.Machine, args []term.Term) bool {
	if !term.IsVar(args[0]) {
		return m.Unify(args[1], Codes.result(m, atomicText(m, args[0], "atomic")))
	}
	text := mustSpell(m, args[1])
	if n, ok := syntax.ParseNumber(m.Store, text); ok {
		return m.Unify(args[0], n)
	}
	return m.Unify(args[0], m.Atom(text))
}

func charCode(m *machine.Machine, args []term.Term) bool {
	if term.IsVar(args[0]) {
		r, ok := runeOf(term.Integer(library.Int(m, args[1])))
		if !ok {
			panic(m.TypeError("character_code", args[1]))
		}
		return m.Unify(args[0], Chars.Character(m, r))
	}
	if !term.IsAtom(args[0]) {
		panic(m.TypeError("character", args[0]))
	}
	return m.Unify(args[1], term.Integer(Rune(m, args[0])))
}

func mapping(form Form, change func(string) string) machine.Builtin {
	return func(m *machine.Machine, args []term.Term) bool {
		text := atomicText(m, args[0], "atomic")
		m.Spend(len(text))
		return form.Give(m, args[1], change(text))
	}
}

func normalizeSpace(text string) string {
	var out strings.Builder
	for word := range strings.FieldsFuncSeq(text, isSpace) {
		if out.Len() > 0 {
			out.WriteByte(' ')
		}
		out.WriteString(word)
	}
	return out.String()
}

// isSpace leaves out the spaces that do not break, as the C library does.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) && r != '\u0085' && r != '\u00a0' && r != '\u2007' && r != '\u202f'
}
