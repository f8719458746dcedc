package limits

import (
	"context"
	"sync"
	"time"
)

// line is what one worker knows of one model's line.
type line struct {
	model string
	// name is that of the task queue, and the id of the gate.
	name  string
	limit Limit
	// poke asks for a look at the gate now.
	poke chan struct{}

	mutex sync.Mutex
	// changed is closed and replaced at each change.
	changed chan struct{}
	pace    pace
	// looked says that the first look at the gate is over, and open that the last found it running.
	looked, open bool
	// served is the limit of the worker that serves the line.
	served      Limit
	neededUntil time.Time
	// untold says that the gate has yet to hear of the pause.
	untold bool
	// slots and admitted are a desk's. They outlast it, since its calls go on if Temporal has the line served anew.
	slots, admitted int
}

func newLine(model, name string, limit Limit) *line {
	return &line{model: model, name: name, limit: limit, poke: make(chan struct{}, 1), changed: make(chan struct{})}
}

// change runs edit under the lock, and wakes those that await something.
func (l *line) change(edit func(now time.Time)) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	edit(time.Now())
	close(l.changed)
	l.changed = make(chan struct{})
}

// await runs try under the lock until it succeeds: at each change, and after the time that it names, if any.
func (l *line) await(ctx context.Context, try func(now time.Time) (done bool, again time.Duration)) error {
	for {
		l.mutex.Lock()
		done, again := try(time.Now())
		changed := l.changed
		l.mutex.Unlock()
		if done {
			return nil
		}
		var due <-chan time.Time
		if again > 0 {
			due = time.After(again)
		}
		select {
		case <-changed:
		case <-due:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (l *line) lookNow() {
	select {
	case l.poke <- struct{}{}:
	default:
	}
}

// need has the gate kept open for a while, so that one which closes just as a call arrives is opened again. It needs the lock.
func (l *line) need(now time.Time) { l.neededUntil = now.Add(idleFor / 2) }

// Detour sends a call to wait in its model's line.
type Detour struct {
	Queue string
	// Reason is for a watcher, and Pause is how long no call will start.
	Reason string
	Pause  time.Duration
}

// detour needs the lock.
func (l *line) detour(now time.Time) *Detour {
	detour := &Detour{Queue: l.name, Reason: "the provider asked for fewer calls", Pause: max(l.pace.PausedUntil.Sub(now), 0)}
	for _, limit := range []Limit{l.limit, l.served} {
		if limit != (Limit{}) && detour.Pause == 0 {
			detour.Reason = "the limit is " + limit.String()
		}
	}
	return detour
}

// route returns nil for a call that need not wait in the line. For any other, it first has the gate opened.
func (l *line) route(ctx context.Context) (detour *Detour, err error) {
	err = l.await(ctx, func(now time.Time) (bool, time.Duration) {
		if l.limit == (Limit{}) && l.served == (Limit{}) && now.After(l.pace.Recovered) {
			detour = nil
			return l.looked, 0
		}
		if !l.open && now.After(l.neededUntil) {
			l.lookNow()
		}
		l.need(now)
		detour = l.detour(now)
		return l.open, 0
	})
	return detour, err
}

// refuse takes in a 429. The gate need not hear of one that was met in the line, whose server this worker is.
func (l *line) refuse(retryAfter time.Duration, inLine bool) {
	l.change(func(now time.Time) {
		if !inLine {
			if now.After(l.pace.PausedUntil) {
				l.lookNow()
			}
			l.need(now)
			l.untold = true
		}
		l.pace.pause(now, now.Add(max(retryAfter, shortestPause)), l.limit)
	})
}
