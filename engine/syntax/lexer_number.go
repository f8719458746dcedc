package syntax

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/term"
)

// MaxNumberLength is how many bytes a number may be written with. Converting digits costs more than linear time.
const MaxNumberLength = 100_000

const codeIllegalNumber = "illegal_number"

// ParseNumber reads a whole text as a number with an optional sign, as atom_number/2 does.
func ParseNumber(store *term.Store, text string) (term.Term, bool) {
	l := lexer{store: store, text: text}
	sign := byteAt(text, 0)
	if sign == '-' || sign == '+' {
		l.offset++
	}
	if c, _ := classAt(text, l.offset); c != classDigit {
		return nil, false
	}
	t := l.next()
	if t.kind != tokenNumber || t.End != len(text) {
		return nil, false
	}
	if sign == '-' {
		return negate(t.number), true
	}
	return t.number, true
}

func negate(number term.Term) term.Term {
	switch n := number.(type) {
	case term.Integer:
		return -n
	case term.Float:
		return -n
	case *term.BigInt:
		return term.FromBig(new(big.Int).Neg(n.Int))
	}
	return term.FromRat(new(big.Rat).Neg(term.ToRat(number)))
}

func numberToken(start, end int, value term.Term) token {
	return token{kind: tokenNumber, Span: Span{Start: start, End: end}, number: value}
}

func badNumber(start, end int, message string) token {
	return badToken(start, end, newPendingError(start, codeIllegalNumber, message))
}

func numberTooLong(start, end int) token {
	return badNumber(start, end, fmt.Sprintf("a number may have at most %d digits", MaxNumberLength))
}

func (l *lexer) number(start int) token {
	if l.text[start] >= utf8.RuneSelf {
		return l.otherScriptInteger(start)
	}
	end := skipDigits(l.text, start, 10)
	following := byteAt(l.text, end)
	if l.text[start:end] == "0" {
		switch following {
		case '\'':
			return l.characterCode(start)
		case 'x':
			return l.integer(start, end+1, 16)
		case 'o':
			return l.integer(start, end+1, 8)
		case 'b':
			return l.integer(start, end+1, 2)
		}
	}
	if following == '\'' {
		radix, err := strconv.Atoi(l.text[start:end])
		if err == nil && 2 <= radix && radix <= maxRadix && isDigitAt(l.text, end+1, radix) {
			return l.integer(start, end+1, radix)
		}
	}
	if floatEnd := skipExponent(l.text, skipFraction(l.text, end)); floatEnd > end {
		return l.float(start, floatEnd)
	}
	whole := l.integer(start, start, 10)
	if whole.kind == tokenNumber && byteAt(l.text, whole.End) == 'r' && isDigitAt(l.text, whole.End+1, 10) {
		return l.rational(whole)
	}
	return whole
}

func (l *lexer) integer(start, firstDigit, radix int) token {
	end := skipDigits(l.text, firstDigit, radix)
	if end == firstDigit {
		return badNumber(start, end, fmt.Sprintf("%s must be followed by digits in base %d", l.text[start:end], radix))
	}
	digits := l.text[firstDigit:end]
	if groupsEnd := skipDigitGroups(l.text, end, radix); groupsEnd > end {
		end = groupsEnd
		digits = strings.Map(dropSeparator, l.text[firstDigit:end])
	}
	return l.integerOf(Span{Start: start, End: end}, digits, radix)
}

func (l *lexer) integerOf(span Span, digits string, radix int) token {
	if len(digits) > MaxNumberLength {
		return numberTooLong(span.Start, span.End)
	}
	if n, err := strconv.ParseInt(digits, radix, 64); err == nil {
		return numberToken(span.Start, span.End, term.Integer(n))
	}
	l.chargeDigits(len(digits))
	n, _ := new(big.Int).SetString(digits, radix)
	return numberToken(span.Start, span.End, term.FromBig(n))
}

