package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The control characters that have a letter, in the same order as their letters.
const (
	escapeLetters     = "abfnrtv"
	escapedCharacters = "\a\b\f\n\r\t\v"
)

// noCharacter is the value of an escape that only joins lines.
const noCharacter rune = -1

// quoted scans to the closing quote even after a bad escape, so that reading can go on from there.
func (l *lexer) quoted(start int) token {
	var (
		quote    = l.text[start]
		resolved []byte
		first    *pendingError
		copied   = start + 1
	)
	for i := copied; i < len(l.text); {
		switch b := l.text[i]; {
		case b == quote && byteAt(l.text, i+1) == quote:
			resolved = append(resolved, l.text[copied:i+1]...)
			i += 2
			copied = i
		case b == quote:
			if first != nil {
				return badToken(start, i+1, first)
			}
			text := l.text[copied:i]
			if len(resolved) > 0 {
				text = string(append(resolved, text...))
			}
			return token{kind: quotedKind(quote), Span: Span{Start: start, End: i + 1}, text: text}
		case b == '\\' && i+1 < len(l.text):
			resolved = append(resolved, l.text[copied:i]...)
			r, end, ok := escape(l.text, i)
			if !ok && first == nil {
				first = badEscape(l.text, i, end)
			} else if r != noCharacter {
				resolved = utf8.AppendRune(resolved, r)
			}
			i = end
			copied = end
		case b < utf8.RuneSelf:
			i++
		default:
			_, size := utf8.DecodeRuneInString(l.text[i:])
			if size == 1 && first == nil {
				first = illegalCharacter(l.text, i)
			}
			i += size
		}
	}
	return badToken(start, len(l.text), unclosedQuote(l.text, start))
}

func quotedKind(quote byte) tokenKind {
	switch quote {
	case '"':
		return tokenString
	case '`':
		return tokenBackQuoted
	}
	return tokenQuotedName
}

const codeUnclosedQuote = "end_of_file_in_quoted"

func unclosedQuote(text string, start int) *pendingError {
	quote := text[start : start+1]
	return newPendingError(start, codeUnclosedQuote, "the quoted text that starts here has no closing "+quote).about(quote)
}

// escape resolves the sequence whose backslash is at start, and returns where it ends.
func escape(text string, start int) (r rune, end int, ok bool) {
	letter, size := utf8.DecodeRuneInString(text[start+1:])
	end = start + 1 + size
	if i := strings.IndexRune(escapeLetters, letter); i >= 0 {
		return rune(escapedCharacters[i]), end, true
	}
	switch letter {
	case '\\', '\'', '"', '`':
		return letter, end, true
	case 'e':
		return '\x1b', end, true
	case 's':
		return ' ', end, true
	case 'c':
		return noCharacter, skipClass(text, end, classSpace), true
	case '\r', '\n':
		if letter == '\r' && byteAt(text, end) == '\n' {
			end++
		}
		for byteAt(text, end) == ' ' || byteAt(text, end) == '\t' {
			end++
		}
		return noCharacter, end, true
	case 'u':
		return fixedEscape(text, end, 4)
	case 'U':
		return fixedEscape(text, end, 8)
	case 'x':
		return numericEscape(text, end, 16)
	}
	if isDigitAt(text, start+1, 8) {
		return numericEscape(text, start+1, 8)
	}
	return noCharacter, end, false
}

func fixedEscape(text string, start, digits int) (r rune, end int, ok bool) {
	end = skipDigits(text[:min(start+digits, len(text))], start, 16)
	r, ok = codePoint(text[start:end], 16)
	return r, end, ok && end-start == digits
}

func numericEscape(text string, start, radix int) (r rune, end int, ok bool) {
	end = skipDigits(text, start, radix)
	r, ok = codePoint(text[start:end], radix)
	if end > start && byteAt(text, end) == '\\' {
		end++
	}
	return r, end, ok
}

func codePoint(digits string, radix int) (rune, bool) {
	code, err := strconv.ParseInt(digits, radix, 32)
	return rune(code), err == nil && utf8.ValidRune(rune(code))
}

func badEscape(text string, start, end int) *pendingError {
	const advice = `for a backslash itself, write \\`
	letter, _ := utf8.DecodeRuneInString(text[start+1:])
	switch length := end - start; {
	case letter == 'u' && length < len(`\uXXXX`), letter == 'U' && length < len(`\UXXXXXXXX`):
		return newPendingError(start, `Illegal \u or \U sequence`, `\u needs 4 hexadecimal digits and \U needs 8; `+advice)
	case length > 1+utf8.RuneLen(letter):
		return newPendingError(start, "Illegal character code", "this escape is not the code of a Unicode character")
	}
	return newPendingError(start, "undefined_char_escape", fmt.Sprintf(`\%c is not an escape; %s`, visible(letter), advice)).about(string(letter))
}
