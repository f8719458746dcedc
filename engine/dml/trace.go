package dml

import (
	"fmt"
	"strings"

	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/show"
	"github.com/durableclause/durableclause/engine/version"
)

const (
	// maxTraceEvents is for the whole run, with its branches.
	maxTraceEvents = 10_000
	maxTraceIndent = 20
)

func (s *Session) startTrace() {
	if s.Version.Has(version.TracePorts) {
		s.SetTracer(s.trace)
	} else {
		s.TraceCalls = s.traceCall
	}
}

// trace is a machine.Tracer.
func (s *Session) trace(port machine.Port, goal machine.Goal, depth int) bool {
	if s.traceEvents > maxTraceEvents {
		return false
	}
	// Most directives only declare or load something. The predicates that one calls are still shown.
	if goal.Owner == loader.DirectiveOwner {
		return true
	}
	s.traceEvents++
	if s.traceEvents > maxTraceEvents {
		s.emitTrace(fmt.Sprintf("the trace stops here, after %d lines", maxTraceEvents))
		return false
	}
	indent := strings.Repeat("  ", min(depth, maxTraceIndent))
	s.emitTrace(fmt.Sprintf("%s%s %s  (%s)", indent, port, show.Goal(goal), goal.Place()))
	return true
}

// emitTrace changes nothing else that the run says: it ends no printed line, and does not count towards the limit on output.
func (s *Session) emitTrace(line string) {
	s.events = append(s.events, Event{Type: Trace, Content: line, Branch: s.branch})
}
