package machine

import "github.com/durableclause/durableclause/engine/term"

const (
	deadlineBytes = 64
	// A cleanup may run this far past a limit, in calls up to cleanupFrames deep.
	cleanupGrace  = 10_000 * term.WorkPerGas
	cleanupFrames = 8
)

var timeLimitExceeded = term.Intern("time_limit_exceeded")

// deadline is a level of OwnWorkLeft at which the machine throws, once. It holds for as long as its choice is there,
// so no way of leaving its goal can leave it behind.
type deadline struct {
	term.Handle
	level int64
	// choice is the index of the one that has it as its argument, or -1 if a branch has inherited it.
	choice int
	// nearest is the highest level of it and those around it that had not passed when it was worked out.
	nearest int64
}

// SetDeadline makes the machine throw time_limit_exceeded after so much more work, unless the choice made here is gone by then.
func (m *Machine) SetDeadline(work int64) {
	m.DropEndedDeadlines()
	m.Allocated(deadlineBytes)
	d := &deadline{Handle: term.Handle{Kind: "deadline"}, level: max(m.OwnWorkLeft()-work, 0), choice: len(m.choices)}
	d.nearest = max(d.level, m.nearestDeadline())
	m.pushWithArgs(inertChoice, d)
	m.deadlines = append(m.deadlines, d)
	m.SetAlarm(m.alarm)
}

// DropEndedDeadlines forgets the deadlines whose choices are gone. That only saves work.
func (m *Machine) DropEndedDeadlines() {
	for len(m.deadlines) > 0 && !m.isInForce(m.deadlines[len(m.deadlines)-1]) {
		m.deadlines = m.deadlines[:len(m.deadlines)-1]
	}
	m.SetAlarm(m.alarm)
}

func (m *Machine) isInForce(d *deadline) bool {
	if d.choice < 0 || d.choice >= len(m.choices) {
		return d.choice < 0
	}
	at := m.choices[d.choice].argsAt
	return at < len(m.savedArgs) && m.savedArgs[at] == term.Term(d)
}

// nearestDeadline returns a level of OwnWorkLeft, or zero.
func (m *Machine) nearestDeadline() int64 {
	if len(m.deadlines) == 0 {
		return 0
	}
	return m.deadlines[len(m.deadlines)-1].nearest
}

// deadlinesForBranch returns copies, since each branch may use all the time that is left.
func (m *Machine) deadlinesForBranch() (inherited []*deadline) {
	for _, d := range m.deadlines {
		if m.isInForce(d) && d.level > 0 {
			inherited = append(inherited, &deadline{level: d.level, choice: -1, nearest: d.nearest})
		}
	}
	return inherited
}

// checkDeadlines throws if one has passed. It is called between instructions, with m.next set.
func (m *Machine) checkDeadlines(isFailing bool) {
	m.DropEndedDeadlines()
	if m.WorkLeft() >= m.deadlineAt {
		return
	}
	if isFailing {
		// The frame may belong to a catch/3 that is already gone. A builtin whose solutions all fail comes by only here.
		if m.top().kind != builtinChoice {
			return
		}
		m.frame = m.top().frame
	}
	if !m.sparesCleanup(m.deadlineAt) {
		m.throwAtDeadline()
	}
}

// sparesCleanup reports whether a limit at this level of WorkLeft must wait for a cleanup that runs on the way out of a goal.
// An exception would lose the cleanup. The goal that starts it is always spared.
func (m *Machine) sparesCleanup(level int64) bool {
	frames := 1
	if m.WorkLeft() > level-cleanupGrace {
		frames = cleanupFrames
	}
	for f := m.frame; f != nil && frames > 0; f = f.parent {
		if f.next == failInstruction {
			return true
		}
		frames--
	}
	return false
}

// throwAtDeadline uses up the earliest deadline.
func (m *Machine) throwAtDeadline() {
	passed := m.nearestDeadline()
	var nearest int64
	for _, d := range m.deadlines {
		if d.level == passed {
			d.level = 0
		}
		nearest = max(nearest, d.level)
		d.nearest = nearest
	}
	m.SetAlarm(m.alarm)
	m.Spend(len(m.deadlines))
	panic(&term.Thrown{Ball: timeLimitExceeded})
}

// DefineInterruptible lets a deadline stop the builtins that define adds at any point where they spend gas.
// They must change nothing that outlives an exception, or only in one step.
func (l *Library) DefineInterruptible(define func(*Library)) {
	l.definesInterruptible = true
	define(l)
	l.definesInterruptible = false
}

// callBeforeDeadline calls an interruptible builtin while there is a deadline.
func (m *Machine) callBeforeDeadline(p *Predicate, args []term.Term) (ok bool) {
	m.DropEndedDeadlines()
	if m.deadlineAt <= 0 || m.sparesCleanup(m.deadlineAt) {
		return p.builtin(m, args)
	}
	if !m.Interruptibly(m.deadlineAt, func() { ok = p.builtin(m, args) }) {
		m.throwAtDeadline()
	}
	return ok
}
