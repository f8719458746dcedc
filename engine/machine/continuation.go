package machine

import (
	"slices"

	"github.com/durableclause/durableclause/engine/term"
)

// untidyChanges is how many changes are quicker to save than to sort out.
const untidyChanges = 32

// Delimiter is where a captured continuation ends: a clause that never succeeds, and the newest choice before it.
type Delimiter struct {
	frame  *frame
	height int
}

// Delimit returns a delimiter at the clause that called the builtin. It holds until that clause has failed.
func (m *Machine) Delimit() Delimiter {
	return Delimiter{frame: m.keepFrame(), height: len(m.choices)}
}

// CutTo drops the choices made since a delimiter. The builtin must then succeed, so that their cleanups run.
func (m *Machine) CutTo(d Delimiter) { m.cut(d.height) }

// ChangesWithin returns the bindings and assignments made since a delimiter.
func (m *Machine) ChangesWithin(d Delimiter) term.Changes {
	choices := m.choices[d.height-1:]
	if count := m.CountSince(choices[0].mark); count > untidyChanges {
		m.Spend(len(choices) + count/4)
		m.TidyTrail(len(choices), func(i int) *term.Mark { return &choices[i].mark })
	}
	return m.ChangesSince(choices[0].mark)
}

// Continuation is the goals that follow a builtin, up to a delimiter. It shares its terms with the machine, and so
// keeps the changes to them that backtracking undoes.
type Continuation struct {
	// frames are copies, innermost first. The last is the delimiter's.
	frames  []savedFrame
	changes term.Changes
}

type savedFrame struct {
	*frame
	resumeAt *instruction
	// changesBefore is how many of the changes are older than the frame, if it is that of a catch/3.
	changesBefore int
}

// Count implements term.Holder.
func (k *Continuation) Count(census *term.Census) {
	k.changes.Count(census)
	// The outermost frame's parent is left from the last time that it ran.
	for _, saved := range k.frames {
		census.AddBytes(frameBytes + slotBytes*len(saved.vars))
		census.Add(saved.vars...)
	}
}

// Capture returns the continuation of the builtin being run, which Obstacle must have passed.
func (m *Machine) Capture(d Delimiter) *Continuation {
	k := &Continuation{changes: m.ChangesWithin(d), frames: make([]savedFrame, 0, 2)}
	next := m.next
	for f := m.frame; ; f = f.parent {
		saved := savedFrame{frame: m.copyFrame(f), resumeAt: next}
		if f.catches {
			saved.changesBefore = len(k.changes) - m.CountSince(m.choices[f.cut].mark)
		}
		if last := len(k.frames) - 1; last >= 0 {
			k.frames[last].parent = saved.frame
		}
		k.frames = append(k.frames, saved)
		if f == d.frame {
			return k
		}
		next = f.next
	}
}

// copyFrame protects a frame's slots, which backtracking into its clause would fill anew. The copy has no parent.
func (m *Machine) copyFrame(f *frame) *frame {
	m.Spend(term.WorkPerGas + len(f.vars))
	copied := m.newFrame(len(f.vars))
	vars := copied.vars
	*copied = *f
	copied.vars = vars
	copied.parent = nil
	for i, value := range f.vars {
		if goal, ok := value.(*closure); ok {
			twin := *goal
			twin.frame = m.copyFrame(goal.frame)
			value = &twin
		}
		vars[i] = value
	}
	return copied
}

// Reinstate makes a builtin go on as if it were the one that captured k, and returns the delimiter's new place.
// A continuation can be reinstated again once it has failed.
func (m *Machine) Reinstate(k *Continuation) Delimiter {
	m.Spend(len(k.frames))
	outermost := k.frames[len(k.frames)-1].frame
	// Exceptions go on to the builtin's own callers.
	outermost.parent = m.keepFrame()
	m.push(inertChoice)
	d := Delimiter{frame: outermost, height: len(m.choices)}
	done := 0
	for _, saved := range slices.Backward(k.frames) {
		saved.level = outermost.parent.level
		saved.cut = int32(len(m.choices))
		saved.moveConditions(len(m.choices))
		if saved.catches {
			m.Redo(k.changes[done:saved.changesBefore])
			done = saved.changesBefore
			m.push(inertChoice)
		}
	}
	m.Redo(k.changes[done:])
	m.frame = k.frames[0].frame
	m.next = k.frames[0].resumeAt
	return d
}

// moveConditions gives the conditions under way a height to commit to, since their own choices are gone.
func (s savedFrame) moveConditions(height int) {
	for in := s.resumeAt; in != nil; in = in.next {
		if in.op == opCommit || in.op == opCommitOnce {
			s.vars[in.slot] = term.Integer(height)
		}
	}
}

// Wrap sends the calls of one of the program's predicates to a builtin, or to its clauses again if that is nil.
// The builtin must be stateless: see Library.DeclareStateless.
func (m *Machine) Wrap(key Key, wrapper Builtin) {
	p := m.Declare(key)
	p.builtin = wrapper
	p.stateless = true
	m.NoteChange()
}

// IsWrapped reports whether Wrap has given the predicate a builtin.
func (p *Predicate) IsWrapped() bool { return p.builtin != nil && !p.library }

// CallClauses makes a builtin go on with the clauses of a wrapped predicate.
func (m *Machine) CallClauses(key Key, args []term.Term) bool {
	m.next = m.callClauses(m.Predicate(key), args)
	return true
}
