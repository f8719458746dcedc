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
	// keepTurnFor lets a replay, whose steps follow at once, get to its end. Otherwise large runs could drop each other forever.
	keepTurnFor = 200 * time.Millisecond
)

// Pool gives a quarter of a worker's limit to machines that wait, dropping those
// that have waited longest, and lets only as many large ones work at once as fit in the rest.
type Pool struct {
	turns chan struct{}

	mutex                    sync.Mutex
	parked                   list.List
	parkedBytes, parkedLimit int64
	mostParked               int
	// byKey holds the leases of parked machines that outlive a workflow.
	byKey map[string]*Lease
}

// NewPool returns a pool of so many bytes, in which at most so many machines wait.
func NewPool(limit int64, mostParked int) *Pool {
	return &Pool{turns: make(chan struct{}, max(1, limit/4*3/largeRunBytes)), parkedLimit: limit / 4, mostParked: mostParked, byKey: map[string]*Lease{}}
}

// Lease is one machine's share of a Pool. Its fields are guarded by the pool's mutex, since other runs and a timer reach them.
type Lease struct {
	*Pool
	key     string
	hasTurn bool
	machine *Machine
	bytes   int64
	// A parked machine has a place in the list, or else a timer that will give it one.
	place  *list.Element
	linger *time.Timer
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
	if !l.hasTurn {
		l.enlist()
		return
	}
	var linger *time.Timer
	linger = time.AfterFunc(keepTurnFor, func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		if l.linger == linger {
			l.enlist()
			l.endTurn()
		}
	})
	l.linger = linger
}

func (l *Lease) enlist() {
	l.place = l.parked.PushBack(l)
	l.parkedBytes = l.parkedBytes + l.bytes
	for (l.parkedBytes > l.parkedLimit || l.parked.Len() > l.mostParked) && l.parked.Front() != l.place {
		l.parked.Front().Value.(*Lease).unpark()
	}
}

func (l *Lease) unpark() *Machine {
	if l.place != nil {
		l.parked.Remove(l.place)
		l.parkedBytes -= l.bytes
	}
	if l.byKey[l.key] == l {
		delete(l.byKey, l.key)
	}
	machine := l.machine
	l.machine = nil
	l.place = nil
	l.linger = nil
	return machine
}

// Take returns the parked machine, or nil if it was dropped to make room, or is large and no turn came in time.
func (l *Lease) Take(wait time.Duration) *Machine {
	l.mutex.Lock()
	needsTurn := l.place != nil && l.bytes > term.LargeFootprint
	l.linger = nil
	l.mutex.Unlock()
	// It stays in the list while it waits, where it is counted and can be dropped.
	if needsTurn && !l.Grow(wait) {
		l.Release()
		return nil
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.unpark()
}

// Grow waits for a turn to work with much memory, and reports whether it came in time.
func (l *Lease) Grow(wait time.Duration) bool {
	l.mutex.Lock()
	hasTurn := l.hasTurn
	l.mutex.Unlock()
	if hasTurn {
		return true
	}
	select {
	case l.turns <- struct{}{}:
	case <-time.After(wait):
		return false
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.hasTurn = true
	return true
}

func (l *Lease) endTurn() {
	if l.hasTurn {
		l.hasTurn = false
		<-l.turns
	}
}

// Release drops the machine, and ends any turn.
func (l *Lease) Release() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.unpark()
	l.endTurn()
}
