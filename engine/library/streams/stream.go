package streams

import (
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// Stream is text in memory that is being read or written.
type Stream struct {
	term.Handle
	// OnClose, unless nil, is a goal that close/1 calls.
	OnClose term.Term

	// owner is the branch that opened it. In any other, what it gave or took would depend on which ran first.
	owner  *library.Environment
	kind   kind
	closed bool
	// alias is the latest name given to the stream, or [].
	alias term.Term
	// source is what an input stream reads, and offset how far it has come.
	source  string
	offset  int
	written []byte
	at      position
}

type kind uint8

const (
	input kind = iota
	output
	userOutput
	userError
)

// position counts what has passed through a stream, from 0.
type position struct{ characters, line, column int }

func (p *position) advance(text string) {
	const tabStop = 8
	for _, r := range text {
		p.characters++
		switch r {
		case '\n':
			p.line++
			p.column = 0
		case '\r':
			p.column = 0
		case '\t':
			p.column += tabStop - p.column%tabStop
		case '\b':
			p.column = max(p.column-1, 0)
		default:
			p.column++
		}
	}
}

const streamBytes = 128

func newStream(m *machine.Machine, kind kind) *Stream {
	m.Charge(streamBytes)
	return &Stream{Handle: m.NewHandle("stream"), owner: library.Env.Of(m), kind: kind, alias: term.Nil}
}

// NewInput returns a stream that reads text, which must be valid UTF-8.
func NewInput(m *machine.Machine, text string) *Stream {
	s := newStream(m, input)
	s.source = text
	return s
}

// NewOutput returns a stream that gathers what is written to it.
func NewOutput(m *machine.Machine) *Stream { return newStream(m, output) }

// Count implements term.Holder.
func (s *Stream) Count(c *term.Census) {
	c.Add(s.OnClose)
	c.AddText(s.source)
	c.AddBytes(streamBytes + len(s.written))
}

// Write adds text to an output stream.
func (s *Stream) Write(m *machine.Machine, text string) {
	m.Charge(len(text))
	m.Spend(len(text) / 4)
	s.at.advance(text)
	if s.kind == output {
		m.Reserve(len(s.written) + len(text))
		s.written = append(s.written, text...)
	} else if text != "" {
		library.Env.Of(m).Print(text, s.kind == userError)
	}
}

// Drain returns what has been written since it was last called.
func (s *Stream) Drain() string {
	text := string(s.written)
	s.written = nil
	return text
}

// Closed reports whether close/1 has been called.
func (s *Stream) Closed() bool { return s.closed }

// Line returns the number of the current line, from 1.
func (s *Stream) Line() int { return s.at.line + 1 }

// Column returns the place in the current line, from 0.
func (s *Stream) Column() int { return s.at.column }

// Unread returns the rest of an input stream.
func (s *Stream) Unread() string { return s.source[s.offset:] }

// Take reads so many bytes of Unread.
func (s *Stream) Take(m *machine.Machine, bytes int) string {
	m.Spend(1 + bytes/term.WorkPerGas)
	text := s.Unread()[:bytes]
	s.offset += bytes
	s.at.advance(text)
	return text
}

// selection is the current output. with_output_to/2 puts a new one in force,
// so that failure and exceptions bring back the old one by themselves.
type selection struct {
	term.Handle
	output *Stream
}

func (s *selection) Count(c *term.Census) { c.Add(s.output) }

// table is the streams that a run can reach without holding them.
type table struct {
	userInput, userOutput, userError *Stream

	input    *Stream
	selected term.Term
	aliases  map[term.Term]*Stream
}

var tables = &machine.Local[*table]{New: func(m *machine.Machine) *table {
	t := &table{userInput: NewInput(m, ""), userOutput: newStream(m, userOutput), userError: newStream(m, userError)}
	t.input = t.userInput
	t.selected = &selection{output: t.userOutput}
	t.aliases = map[term.Term]*Stream{userInputName: t.userInput, userOutputName: t.userOutput, userErrorName: t.userError}
	t.userInput.alias = userInputName
	t.userOutput.alias = userOutputName
	t.userError.alias = userErrorName
	return t
}}

func (t *table) Count(c *term.Census) {
	c.Add(t.input, t.selected)
	for alias, stream := range t.aliases {
		c.Add(alias, stream)
	}
}

func (t *table) selection() *selection { return term.Deref(t.selected).(*selection) }

var (
	userInputName     = term.Intern("user_input")
	userOutputName    = term.Intern("user_output")
	userErrorName     = term.Intern("user_error")
	currentInputName  = term.Intern("current_input")
	currentOutputName = term.Intern("current_output")
	userName          = term.Intern("user")
)

// find returns the open stream that a dereferenced term stands for, or nil.
func find(m *machine.Machine, name term.Term) *Stream {
	stream, isStream := name.(*Stream)
	switch {
	case isStream && stream.owner != library.Env.Of(m):
		panic(m.Explain(m.PermissionError("access", "stream", stream), "only the branch that opened a stream can use it"))
	case isStream:
	case name == currentOutputName:
		stream = tables.Of(m).selection().output
	case name == currentInputName:
		stream = tables.Of(m).input
	default:
		if alias, ok := term.AtomText(name); ok {
			m.Scan(len(alias))
			stream = tables.Of(m).aliases[name]
		}
	}
	if stream == nil || stream.closed {
		return nil
	}
	return stream
}

func lookUp(m *machine.Machine, name term.Term) *Stream {
	name = term.Deref(name)
	if stream := find(m, name); stream != nil {
		return stream
	}
	if _, isStream := name.(*Stream); isStream || term.IsAtom(name) {
		panic(m.ExistenceError("stream", name))
	}
	if term.IsVar(name) {
		panic(m.InstantiationError())
	}
	panic(m.DomainError("stream_or_alias", name))
}

// Input returns the stream of an argument that must name one that can be read.
func Input(m *machine.Machine, name term.Term) *Stream {
	if name == userName {
		name = userInputName
	}
	stream := lookUp(m, name)
	if stream.kind != input {
		panic(m.PermissionError("input", "stream", name))
	}
	return stream
}

// Output returns the stream of an argument that must name one that can be written.
func Output(m *machine.Machine, name term.Term) *Stream {
	if name == userName {
		name = userOutputName
	}
	stream := lookUp(m, name)
	if stream.kind == input {
		panic(m.PermissionError("output", "stream", name))
	}
	return stream
}

// operation is a predicate whose first argument, a stream, has been looked up and left out of args.
type operation func(m *machine.Machine, s *Stream, args []term.Term) bool

// defineOutput defines a predicate on the current output, and one that takes the stream first.
func defineOutput(l *machine.Library, name string, arity int, op operation) {
	l.Define(name, arity, func(m *machine.Machine, args []term.Term) bool { return op(m, Output(m, currentOutputName), args) })
	l.Define(name, arity+1, func(m *machine.Machine, args []term.Term) bool { return op(m, Output(m, args[0]), args[1:]) })
}
