package limits

import (
	"context"
	"sync"
	"time"
)

// queue is what one worker knows of one model's queue.
type queue struct {
	model string
	// name is that of the task queue, and the id of the gate.
	name  string
	limit Limit
	// refresh has the gate read now.
	refresh chan struct{}

	mutex sync.Mutex
	// changed is closed and replaced at each change.
	changed chan struct{}
	pace    pace
	// gateRead says that the gate has been read once, and open that it was running at the last reading.
	gateRead, open bool
	// served is the limit of the worker that serves the queue.
	served      Limit
	neededUntil time.Time
	// pauseUnsent says that the gate has yet to hear of the pause.
	pauseUnsent bool
	// slots and admitted are a dispatcher's. They outlast it, since its calls go on if Temporal has the queue served anew.
	slots, admitted int
}

func newQueue(model, name string, limit Limit) *queue {
	return &queue{model: model, name: name, limit: limit, refresh: make(chan struct{}, 1), changed: make(chan struct{})}
}

// change runs edit under the lock, and wakes those that await something.
func (q *queue) change(edit func(now time.Time)) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	edit(time.Now())
	close(q.changed)
	q.changed = make(chan struct{})
}

// await runs try under the lock until it succeeds: at each change, and after the time that it names, if any.
func (q *queue) await(ctx context.Context, try func(now time.Time) (done bool, again time.Duration)) error {
	for {
		q.mutex.Lock()
		done, again := try(time.Now())
		changed := q.changed
		q.mutex.Unlock()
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

func (q *queue) refreshNow() {
	select {
	case q.refresh <- struct{}{}:
	default:
	}
}

// need has the gate kept open for a while, so that one which closes just as a call arrives is opened again. It needs the lock.
func (q *queue) need(now time.Time) { q.neededUntil = now.Add(idleFor / 2) }

// Redirect sends a call to wait in its model's queue.
type Redirect struct {
	Queue string
	// Reason is for a watcher, and Pause is how long no call will start.
	Reason string
	Pause  time.Duration
}

// redirect needs the lock.
func (q *queue) redirect(now time.Time) *Redirect {
	redirect := &Redirect{Queue: q.name, Reason: "the provider asked for fewer calls", Pause: max(q.pace.PausedUntil.Sub(now), 0)}
	for _, limit := range []Limit{q.limit, q.served} {
		if limit != (Limit{}) && redirect.Pause == 0 {
			redirect.Reason = "the limit is " + limit.String()
		}
	}
	return redirect
}

// route returns nil for a call that need not wait in the queue. For any other, it first has the gate opened.
func (q *queue) route(ctx context.Context) (redirect *Redirect, err error) {
	err = q.await(ctx, func(now time.Time) (bool, time.Duration) {
		if q.limit == (Limit{}) && q.served == (Limit{}) && now.After(q.pace.Recovered) {
			redirect = nil
			return q.gateRead, 0
		}
		if !q.open && now.After(q.neededUntil) {
			q.refreshNow()
		}
		q.need(now)
		redirect = q.redirect(now)
		return q.open, 0
	})
	return redirect, err
}

// refuse takes in a 429. The gate need not hear of one that was met in the queue, whose server this worker is.
func (q *queue) refuse(retryAfter time.Duration, inQueue bool) {
	q.change(func(now time.Time) {
		if !inQueue {
			if now.After(q.pace.PausedUntil) {
				q.refreshNow()
			}
			q.need(now)
			q.pauseUnsent = true
		}
		q.pace.pause(now, now.Add(max(retryAfter, shortestPause)), q.limit)
	})
}
