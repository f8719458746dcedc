package control

import (
	"github.com/durableclause/durableclause/engine/library/terms"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// Tabling is by iteration. A call that is new runs its clauses and records the
// answers; a variant of a call still under way takes the answers found so far.
// Calls that depend on each other are found as in Tarjan's algorithm, and the
// oldest of them runs again until a round adds nothing.

const (
	tableBytes  = 256
	answerBytes = 96
)

type tableStatus int

const (
	// stale is a table that must be run, though it may have answers from an earlier round.
	stale tableStatus = iota
	open
	complete
)

// table is the answers of one call, up to the names of variables.
type table struct {
	term.Handle
	status tableStatus
	// answers holds Key-Value, in which Value is the arguments that have a mode.
	answers []term.Term
	byKey   map[terms.Fingerprint]int
	// index is an open table's position in tables.open, and lowLink the least index of those it has taken answers
	// from.
	index, lowLink int
	// changesAtStart is tables.changes when this round began.
	changesAtStart int
}

func (t *table) Count(census *term.Census) {
	census.AddBytes(tableBytes + len(t.answers)*answerBytes)
	census.Add(t.answers...)
}

// tables is the tabling state of a run.
type tables struct {
	byCall map[terms.Fingerprint]*table
	// open is the tables that are not known to be complete, and running those of them whose clauses are being run.
	open, running []*table
	changes       int
	// bypass makes the next call to a tabled predicate run its clauses.
	bypass bool
	// outer has the tables that a branch started with. It reads those that are complete.
	outer *tables
}

var tablesOfRun = &machine.Local[*tables]{New: func(*machine.Machine) *tables {
	return &tables{byCall: map[terms.Fingerprint]*table{}}
}, Inherit: func(parent *tables) *tables {
	return &tables{byCall: map[terms.Fingerprint]*table{}, outer: parent}
}}

// Count adds up sizes, so the order of the map has no effect.
func (ts *tables) Count(census *term.Census) {
	for _, t := range ts.byCall {
		census.AddHolder(t)
	}
}

func defineTabling(l *machine.Library) {
	onRun := func(name string, arity int, builtin func(*tables, *machine.Machine, []term.Term) bool) {
		l.Define(name, arity, func(m *machine.Machine, args []term.Term) bool { return builtin(tablesOfRun.Of(m), m, args) })
	}
	onRun("$table_for", 2, (*tables).lookUp)
	onRun("$table_begin", 1, (*tables).begin)
	onRun("$table_settled", 1, (*tables).endRound)
	onRun("$table_leave", 1, (*tables).leave)
	onRun("$table_put", 3, (*tables).put)
	onRun("$table_intercepts", 0, func(ts *tables, _ *machine.Machine, _ []term.Term) bool {
		intercepts := !ts.bypass
		ts.bypass = false
		return intercepts
	})
	onRun("$table_run_clauses", 1, func(ts *tables, m *machine.Machine, args []term.Term) bool {
		ts.bypass = true
		return m.Call(args[0])
	})
	onRun("abolish_all_tables", 0, func(ts *tables, m *machine.Machine, _ []term.Term) bool {
		if len(ts.open) > 0 {
			panic(m.PermissionError("abolish", "table", m.Atom("incomplete")))
		}
		ts.byCall = map[terms.Fingerprint]*table{}
		ts.outer = nil
		return true
	})
	// '$table_get'(+Table, +Key, -Answer)
	l.Define("$table_get", 3, func(m *machine.Machine, args []term.Term) bool {
		t := state[*table](m, args[0])
		at, ok := t.byKey[terms.FingerprintOf(m.Store, args[1])]
		return ok && m.Unify(args[2], m.Copy(t.answers[at]))
	})
	l.Define("$table_answer", 2, eachAnswer)
}

// lookUp is '$table_for'(+Call, -Table).
func (ts *tables) lookUp(m *machine.Machine, args []term.Term) bool {
	call := terms.FingerprintOf(m.Store, args[0])
	for outer := ts.outer; outer != nil; outer = outer.outer {
		if t := outer.byCall[call]; t != nil && t.status == complete {
			return m.Unify(args[1], t)
		}
	}
	if ts.byCall[call] == nil {
		m.Charge(tableBytes)
		ts.byCall[call] = &table{Handle: m.NewHandle("table"), byKey: map[terms.Fingerprint]int{}}
	}
	return m.Unify(args[1], ts.byCall[call])
}

// begin opens a table whose clauses must be run, and fails for any other.
func (ts *tables) begin(m *machine.Machine, args []term.Term) bool {
	t := state[*table](m, args[0])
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

func (ts *tables) dependOn(index int) {
	if len(ts.running) > 0 {
		caller := ts.running[len(ts.running)-1]
		caller.lowLink = min(caller.lowLink, index)
	}
}

func (ts *tables) isRunning(t *table) bool {
	return len(ts.running) > 0 && ts.running[len(ts.running)-1] == t
}

// endRound fails if the table's clauses must be run again.
func (ts *tables) endRound(m *machine.Machine, args []term.Term) bool {
	t := state[*table](m, args[0])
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
		ts.closeFrom(t.index, complete)
	}
	return true
}

// leave forgets that a table was being run, if an exception has cut that short.
func (ts *tables) leave(m *machine.Machine, args []term.Term) bool {
	if t := state[*table](m, args[0]); ts.isRunning(t) {
		ts.running = ts.running[:len(ts.running)-1]
		ts.bypass = false
		ts.closeFrom(t.index, stale)
	}
	return true
}

func (ts *tables) closeFrom(index int, status tableStatus) {
	for _, t := range ts.open[index:] {
		t.status = status
	}
	ts.open = ts.open[:index]
}

// put is '$table_put'(+Table, +Key, +Value). It adds an answer, or replaces the one with that key.
func (ts *tables) put(m *machine.Machine, args []term.Term) bool {
	t := state[*table](m, args[0])
	key := terms.FingerprintOf(m.Store, args[1])
	answer := m.Copy(m.New(term.Minus, args[1], args[2]))
	if at, known := t.byKey[key]; known {
		t.answers[at] = answer
	} else {
		m.Charge(answerBytes)
		t.byKey[key] = len(t.answers)
		t.answers = append(t.answers, answer)
	}
	ts.changes++
	return true
}

// eachAnswer is '$table_answer'(+Table, ?Answer). It also gives the answers added meanwhile, which saves rounds.
func eachAnswer(m *machine.Machine, args []term.Term) bool {
	t, next := state[*table](m, args[0]), 0
	return m.Solutions(args, func() (ok, more bool) {
		if next == len(t.answers) {
			return false, false
		}
		next++
		return m.Unify(args[1], m.Copy(t.answers[next-1])), next < len(t.answers) || t.status != complete
	})
}
