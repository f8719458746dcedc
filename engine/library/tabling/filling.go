package tabling

import (
	"slices"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

const fillingBytes = 192

// filling is what a table needs until it is complete.
type filling struct {
	table *table
	home  *tables
	// index is its place in tables.incomplete, and lowLink the least index of those that it has taken answers from.
	index, lowLink int
	// waiting are the consumers that have had all its answers.
	waiting queue
	// updates has the number of each answer of a moded table whenever it has changed, and latest each answer's last place there.
	updates, latest []int32
	isAbolished     bool

	// While its first call is under way, ready are the consumers that have answers to take, and active is the table whose
	// clause is being run: this one, or a newer one whose consumer has been resumed.
	ready     queue
	active    *filling
	delimiter machine.Delimiter

	// caller is the table whose clause made the first call, and context what that clause had assigned by then, such as its choice of model.
	caller  *filling
	context term.Changes
}

func (f *filling) Count(census *term.Census) {
	census.AddBytes(fillingBytes + updateBytes*len(f.updates))
	census.AddHolder(f.table)
	f.waiting.addTo(census)
	f.ready.addTo(census)
	f.context.Count(census)
}

// innermost returns the newest table whose first call is under way.
func (ts *tables) innermost() *filling {
	if len(ts.running) == 0 {
		panic(ts.ExistenceError("table", ts.Atom("running")))
	}
	return ts.running[len(ts.running)-1]
}

// runClauses is '$table_clauses'(+Table, -Answer), which begins the first call of a table.
// The clauses get a copy of the call, so they do not depend on the caller's bindings.
func (ts *tables) runClauses(args []term.Term) bool {
	t := object[*table](ts.Machine, args[0])
	ts.Allocated(fillingBytes)
	f := &filling{table: t, home: ts, index: len(ts.incomplete), lowLink: len(ts.incomplete), delimiter: ts.Delimit()}
	f.active = f
	t.filling = f
	t.isDropped = false
	ts.incomplete = append(ts.incomplete, f)
	ts.running = append(ts.running, f)
	goal := ts.goal(t)
	return ts.Unify(args[1], ts.answerTerm(t.declaration, goal)) && ts.CallClauses(t.declaration.key, goal)
}

// add is '$table_add'(+Answer), for the active table.
func (ts *tables) add(args []term.Term) bool {
	t, row := ts.activeRow(args[0])
	key := row[:len(row)-len(t.declaration.moded)]
	hash := ts.variants.start(key)
	number := t.answers.find(&ts.variants, hash, key)
	if number >= 0 && len(key) < len(row) {
		return ts.join(t, number, row)
	}
	ts.variants.extend(row[len(key):])
	ts.mustBeUnconstrained(t)
	if number >= 0 {
		return false
	}
	ts.announce(t, t.answers.add(&ts.variants, hash, row))
	if len(row) > 0 {
		return false
	}
	// A call without variables can have no other answer.
	ts.finish(t.filling)
	ts.CutTo(ts.innermost().delimiter)
	return true
}

// activeRow returns the active table, and the columns of an answer for it.
func (ts *tables) activeRow(answer term.Term) (*table, []term.Term) {
	t := ts.innermost().active.table
	return t, ts.asAnswer(t, answer).Args
}

// mustBeUnconstrained throws if the answer that ts.variants is working on has a constraint, which a table would lose.
func (ts *tables) mustBeUnconstrained(t *table) {
	if slices.ContainsFunc(ts.variants.vars, (*term.Var).Attributed) {
		panic(ts.Explain(ts.TypeError("free_of_attvar", ts.goalTerm(t)), "a table cannot keep an answer with constraints"))
	}
}

// announce wakes the consumers of a table, one of whose answers is new or has changed.
func (ts *tables) announce(t *table, number int) {
	f := t.filling
	if t.declaration.moded != nil {
		ts.Allocated(updateBytes)
		if number == len(f.latest) {
			f.latest = append(f.latest, 0)
		}
		f.latest[number] = int32(len(f.updates))
		f.updates = append(f.updates, int32(number))
	}
	ts.innermost().ready.takeAll(&f.waiting)
}

// end is '$table_end'. The innermost table has nothing more to run. If it depends on no older one, it and all newer ones are complete.
func (ts *tables) end([]term.Term) bool {
	f := ts.innermost()
	if f.lowLink == f.index {
		ts.closeFrom(f, ts.finish)
		return false
	}
	ts.running = ts.running[:len(ts.running)-1]
	outer := ts.innermost()
	outer.lowLink = min(outer.lowLink, f.lowLink)
	outer.ready.takeAll(&f.ready)
	ts.saveContext(f)
	return false
}

// abandon is '$table_abandon'(+Table). If an exception has ended its first call, it drops the tables that may lack answers.
func (ts *tables) abandon(args []term.Term) bool {
	t := object[*table](ts.Machine, args[0])
	if len(ts.running) > 0 && ts.innermost().table == t {
		ts.closeFrom(ts.innermost(), func(f *filling) {
			f.table.isDropped = true
			f.table.filling = nil
		})
	}
	return true
}

// closeFrom takes the innermost table and all newer ones off the stacks, and closes those that are incomplete.
func (ts *tables) closeFrom(innermost *filling, closeOne func(*filling)) {
	closed := ts.incomplete[innermost.index:]
	for _, f := range closed {
		if f.context != nil {
			ts.withContext--
		}
		if f.table.filling != nil {
			closeOne(f)
		}
	}
	clear(closed)
	ts.incomplete = ts.incomplete[:innermost.index]
	ts.running[len(ts.running)-1] = nil
	ts.running = ts.running[:len(ts.running)-1]
}

func (ts *tables) finish(f *filling) {
	f.table.filling = nil
	f.table.isDropped = f.isAbolished
}
