// Package syntax reads and writes terms in the notation of SWI-Prolog 9.
//
// Both directions are metered by a term.Store, so they may panic with
// *term.Thrown or *term.LimitError. Bad text is never a panic: it is an *Error.
package syntax

import (
	"fmt"
	"sort"
	"strings"
	"unicode/utf8"
)

// blockBytes is the most text that finding a column has to count through.
const blockBytes = 256

// Source is a named text. Make it with NewSource; it never changes afterwards.
type Source struct {
	Name, Text string

	lineStarts []int
	// charsBeforeBlock keeps columns cheap on very long lines.
	charsBeforeBlock []int
}

// Position is a place in a source. Lines and columns count from 1, columns in characters.
type Position struct {
	File         string
	Line, Column int
}

// String returns file:line:column, without the file if it has no name.
func (p Position) String() string {
	if p.File == "" {
		return fmt.Sprintf("%d:%d", p.Line, p.Column)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Span is a range of bytes in Source.Text.
type Span struct{ Start, End int }

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// NewSource returns the text of a file without its byte order mark, and with its lines ending in LF.
func NewSource(name, text string) *Source {
	return indexSource(name, lineEnds.Replace(strings.TrimPrefix(text, "\uFEFF")))
}

func indexSource(name, text string) *Source {
	s := &Source{Name: name, Text: text, lineStarts: []int{0}}
	for start := lineEnd(text, 0) + 1; start <= len(text); start = lineEnd(text, start) + 1 {
		s.lineStarts = append(s.lineStarts, start)
	}
	for start, chars := 0, 0; start <= len(text); start += blockBytes {
		s.charsBeforeBlock = append(s.charsBeforeBlock, chars)
		chars += countChars(text[start:min(start+blockBytes, len(text))])
	}
	return s
}

// Position returns the line and column of a byte offset.
func (s *Source) Position(offset int) Position {
	offset = s.clamp(offset)
	line := s.lineIndex(offset)
	return Position{File: s.Name, Line: line + 1, Column: s.charsBefore(offset) - s.charsBefore(s.lineStarts[line]) + 1}
}

// LineAt returns the line that holds a byte offset, without its line break.
func (s *Source) LineAt(offset int) string {
	line := s.lineIndex(s.clamp(offset))
	if line+1 == len(s.lineStarts) {
		return s.Text[s.lineStarts[line]:]
	}
	return s.Text[s.lineStarts[line] : s.lineStarts[line+1]-1]
}

func (s *Source) clamp(offset int) int { return max(0, min(offset, len(s.Text))) }

func (s *Source) lineIndex(offset int) int { return sort.SearchInts(s.lineStarts, offset+1) - 1 }

func (s *Source) charsBefore(offset int) int {
	block := offset / blockBytes
	return s.charsBeforeBlock[block] + countChars(s.Text[block*blockBytes:offset])
}

// countChars gives the same total however a text is cut, which counting runes does not.
func countChars(text string) int {
	count := 0
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			count++
		}
	}
	return count
}

// lineEnd returns the offset of the next line break, or else of the end of the text.
func lineEnd(text string, offset int) int {
	if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i
	}
	return len(text)
}
