package names

import (
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	porter "github.com/blevesearch/go-porterstemmer"
	"golang.org/x/text/unicode/norm"

	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

func defineWords(l *machine.Library) {
	l.Define("porter_stem", 2, func(m *machine.Machine, args []term.Term) bool {
		return text.Atom.Give(m, args[1], stem(m, text.Of(m, args[0])))
	})
	l.Define("unaccent_atom", 2, func(m *machine.Machine, args []term.Term) bool {
		return text.Atom.Give(m, args[1], unaccented(m, text.Of(m, args[0])))
	})
	l.Define("tokenize_atom", 2, func(m *machine.Machine, args []term.Term) bool {
		var list []term.Term
		for kind, token := range tokens(m, text.Of(m, args[0])) {
			list = append(list, tokenTerm(m, kind, token))
		}
		return m.Unify(args[1], m.List(list...))
	})
	l.Define("atom_to_stem_list", 2, func(m *machine.Machine, args []term.Term) bool {
		var list []term.Term
		for kind, token := range tokens(m, text.Of(m, args[0])) {
			if kind == wordToken {
				token = stem(m, token)
			}
			if kind != markToken {
				list = append(list, tokenTerm(m, kind, token))
			}
		}
		return m.Unify(args[1], m.List(list...))
	})
}

// payForStemming counts on the worst, since the stemmers cannot be stopped.
func payForStemming(m *machine.Machine, word string) {
	checkLength(m, utf8.RuneCountInString(word))
	m.Spend(4*len(word) + len(word)*len(word)/4)
}

func stem(m *machine.Machine, word string) string {
	payForStemming(m, word)
	return string(porter.StemWithoutLowerCasing([]rune(unaccented(m, strings.ToLower(word)))))
}

// spelledOut has the letters that SWI-Prolog replaces although they have no accent to take off.
var spelledOut = map[rune]string{'Æ': "AE", 'æ': "ae", 'Ð': "D", 'ð': "d", 'ß': "ss"}

// unaccented takes the accents off Latin letters.
func unaccented(m *machine.Machine, word string) string {
	m.Spend(1 + len(word))
	out := make([]byte, 0, len(word))
	afterLatin := false
	for i, r := range word {
		if r < utf8.RuneSelf {
			out = append(out, byte(r))
			afterLatin = unicode.IsLetter(r)
			continue
		}
		if afterLatin && unicode.Is(unicode.Mn, r) {
			continue
		}
		afterLatin = unicode.Is(unicode.Latin, r)
		if parts := norm.NFD.PropertiesString(word[i:]).Decomposition(); afterLatin && parts != nil {
			r, _ = utf8.DecodeRune(parts)
		}
		if letters, ok := spelledOut[r]; ok {
			out = append(out, letters...)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return string(out)
}

type tokenKind uint8

const (
	wordToken tokenKind = iota
	integerToken
	floatToken
	markToken
)

// tokens yields the words, numbers and other characters of a text, without its white space.
func tokens(m *machine.Machine, rest string) iter.Seq2[tokenKind, string] {
	const tokenBytes = 96
	return func(yield func(tokenKind, string) bool) {
		m.Spend(len(rest))
		for count := 1; ; count++ {
			rest = strings.TrimLeftFunc(rest, isSpace)
			if rest == "" {
				return
			}
			m.Spend(term.WorkPerGas)
			m.Reserve(count * tokenBytes)
			kind, length := firstToken(rest)
			if !yield(kind, rest[:length]) {
				return
			}
			rest = rest[length:]
		}
	}
}

// isSpace leaves out the spaces that do not break, as SWI-Prolog does.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) && r != '\u00A0' && r != '\u2007' && r != '\u202F'
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func firstToken(rest string) (kind tokenKind, length int) {
	if whole := digitsAfter(rest, "", "-"); whole > 0 {
		length = whole + digitsAfter(rest[whole:], ".")
		length += digitsAfter(rest[length:], "e", "E", "e-", "E-", "e+", "E+")
		if length == whole {
			return integerToken, length
		}
		return floatToken, length
	}
	if first, size := utf8.DecodeRuneInString(rest); !isAlphanumeric(first) {
		return markToken, size
	}
	return wordToken, len(rest) - len(strings.TrimLeftFunc(rest, func(r rune) bool { return isAlphanumeric(r) || unicode.IsMark(r) }))
}

// digitsAfter returns the length of one of the prefixes with the digits that follow it, or 0 if there are none.
func digitsAfter(rest string, prefixes ...string) int {
	for _, prefix := range prefixes {
		if digits, ok := strings.CutPrefix(rest, prefix); ok && digits != "" && '0' <= digits[0] && digits[0] <= '9' {
			return len(rest) - len(strings.TrimLeft(digits, "0123456789"))
		}
	}
	return 0
}

// tokenTerm gives a number that is too large as an atom.
func tokenTerm(m *machine.Machine, kind tokenKind, token string) term.Term {
	if kind == integerToken {
		if number, ok := syntax.ParseNumber(m.Store, token); ok {
			return number
		}
	}
	if kind == floatToken {
		if number, err := strconv.ParseFloat(token, 64); err == nil {
			return term.Float(number)
		}
	}
	return text.Atom.Excerpt(m, token)
}
