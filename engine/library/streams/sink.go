package streams

import (
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// sink is where output goes: a stream, or else a term such as string(S) or codes(Codes, Tail).
type sink struct {
	stream       *Stream
	form         text.Form
	result, tail term.Term
}

func sinkOf(m *machine.Machine, spec term.Term) sink {
	c, ok := spec.(*term.Compound)
	if !ok {
		return sink{stream: Output(m, spec)}
	}
	form, known := text.FormNamed(c.Name.String())
	switch {
	case known && len(c.Args) == 1:
		return sink{form: form, result: c.Args[0]}
	case known && len(c.Args) == 2 && (form == text.Codes || form == text.Chars):
		return sink{form: form, result: c.Args[0], tail: c.Args[1]}
	}
	panic(m.TypeError("output", spec))
}

func (s sink) column() int {
	if s.stream == nil {
		return 0
	}
	return s.stream.Column()
}

func (s sink) deliver(m *machine.Machine, written string) bool {
	switch {
	case s.stream != nil:
		s.stream.Write(m, written)
		return true
	case s.tail != nil:
		return m.Unify(s.result, s.form.List(m, written, s.tail))
	}
	return m.Unify(s.result, s.form.Make(m, written))
}

// beginCapture is '$begin_capture'(+Sink, -Outer, -Stream).
func beginCapture(m *machine.Machine, args []term.Term) bool {
	stream := sinkOf(m, args[0]).stream
	if stream == nil {
		stream = NewOutput(m)
	}
	t := tables.Of(m)
	outer := t.selection()
	m.Assign(&t.selected, &selection{output: stream})
	return m.Unify(args[1], outer) && m.Unify(args[2], stream)
}

// endCapture is '$end_capture'(+Sink, +Outer, +Stream).
func endCapture(m *machine.Machine, args []term.Term) bool {
	outer, ok := args[1].(*selection)
	if !ok {
		panic(m.TypeError("output_selection", args[1]))
	}
	m.Assign(&tables.Of(m).selected, outer)
	to := sinkOf(m, args[0])
	if to.stream != nil {
		return true
	}
	stream := Output(m, args[2])
	written := string(stream.written)
	stream.closed = true
	stream.written = nil
	return to.deliver(m, written)
}
