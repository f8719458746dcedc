package machine

import (
	"slices"

	"github.com/durableclause/durableclause/engine/term"
)

// Port is something that happens to a goal.
type Port string

// The ports. A unification, comparison or is/2 has no Call, since nothing happens between that and its end.
const (
	Call  Port = "call"
	Exit  Port = "exit"
	Redo  Port = "redo"
	Fail  Port = "fail"
	Throw Port = "throw"
)

// Tracer is told of a port of a goal that is inside depth others. It returns false to hear no more.
type Tracer func(port Port, goal Goal, depth int) bool

// tracing works the ports out from the machine's state between instructions. It adds no frame or choice and spends no
// gas, so a traced run computes what an untraced one does.
type tracing struct {
	report Tracer
	// current is the innermost goal in progress, or nil.
	current *tracedGoal
	// owners has, for each choice, the innermost goal that was in progress when it was made.
	owners []*tracedGoal
}

type tracedGoal struct {
	// Goal has the values at the call.
	Goal
	parent *tracedGoal
	depth  int
	// frame is when the clause that holds the goal was called, and choices how many there were when the goal started.
	frame   moment
	choices int
	isOpen  bool
}

// SetTracer makes the machine report the ports of the program's own goals.
func (m *Machine) SetTracer(report Tracer) {
	m.tracing = &tracing{report: report}
	m.SetAlarm(m.alarm)
}

// traceStep must be called before each instruction while m.tracing is set.
func (m *Machine) traceStep() {
	t := m.tracing
	t.owners = t.owners[:min(len(t.owners), len(m.choices))]
	for len(t.owners) < len(m.choices) {
		t.owners = append(t.owners, t.current)
	}
	in := m.next
	if in != failInstruction {
		m.traceExit(t)
	}
	if in.site != nil {
		t.open(m.goalIn(in.site, in.site.before), m.frame.calledAt, len(m.choices))
		if in.op == opCall && !in.site.IsLookup {
			m.tell(Call, t.current.Goal, t.current.depth)
		}
	}
	if in.op == opFail {
		m.traceBacktrack(t)
	}
}

func (t *tracing) open(goal Goal, frame moment, choices int) {
	opened := &tracedGoal{Goal: goal, parent: t.current, frame: frame, choices: choices, isOpen: true}
	if t.current != nil {
		opened.depth = t.current.depth + 1
	}
	t.current = opened
}

func (t *tracing) close() *tracedGoal {
	closed := t.current
	closed.isOpen = false
	t.current = closed.parent
	return closed
}

// traceExit reports the goal, if any, whose clause the machine has come back to.
func (m *Machine) traceExit(t *tracing) {
	// A tail call has given up its clause's frame, and with it the values. The exit of its caller stands for it.
	for t.current != nil && m.frame.calledAt.isBefore(t.current.frame) {
		t.close()
	}
	if t.current == nil || t.current.frame != m.frame.calledAt {
		return
	}
	ended := t.close()
	switch in := ended.instruction; {
	case ended.IsLookup || in.next == in.otherwise:
	case m.next == in.otherwise:
		m.tell(Fail, ended.Goal, ended.depth)
	default:
		m.tell(Exit, m.goalIn(ended.Site, ended.after), ended.depth)
	}
}

// traceBacktrack reports the goals that going to the newest choice ends, and those that it enters again.
func (m *Machine) traceBacktrack(t *tracing) {
	for t.current != nil && t.current.choices >= len(m.choices) {
		failed := t.close()
		m.tell(Fail, failed.Goal, failed.depth)
	}
	var redone []*tracedGoal
	for goal := t.owners[len(t.owners)-1]; goal != nil && !goal.isOpen; goal = goal.parent {
		redone = append(redone, goal)
	}
	for _, goal := range slices.Backward(redone) {
		goal.isOpen = true
		t.current = goal
		m.tell(Redo, goal.Goal, goal.depth)
	}
}

// traceGuard reports a test at the start of a clause, which runs outside the solver's loop.
func (m *Machine) traceGuard(site *Site, holds bool) {
	if site == nil {
		return
	}
	port := Fail
	if holds {
		port = Exit
	}
	depth := 0
	if current := m.tracing.current; current != nil {
		depth = current.depth + 1
	}
	m.tell(port, m.goalIn(site, site.before), depth)
}

// traceThrow reports the goals that an exception has left, now that the machine is at its handler.
func (m *Machine) traceThrow() {
	for t := m.tracing; t.current != nil && m.frame.calledAt.isBefore(t.current.frame); {
		left := t.close()
		m.tell(Throw, left.Goal, left.depth)
	}
}

// goalIn returns a goal of the current frame, with the values in these slots.
func (m *Machine) goalIn(site *Site, slots []namedSlot) Goal {
	var taken snapshot
	taken.add(site, slots, m.frame.vars)
	return taken.goals[0]
}

func (m *Machine) tell(port Port, goal Goal, depth int) {
	if m.tracing != nil && !m.tracing.report(port, goal, depth) {
		m.tracing = nil
		m.SetAlarm(m.alarm)
	}
}

// CallTracer is how the first version of the engine traces: it sees each call that a program's own clauses make.
type CallTracer func(site *Site, depth int, key Key, args []term.Term)