// chargeDigits pays for arithmetic that is quadratic in the number of digits.
func (l *lexer) chargeDigits(count int) {
	const digitsPerStep = 100
	l.store.Charge(count)
	l.store.Spend((count / digitsPerStep) * (count / digitsPerStep))
}

// skipDigitGroups passes the groups of 1 000 000 and of 1_000_000, where a line may break after the underscore.
func skipDigitGroups(text string, offset, radix int) int {
	for {
		group := offset + 1
		switch separator := byteAt(text, offset); {
		case separator == '_':
			group = skipClass(text, group, classSpace)
		case separator != ' ' || !isDigitAt(text, group, 10):
			return offset
		}
		if !isDigitAt(text, group, radix) {
			return offset
		}
		offset = skipDigits(text, group, radix)
	}
}

func dropSeparator(r rune) rune {
	if r == '_' || classOf(r) == classSpace {
		return -1
	}
	return r
}

func (l *lexer) otherScriptInteger(start int) token {
	end := skipClass(l.text, start, classDigit)
	return l.integerOf(Span{Start: start, End: end}, strings.Map(toASCIIDigit, l.text[start:end]), 10)
}

// toASCIIDigit relies on Unicode keeping the digits of each script together, from 0 to 9.
func toASCIIDigit(r rune) rune {
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (r-zero)%10
}

func (l *lexer) rational(numerator token) token {
	start := numerator.Start
	denominator := l.integer(start, numerator.End+1, 10)
	switch {
	case denominator.kind != tokenNumber:
		return denominator
	case denominator.number == term.Integer(0):
		return badNumber(start, denominator.End, "the denominator of a rational number cannot be 0")
	}
	l.chargeDigits(denominator.End - start)
	value := new(big.Rat).Quo(term.ToRat(numerator.number), term.ToRat(denominator.number))
	return numberToken(start, denominator.End, term.FromRat(value))
}

func skipFraction(text string, offset int) int {
	if byteAt(text, offset) == '.' && isDigitAt(text, offset+1, 10) {
		return skipDigits(text, offset+1, 10)
	}
	return offset
}

func skipExponent(text string, offset int) int {
	if e := byteAt(text, offset); e != 'e' && e != 'E' {
		return offset
	}
	digits := offset + 1
	if sign := byteAt(text, digits); sign == '+' || sign == '-' {
		digits++
	}
	if !isDigitAt(text, digits, 10) {
		return offset
	}
	return skipDigits(text, digits, 10)
}

func (l *lexer) float(start, end int) token {
	if end-start > MaxNumberLength {
		return numberTooLong(start, end)
	}
	value, err := strconv.ParseFloat(l.text[start:end], 64)
	if err != nil {
		return badToken(start, end, newPendingError(start, "float_overflow", "this number is too large for a float"))
	}
	switch suffixEnd := min(end+len("Inf"), len(l.text)); l.text[end:suffixEnd] {
	case "Inf":
		return numberToken(start, suffixEnd, term.Float(math.Inf(1)))
	case "NaN":
		if value <= 1 || value >= 2 {
			return badNumber(start, suffixEnd, "not-a-number is written 1.5NaN")
		}
		return numberToken(start, suffixEnd, term.Float(math.NaN()))
	}
	return numberToken(start, end, term.Float(value))
}

func (l *lexer) characterCode(start int) token {
	at := start + len("0'")
	r, size := utf8.DecodeRuneInString(l.text[at:])
	end, ok := at+size, r != utf8.RuneError || size > 1
	switch {
	case r == '\\':
		r, end, ok = escape(l.text, at)
	case r == '\'' && byteAt(l.text, end) == '\'':
		end++
	}
	if !ok || r == noCharacter {
		return badNumber(start, end, `0' must be followed by a character or an escape, as in 0'a or 0'\n`)
	}
	return numberToken(start, end, term.Integer(r))
}
