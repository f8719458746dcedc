package regex

import (
	"io"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// search finds the matches of a pattern in a text, from left to right.
type search struct {
	m *machine.Machine
	*expression
	usage
	text string
	// offset is where to look next. It passes the end of the text when nothing is left.
	offset int
	// counted is an offset whose place in characters is known.
	counted, characters int
	gathered            int
}

// match holds the offsets at which each group starts and ends, or -1.
type match []int

func newSearch(m *machine.Machine, pattern, subject, options term.Term, extraFlags string) *search {
	s := &search{m: m}
	s.expression, s.usage = prepare(m, pattern, options, extraFlags)
	s.text = text.Proper(m, subject)
	s.offset = text.Prefix(m, s.text, s.start)
	return s
}

// meteredText makes the matcher pay for each character as it reads it.
type meteredText struct {
	m    *machine.Machine
	rest string
	work int
}

func (t *meteredText) ReadRune() (rune, int, error) {
	t.m.Spend(t.work)
	r, size := utf8.DecodeRuneInString(t.rest)
	if size == 0 {
		return 0, 0, io.EOF
	}
	t.rest = t.rest[size:]
	return r, size, nil
}

func (s *search) next() match {
	if s.offset > len(s.text) {
		return nil
	}
	found := s.find(s.text)
	if shorter, ok := strings.CutSuffix(s.text, "\n"); ok && s.hasDollar && s.offset <= len(shorter) {
		if other := s.find(shorter); other != nil && (found == nil || other[0] < found[0]) {
			found = other
		}
	}
	if found == nil {
		return nil
	}
	s.offset = found[1]
	if found[0] == found[1] {
		_, size := utf8.DecodeRuneInString(s.text[s.offset:])
		s.offset += max(size, 1)
	}
	return found
}

func (s *search) find(subject string) match {
	// Each thread of the matcher carries its own copy of the captures.
	const groupsPerWork, groupBytes = 8, 16
	s.m.Reserve(s.size * len(s.groups) * groupBytes)
	program, from := s.atStart, 0
	if s.offset > 0 {
		_, size := utf8.DecodeLastRuneInString(subject[:s.offset])
		program = s.afterOne
		from = s.offset - size
	}
	s.m.Spend(4 * term.WorkPerGas)
	found := program.FindReaderSubmatchIndex(&meteredText{
		m:    s.m,
		rest: subject[from:],
		work: term.WorkPerGas + s.size*(1+len(s.groups)/groupsPerWork),
	})
	if found == nil {
		return nil
	}
	for i := range found {
		if found[i] >= 0 {
			found[i] += from
		}
	}
	return found[2:]
}

var matchTag = term.Intern("re_match")

// dict has the groups up to the last that took part in the match.
func (s *search) dict(found match) term.Term {
	count := len(s.groups)
	for found[2*count-2] < 0 {
		count--
	}
	pairs := make([]term.Pair, count)
	for i := range pairs {
		pairs[i] = term.Pair{Key: s.groups[i].key, Value: s.capture(found, i, s.captureType)}
	}
	return s.m.NewDict(matchTag, pairs)
}

// capture returns a group as the type that its name gives, or else as the usual one.
func (s *search) capture(found match, number int, usual captureType) term.Term {
	start, end := found[2*number], found[2*number+1]
	if start < 0 {
		start = len(s.text)
		end = len(s.text)
	}
	part := s.text[start:end]
	wanted := s.groups[number].captureType
	if wanted == 0 {
		wanted = usual
	}
	s.m.Spend(2 * term.WorkPerGas)
	switch wanted {
	case asString:
		s.gathered += len(part)
		return text.String.Excerpt(s.m, part)
	case asAtom:
		s.gathered += len(part)
		return text.Atom.Excerpt(s.m, part)
	case asRange:
		before := s.charactersBefore(start)
		return s.m.New(term.Minus, term.Integer(before), term.Integer(s.charactersBefore(end)-before))
	}
	if n, ok := syntax.ParseNumber(s.m.Store, part); ok {
		return n
	}
	value := s.m.NewVar()
	text.ReadTerm(s.m, value, term.Nil, func(how *syntax.Options) (syntax.Clause, error) {
		return syntax.ReadTerm(s.m.Store, strings.Clone(part), how)
	})
	return term.Deref(value)
}

func (s *search) charactersBefore(offset int) int {
	between := s.text[min(offset, s.counted):max(offset, s.counted)]
	s.m.Spend(len(between) / term.WorkPerGas)
	if offset > s.counted {
		s.characters += utf8.RuneCountInString(between)
	} else {
		s.characters -= utf8.RuneCountInString(between)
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
