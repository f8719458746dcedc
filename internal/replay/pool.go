package replay

import (
	"container/list"
	"sync"
	"time"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/term"
)

const (
	// largeRunBytes is the most that one working run needs: its limit, what it allocates before that is noticed, and the counting itself.
	largeRunBytes = 3 * engine.DefaultMemory
	// keepSlotFor lets a replay, whose steps follow at once, get to its end. Otherwise large runs could drop each other forever.
	keepSlotFor = 200 * time.Millisecond
)

// Pool gives a quarter of a worker's limit to machines that wait, dropping those
// that have waited longest, and lets only as many large ones work at once as fit in the rest.
type Pool struct {
	largeSlots chan struct{}

	mutex                    sync.Mutex
	parked                   list.List
	parkedBytes, parkedLimit int64
	mostParked               int
	// byKey holds the leases of parked machines that outlive a workflow.
	byKey map[string]*Lease
}

// NewPool returns a pool of so many bytes, in which at most so many machines wait.
func NewPool(limit int64, mostParked int) *Pool {
	return &Pool{
		largeSlots:  make(chan struct{}, max(1, limit/4*3/largeRunBytes)),
		parkedLimit: limit / 4,
		mostParked:  mostParked,
		byKey:       map[string]*Lease{},
	}
}

// Lease is one machine's share of a Pool. Its fields are guarded by the pool's mutex, since other runs and a timer reach them.
type Lease struct {
	*Pool
	key     string
	hasSlot bool
	machine *Machine
	bytes   int64
	// A parked machine is an element of the list, or else has a timer that will make it one.
	element *list.Element
	timer   *time.Timer
}

// Lease returns, to one caller only, the lease last parked under a key, or else a new one. No lease is found by the empty key.
func (p *Pool) Lease(key string) *Lease {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	found := p.byKey[key]
	delete(p.byKey, key)
	if found == nil {
		found = &Lease{Pool: p, key: key}
	}
	return found
}

// Park hands the machine over while its run waits.
func (l *Lease) Park(machine *Machine) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.key != "" {
		l.byKey[l.key] = l
	}
	l.machine = machine
	l.bytes = machine.run.Footprint()
	if !l.hasSlot {
		l.addToList()
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(keepSlotFor, func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		if l.timer == timer {
			l.addToList()
			l.freeSlot()
		}
	})
	l.timer = timer
}

func (l *Lease) addToList() {
	l.element = l.parked.PushBack(l)
	l.parkedBytes += l.bytes
	for (l.parkedBytes > l.parkedLimit || l.parked.Len() > l.mostParked) && l.parked.Front() != l.element {
		l.parked.Front().Value.(*Lease).unpark()
	}
}

func (l *Lease) unpark() *Machine {
	if l.element != nil {
		l.parked.Remove(l.element)
		l.parkedBytes -= l.bytes
	}
	if l.byKey[l.key] == l {
		delete(l.byKey, l.key)
	}
	machine := l.machine
	l.machine = nil
	l.element = nil
	l.timer = nil
	return machine
}

// Take returns the parked machine, or nil if it was dropped to make room, or is large and no slot came free in time.
func (l *Lease) Take(wait time.Duration) *Machine {
	l.mutex.Lock()
	needsSlot := l.element != nil && l.bytes > term.LargeFootprint
	l.timer = nil
	l.mutex.Unlock()
	// It stays in the list while it waits, where it is counted and can be dropped.
	if needsSlot && !l.Grow(wait) {
		l.Release()
		return nil
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.unpark()
}

// Grow waits for a slot to work with much memory, and reports whether one came free in time.
func (l *Lease) Grow(wait time.Duration) bool {
	l.mutex.Lock()
	hasSlot := l.hasSlot
	l.mutex.Unlock()
	if hasSlot {
		return true
	}
	select {
	case l.largeSlots <- struct{}{}:
	case <-time.After(wait):
		return false
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.hasSlot = true
	return true
}

func (l *Lease) freeSlot() {
	if l.hasSlot {
		l.hasSlot = false
		<-l.largeSlots
	}
}

// Release drops the machine, and frees any slot.
func (l *Lease) Release() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.unpark()
	l.freeSlot()
}
