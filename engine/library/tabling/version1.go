package tabling

import (
	"github.com/durableclause/durableclause/engine/library/terms"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// Version 1 tables by iteration. A call that is new runs its clauses and records the
// answers; a variant of a call still under way takes the answers found so far.
// Calls that depend on each other are found as in Tarjan's algorithm, and the
// oldest of them runs again until a round adds nothing.

const (
	iteratedTableBytes  = 256
	iteratedAnswerBytes = 96
)

type roundStatus int

const (
	// stale is a table that must be run, though it may have answers from an earlier round.
	stale roundStatus = iota
	open
	settled
)

// iteratedTable is the answers of one call, up to the names of variables.
type iteratedTable struct {
	term.Handle
	status roundStatus
	// answers holds Key-Value, in which Value is the arguments that have a mode.
	answers []term.Term
	byKey   map[terms.Fingerprint]int
	// index is an open table's position in iteration.open, and lowLink the least index of those it has taken answers
	// from.
	index, lowLink int
	// changesAtStart is iteration.changes when this round began.
	changesAtStart int
}

func (t *iteratedTable) Count(census *term.Census) {
	census.AddBytes(iteratedTableBytes + len(t.answers)*iteratedAnswerBytes)
	census.Add(t.answers...)
}

// iteration is the tabling state of a run.
type iteration struct {
	byCall map[terms.Fingerprint]*iteratedTable
	// open is the tables that are not known to be complete, and running those of them whose clauses are being run.
	open, running []*iteratedTable
	changes       int
	// bypass makes the next call to a tabled predicate run its clauses.
	bypass bool
	// outer has the tables that a branch started with. It reads those that are complete.
	outer *iteration
}

var iterationOfRun = &machine.Local[*iteration]{New: func(*machine.Machine) *iteration {
	return &iteration{byCall: map[terms.Fingerprint]*iteratedTable{}}
}, Inherit: func(parent *iteration) *iteration {
	return &iteration{byCall: map[terms.Fingerprint]*iteratedTable{}, outer: parent}
}}

// Count adds up sizes, so the order of the map has no effect.
func (ts *iteration) Count(census *term.Census) {
	for _, t := range ts.byCall {
		census.AddHolder(t)
	}
}

func defineIteration(l *machine.Library) {
	onRun := func(name string, arity int, builtin func(*iteration, *machine.Machine, []term.Term) bool) {
		l.Define(name, arity, func(m *machine.Machine, args []term.Term) bool { return builtin(iterationOfRun.Of(m), m, args) })
	}
	onRun("$table_for", 2, (*iteration).lookUp)
	onRun("$table_begin", 1, (*iteration).begin)
	onRun("$table_settled", 1, (*iteration).endRound)
	onRun("$table_leave", 1, (*iteration).leave)
	onRun("$table_put", 3, (*iteration).put)
	onRun("$table_intercepts", 0, func(ts *iteration, _ *machine.Machine, _ []term.Term) bool {
		intercepts := !ts.bypass
		ts.bypass = false
		return intercepts
	})
	onRun("$table_run_clauses", 1, func(ts *iteration, m *machine.Machine, args []term.Term) bool {
		ts.bypass = true
		return m.Call(args[0])
	})
	onRun("abolish_all_tables", 0, func(ts *iteration, m *machine.Machine, _ []term.Term) bool {
		if len(ts.open) > 0 {
			panic(m.PermissionError("abolish", "table", m.Atom("incomplete")))
		}
		ts.byCall = map[terms.Fingerprint]*iteratedTable{}
		ts.outer = nil
		return true
	})
	// '$table_get'(+Table, +Key, -Answer)
	l.Define("$table_get", 3, func(m *machine.Machine, args []term.Term) bool {
		t := object[*iteratedTable](m, args[0])
		at, ok := t.byKey[terms.FingerprintOf(m.Store, args[1])]
		return ok && m.Unify(args[2], m.Copy(t.answers[at]))
	})
	l.Define("$table_answer", 2, eachIteratedAnswer)
}

// lookUp is '$table_for'(+Call, -Table).
func (ts *iteration) lookUp(m *machine.Machine, args []term.Term) bool {
	call := terms.FingerprintOf(m.Store, args[0])
	for outer := ts.outer; outer != nil; outer = outer.outer {
		if t := outer.byCall[call]; t != nil && t.status == settled {
			return m.Unify(args[1], t)
		}
	}
	if ts.byCall[call] == nil {
		m.Charge(iteratedTableBytes)
		ts.byCall[call] = &iteratedTable{Handle: m.NewHandle("table"), byKey: map[terms.Fingerprint]int{}}
	}
	return m.Unify(args[1], ts.byCall[call])
}

// begin opens a table whose clauses must be run, and fails for any other.
func (ts *iteration) begin(m *machine.Machine, args []term.Term) bool {
	t := object[*iteratedTable](m, args[0])
	if t.status == open {
		ts.dependOn(t.index)
	}
	if t.status != stale {
		return false
	}
	t.status = open
	t.index = len(ts.open)
	t.lowLink = t.index + 1
	t.changesAtStart = ts.changes
	ts.open = append(ts.open, t)
	ts.running = append(ts.running, t)
	return true
}

func (ts *iteration) dependOn(index int) {
	if len(ts.running) > 0 {
		caller := ts.running[len(ts.running)-1]
		caller.lowLink = min(caller.lowLink, index)
	}
}

func (ts *iteration) isRunning(t *iteratedTable) bool {
	return len(ts.running) > 0 && ts.running[len(ts.running)-1] == t
}

// endRound fails if the table's clauses must be run again.
func (ts *iteration) endRound(m *machine.Machine, args []term.Term) bool {
	t := object[*iteratedTable](m, args[0])
	if !ts.isRunning(t) {
		panic(m.PermissionError("complete", "table", t))
	}
	if t.lowLink == t.index && ts.changes != t.changesAtStart {
		ts.closeFrom(t.index+1, stale)
		t.lowLink = t.index + 1
		t.changesAtStart = ts.changes
		return false
	}
	ts.running = ts.running[:len(ts.running)-1]
	if t.lowLink < t.index {
		ts.dependOn(t.lowLink)
	} else {
		ts.closeFrom(t.index, settled)
	}
	return true
}

// leave forgets that a table was being run, if an exception has cut that short.
func (ts *iteration) leave(m *machine.Machine, args []term.Term) bool {
	if t := object[*iteratedTable](m, args[0]); ts.isRunning(t) {
		ts.running = ts.running[:len(ts.running)-1]
		ts.bypass = false
		ts.closeFrom(t.index, stale)
	}
	return true
}

func (ts *iteration) closeFrom(index int, status roundStatus) {
	for _, t := range ts.open[index:] {
		t.status = status
	}
	ts.open = ts.open[:index]
}

// put is '$table_put'(+Table, +Key, +Value). It adds an answer, or replaces the one with that key.
func (ts *iteration) put(m *machine.Machine, args []term.Term) bool {
	t := object[*iteratedTable](m, args[0])
	key := terms.FingerprintOf(m.Store, args[1])
	answer := m.Copy(m.New(term.Minus, args[1], args[2]))
	if at, known := t.byKey[key]; known {
		t.answers[at] = answer
	} else {
		m.Charge(iteratedAnswerBytes)
		t.byKey[key] = len(t.answers)
		t.answers = append(t.answers, answer)
	}
	ts.changes++
	return true
}

// eachIteratedAnswer is '$table_answer'(+Table, ?Answer). It also gives the answers added meanwhile, which saves rounds.
func eachIteratedAnswer(m *machine.Machine, args []term.Term) bool {
	t, next := object[*iteratedTable](m, args[0]), 0
	return m.Solutions(args, func() (ok, more bool) {
		if next == len(t.answers) {
			return false, false
		}
		next++
		return m.Unify(args[1], m.Copy(t.answers[next-1])), next < len(t.answers) || t.status != settled
	})
}
