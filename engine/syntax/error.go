package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/term"
)

// excerptReach is how many characters of a long line are shown on each side of an error.
const excerptReach = 60

// Error is a mistake in the text.
type Error struct {
	Position
	// Code is SWI-Prolog's name for the mistake, such as operator_expected.
	Code string
	// Culprit is the argument of the few codes that have one, such as undefined_char_escape.
	Culprit    string
	Message    string
	SourceLine string

	// byteColumn saves counting along a long line. It is 0 in an Error made by another package.
	byteColumn int
}

// Error returns the place and the message, then the line with a caret under the place.
func (e *Error) Error() string {
	at := e.byteColumn
	if at == 0 {
		for range e.Column - 1 {
			_, size := utf8.DecodeRuneInString(e.SourceLine[at:])
			at += size
		}
	}
	return fmt.Sprintf("%s: syntax error: %s\n%s", e.Position, e.Message, excerpt(e.SourceLine, at))
}

// Thrown returns error(syntax_error(Code), context(_, Message)), for a predicate to panic with.
func (e *Error) Thrown(store *term.Store) *term.Thrown {
	what := store.Atom(e.Code)
	if e.Culprit != "" {
		what = store.New(term.Intern(e.Code), store.Atom(e.Culprit))
	}
	return store.Explain(store.Error("syntax_error", what), e.Message)
}

// Excerpt returns the line that holds a byte offset and, below it, a caret under that place.
func (s *Source) Excerpt(offset int) string {
	return excerpt(s.LineAt(offset), s.byteColumn(offset))
}

func (s *Source) byteColumn(offset int) int {
	offset = s.clamp(offset)
	return offset - s.lineStarts[s.lineIndex(offset)]
}

func excerpt(line string, at int) string {
	at = min(at, len(line))
	start, end := at, at
	for range excerptReach {
		_, behind := utf8.DecodeLastRuneInString(line[:start])
		_, ahead := utf8.DecodeRuneInString(line[end:])
		start -= behind
		end += ahead
	}
	before := strings.Map(visible, line[start:at])
	after := strings.Map(visible, line[at:end])
	if start > 0 {
		before = "..." + before
	}
	if end < len(line) {
		after += "..."
	}
	return before + after + "\n" + strings.Map(blankOut, before) + "^"
}

// visible keeps control characters in the text from acting on a terminal.
func visible(r rune) rune {
	if r != '\t' && !unicode.IsGraphic(r) {
		return utf8.RuneError
	}
	return r
}

func blankOut(r rune) rune {
	if r == '\t' {
		return r
	}
	return ' '
}

// pendingError is an Error that has not been given its line and column yet.
type pendingError struct {
	at                     int
	code, culprit, message string
}

func newPendingError(at int, code, message string) *pendingError {
	return &pendingError{at: at, code: code, message: message}
}

func (m *pendingError) about(culprit string) *pendingError {
	m.culprit = culprit
	return m
}

func (m *pendingError) in(src *Source) *Error {
	return &Error{
		Position:   src.Position(m.at),
		Code:       m.code,
		Culprit:    m.culprit,
		Message:    m.message,
		SourceLine: src.LineAt(m.at),
		byteColumn: src.byteColumn(m.at),
	}
}
