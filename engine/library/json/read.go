package json

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library/streams"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// reader is written by hand because SWI-Prolog accepts more than encoding/json does:
// a comma before a closing bracket, leading zeros, and line breaks in strings.
type reader struct {
	m *machine.Machine
	*options
	stream *streams.Stream
	rest   string
}

var expectedName = term.Intern("json_expected")

// read takes one value from the stream, and leaves whatever follows it.
func read(m *machine.Machine, stream *streams.Stream, o *options) term.Term {
	r := &reader{m: m, options: o, stream: stream, rest: stream.Unread()}
	value := o.atEnd
	r.skipSpace()
	if r.rest != "" {
		value = r.value(0)
	} else if value == nil {
		panic(r.jsonError("unexpected_end_of_file"))
	}
	r.consume()
	return value
}

func (r *reader) consume() { r.stream.Take(r.m, len(r.stream.Unread())-len(r.rest)) }

func (r *reader) jsonError(code string) *term.Thrown {
	return r.syntaxError(r.m.New(objectName, r.m.Atom(code)))
}

func (r *reader) syntaxError(what term.Term) *term.Thrown {
	const shown = 30
	r.consume()
	where := "the text ends too soon"
	if r.rest != "" {
		where = fmt.Sprintf("at %q", r.rest[:text.Prefix(r.m, r.rest, shown)])
	}
	return r.m.Explain(r.m.Error("syntax_error", what), where)
}

// take reads as many as there are of these ASCII characters.
func (r *reader) take(characters string) string {
	rest := strings.TrimLeft(r.rest, characters)
	taken := r.rest[:len(r.rest)-len(rest)]
	r.m.Spend(1 + len(taken)/4)
	r.rest = rest
	return taken
}

func (r *reader) skipSpace() { r.take(" \t\r\n") }

func (r *reader) accept(token string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, token)
	return found
}

func (r *reader) value(depth int) term.Term {
	r.m.Spend(3 * term.WorkPerGas)
	r.skipSpace()
	switch {
	case r.rest == "":
		panic(r.jsonError("illegal_json"))
	case r.accept(`"`):
		return r.strings.Make(r.m, r.quoted())
	case r.accept("["):
		var items []term.Term
		r.items("]", "illegal_array", func() { items = append(items, r.value(descend(r.m, depth))) })
		return r.m.List(items...)
	case r.accept("{"):
		return r.object(descend(r.m, depth))
	case r.rest[0] == '-' || '0' <= r.rest[0] && r.rest[0] <= '9':
		return r.number()
	}
	for i, word := range literalWords {
		if r.accept(word) {
			return r.literals[i]
		}
		if r.rest[0] == word[0] {
			panic(r.syntaxError(r.m.New(objectName, r.m.New(expectedName, r.m.Atom(word)))))
		}
	}
	panic(r.jsonError("illegal_json"))
}

func (r *reader) items(closing, code string, item func()) {
	const itemBytes = 64
	for count := 1; ; count++ {
		r.skipSpace()
		if r.accept(closing) {
			return
		}
		r.m.Reserve(count * itemBytes)
		item()
		r.skipSpace()
		if !r.accept(",") && !strings.HasPrefix(r.rest, closing) {
			panic(r.jsonError(code))
		}
	}
}

func (r *reader) object(depth int) term.Term {
	const usualSize = 8
	pairs := make([]term.Pair, 0, usualSize)
	r.items("}", "illegal_object", func() {
		r.m.Spend(term.WorkPerGas)
		if !r.accept(`"`) {
			panic(r.jsonError("illegal_json"))
		}
		key := r.m.Atom(r.quoted())
		r.skipSpace()
		if !r.accept(":") {
			panic(r.jsonError("illegal_json"))
		}
		pairs = append(pairs, term.Pair{Key: key, Value: r.value(depth)})
	})
	if r.dicts {
		return r.dict(pairs)
	}
	members := make([]term.Term, len(pairs))
	for i, pair := range pairs {
		members[i] = r.m.New(term.Equals, pair.Key, pair.Value)
	}
	return r.m.New(objectName, r.m.List(members...))
}

func (r *reader) dict(pairs []term.Pair) term.Term {
	if at := slices.IndexFunc(pairs, func(p term.Pair) bool { return p.Key == r.tagKey }); at >= 0 {
		if name, ok := term.Text(pairs[at].Value); ok {
			return r.m.NewDict(r.m.Atom(name), slices.Delete(pairs, at, at+1))
		}
	}
	if r.defaultTag == nil || term.IsVar(r.defaultTag) {
		return r.m.NewDict(r.m.NewVar(), pairs)
	}
	return r.m.NewDict(r.defaultTag, pairs)
}

func (r *reader) number() term.Term {
	n, ok := syntax.ParseNumber(r.m.Store, strings.TrimSuffix(r.take("0123456789+-.eE"), "."))
	if !ok {
		panic(r.syntaxError(r.m.Atom("illegal_number")))
	}
	return n
}

// quoted reads a string whose opening quote has been read.
func (r *reader) quoted() string {
	var out []byte
	for {
		end := strings.IndexAny(r.rest, `"\`)
		if end < 0 {
			r.rest = ""
			panic(r.jsonError("eof_in_string"))
		}
		r.m.Spend(2 + end/4)
		out = append(out, r.rest[:end]...)
		r.rest = r.rest[end:]
		if r.accept(`"`) {
			return string(out)
		}
		out = utf8.AppendRune(out, r.escape())
	}
}

// An escape letter stands for the character at the same place in escaped.
const (
	escapeLetters = `"\/bfnrt`
	escaped       = "\"\\/\b\f\n\r\t"
)

func (r *reader) escape() rune {
	if unit, ok := r.codeUnit(); ok {
		if !utf16.IsSurrogate(unit) {
			return unit
		}
		// Half of a pair becomes U+FFFD, since text is always valid UTF-8.
		afterFirst := r.rest
		second, _ := r.codeUnit()
		joined := utf16.DecodeRune(unit, second)
		if joined == utf8.RuneError {
			r.rest = afterFirst
		}
		return joined
	}
	if len(r.rest) > 1 {
		if at := strings.IndexByte(escapeLetters, r.rest[1]); at >= 0 {
			r.rest = r.rest[2:]
			return rune(escaped[at])
		}
	}
	panic(r.jsonError("illegal_string_escape"))
}

func (r *reader) codeUnit() (rune, bool) {
	const size = len(`\u0000`)
	if len(r.rest) < size || !strings.HasPrefix(r.rest, `\u`) {
		return 0, false
	}
	unit, err := strconv.ParseUint(r.rest[2:size], 16, 16)
	if err == nil {
		r.rest = r.rest[size:]
	}
	return rune(unit), err == nil
}
