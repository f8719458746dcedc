package engine

import (
	"slices"

	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/machine"
)

// This file decides which branch works when. That follows from the order of the results alone.

// MaxRequests is how many effects a run has in progress at once, over all its fan-outs.
const MaxRequests = 200

// branch is the run's main line, or one item of a fan-out.
type branch struct {
	*dml.Session
	parent *branch
	index  int
	// hasPlace says that it counts towards its fan-out's width. Only a branch that StartEarly started may lack one.
	hasPlace bool

	// While it fans out, started holds by index its items that have not ended, and placed those that have a place.
	started map[int]*branch
	placed  []*branch
	next    int
}

// isDue reports whether the branch's requests are for the world to answer now.
func (b *branch) isDue() bool { return b == nil || b.hasPlace && b.parent.isDue() }

// Requests returns the effects that the run waits for, oldest first. No two are of one branch.
func (r *Run) Requests() []*effect.Request {
	return slices.Clone(r.requests[:min(len(r.requests), MaxRequests)])
}

// Queued returns how many more effects wait their turn. They come into Requests before any that is asked for later.
func (r *Run) Queued() int { return max(len(r.requests)-MaxRequests, 0) }

// Waits reports whether the run can do nothing more until it is given a result.
func (r *Run) Waits() bool { return len(r.ready) == 0 }

// RequestOf returns what a branch waits for, or nil.
func (r *Run) RequestOf(name string) *effect.Request {
	if b := r.find(name); b != nil {
		return b.Request()
	}
	return nil
}

// Resume answers the request of a branch. The run must be one that Waits.
func (r *Run) Resume(name string, result effect.Result) {
	b := r.find(name)
	if at := slices.Index(r.requests, b.Request()); at >= 0 {
		r.requests = slices.Delete(r.requests, at, at+1)
	}
	r.session.CountStep()
	b.Resume(result)
	r.ready = append(r.ready, b)
}

// StartEarly starts a branch, or one that it lies in, ahead of its turn, and reports whether it did. The run must be one
// that Waits. That lets a retry or fork reuse an item's steps while those before it, which are done anew, hold every place.
func (r *Run) StartEarly(name string) bool {
	if name == "" {
		return false
	}
	parentName, fanOut, item := effect.SplitBranch(name)
	parent := r.find(parentName)
	if parent == nil {
		return r.StartEarly(parentName)
	}
	if fan := parent.FanOut(); fan == nil || fan.Number() != fanOut || !fan.CanStart(item-1) {
		return false
	}
	r.startItem(parent, item-1)
	return true
}

func (r *Run) find(name string) *branch {
	if name == "" {
		return r.main
	}
	parentName, fanOut, item := effect.SplitBranch(name)
	if parent := r.find(parentName); parent != nil && parent.FanOut() != nil && parent.FanOut().Number() == fanOut {
		return parent.started[item-1]
	}
	return nil
}

func (r *Run) startItem(parent *branch, index int) {
	b := &branch{Session: parent.FanOut().Start(index), parent: parent, index: index}
	parent.started[index] = b
	r.ready = append(r.ready, b)
}

// fill gives a free place in a fan-out to its next item, or joins it once none is left. Items
// start one at a time, so that those without effects run in order and only one of them takes memory.
func (r *Run) fill(b *branch) {
	switch fan := b.FanOut(); {
	case len(b.placed) < fan.Width && b.next < fan.Wanted:
		if fan.CanStart(b.next) {
			r.startItem(b, b.next)
		}
		if item := b.started[b.next]; item != nil {
			b.placed = append(b.placed, item)
			item.hasPlace = true
			r.offer(item)
		}
		b.next++
	case len(b.placed) == 0:
		b.started = nil
		fan.Join()
	default:
		r.rest()
	}
}

// rest takes the branch that has been working off the stack.
func (r *Run) rest() { r.ready = slices.Delete(r.ready, len(r.ready)-1, len(r.ready)) }

// offer lists the requests of a branch and of its items, if they are due.
func (r *Run) offer(b *branch) {
	if request := b.Request(); request != nil && b.isDue() {
		r.requests = append(r.requests, request)
	}
	for _, item := range b.placed {
		r.offer(item)
	}
}

// endItem takes the end of a branch other than the main line, and reports whether it succeeded.
func (r *Run) endItem(b *branch, exception *machine.Uncaught) bool {
	parent := b.parent
	succeeded := parent.FanOut().Settle(b.index, exception)
	delete(parent.started, b.index)
	parent.placed = slices.DeleteFunc(parent.placed, func(item *branch) bool { return item == b })
	if r.Waits() || r.ready[len(r.ready)-1] != parent {
		r.ready = append(r.ready, parent)
	}
	return succeeded
}
