package machine

import "github.com/durableclause/durableclause/engine/term"

const (
	frameBytes = 64
	slotBytes  = 16
	// keptDepth is how many outer calls keep their frame even in last position, for the sake of call stacks in errors.
	keptDepth = 32
)

// frame is one use of a clause.
type frame struct {
	vars []term.Term
	caller
	// cut is how many choice points there were when the predicate was called.
	cut int32
	// catches marks the frame of a catch/3, whose vars are its catcher and its recovery.
	catches bool
	// reusable says that only choices and the frames it has called can point at it.
	reusable bool
}

// caller is where a frame returns to.
type caller struct {
	parent *frame
	next   *instruction
	// site is the goal that made the call, or nil if the library did.
	site  *Site
	depth int32
	// calledAt tells the call from all others. Its clauses share it, and a tail call gets its own.
	calledAt moment
}

func (f *frame) Count(c *term.Census) {
	c.AddBytes(frameBytes + slotBytes*len(f.vars))
	c.Add(f.vars...)
	if f.parent != nil {
		c.AddHolder(f.parent)
	}
}

// keepFrame moves the current frame to the heap if it is still the scratch one.
// Clauses that only test, compute and make a last call never get here.
func (m *Machine) keepFrame() *frame {
	if from := &m.scratch; m.frame == from {
		kept := m.newFrame(len(from.vars))
		copy(kept.vars, from.vars)
		kept.caller = from.caller
		kept.cut = from.cut
		kept.reusable = true
		m.frame = kept
	}
	return m.frame
}

// freeLists holds released frames by size, each list linked through parent.
type freeLists [4]*frame

const slotsPerSize = 4

func sizeOf(slots int) int { return max(slots-1, 0) / slotsPerSize }

func (m *Machine) newFrame(slots int) *frame {
	size := sizeOf(slots)
	if size < len(m.freeFrames) && m.freeFrames[size] != nil {
		f := m.freeFrames[size]
		m.freeFrames[size] = f.parent
		f.vars = f.vars[:slots]
		f.reusable = false
		return f
	}
	m.Allocated(frameBytes + slotBytes*slots)
	switch size {
	case 0:
		block := &struct {
			frame
			slots [slotsPerSize]term.Term
		}{}
		block.vars = block.slots[:slots]
		return &block.frame
	case 1:
		block := &struct {
			frame
			slots [2 * slotsPerSize]term.Term
		}{}
		block.vars = block.slots[:slots]
		return &block.frame
	}
	return &frame{vars: make([]term.Term, slots, (size+1)*slotsPerSize)}
}

// releaseFrame puts the frame of a finished clause on a free list, unless a choice point may come back to it.
func (m *Machine) releaseFrame(f *frame) {
	if size := sizeOf(len(f.vars)); f.reusable && int(f.cut) == len(m.choices) && size < len(m.freeFrames) {
		clear(f.vars)
		f.parent = m.freeFrames[size]
		m.freeFrames[size] = f
	}
}

// isLastCall reports whether a call made now takes over the current frame's own caller, so that tail recursion needs no memory.
func (m *Machine) isLastCall(callee Key) bool {
	return m.next.op == opProceed && (m.callSite == nil || m.next.owner == callee || m.frame.depth >= keptDepth)
}

// switchTo makes f the current frame, that of a call made now.
func (m *Machine) switchTo(f *frame, callee Key) {
	if current := m.frame; !m.isLastCall(callee) {
		kept := m.keepFrame()
		f.parent = kept
		f.next = m.next
		f.site = m.callSite
		f.depth = kept.depth + 1
	} else if current != f {
		f.caller = current.caller
		m.releaseFrame(current)
	}
	m.frame = f
	f.cut = int32(len(m.choices))
	f.calledAt = m.startCall()
}

// enterFrame makes f, a heap frame, run code as if called from the current goal.
func (m *Machine) enterFrame(f *frame, code *instruction) {
	m.switchTo(f, Key{})
	m.next = code
	m.callSite = nil
}
