// Package machine solves Prolog goals. Its goal and choice stacks are data, not
// Go calls, so it can stop at any goal and go on later, and no program can
// overflow Go's stack.
package machine

import (
	"errors"
	"math"

	"github.com/durableclause/durableclause/engine/term"
)

// MaxArity is the most arguments that a predicate can have.
const MaxArity = 256

// Status says why Run returned.
type Status int

// The statuses. After Paused, call Run again; after Suspended, Resume first.
const (
	Solved Status = iota
	Failed
	Suspended
	Paused
	// threw never leaves Run.
	threw
)

// Machine is the state of one run, or of one of its branches.
type Machine struct {
	*term.Store
	database

	// frame and next are the continuation: what to do once the current goal succeeds.
	frame *frame
	next  *instruction
	args  [MaxArity]term.Term
	// callee, if set, is a predicate to enter with args before the continuation.
	callee *Predicate

	// frames is a stack, by level. Those above both the current frame and protected are free, and any may be nil.
	frames []*frame
	// protected is the highest level that a choice may come back to.
	protected int32

	// clauseVars are the slots of the clause that MatchClause works on.
	clauseVars []term.Term
	// running is the builtin being run, for the context of its errors.
	running *Predicate

	choices   []choice
	savedArgs []term.Term
	// chargedChoices is how many choices the meter has been charged for.
	chargedChoices int
	cleanups       int
	tidyAt         int

	// resume, if set, runs first and stands for the result of a builtin.
	resume    func() bool
	suspended bool
	// ball is what throw/1 has just thrown.
	ball term.Term

	// pauseAt and alarmAt are levels of remaining work; pollAt is the higher.
	pauseAt, alarmAt, pollAt int64
	// alarm is alarmAt as a level of OwnWorkLeft, and othersWork the work of other machines that lies between the two.
	alarm, othersWork int64
	// deadlines are those of the time limits, outermost first, and deadlineAt is the nearest as a level of remaining work.
	deadlines  []*deadline
	deadlineAt int64
	parent     *Machine
	// hasOwnProgram says that it runs another program than its parent, and inherits nothing.
	hasOwnProgram bool

	site     *Site
	callSite *Site
	locals   []local

	now      moment
	failures failures
	// tracing is nil unless SetTracer was called.
	tracing    *tracing
	TraceCalls CallTracer
}

// New returns a machine with an empty database, in which program's clauses can be installed.
func New(program *Program, limits term.Limits) *Machine {
	m := &Machine{Store: term.NewStore(limits), database: newDatabase(program), tidyAt: minTrailToTidy}
	m.Version = program.library.Version()
	return m
}

// Start sets the goal that Run solves, for its first solution.
func (m *Machine) Start(goal term.Term) {
	m.frame = &frame{}
	m.next = solvedInstruction
	m.push(bottomChoice)
	m.resume = func() bool { return m.Call(goal) }
}

// Resume gives a suspended builtin its result. The next Run calls finish, which may do all that a builtin may.
func (m *Machine) Resume(finish func() bool) {
	m.resume = finish
	m.noteEffect()
}

// Run works until the goal succeeds or fails, a builtin suspends, or about this much gas is spent.
// Its error is an *Uncaught or a *term.LimitError. Where it pauses has no effect on the outcome.
func (m *Machine) Run(gas int64) (Status, error) {
	m.pauseAt = m.WorkLeft() - min(gas, term.Unlimited.Gas)*term.WorkPerGas
	m.SetAlarm(m.alarm)
	for {
		var status Status
		err := term.Try(func() { status = m.solve() })
		if thrown, ok := errors.AsType[*term.Thrown](err); ok {
			m.ball = thrown.Ball
		} else if status != threw {
			return status, err
		}
		ball := m.ball
		m.ball = nil
		if err := m.unwind(ball); err != nil {
			return Failed, err
		}
	}
}

var inferenceLimitExceeded = term.Intern("inference_limit_exceeded")

// SetAlarm makes the machine throw inference_limit_exceeded, once, when OwnWorkLeft
// falls below level. Zero turns it off. It returns the level it replaces.
func (m *Machine) SetAlarm(level int64) int64 {
	previous := m.alarm
	m.alarm = level
	m.alarmAt = level - m.othersWork
	m.deadlineAt = 0
	if level := m.nearestDeadline(); level > 0 {
		m.deadlineAt = level - m.othersWork
	}
	m.pollAt = max(m.pauseAt, m.alarmAt, m.deadlineAt)
	if m.tracing != nil {
		m.pollAt = math.MaxInt64
	}
	return previous
}

func (m *Machine) needsPoll() bool { return m.WorkLeft() < m.pollAt || m.CensusDue() }

// poll counts memory and checks the alarm between goals, and reports whether to pause.
func (m *Machine) poll(next *instruction) (pause bool) {
	if next != enterInstruction {
		m.next = next
	}
	if m.CensusDue() {
		m.SetLiveBytes(m.liveBytes())
	}
	if m.WorkLeft() < m.deadlineAt {
		m.checkDeadlines(next == failInstruction)
	}
	// While failing, the frame may belong to a catch/3 that is already gone.
	if m.WorkLeft() < m.alarmAt && next != failInstruction && !m.sparesCleanup(m.alarmAt) {
		m.SetAlarm(0)
		panic(&term.Thrown{Ball: inferenceLimitExceeded})
	}
	pause = m.WorkLeft() < m.pauseAt
	if m.tracing != nil && !pause && m.callee == nil {
		m.traceStep()
	}
	return pause
}

// liveBytes counts the whole run: a machine that waits for branches holds them in its locals.
func (m *Machine) liveBytes() int64 {
	census := term.NewCensus()
	for ; m != nil; m = m.parent {
		census.AddHolder(m)
	}
	return census.Total()
}

// Count implements term.Holder.
func (m *Machine) Count(census *term.Census) {
	// What lies beyond the stacks' tops is dead, and must not keep garbage alive uncounted.
	clear(m.choices[len(m.choices):cap(m.choices)])
	clear(m.savedArgs[len(m.savedArgs):cap(m.savedArgs)])
	clear(m.frames)
	clear(m.clauseVars)
	m.ForgetCells()
	m.chargedChoices = len(m.choices)

	census.AddTrail(m.Store)
	census.AddHolder(m.frame)
	census.AddBytes(len(m.choices)*choiceBytes + len(m.savedArgs)*slotBytes)
	census.Add(m.savedArgs...)
	if m.callee != nil {
		census.Add(m.args[:m.callee.Arity]...)
	}
	for i := range m.choices {
		m.choices[i].count(census)
	}
	for _, l := range m.locals {
		census.AddHolder(l.value)
	}
	census.AddBytes(m.indexBytes())
	census.AddBytes(m.clauseBytes)
	if m.layer != nil {
		census.AddBytes(m.layer.bytes)
	}
}
