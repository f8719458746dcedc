package tabling

import (
	"slices"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

const consumerBytes = 160

// consumer is a call of an incomplete table.
type consumer struct {
	source *filling
	answer *term.Compound
	// taken is how many of the source's answers it has had, or of its updates if it is moded.
	taken int

	// Once it has had to wait, owner is the table whose clause made the call, and rest the goals after it.
	owner *filling
	rest  *machine.Continuation
	next  *consumer
}

// take returns the number of the next answer, or -1.
func (c *consumer) take() int {
	f := c.source
	if f.updates == nil {
		if c.taken == f.table.answers.count() {
			return -1
		}
		c.taken++
		return c.taken - 1
	}
	for c.taken < len(f.updates) {
		number := f.updates[c.taken]
		c.taken++
		if int(f.latest[number]) == c.taken-1 {
			return int(number)
		}
		f.home.Spend(1)
	}
	return -1
}

// queue is a list of consumers, first in, first out. That finds a shortest path in polynomial time.
type queue struct{ first, last *consumer }

func (q *queue) push(c *consumer) { q.takeAll(&queue{first: c, last: c}) }

func (q *queue) takeAll(from *queue) {
	if from.first == nil {
		return
	}
	if q.first == nil {
		q.first = from.first
	} else {
		q.last.next = from.first
	}
	q.last = from.last
	*from = queue{}
}

func (q *queue) pop() *consumer {
	c := q.first
	q.first = c.next
	c.next = nil
	return c
}

func (q *queue) addTo(census *term.Census) {
	for c := q.first; c != nil; c = c.next {
		census.AddBytes(consumerBytes)
		census.Add(c.answer)
		census.AddHolder(c.rest)
	}
}

// consumeIncomplete gives a call the answers so far. If it is not cut meanwhile, it then waits for more.
func (ts *tables) consumeIncomplete(t *table, answer *term.Compound) bool {
	if t.filling.home != ts {
		panic(ts.incompleteError("call", t, "a branch of pmap or swarm cannot call the tabled goal that waits for it"))
	}
	running := ts.innermost()
	running.lowLink = min(running.lowLink, t.filling.index)
	return ts.feed(&consumer{source: t.filling, answer: answer})
}

func (ts *tables) feed(c *consumer) bool {
	t := c.source.table
	return ts.Solutions([]term.Term{t, c.answer}, func() (ok, more bool) {
		number := c.take()
		if number < 0 {
			ts.wait(c)
			return false, false
		}
		return ts.unifyAnswer(t, number, c.answer), true
	})
}

var obstacles = map[machine.Obstacle]string{
	machine.FinalCut:    "a cut or a condition",
	machine.Cut:         `a cut, a condition or a negation (!, ->, \+, once, forall, tnot)`,
	machine.FailureLoop: "findall, aggregate_all or another loop over all solutions",
	machine.Cleanup:     "a cleanup or a limit",
}

func (ts *tables) wait(c *consumer) {
	if c.source.table.filling == nil {
		return
	}
	if c.rest == nil {
		running := ts.innermost()
		c.owner = running.active
		obstacle := ts.Obstacle(running.delimiter)
		// A final cut does no harm to a call without variables, which ends at its first answer.
		if obstacle != machine.NoObstacle && (obstacle != machine.FinalCut || c.owner.table.answers.width > 0) {
			panic(ts.incompleteError("call", c.source.table,
				"it depends on itself through "+obstacles[obstacle]+", which cannot wait for answers that come later"))
		}
		ts.Allocated(consumerBytes)
		c.rest = ts.Capture(running.delimiter)
	}
	c.source.waiting.push(c)
}

func (ts *tables) incompleteError(action string, t *table, why string) *term.Thrown {
	return ts.Explain(ts.PermissionError(action, "incomplete_table", ts.goalTerm(t)), why)
}

// resumeAll is '$table_resume'. It runs consumers for as long as the innermost table depends on no older one, and fails.
func (ts *tables) resumeAll([]term.Term) bool {
	f := ts.innermost()
	if !f.canResume() {
		return false
	}
	return ts.Solutions(nil, func() (ok, more bool) {
		if !f.canResume() {
			return false, false
		}
		c := f.ready.pop()
		// The owner may have its only answer already, or have been abandoned.
		if c.owner.table.filling == nil {
			return false, true
		}
		ts.restoreContext(c.owner, f)
		f.active = c.owner
		f.delimiter = ts.Reinstate(c.rest)
		return ts.feed(c), true
	})
}

func (f *filling) canResume() bool { return f.lowLink == f.index && f.ready.first != nil }

// saveContext keeps what the calling clause has assigned, for a table that is still incomplete after its first call.
func (ts *tables) saveContext(f *filling) {
	running := ts.innermost()
	f.caller = running.active
	if changes := ts.ChangesWithin(running.delimiter); changes.HasAssignment() {
		f.context = changes
		ts.withContext++
	}
}

// restoreContext makes again the assignments of the clauses between the leader and a newer table.
func (ts *tables) restoreContext(f, leader *filling) {
	if ts.withContext == 0 {
		return
	}
	var contexts []term.Changes
	for ; f != leader; f = f.caller {
		ts.Spend(1)
		if f.context != nil {
			contexts = append(contexts, f.context)
		}
	}
	for _, context := range slices.Backward(contexts) {
		ts.Redo(context)
	}
}
