package machine

import "github.com/durableclause/durableclause/engine/term"

const (
	choiceBytes    = 136
	minTrailToTidy = 4096
)

type choiceKind uint8

const (
	// bottomChoice fails the whole goal.
	bottomChoice choiceKind = iota
	// clauseChoice tries a predicate's next clause.
	clauseChoice
	// disjunctionChoice runs the other side of a disjunction.
	disjunctionChoice
	// builtinChoice asks a builtin for its next solution.
	builtinChoice
	// inertChoice has no alternative. It marks a catch/3, or the else part that *-> has disabled.
	inertChoice
	// cleanupChoice runs its saved argument when it goes away, whichever way it goes.
	cleanupChoice
)

type choice struct {
	kind choiceKind
	mark term.Mark
	// argsAt is where this choice's arguments start in savedArgs.
	argsAt int
	// caller is where to go on. For all kinds but clauseChoice, only parent and next count.
	caller
	clauses cursor
	retry   Solution
}

func (c *choice) count(census *term.Census) {
	if c.parent != nil {
		census.AddHolder(c.parent)
	}
}

func (m *Machine) push(kind choiceKind, args ...term.Term) *choice {
	return m.pushAt(m.Mark(), kind, args)
}

// pushAt takes the newest mark.
func (m *Machine) pushAt(mark term.Mark, kind choiceKind, args []term.Term) *choice {
	m.Allocated(choiceBytes)
	m.choices = append(m.choices, choice{})
	c := m.top()
	c.kind = kind
	c.mark = mark
	c.argsAt = len(m.savedArgs)
	if len(args) > 0 {
		m.savedArgs = append(m.savedArgs, args...)
	}
	return c
}

// pushHere adds a choice that comes back to the current frame at next.
func (m *Machine) pushHere(kind choiceKind, next *instruction, args ...term.Term) *choice {
	c := m.push(kind, args...)
	c.parent = m.keepFrame()
	c.next = next
	return c
}

func (m *Machine) top() *choice { return &m.choices[len(m.choices)-1] }

// drop leaves the oldest height choices.
func (m *Machine) drop(height int) {
	m.savedArgs = m.savedArgs[:m.choices[height].argsAt]
	m.choices = m.choices[:height]
	m.Release(m.top().mark)
}

func (m *Machine) pop() { m.drop(len(m.choices) - 1) }

// cut drops the choices above height, and arranges to run the cleanups among them next.
func (m *Machine) cut(height int) {
	if len(m.choices) <= height {
		return
	}
	var cleanups []term.Term
	for at := m.newestCleanup(height); at >= 0; at = m.newestCleanup(height) {
		cleanups = append(cleanups, m.takeCleanup(at))
	}
	if len(m.choices) > height {
		m.drop(height)
	}
	m.tidyTrail()
	if cleanups != nil {
		m.callSite = nil
		m.Call(m.conjunction(cleanups))
	}
}

func (m *Machine) tidyTrail() {
	if m.TrailLength() > m.tidyAt {
		m.TidyTrail(len(m.choices), func(i int) *term.Mark { return &m.choices[i].mark })
		m.tidyAt = 2*m.TrailLength() + len(m.choices) + minTrailToTidy
	}
}

// newestCleanup returns the index of the newest cleanup at or above height, or -1.
func (m *Machine) newestCleanup(height int) int {
	if m.cleanups > 0 {
		for at := len(m.choices) - 1; at >= height; at-- {
			if m.choices[at].kind == cleanupChoice {
				return at
			}
		}
	}
	return -1
}

// takeCleanup drops the cleanup at this index with all above it, and returns its goal.
func (m *Machine) takeCleanup(at int) term.Term {
	goal := m.savedArgs[m.choices[at].argsAt]
	m.cleanups--
	m.drop(at)
	return goal
}

// backtrack goes to the newest alternative. It returns false if that one fails at once too.
func (m *Machine) backtrack() bool {
	c := m.top()
	m.Undo(c.mark)
	m.callSite = nil
	switch c.kind {
	case clauseChoice:
		args := m.args[:copy(m.args[:], m.savedArgs[c.argsAt:])]
		clause := c.clauses.take(m.Store)
		m.frame = &m.scratch
		m.scratch.caller = c.caller
		m.scratch.cut = int32(len(m.choices) - 1)
		if c.clauses.done() {
			m.pop()
		}
		return m.enterClause(clause.code, args)
	case disjunctionChoice:
		m.frame = c.parent
		m.next = c.next
		m.pop()
		return true
	case builtinChoice:
		m.frame = c.parent
		m.next = c.next
		copy(m.args[:], m.savedArgs[c.argsAt:])
		m.Spend(term.WorkPerGas)
		return m.nextSolution()
	case cleanupChoice:
		m.frame = c.parent
		m.next = failInstruction
		return m.Call(m.takeCleanup(len(m.choices) - 1))
	case inertChoice:
		m.pop()
		return false
	default:
		m.next = failedInstruction
		return true
	}
}
