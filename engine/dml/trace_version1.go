package dml

import (
	"fmt"
	"strings"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// traceCall is the trace of a version without version.TracePorts.
func (s *Session) traceCall(site *machine.Site, depth int, key machine.Key, args []term.Term) {
	if key.IsPrivate() || s.traceEvents > maxTraceEvents {
		return
	}
	s.traceEvents++
	if s.traceEvents > maxTraceEvents {
		s.emit(Event{Type: Trace, Content: fmt.Sprintf("the trace stops here, after %d calls", maxTraceEvents)})
		return
	}
	// DML's own goals and those that take goals read better as written than as the engine holds them.
	call := effect.Headline(site.Goal)
	if len(args) > 0 && s.unit.Meta(key) == nil && !s.holdsTemplate(args) {
		call = effect.Headline(library.Brief(s.Store, s.New(key.Name, args...)))
	}
	const ownFrames = 2
	s.emit(Event{Type: Trace, Content: fmt.Sprintf("%s%s  (%s)", strings.Repeat("  ", min(max(depth-ownFrames, 0), maxTraceIndent)), call, site.Place())})
}

func (s *Session) holdsTemplate(args []term.Term) bool {
	for _, arg := range args {
		if c, ok := term.Deref(arg).(*term.Compound); ok && strings.HasPrefix(c.Name.String(), "$") {
			return true
		}
	}
	return false
}
