package limits

import (
	"context"
	"time"

	"go.temporal.io/sdk/worker"
)

const (
	// fetchAhead is how early a call leaves the line. Until then, one of higher priority can still pass it.
	fetchAhead = 250 * time.Millisecond
	// A call that has left the line and would wait longer, because a pause has begun since, goes back to it.
	longestWait = time.Second
	// idleFor is how long a line is served after its last call.
	idleFor = time.Minute
)

// desk counts the calls of a line while this worker serves it. As the supplier of the slots
// that the line is polled with, it takes a call from Temporal only when that call can start.
type desk struct {
	*line
	// The line's lock guards these.
	nextStart time.Time
	busyUntil time.Time
}

// deskKey finds the desk in the context of an activity that came through the line.
type deskKey struct{}

// ReserveSlot waits until there is a place, and the calls that were fetched earlier leave a start that is near.
func (d *desk) ReserveSlot(ctx context.Context, _ worker.SlotReservationInfo) (*worker.SlotPermit, error) {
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
func (d *desk) TryReserveSlot(worker.SlotReservationInfo) *worker.SlotPermit { return nil }

func (d *desk) MarkSlotUsed(worker.SlotMarkUsedInfo) {}

func (d *desk) ReleaseSlot(worker.SlotReleaseInfo) { d.change(func(time.Time) { d.slots-- }) }

func (d *desk) MaxSlots() int { return d.limit.CallsAtOnce }

// admit waits for a fetched call's start. Unless it returns a detour or an error, the call must leave.
func (d *desk) admit(ctx context.Context) (detour *Detour, err error) {
	var start time.Time
	d.change(func(now time.Time) {
		start = latest(now, d.nextStart, d.pace.PausedUntil)
		if start.Sub(now) > longestWait {
			detour = d.detour(now)
			return
		}
		d.admitted++
		d.nextStart = start.Add(d.pace.gap(start, d.limit))
	})
	if detour != nil {
		return detour, nil
	}
	err = d.await(ctx, func(now time.Time) (bool, time.Duration) {
		if d.pace.PausedUntil.After(start) {
			detour = d.detour(now)
		}
		return detour != nil || !now.Before(start), start.Sub(now)
	})
	if detour != nil || err != nil {
		d.leave()
	}
	return detour, err
}

func (d *desk) leave() {
	d.change(func(now time.Time) {
		d.admitted--
		d.busyUntil = latest(d.busyUntil, now)
	})
}

func (d *desk) expect(after time.Duration) {
	d.change(func(now time.Time) { d.busyUntil = latest(d.busyUntil, now.Add(after)) })
}

// report returns what other workers need to know, and whether a call could have started for a good while and none did.
func (d *desk) report() (_ status, idle bool) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return status{d.limit, d.pace}, d.admitted == 0 && time.Since(latest(d.busyUntil, d.nextStart, d.pace.PausedUntil)) > idleFor
}
