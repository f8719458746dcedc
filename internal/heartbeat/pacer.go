package heartbeat

import (
	"context"
	"sync"
	"time"

	"github.com/durableclause/durableclause/internal/sleep"
)

const (
	// usualInterval is how soon a call learns of a cancellation, unless its worker has more than a few.
	usualInterval = 2 * time.Second
	// mostPerSecond bounds the heartbeats that a worker sends sooner than it must. Each is a write to Temporal's
	// database and an Action on its bill, and a fleet has many workers.
	mostPerSecond = 4
)

// Pacer spreads the heartbeats of one worker's attempts. Its zero value is ready.
type Pacer struct {
	mutex sync.Mutex
	// next is the earliest time that has not been given to a heartbeat.
	next time.Time
}

// await waits for an attempt's turn, but no longer than it can afford.
func (p *Pacer) await(ctx context.Context, longest time.Duration) {
	deadline := time.Now().Add(longest)
	sleep.For(ctx, min(usualInterval, longest))
	if ctx.Err() == nil {
		sleep.For(ctx, time.Until(p.reserve(deadline)))
	}
}

func (p *Pacer) reserve(deadline time.Time) time.Time {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	turn := time.Now()
	if p.next.After(turn) {
		turn = p.next
	}
	if turn.After(deadline) {
		return deadline
	}
	p.next = turn.Add(time.Second / mostPerSecond)
	return turn
}
