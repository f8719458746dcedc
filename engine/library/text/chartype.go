package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

func defineCharacterTypes(l *machine.Library) {
	l.Define("char_type", 2, func(m *machine.Machine, args []term.Term) bool { return characterType(m, args, Chars) })
	l.Define("code_type", 2, func(m *machine.Machine, args []term.Term) bool { return characterType(m, args, Codes) })
}

const endOfFile = -1

var endOfFileName = term.Intern("end_of_file")

// class is a type of character. One with a value, such as digit(Weight), relates each member to it.
type class struct {
	name  term.Atom
	has   func(r rune) bool
	value func(r rune) rune
	// weighs says that the value is a number and not a character.
	weighs bool
	// member goes from a value back to the character, where SWI-Prolog gives only one.
	member func(value rune) rune
}

func among(members string) func(rune) bool {
	return func(r rune) bool { return r >= 0 && strings.ContainsRune(members, r) }
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
func isASCII(r rune) bool { return r >= 0 && r < utf8.RuneSelf }
func isAlpha(r rune) bool {
	return unicode.IsLetter(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Nd, unicode.Nl, unicode.Other_Alphabetic)
}
func isAlnum(r rune) bool    { return isDigit(r) || isAlpha(r) }
func isNamePart(r rune) bool { return r == '_' || isAlnum(r) }
func isUpper(r rune) bool    { return unicode.IsUpper(r) }
func isPrint(r rune) bool {
	return unicode.IsGraphic(r) || !isASCII(r) && unicode.In(r, unicode.Cf, unicode.Co)
}
func isGraph(r rune) bool     { return isPrint(r) && !isSpace(r) }
func isCharacter(r rune) bool { return r >= 0 }

const hexDigits = "0123456789abcdef"

func digitWeight(r rune) rune { return rune(strings.IndexRune(hexDigits, unicode.ToLower(r))) }

func digitOfWeight(weight rune) rune {
	if weight < 0 || int(weight) >= len(hexDigits) {
		return endOfFile
	}
	return rune(hexDigits[weight])
}

// decimalWeight relies on Unicode keeping each script's digits in one run that starts at zero.
func decimalWeight(r rune) rune {
	first := r
	for unicode.IsDigit(first - 1) {
		first--
	}
	return (r - first) % 10
}

func plain(name string, has func(rune) bool) class { return class{name: term.Intern(name), has: has} }

var classes = []class{
	plain("alnum", isAlnum),
	plain("alpha", isAlpha),
	plain("csym", isNamePart),
	plain("csymf", func(r rune) bool { return r == '_' || isAlpha(r) }),
	plain("prolog_var_start", func(r rune) bool { return r == '_' || isUpper(r) }),
	plain("prolog_atom_start", func(r rune) bool { return unicode.IsLetter(r) && !isUpper(r) }),
	plain("prolog_identifier_continue", isNamePart),
	plain("prolog_symbol", func(r rune) bool {
		return among(`#$&*+-./:<=>?@\^~`)(r) || !isASCII(r) && (unicode.IsSymbol(r) || unicode.IsPunct(r))
	}),
	plain("decimal", unicode.IsDigit),
	{name: term.Intern("decimal"), has: unicode.IsDigit, value: decimalWeight, weighs: true},
	plain("ascii", isASCII),
	plain("white", among(" \t")),
	plain("cntrl", unicode.IsControl),
	plain("digit", isDigit),
	plain("print", isPrint),
	plain("space", isSpace),
	plain("graph", isGraph),
	plain("lower", unicode.IsLower),
	plain("upper", isUpper),
	plain("punct", func(r rune) bool { return isGraph(r) && !isAlnum(r) }),
	plain("end_of_file", func(r rune) bool { return r == endOfFile }),
	plain("end_of_line", among("\n\v\f\r")),
	plain("newline", among("\n")),
	plain("period", among(".!?")),
	plain("quote", among("'\"`")),
	{name: term.Intern("lower"), has: unicode.IsLower, value: unicode.ToUpper, member: unicode.ToLower},
	{name: term.Intern("upper"), has: isUpper, value: unicode.ToLower, member: unicode.ToUpper},
	{name: toLowerName, has: isCharacter, value: unicode.ToUpper, member: unicode.ToLower},
	{name: toUpperName, has: isCharacter, value: unicode.ToLower, member: unicode.ToUpper},
	{
		name:  term.Intern("paren"),
		has:   among("([{"),
		value: func(r rune) rune { return rune(")]}"[strings.IndexRune("([{", r)]) },
	},
	{name: term.Intern("digit"), has: isDigit, value: digitWeight, weighs: true, member: digitOfWeight},
	{
		name:   term.Intern("xdigit"),
		has:    among(hexDigits + "ABCDEF"),
		value:  digitWeight,
		weighs: true,
		member: digitOfWeight,
	},
}

var (
	toLowerName = term.Intern("to_lower")
	toUpperName = term.Intern("to_upper")
)

func classOf(m *machine.Machine, t term.Term) (found *class, value term.Term) {
	name, _ := t.(term.Atom)
	if c, ok := t.(*term.Compound); ok && len(c.Args) == 1 {
		name = c.Name
		value = term.Deref(c.Args[0])
	}
	for i := range classes {
		if c := &classes[i]; c.name == name && (c.value == nil) == (value == nil) {
			return c, value
		}
	}
	panic(m.TypeError("char_type", t))
}

func (c *class) valueTerm(m *machine.Machine, r rune, form Form) term.Term {
	if c.weighs {
		form = Codes
	}
	return form.Character(m, c.value(r))
}

func (c *class) relates(m *machine.Machine, r rune, value term.Term, form Form) bool {
	switch {
	case !c.has(r):
		return false
	case value == nil:
		return true
	case term.IsVar(value) || c.weighs:
		return m.Unify(value, c.valueTerm(m, r, form))
	}
	given := Rune(m, value)
	return given == c.value(r) || (c.name == toLowerName || c.name == toUpperName) && c.member(given) == r
}

func characterOrEnd(m *machine.Machine, t term.Term) rune {
	if r, ok := runeOf(t); ok {
		return r
	}
	if t == term.Integer(endOfFile) || t == endOfFileName {
		return endOfFile
	}
	return Rune(m, t)
}

// CharacterOrEnd is Character for which -1 is the end of the input.
func (f Form) CharacterOrEnd(m *machine.Machine, r rune) term.Term {
	if r == endOfFile && f == Chars {
		return endOfFileName
	}
	return f.Character(m, r)
}

func characterType(m *machine.Machine, args []term.Term, form Form) bool {
	if term.IsVar(args[1]) {
		r := characterOrEnd(m, args[0])
		return library.Each(m, args, len(classes), func(i int) bool {
			c := &classes[i]
			if c.value == nil {
				return c.has(r) && m.Unify(args[1], c.name)
			}
			return c.has(r) && m.Unify(args[1], m.New(c.name, c.valueTerm(m, r, form)))
		})
	}
	c, value := classOf(m, args[1])
	switch {
	case !term.IsVar(args[0]):
		return c.relates(m, characterOrEnd(m, args[0]), value, form)
	case c.member != nil && !term.IsVar(value):
		given, ok := runeOf(value)
		r := c.member(given)
		return ok && c.relates(m, r, value, form) && m.Unify(args[0], form.Character(m, r))
	}
	r := rune(endOfFile - 1)
	return m.Solutions(args, func() (ok, more bool) {
		for r++; r <= utf8.MaxRune; r++ {
			m.Spend(term.WorkPerGas)
			if c.has(r) && (r == endOfFile || utf8.ValidRune(r)) {
				return m.Unify(args[0], form.CharacterOrEnd(m, r)) && c.relates(m, r, value, form), true
			}
		}
		return false, false
	})
}
