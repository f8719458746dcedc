package limits

import (
	"context"
	"time"

	"go.temporal.io/sdk/worker"
)

const (
	// fetchAhead is how early a call leaves the queue. Until then, one of higher priority can still pass it.
	fetchAhead = 250 * time.Millisecond
	// A call that has left the queue and would wait longer, because a pause has begun since, goes back to it.
	longestWait = time.Second
	// idleFor is how long a queue is served after its last call.
	idleFor = time.Minute
)

// dispatcher counts the calls of a queue while this worker serves it. As the supplier of the slots
// that the queue is polled with, it takes a call from Temporal only when that call can start.
type dispatcher struct {
	*queue
	// The queue's lock guards these.
	nextStart time.Time
	busyUntil time.Time
}

// dispatcherKey finds the dispatcher in the context of an activity that came through the queue.
type dispatcherKey struct{}

// ReserveSlot waits until a slot is free, and the call could start soon after those that were fetched before it.
func (d *dispatcher) ReserveSlot(ctx context.Context, _ worker.SlotReservationInfo) (*worker.SlotPermit, error) {
	err := d.await(ctx, func(now time.Time) (bool, time.Duration) {
		if d.limit.CallsAtOnce > 0 && d.slots >= d.limit.CallsAtOnce {
			return false, 0
		}
		start := latest(now, d.nextStart, d.pace.PausedUntil)
		if early := start.Sub(now) + time.Duration(d.slots-d.admitted)*d.pace.gap(start, d.limit) - fetchAhead; early > 0 {
			return false, max(early, fetchAhead/10)
		}
		d.slots++
		return true, 0
	})
	if err != nil {
		return nil, err
	}
	return &worker.SlotPermit{}, nil
}

// TryReserveSlot refuses, since an eager activity would pass those that wait.
func (d *dispatcher) TryReserveSlot(worker.SlotReservationInfo) *worker.SlotPermit { return nil }

func (d *dispatcher) MarkSlotUsed(worker.SlotMarkUsedInfo) {}

func (d *dispatcher) ReleaseSlot(worker.SlotReleaseInfo) { d.change(func(time.Time) { d.slots-- }) }

func (d *dispatcher) MaxSlots() int { return d.limit.CallsAtOnce }

// admit waits for a fetched call's start. Unless it returns a redirect or an error, the call must leave.
func (d *dispatcher) admit(ctx context.Context) (redirect *Redirect, err error) {
	var start time.Time
	d.change(func(now time.Time) {
		start = latest(now, d.nextStart, d.pace.PausedUntil)
		if start.Sub(now) > longestWait {
			redirect = d.redirect(now)
			return
		}
		d.admitted++
		d.nextStart = start.Add(d.pace.gap(start, d.limit))
	})
	if redirect != nil {
		return redirect, nil
	}
	err = d.await(ctx, func(now time.Time) (bool, time.Duration) {
		if d.pace.PausedUntil.After(start) {
			redirect = d.redirect(now)
		}
		return redirect != nil || !now.Before(start), start.Sub(now)
	})
	if redirect != nil || err != nil {
		d.leave()
	}
	return redirect, err
}

func (d *dispatcher) leave() {
	d.change(func(now time.Time) {
		d.admitted--
		d.busyUntil = latest(d.busyUntil, now)
	})
}

func (d *dispatcher) expect(after time.Duration) {
	d.change(func(now time.Time) { d.busyUntil = latest(d.busyUntil, now.Add(after)) })
}

// report returns what other workers need to know, and whether a call could have started for a good while and none did.
func (d *dispatcher) report() (_ status, idle bool) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return status{Limit: d.limit, Pace: d.pace}, d.admitted == 0 && time.Since(latest(d.busyUntil, d.nextStart, d.pace.PausedUntil)) > idleFor
}
