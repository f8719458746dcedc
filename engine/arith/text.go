package arith

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// PlainNumber returns the number that a text shows, as a spreadsheet would read it: decimal digits with an optional
// sign, point and exponent, and space around them. It is an integer unless it has a point or an exponent.
func PlainNumber(s *term.Store, text string) (term.Term, bool) {
	s.Scan(len(text))
	text = strings.TrimSpace(text)
	whole, rest := cutDigits(withoutSign(text))
	if rest == "" {
		return syntax.ParseNumber(s, text)
	}
	fraction, rest := cutDigits(strings.TrimPrefix(rest, "."))
	if whole+fraction == "" || rest != "" && !isExponent(rest) {
		return nil, false
	}
	s.Spend(len(text))
	value, err := strconv.ParseFloat(text, 64)
	return term.Float(value), err == nil
}

func withoutSign(text string) string {
	if strings.HasPrefix(text, "-") {
		return text[1:]
	}
	return strings.TrimPrefix(text, "+")
}

func cutDigits(text string) (digits, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	return text[:len(text)-len(rest)], rest
}

func isExponent(text string) bool {
	digits, rest := cutDigits(withoutSign(text[1:]))
	return (text[0] == 'e' || text[0] == 'E') && digits != "" && rest == ""
}

// AsNumber returns the number that a string or atom counts as in arithmetic, and any other term as it is, dereferenced.
func AsNumber(s *term.Store, t term.Term) term.Term {
	t = term.Deref(t)
	switch t.(type) {
	case term.String, term.Atom, term.UninternedAtom:
		text, _ := term.Text(t)
		if n, ok := PlainNumber(s, text); ok && s.Version.Has(version.NumbersInText) {
			return n
		}
	}
	return t
}

// IsShownBy reports whether the left side of is/2 is text that shows a number of this value. A string that shows none is an error.
func IsShownBy(s *term.Store, value, left term.Term) bool {
	left = term.Deref(left)
	_, isString := left.(term.String)
	isNumberInText := !term.IsNumber(left) && term.IsNumber(AsNumber(s, left))
	if !isString && !isNumberInText || !s.Version.Has(version.NumbersInText) {
		return false
	}
	order, ordered := Compare(s, value, evalText(s, left))
	return ordered && order == 0
}

// AdviseOnText adds the remedy to an error about a culprit that is a number in text, where only a number will do.
func AdviseOnText(s *term.Store, e *term.Thrown, culprit term.Term) *term.Thrown {
	if _, isText := term.Text(culprit); isText && term.IsNumber(AsNumber(s, culprit)) {
		return s.Explain(e, "this is text; make it a number first, as in N is Text")
	}
	return e
}

// evalText evaluates a string, or an atom that is no constant.
func evalText(s *term.Store, t term.Term) term.Term {
	if n := AsNumber(s, t); term.IsNumber(n) {
		return n
	}
	text, isString := t.(term.String)
	switch {
	case !isString:
		panic(s.TypeError("evaluable", s.New(term.Slash, t, term.Integer(0))))
	case !s.Version.Has(version.NumbersInText):
		return evalStringAsCode(s, text)
	}
	panic(s.Explain(s.Error("type_error", term.Nil, t), "text counts as a number only if it is a plain one, such as 12 or -2.5"))
}

// refuseIfMadeFromText keeps a cell that reads "e" or "nan" from counting as that constant.
// An atom does not say where it came from, so the name is refused once any text of the run has become it.
// A constant that is written in a clause's expression never comes here.
func refuseIfMadeFromText(s *term.Store, name term.Atom) {
	if s.IsMadeFromText(name) && s.Version.Has(version.NumbersInText) {
		message := fmt.Sprintf("this run has read the text %s, which is not a number; for the constant, write %[1]s()", term.Spelling(name))
		panic(s.Explain(s.TypeError("evaluable", s.Indicator(name, 0)), message))
	}
}

// evalSingleton evaluates [X]. Text in it is an error, since SWI-Prolog would take that for a character.
func evalSingleton(s *term.Store, list *term.Compound, depth int) term.Term {
	_, holdsText := term.Text(list.Args[0])
	if term.Deref(list.Args[1]) != term.Nil || holdsText && s.Version.Has(version.NumbersInText) {
		panic(s.Explain(s.Error("type_error", term.Nil, list), "a list is not a number"))
	}
	if code, ok := CharacterCode(list.Args[0]); ok {
		return code
	}
	return eval(s, list.Args[0], depth)
}

// CharacterCode returns the code of a string or atom of one character.
func CharacterCode(t term.Term) (term.Integer, bool) {
	text, _ := term.Text(t)
	r, size := utf8.DecodeRuneInString(text)
	return term.Integer(r), size > 0 && size == len(text)
}
