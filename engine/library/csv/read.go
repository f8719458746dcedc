package csv

import (
	"fmt"
	"strings"

	"github.com/durableclause/durableclause/engine/library/streams"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// reader is written by hand because encoding/csv drops empty lines, changes
// the line ends in a field, and has no way to ignore quotes.
type reader struct {
	m *machine.Machine
	dialect
	stream *streams.Stream
	rest   string
	fields []term.Term
}

var (
	endOfFileName = term.Intern("end_of_file")
	rowArityName  = term.Intern("row_arity")
)

func newReader(m *machine.Machine, stream, options term.Term) *reader {
	r := &reader{m: m, dialect: dialectOf(m, options), stream: streams.Input(m, stream)}
	r.rest = r.stream.Unread()
	return r
}

// readRows is '$csv_read_rows'(+Stream, -Rows, +Dialect). It fails on a misplaced quote, as in SWI-Prolog.
func readRows(m *machine.Machine, args []term.Term) bool {
	r := newReader(m, args[0], args[2])
	r.skipHeader()
	var rows []term.Term
	for r.rest != "" {
		row, ok := r.row()
		if !ok {
			return false
		}
		rows = append(rows, row)
	}
	r.consume()
	return m.Unify(args[1], m.List(rows...))
}

// readRow is csv_read_row(+Stream, -Row, +Dialect). It throws on a misplaced quote, since a loop would take failure for the end.
func readRow(m *machine.Machine, args []term.Term) bool {
	r := newReader(m, args[0], args[2])
	if r.stream.Line() == 1 {
		r.skipHeader()
	}
	if r.rest == "" {
		r.consume()
		return m.Unify(args[1], endOfFileName)
	}
	row, ok := r.row()
	if !ok {
		r.consume()
		message := fmt.Sprintf("a quoted field on line %d is not closed, or has text after it", r.stream.Line())
		r.skipLine()
		r.consume()
		panic(m.Explain(m.Error("syntax_error", m.Atom("csv_quote")), message))
	}
	r.consume()
	return m.Unify(args[1], row)
}

func (r *reader) consume() { r.stream.Take(r.m, len(r.stream.Unread())-len(r.rest)) }

func (r *reader) accept(token string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, token)
	return found
}

func (r *reader) acceptLineEnd() bool { return r.accept("\n") || r.accept("\r\n") || r.accept("\r") }

func (r *reader) skipLine() {
	end := strings.IndexAny(r.rest, "\r\n")
	if end < 0 {
		end = len(r.rest)
	}
	r.m.Scan(end)
	r.rest = r.rest[end:]
	r.acceptLineEnd()
}

// skipHeader skips the comments at the top, and the empty lines after them.
func (r *reader) skipHeader() {
	if r.comment == "" {
		return
	}
	for r.accept(r.comment) {
		r.skipLine()
	}
	for r.acceptLineEnd() {
		r.m.Spend(1)
	}
}

func (r *reader) row() (term.Term, bool) {
	const fieldBytes = 16
	r.fields = r.fields[:0]
	for {
		field, ok := r.field()
		if !ok {
			return nil, false
		}
		r.m.Reserve(len(r.fields) * fieldBytes)
		r.m.Spend(term.WorkPerGas + len(field)/4)
		r.fields = append(r.fields, r.value(field))
		if !r.accept(r.separator) {
			break
		}
	}
	if r.rest != "" && !r.acceptLineEnd() {
		return nil, false
	}
	r.checkArity()
	return r.m.New(r.functor, r.fields...), true
}

func (r *reader) checkArity() {
	found := term.Integer(len(r.fields))
	if r.m.Unify(r.arity, found) || !r.matchArity {
		return
	}
	r.consume()
	line := r.stream.Line()
	if r.stream.Column() == 0 {
		line--
	}
	message := fmt.Sprintf("the row that ends on line %d has another number of fields; match_arity(false) allows that", line)
	panic(r.m.Explain(r.m.Error("domain_error", r.m.New(rowArityName, r.arity), found), message))
}

func (r *reader) field() (string, bool) {
	if !r.ignoreQuotes && strings.HasPrefix(r.rest, `"`) {
		return r.quoted()
	}
	if r.strip {
		r.skipBlanks()
		return strings.TrimRight(r.bare(), " \t"), true
	}
	return r.bare(), true
}

// skipBlanks skips no tab that is the separator, which would lose an empty cell.
func (r *reader) skipBlanks() {
	blanks := " \t"
	if r.separator == "\t" {
		blanks = " "
	}
	rest := strings.TrimLeft(r.rest, blanks)
	r.m.Scan(len(r.rest) - len(rest))
	r.rest = rest
}

func (r *reader) bare() string {
	end := 0
	for ; end < len(r.rest); end++ {
		b := r.rest[end]
		if b == '\n' || b == '\r' || b == r.separator[0] && strings.HasPrefix(r.rest[end:], r.separator) {
			break
		}
	}
	field := r.rest[:end]
	r.rest = r.rest[end:]
	r.m.Scan(end)
	return field
}

func (r *reader) quoted() (string, bool) {
	inside := r.rest[1:]
	for end := 0; ; end += len(`""`) {
		length := strings.IndexByte(inside[end:], '"')
		if length < 0 {
			r.m.Scan(len(inside))
			return "", false
		}
		r.m.Scan(length)
		end += length
		if !strings.HasPrefix(inside[end:], `""`) {
			r.rest = inside[end+1:]
			return strings.ReplaceAll(inside[:end], `""`, `"`), true
		}
	}
}

func (r *reader) value(field string) term.Term {
	if r.convert {
		if n, ok := syntax.ParseNumber(r.m.Store, field); ok {
			return n
		}
	}
	switch r.letterCase {
	case "down":
		field = strings.ToLower(field)
	case "up":
		field = strings.ToUpper(field)
	}
	return text.Atom.Excerpt(r.m, field)
}
