package sheet

import (
	"fmt"
	"iter"
	"strings"
)

// scanner splits CSV. encoding/csv will not do: it either refuses an inch mark in a cell, or lets
// a quote that is never closed swallow the rows below.
type scanner struct {
	rest      string
	line      int
	separator string
}

// records yields the lines that have a filled cell, and ends after an error.
func (s scanner) records() iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		gap := false
		for s.rest != "" {
			if s.skipBlankLines() {
				gap = true
				continue
			}
			r, err := s.record()
			r.afterGap = gap
			gap = err == nil && len(r.cells) == 0
			if !gap && (!yield(r, err) || err != nil) {
				return
			}
		}
	}
}

// skipBlankLines passes over whole lines of spaces and separators, of which a file may have millions. It reports whether there were any.
func (s *scanner) skipBlankLines() bool {
	end := 0
	for i := 0; i < len(s.rest) && i-end < sheetColumns; i++ {
		c := s.rest[i]
		if c == '\n' {
			end = i + 1
			s.line++
		} else if c != ' ' && (len(s.separator) > 1 || c != s.separator[0]) {
			break
		}
	}
	s.rest = s.rest[end:]
	return end > 0
}

func (s *scanner) record() (record, error) {
	r := record{line: s.line}
	start := s.rest
	for more := true; more; {
		r.fields++
		field, err := s.field()
		if err != nil {
			return r, err
		}
		if r.fields > sheetColumns {
			return r, tooManyColumns(r.place())
		}
		field = clean(field)
		if field != "" {
			r.cells = append(append(r.cells, make([]string, r.fields-1-len(r.cells))...), field)
		}
		s.rest, more = strings.CutPrefix(s.rest, s.separator)
	}
	r.text = start[:len(start)-len(s.rest)]
	s.rest = strings.TrimPrefix(s.rest, "\n")
	s.line++
	return r, nil
}

// field reads up to the next separator or line end that is not in quotes.
func (s *scanner) field() (string, error) {
	// ="08001" is how exports keep Excel from dropping the zero.
	opened, quoted := strings.CutPrefix(strings.TrimPrefix(strings.TrimLeft(s.rest, " \ufeff"), "="), `"`)
	if !quoted {
		return s.plainField(), nil
	}
	end := closingQuote(opened)
	if end < 0 {
		return "", fmt.Errorf(`line %d opens a quote that is never closed; close it, and write a quote inside quotes as ""`, s.line)
	}
	inside := opened[:end]
	after := strings.TrimLeft(opened[end+1:], " ")
	if after == "" || after[0] == '\n' || strings.HasPrefix(after, s.separator) {
		s.rest = after
		s.line += strings.Count(inside, "\n")
		return strings.ReplaceAll(inside, `""`, `"`), nil
	}
	if strings.ContainsAny(inside, s.separator+"\n\\") {
		return "", fmt.Errorf(`line %d opens a quote that does not end with its cell; close it, and write a quote inside quotes as ""`, s.line)
	}
	return s.plainField(), nil // only the first words are in quotes
}

func (s *scanner) plainField() (field string) {
	end := 0
	for end < len(s.rest) && !s.endsField(end) {
		end++
	}
	field = s.rest[:end]
	s.rest = s.rest[end:]
	return field
}

func (s *scanner) endsField(at int) bool {
	c := s.rest[at]
	return c == '\n' || c == s.separator[0] && strings.HasPrefix(s.rest[at:], s.separator)
}

// closingQuote returns where the first quote is that is not doubled, or -1.
func closingQuote(text string) int {
	for i := 0; i < len(text); i++ {
		if text[i] != '"' {
			continue
		}
		if !strings.HasPrefix(text[i+1:], `"`) {
			return i
		}
		i++
	}
	return -1
}
