package regex

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library/regex/matcher"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// search finds the matches of a pattern in a text, from left to right.
type search struct {
	m     *machine.Machine
	cache *cache
	*expression
	usage
	subject string
	// offset is where to look next. It passes the end of the subject when nothing is left.
	offset int
	// found holds the offsets at which each group of the last match starts and ends, or -1.
	found []int32
	// counted is an offset whose place in characters is known.
	counted, characters int
	gathered            int
}

func newSearch(m *machine.Machine, p predicate, spec, subject, options term.Term) search {
	c := caches.Of(m)
	s := search{m: m, cache: c}
	s.expression, s.usage = c.prepare(m, p, spec, options)
	s.subject = text.Proper(m, subject)
	if s.start > 0 {
		s.offset, s.characters = text.Locate(m, s.subject, s.start)
		s.counted = s.offset
		if c.isPerl && s.characters < s.start {
			panic(m.DomainError("offset", term.Integer(s.start)))
		}
	}
	return s
}

// next finds the next match. After one of nothing, it starts a character further on.
func (s *search) next() bool {
	if s.offset > len(s.subject) {
		return false
	}
	match, err := s.Find(&s.cache.workspace, s.subject, s.offset, s.m.Store)
	if err != nil {
		panic(searchError(s.m, err))
	}
	s.found = match.Groups
	if s.found == nil {
		s.offset = len(s.subject) + 1
		return false
	}
	s.offset = int(s.found[1])
	if s.offset == match.Start {
		_, size := utf8.DecodeRuneInString(s.subject[s.offset:])
		s.offset += max(size, 1)
	}
	return true
}

func searchError(m *machine.Machine, err error) *term.Thrown {
	if errors.Is(err, matcher.ErrEndlessCall) {
		return m.Explain(m.ResourceError("regex_recursion"), err.Error())
	}
	return m.Explain(m.RepresentationError("regex_offset"), err.Error())
}

// span returns where a group starts and ends. One that took no part is empty.
func (s *search) span(number int) (start, end int) {
	if !s.isSet(number) {
		return len(s.subject), len(s.subject)
	}
	return int(s.found[2*number]), int(s.found[2*number+1])
}

func (s *search) isSet(number int) bool { return s.found[2*number] >= 0 }

// numberOf returns the group of a key, or -1. Of several, it is the first that is set.
func (s *search) numberOf(key term.Term) int {
	s.m.Spend(len(s.groups))
	first := -1
	for number, g := range s.groups {
		if g.key != key {
			continue
		}
		if !s.sharesKeys || s.isSet(number) {
			return number
		}
		if first < 0 {
			first = number
		}
	}
	return first
}

var matchTag = term.Intern("re_match")

// dict has the groups up to the last that took part in the match.
func (s *search) dict() term.Term {
	const usualGroups = 8
	count := len(s.groups)
	for !s.isSet(count - 1) {
		count--
	}
	pairs := make([]term.Pair, 0, usualGroups)
	for number, g := range s.groups[:count] {
		if !s.sharesKeys || s.numberOf(g.key) == number {
			pairs = append(pairs, term.Pair{Key: g.key, Value: s.capture(number, s.captureType)})
		}
	}
	return s.m.NewDict(matchTag, pairs)
}

// capture returns a group as the type that its name gives, or else as the usual one.
func (s *search) capture(number int, usual captureType) term.Term {
	start, end := s.span(number)
	wanted := s.groups[number].captureType
	if wanted == 0 {
		wanted = usual
	}
	s.m.Spend(term.WorkPerGas)
	switch wanted {
	case asString:
		return s.part(text.String, start, end)
	case asAtom:
		return s.part(text.Atom, start, end)
	case asRange:
		before := s.charactersBefore(start)
		return s.m.New(term.Minus, term.Integer(before), term.Integer(s.charactersBefore(end)-before))
	}
	return readTerm(s.m, s.subject[start:end])
}

func (s *search) part(form text.Form, start, end int) term.Term {
	s.gathered += end - start
	return form.Slice(s.m, s.subject, start, end)
}

func readTerm(m *machine.Machine, part string) term.Term {
	if n, ok := syntax.ParseNumber(m.Store, part); ok {
		return n
	}
	value := m.NewVar()
	text.ReadTerm(m, value, term.Nil, func(how *syntax.Options) (syntax.Clause, error) {
		return syntax.ReadTerm(m.Store, strings.Clone(part), how)
	})
	return term.Deref(value)
}

func (s *search) charactersBefore(offset int) int {
	if offset > s.counted {
		s.characters += text.Length(s.m, s.subject[s.counted:offset])
	} else {
		s.characters -= text.Length(s.m, s.subject[offset:s.counted])
	}
	s.counted = offset
	return s.characters
}

// gather adds to a list of results, and ends the run as soon as they cannot fit.
func (s *search) gather(results []term.Term, more ...term.Term) []term.Term {
	const groupBytes = 64
	s.gathered += (len(more) + len(s.groups)) * groupBytes
	s.m.Reserve(s.gathered)
	return append(results, more...)
}

// textForm is the form of the text between matches, and of a replacement's result.
func (s *search) textForm() text.Form {
	if s.captureType == asString || s.captureType == asRange {
		return text.String
	}
	return text.Atom
}
