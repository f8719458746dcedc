package machine

import (
	"math"

	"github.com/durableclause/durableclause/engine/term"
)

const (
	frameBytes = 80
	slotBytes  = 16
	// usualSlots bounds the room that a frame is given before it is known which clause will run.
	usualSlots = 8
	// keptDepth is how many outer calls keep their frame even in last position, for the sake of call stacks in errors.
	keptDepth = 32
)

// frame is one use of a clause. Its first vars are the arguments of the call.
type frame struct {
	vars []term.Term
	caller
	// cut is how many choice points there were when the predicate was called.
	cut int32
	// calledAt tells the call from all others. Its clauses share it, and a tail call gets its own.
	calledAt moment
	// level is its place on the stack of frames. One that is not on the stack has at least its parent's level.
	level int32
	// catches marks the frame of a catch/3, whose vars are its catcher and its recovery.
	catches bool
}

// caller is where a frame returns to.
type caller struct {
	parent *frame
	next   *instruction
	// site is the goal that made the call, or nil if the library did.
	site  *Site
	depth int32
}

func (f *frame) Count(c *term.Census) {
	clear(f.vars[len(f.vars):cap(f.vars)])
	c.AddBytes(frameBytes + slotBytes*len(f.vars))
	c.Add(f.vars...)
	if f.parent != nil {
		c.AddHolder(f.parent)
	}
}

// newFrame returns a frame that is not on the stack.
func (m *Machine) newFrame(slots int) *frame {
	m.Allocated(frameBytes + slotBytes*slots)
	// A small frame shares one allocation with its slots.
	switch {
	case slots <= 4:
		block := &struct {
			frame
			slots [4]term.Term
		}{}
		block.vars = block.slots[:slots]
		return &block.frame
	case slots <= 8:
		block := &struct {
			frame
			slots [8]term.Term
		}{}
		block.vars = block.slots[:slots]
		return &block.frame
	}
	return &frame{vars: make([]term.Term, slots)}
}

// freeFrame returns the lowest free frame of the stack, with room for so many slots.
func (m *Machine) freeFrame(slots int) *frame {
	level := int(max(m.frame.level, m.protected)) + 1
	if level < len(m.frames) {
		if f := m.frames[level]; f != nil && cap(f.vars) >= slots {
			return f
		}
	}
	return m.addFrame(level, slots)
}

func (m *Machine) addFrame(level, slots int) *frame {
	for len(m.frames) <= level {
		m.frames = append(m.frames, nil)
	}
	f := m.newFrame(slots)
	f.level = int32(level)
	m.frames[level] = f
	return f
}

func (m *Machine) isOnStack(f *frame) bool {
	return int(f.level) < len(m.frames) && m.frames[f.level] == f
}

// keepFrame takes the current frame off the stack, so that no later call writes over it.
func (m *Machine) keepFrame() *frame {
	if m.isOnStack(m.frame) {
		m.frames[m.frame.level] = nil
	}
	return m.frame
}

// dropFreeFrames lets go of the memory that a waiting run does not need.
func (m *Machine) dropFreeFrames() {
	inUse := min(int(max(m.frame.level, m.protected))+1, len(m.frames))
	clear(m.frames[inUse:])
	m.frames = m.frames[:inUse]
}

// lastCallDepth returns the depth from which a call takes over its frame's own caller, so that tail recursion needs no memory.
func lastCallDepth(callee Key, next *instruction, site *Site) int32 {
	switch {
	case next.op != opProceed:
		return math.MaxInt32
	case site == nil || next.owner == callee:
		return 0
	}
	return keptDepth
}

// isLastCall is for a call that a builtin makes.
func (m *Machine) isLastCall(callee Key) bool {
	return m.frame.depth >= lastCallDepth(callee, m.next, m.callSite)
}

// pushFrame makes f the current frame, that of a call which returns to next.
func (m *Machine) pushFrame(f *frame, next *instruction, site *Site) {
	f.parent = m.frame
	f.next = next
	f.site = site
	f.depth = m.frame.depth + 1
	m.frame = f
}

// replaceFrame makes f, which freeFrame gave, the frame of a last call, and moves it down the stack as far as it can.
func (m *Machine) replaceFrame(f *frame) {
	f.caller = m.frame.caller
	m.frame = f
	lowest := max(f.parent.level, m.protected) + 1
	if lowest >= f.level {
		return
	}
	dead := m.frames[lowest]
	if dead != nil {
		dead.level = f.level
	}
	m.frames[f.level] = dead
	m.frames[lowest] = f
	f.level = lowest
}

// switchFrame makes f, which freeFrame gave, the frame of a call that a builtin makes.
func (m *Machine) switchFrame(f *frame, callee Key) {
	if m.isLastCall(callee) {
		m.replaceFrame(f)
	} else {
		m.pushFrame(f, m.next, m.callSite)
	}
}

// enterFrame makes f, which is not on the stack, run code as if a builtin had called it.
func (m *Machine) enterFrame(f *frame, code *instruction) {
	if m.isLastCall(Key{}) {
		f.caller = m.frame.caller
		m.frame = f
	} else {
		m.pushFrame(f, m.next, m.callSite)
	}
	f.level = f.parent.level
	m.startCode(code)
}

// startCode runs code next, in the frame that has just become the current one.
func (m *Machine) startCode(code *instruction) {
	m.frame.cut = int32(len(m.choices))
	m.frame.calledAt = m.startCall()
	m.next = code
	m.callSite = nil
}
