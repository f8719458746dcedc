package regex

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// piece is literal text, followed by a capture unless key is nil.
type piece struct {
	literal string
	key     term.Term
}

// reference is $$ or \\, or else $ or \ before a group's number or name, which may be in braces.
var reference = regexp.MustCompile(`\$\$|\\\\|[$\\](?:\{\w+\}|\d+|\w+)`)

func parseReplacement(m *machine.Machine, with string) (pieces []piece) {
	const pieceBytes = 48
	m.Scan(len(with))
	if !strings.ContainsAny(with, `$\`) {
		return []piece{{literal: with}}
	}
	m.Reserve(len(with) * pieceBytes)
	m.Spend(len(with) * term.WorkPerGas)
	done := 0
	for _, span := range reference.FindAllStringIndex(with, -1) {
		p := piece{literal: with[done:span[0]]}
		name := strings.Trim(with[span[0]+1:span[1]], "{}")
		if number, err := strconv.Atoi(name); err == nil {
			p.key = term.Integer(number)
		} else if name == "$" || name == `\` {
			p.literal += name
		} else {
			p.key = m.Atom(name)
		}
		pieces = append(pieces, p)
		done = span[1]
	}
	return append(pieces, piece{literal: with[done:]})
}

// replace is re_replace(+Pattern, +With, +Text, -Result, +Options).
func replace(m *machine.Machine, args []term.Term) bool {
	s := newSearch(m, forReplace, args[0], args[2], args[4])
	pieces := parseReplacement(m, text.Of(m, args[1]))
	var out strings.Builder
	add := func(part string) {
		m.Reserve(out.Len() + len(part))
		m.Scan(len(part))
		out.WriteString(part)
	}
	done := 0
	for s.next() {
		start, end := s.span(0)
		add(s.subject[done:start])
		for _, p := range pieces {
			add(p.literal)
			if p.key != nil {
				add(s.referenced(p.key))
			}
		}
		done = end
		if !s.global {
			break
		}
	}
	add(s.subject[done:])
	return m.Unify(args[3], s.textForm().Make(m, out.String()))
}

// referenced returns the text of a group. That of a typed one, such as a number, is read and written again.
func (s *search) referenced(key term.Term) string {
	number := s.numberOf(key)
	if number < 0 {
		panic(s.m.Error("existence_error", s.m.Atom("key"), key, s.dict()))
	}
	if wanted := s.groups[number].captureType; wanted == 0 || wanted == asRange && s.cache.isPerl {
		start, end := s.span(number)
		return s.subject[start:end]
	}
	return library.Write(s.m, s.capture(number, asString))
}
