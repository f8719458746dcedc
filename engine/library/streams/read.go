package streams

import (
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

const endOfFile = -1

var endOfFileName = term.Intern("end_of_file")

func defineReading(l *machine.Library) {
	named := func(name string, arity int, op operation) {
		l.Define(name, arity+1, func(m *machine.Machine, args []term.Term) bool { return op(m, Input(m, args[0]), args[1:]) })
	}
	namedOrCurrent := func(name string, arity int, op operation) {
		l.Define(name, arity, func(m *machine.Machine, args []term.Term) bool { return op(m, Input(m, currentInputName), args) })
		named(name, arity, op)
	}
	namedOrCurrent("get_char", 1, nextCharacter(text.Chars, true))
	namedOrCurrent("get_code", 1, nextCharacter(text.Codes, true))
	namedOrCurrent("peek_char", 1, nextCharacter(text.Chars, false))
	namedOrCurrent("peek_code", 1, nextCharacter(text.Codes, false))
	namedOrCurrent("at_end_of_stream", 0, func(_ *machine.Machine, s *Stream, _ []term.Term) bool { return s.Unread() == "" })
	namedOrCurrent("read", 1, func(m *machine.Machine, s *Stream, args []term.Term) bool { return readTerm(m, s, args[0], term.Nil) })
	namedOrCurrent("read_term", 2, func(m *machine.Machine, s *Stream, args []term.Term) bool { return readTerm(m, s, args[0], args[1]) })
	namedOrCurrent("skip", 1, func(m *machine.Machine, s *Stream, args []term.Term) bool {
		s.takeThrough(m, string(text.Rune(m, args[0])))
		return true
	})
	named("peek_string", 2, func(m *machine.Machine, s *Stream, args []term.Term) bool {
		return m.Unify(args[1], text.String.Excerpt(m, s.Unread()[:text.Prefix(m, s.Unread(), characterCount(m, args[0]))]))
	})
	named("read_string", 2, readCounted)
	named("read_string", 4, readField)
	named("read_line_to_string", 1, readLine(text.String))
	named("read_line_to_codes", 1, readLine(text.Codes))
	named("read_line_to_codes", 2, func(m *machine.Machine, s *Stream, args []term.Term) bool {
		line := s.takeThrough(m, "\n")
		return m.Unify(args[0], text.Codes.List(m, line, args[1])) && (strings.HasSuffix(line, "\n") || m.Unify(args[1], term.Nil))
	})
	named("read_stream_to_codes", 2, func(m *machine.Machine, s *Stream, args []term.Term) bool {
		return m.Unify(args[0], text.Codes.List(m, s.Take(m, len(s.Unread())), args[1]))
	})
}

func (s *Stream) peek() (r rune, size int) {
	r, size = utf8.DecodeRuneInString(s.Unread())
	if size == 0 {
		return endOfFile, 0
	}
	return r, size
}

// takeThrough reads up to and with the mark, or to the end.
func (s *Stream) takeThrough(m *machine.Machine, mark string) string {
	_, after, _ := strings.Cut(s.Unread(), mark)
	return s.Take(m, len(s.Unread())-len(after))
}

func nextCharacter(form text.Form, consume bool) operation {
	return func(m *machine.Machine, s *Stream, args []term.Term) bool {
		r, size := s.peek()
		if consume {
			s.Take(m, size)
		}
		return m.Unify(args[0], form.CharacterOrEnd(m, r))
	}
}

func readTerm(m *machine.Machine, s *Stream, t, options term.Term) bool {
	return text.ReadTerm(m, t, options, func(how *syntax.Options) (syntax.Clause, error) {
		clause, used, err := syntax.ReadPrefix(m.Store, s.Unread(), how)
		s.Take(m, used)
		return clause, err
	})
}

func characterCount(m *machine.Machine, t term.Term) int {
	count := library.Int(m, t)
	if count < 0 {
		panic(m.TypeError("not_less_than_zero", t))
	}
	return count
}

func readCounted(m *machine.Machine, s *Stream, args []term.Term) bool {
	if !term.IsVar(args[0]) {
		return m.Unify(args[1], text.String.Excerpt(m, s.Take(m, text.Prefix(m, s.Unread(), characterCount(m, args[0])))))
	}
	rest := s.Take(m, len(s.Unread()))
	return m.Unify(args[0], term.Integer(utf8.RuneCountInString(rest))) && m.Unify(args[1], text.String.Excerpt(m, rest))
}

// readField is read_string(+Stream, +Separators, +Padding, -Separator, -String).
func readField(m *machine.Machine, s *Stream, args []term.Term) bool {
	separators := text.SetOf(m, args[0])
	pad := text.SetOf(m, args[1])
	s.Take(m, len(s.Unread())-len(strings.TrimLeftFunc(s.Unread(), pad.Has)))
	end := strings.IndexFunc(s.Unread(), separators.Has)
	if end < 0 {
		end = len(s.Unread())
	}
	m.Spend(end / 2)
	field := strings.TrimRightFunc(s.Take(m, end), pad.Has)
	separator, size := s.peek()
	s.Take(m, size)
	return m.Unify(args[2], term.Integer(separator)) && m.Unify(args[3], text.String.Excerpt(m, field))
}

func readLine(form text.Form) operation {
	return func(m *machine.Machine, s *Stream, args []term.Term) bool {
		line := s.takeThrough(m, "\n")
		if line == "" {
			return m.Unify(args[0], endOfFileName)
		}
		return m.Unify(args[0], form.Excerpt(m, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")))
	}
}
