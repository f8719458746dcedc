package machine

import (
	"slices"

	"github.com/durableclause/durableclause/engine/term"
)

const (
	choiceBytes    = 144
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
	// protected is the machine's while this choice is the newest.
	protected int32
	mark      term.Mark
	cells     term.CellMark
	// argsAt is where this choice's arguments start in savedArgs.
	argsAt int
	// frame and next are where to go on. A clauseChoice has the frame of its call, and no next.
	frame   *frame
	next    *instruction
	clauses cursor
	retry   Solution
}

func (c *choice) count(census *term.Census) {
	// Fields that this kind does not use are left from an earlier choice.
	if c.kind != clauseChoice {
		c.clauses = cursor{}
	}
	if c.kind != builtinChoice {
		c.retry = nil
	}
	census.AddHolder(c.frame)
}

func (m *Machine) push(kind choiceKind) *choice { return m.pushAt(m.Mark(), kind) }

// pushAt takes the newest mark.
func (m *Machine) pushAt(mark term.Mark, kind choiceKind) *choice {
	height := len(m.choices)
	if height >= m.chargedChoices {
		m.growChoices()
	}
	m.choices = m.choices[:height+1]
	m.protected = max(m.protected, m.frame.level)
	c := &m.choices[height]
	c.kind = kind
	c.protected = m.protected
	c.mark = mark
	c.cells = m.MarkCells()
	c.argsAt = len(m.savedArgs)
	c.frame = m.frame
	return c
}

func (m *Machine) growChoices() {
	m.Allocated(choiceBytes)
	m.chargedChoices++
	if len(m.choices) == cap(m.choices) {
		m.choices = slices.Grow(m.choices, max(len(m.choices)/2, 4))
	}
}

// pushHere adds a choice that comes back to the current frame at next.
func (m *Machine) pushHere(kind choiceKind, next *instruction) { m.push(kind).next = next }

// pushWithArgs adds a choice for a builtin, which keeps these terms.
func (m *Machine) pushWithArgs(kind choiceKind, args ...term.Term) *choice {
	c := m.push(kind)
	c.next = m.next
	m.savedArgs = append(m.savedArgs, args...)
	return c
}

func (m *Machine) top() *choice { return &m.choices[len(m.choices)-1] }

// drop leaves the oldest height choices.
func (m *Machine) drop(height int) {
	m.savedArgs = m.savedArgs[:m.choices[height].argsAt]
	m.choices = m.choices[:height]
	top := &m.choices[height-1]
	m.protected = top.protected
	m.Release(top.mark)
}

func (m *Machine) pop() { m.drop(len(m.choices) - 1) }

// cutAndGo cuts, and returns what to do next.
func (m *Machine) cutAndGo(height int) *instruction {
	m.cut(height)
	return m.after(true)
}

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

// backtrack goes to the newest alternative.
func (m *Machine) backtrack() *instruction {
	c := m.top()
	m.Undo(c.mark)
	m.ReuseCells(&c.cells)
	m.frame = c.frame
	switch c.kind {
	case clauseChoice:
		clause := c.clauses.take(m.Store)
		if c.clauses.done() {
			m.pop()
		}
		return m.enterClause(clause.code, m.frame)
	case disjunctionChoice:
		next := c.next
		m.pop()
		return next
	case builtinChoice:
		m.next = c.next
		m.callSite = nil
		copy(m.args[:], m.savedArgs[c.argsAt:])
		m.Spend(term.WorkPerGas)
		return m.after(m.nextSolution())
	case cleanupChoice:
		m.next = failInstruction
		m.callSite = nil
		return m.after(m.Call(m.takeCleanup(len(m.choices) - 1)))
	case inertChoice:
		m.pop()
		return failInstruction
	default:
		return failedInstruction
	}
}
