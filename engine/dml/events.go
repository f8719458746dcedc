package dml

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// EventType names a kind of Event.
type EventType string

// The kinds of event. The last two are for the skill's own tools; those of the host are its to report.
const (
	Output       EventType = "output"
	Log          EventType = "log"
	Trace        EventType = "trace"
	Media        EventType = "media"
	Compaction   EventType = "memory_compaction"
	ToolStarted  EventType = "tool_started"
	ToolFinished EventType = "tool_finished"
)

// Event is something that a run reports while it works.
type Event struct {
	Type    EventType `json:"type"`
	Content string    `json:"content,omitempty"`
	// Tool is the name of the tool, and Value its arguments or its result. A result is a failure if there is Content.
	Tool  string          `json:"tool,omitempty"`
	Value json.RawMessage `json:"value,omitempty"`
	// Path and Mime describe Media. One without a path is SVG, with its source as Content.
	Path       string            `json:"path,omitempty"`
	Mime       string            `json:"mime,omitempty"`
	Compaction effect.Compaction `json:"compaction,omitzero"`
	// Branch is the one that emitted it.
	Branch string `json:"branch,omitempty"`
}

// Events between two effects are held in memory and stored together, so they are bounded.
const (
	maxPendingEvents = 100_000
	maxPendingBytes  = 64 << 20
)

// outbox is shared by a run's branches. Each ends its line before another works.
type outbox struct {
	events                      []Event
	pendingEvents, pendingBytes int
	// printed is the unfinished line on user_output or user_error.
	printed     strings.Builder
	printedType EventType
	traceEvents int
}

func defineEvents(l *machine.Library) {
	emitting := func(kind EventType) func(*Session, []term.Term) bool {
		return func(s *Session, args []term.Term) bool {
			if kind == Log || !s.showMedia(args[0]) {
				s.emitText(kind, s.text(args[0]))
			}
			return true
		}
	}
	define(l, "output", 1, emitting(Output))
	define(l, "yield", 1, emitting(Output))
	define(l, "log", 1, emitting(Log))
	define(l, "answer", 1, (*Session).giveAnswer)
}

func (s *Session) giveAnswer(args []term.Term) bool {
	if term.Deref(s.activeTools) != term.Nil {
		panic(s.Explain(s.PermissionError("call", "predicate", s.Indicator(answerName, 1)), "a tool returns its result in its last argument"))
	}
	if s.parentFanOut != nil && !s.isCompactor() {
		panic(s.Explain(s.PermissionError("call", "predicate", s.Indicator(answerName, 1)),
			"a worker of pmap or swarm returns its result in its last argument"))
	}
	if term.Deref(s.directive) != term.Nil {
		panic(&term.LimitError{Resource: "effects", Message: "a directive cannot answer; a run starts at agent_main by itself"})
	}
	answer := s.answerText(args[0])
	return s.saveOpenFiles(func() bool {
		s.answer = &answer
		return s.Suspend()
	})
}

var answerName = term.Intern("answer")

func (s *Session) emitText(kind EventType, text string) {
	if text != "" {
		s.emit(Event{Type: kind, Content: text})
	}
}

func (s *Session) emit(event Event) {
	s.FlushPrinted()
	s.reserveEvents(1, len(event.Content)+len(event.Value))
	event.Branch = s.branch
	s.events = append(s.events, event)
}

func (s *Session) reserveEvents(count, bytes int) {
	s.pendingEvents += count
	s.pendingBytes += bytes
	if s.pendingEvents > maxPendingEvents || s.pendingBytes > maxPendingBytes {
		panic(&term.LimitError{Resource: "output", Message: fmt.Sprintf(
			"too much output: a run may say at most %d lines or %d MiB between two model or tool calls", maxPendingEvents, maxPendingBytes>>20)})
	}
}

// TakeEvents returns the events since the last call.
func (s *Session) TakeEvents() []Event {
	events := s.events
	s.events = nil
	return events
}

// print makes each line written to user_output an output event, and each to user_error a log event.
func (s *Session) print(text string, isError bool) {
	kind := Output
	if isError {
		kind = Log
	}
	if kind != s.printedType {
		s.FlushPrinted()
		s.printedType = kind
	}
	s.reserveEvents(strings.Count(text, "\n"), len(text))
	for line := range strings.Lines(text) {
		line, ended := strings.CutSuffix(line, "\n")
		s.printed.WriteString(line)
		if ended {
			s.FlushPrinted()
		}
	}
}

// FlushPrinted makes an event of a line that has not been ended.
func (s *Session) FlushPrinted() {
	if s.printed.Len() > 0 {
		s.events = append(s.events, Event{Type: s.printedType, Content: s.printed.String(), Branch: s.branch})
		s.printed.Reset()
	}
}
