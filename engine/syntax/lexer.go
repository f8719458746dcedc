package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/term"
)

type tokenKind uint8

const (
	tokenEndOfText tokenKind = iota
	tokenFullStop
	tokenName
	tokenQuotedName
	tokenVariable
	tokenNumber
	tokenString
	tokenBackQuoted
	tokenPunctuation
	tokenMistake
)

type token struct {
	kind tokenKind
	Span
	// text has its quotes and escapes resolved.
	text    string
	number  term.Term
	mistake *pendingError
}

func (t *token) is(punctuation byte) bool {
	return t.kind == tokenPunctuation && t.text[0] == punctuation
}

func (t *token) endsClause() bool { return t.kind == tokenFullStop || t.kind == tokenEndOfText }

func (t *token) startsTerm() bool {
	if t.kind == tokenPunctuation {
		return t.is('(') || t.is('[') || t.is('{')
	}
	return !t.endsClause()
}

// lexer cuts text into tokens. Bad text is a token too, so that it can be skipped.
type lexer struct {
	store  *term.Store
	text   string
	offset int
}

func (l *lexer) next() token {
	from := l.offset
	t := l.scan()
	l.offset = t.End
	l.store.Scan(t.End - from)
	return t
}

func (l *lexer) scan() token {
	start, closed := l.skipLayout()
	if !closed {
		return badToken(start, len(l.text), newPendingError(start, "end_of_file_in_block_comment", "this comment is never closed with */"))
	}
	if start == len(l.text) {
		return l.slice(tokenEndOfText, start, start)
	}
	switch c, size := classAt(l.text, start); c {
	case classLower:
		return l.slice(tokenName, start, skipName(l.text, start))
	case classUpper:
		return l.slice(tokenVariable, start, skipName(l.text, start))
	case classDigit:
		return l.number(start)
	case classQuote:
		return l.quoted(start)
	case classPunctuation:
		return l.slice(tokenPunctuation, start, start+size)
	case classSolo, classMark:
		return l.slice(tokenName, start, start+size)
	case classSymbol:
		if l.isFullStop(start) {
			return l.slice(tokenFullStop, start, start+size)
		}
		return l.slice(tokenName, start, skipClass(l.text, start, classSymbol))
	default:
		return badToken(start, start+size, illegalCharacter(l.text, start))
	}
}

func (l *lexer) slice(kind tokenKind, start, end int) token {
	return token{kind: kind, Span: Span{Start: start, End: end}, text: l.text[start:end]}
}

func badToken(start, end int, m *pendingError) token {
	return token{kind: tokenMistake, Span: Span{Start: start, End: end}, mistake: m}
}

func (l *lexer) isFullStop(offset int) bool {
	if l.text[offset] != '.' {
		return false
	}
	following, size := classAt(l.text, offset+1)
	return size == 0 || following == classSpace || l.text[offset+1] == '%'
}

// skipLayout returns where the next token starts, or else where a comment opens that is not closed.
func (l *lexer) skipLayout() (offset int, closed bool) {
	offset = l.offset
	for {
		offset = skipClass(l.text, offset, classSpace)
		switch rest := l.text[offset:]; {
		case strings.HasPrefix(rest, "%"):
			offset = lineEnd(l.text, offset)
		case strings.HasPrefix(rest, "/*"):
			length := strings.Index(rest[len("/*"):], "*/")
			if length < 0 {
				return offset, false
			}
			offset += length + len("/**/")
		default:
			return offset, true
		}
	}
}

func illegalCharacter(text string, offset int) *pendingError {
	r, size := utf8.DecodeRuneInString(text[offset:])
	if r == utf8.RuneError && size == 1 {
		return newPendingError(offset, "illegal_multibyte_sequence", fmt.Sprintf("byte 0x%02X is not valid UTF-8: save the file as UTF-8", text[offset]))
	}
	return newPendingError(offset, "illegal_character", fmt.Sprintf("the character %U, which may be invisible, is only allowed inside quotes", r))
}
