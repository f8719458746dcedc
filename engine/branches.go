package engine

import (
	"slices"

	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/machine"
)

// This file schedules the branches of a run. The schedule depends only on the order of the results, so a journal
// replays it.

// MaxRequests is how many effects a run has in progress at once, over all its fan-outs.
const MaxRequests = 200

// branch is the run's main line, or one item of a fan-out.
type branch struct {
	*dml.Session
	parent *branch
	index  int
	// hasSlot says that it holds one of its fan-out's Width slots. Only a branch that StartEarly started may lack one.
	hasSlot bool

	// While it fans out, started holds its unfinished items by index, active those that hold a slot, and next the
	// index of the item that gets the next free slot.
	started map[int]*branch
	active  []*branch
	next    int
}

// mayRequest reports whether the branch and all its ancestors hold slots. Until then its request is held back.
func (b *branch) mayRequest() bool { return b == nil || b.hasSlot && b.parent.mayRequest() }

// Requests returns the effects that the run waits for, oldest first. No two are of one branch.
func (r *Run) Requests() []*effect.Request {
	return slices.Clone(r.requests[:min(len(r.requests), MaxRequests)])
}

// Queued returns how many effects wait beyond MaxRequests. They enter Requests before any later one.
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

// StartEarly starts a branch, or an ancestor of it, before it has a slot, and reports whether it did. Call it only
// while the run Waits. A retry or fork can so reuse an item's steps while earlier items, which run again, hold
// every slot.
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

// fillSlot gives a free slot of a fan-out to its next item, or joins the fan-out once all have ended. Items start
// one at a time, so those without effects run in order and only one of them takes memory.
func (r *Run) fillSlot(b *branch) {
	switch fan := b.FanOut(); {
	case len(b.active) < fan.Width && b.next < fan.Needed:
		if fan.CanStart(b.next) {
			r.startItem(b, b.next)
		}
		if item := b.started[b.next]; item != nil {
			b.active = append(b.active, item)
			item.hasSlot = true
			r.listRequests(item)
		}
		b.next++
	case len(b.active) == 0:
		b.started = nil
		fan.Join()
	default:
		r.popReady()
	}
}

// popReady takes the branch that has been working off the stack.
func (r *Run) popReady() { r.ready = slices.Delete(r.ready, len(r.ready)-1, len(r.ready)) }

// listRequests adds to Requests those of a branch and of its items, if they hold slots.
func (r *Run) listRequests(b *branch) {
	if request := b.Request(); request != nil && b.mayRequest() {
		r.requests = append(r.requests, request)
	}
	for _, item := range b.active {
		r.listRequests(item)
	}
}

// endItem records the end of a branch other than the main line, and reports whether it succeeded.
func (r *Run) endItem(b *branch, exception *machine.Uncaught) bool {
	parent := b.parent
	succeeded := parent.FanOut().EndItem(b.index, exception)
	delete(parent.started, b.index)
	parent.active = slices.DeleteFunc(parent.active, func(item *branch) bool { return item == b })
	if r.Waits() || r.ready[len(r.ready)-1] != parent {
		r.ready = append(r.ready, parent)
	}
	return succeeded
}
