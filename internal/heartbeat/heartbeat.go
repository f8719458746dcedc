// Package heartbeat shows Temporal that an activity's worker is alive, without ending the activity when Temporal is slow.
//
// The SDK's own heartbeats cancel an activity as soon as one of them is late, which would throw a paid call away.
// Here an activity is cancelled only when Temporal says so, or when its workflow has ended.
package heartbeat

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/internal/sleep"
)

// ErrLost says that Temporal no longer counts on the attempt. Another may have begun.
var ErrLost = errors.New("the attempt has timed out in Temporal, which makes another")

// ErrWorkflowEnded is the cause of the cancellation of an attempt whose workflow has closed.
var ErrWorkflowEnded = errors.New("the run has ended")

// Server is what an attempt asks of Temporal.
type Server interface {
	// Heartbeat has the errors of the client's RecordActivityHeartbeat.
	Heartbeat(ctx context.Context) error
	// Cancel has the SDK end the attempt's context, so that it reports the attempt as cancelled and not as failed.
	Cancel()
	// HasEnded reports whether the attempt's workflow is known to be closed.
	HasEnded(ctx context.Context) bool
}

// Attempt is a running attempt of an activity.
type Attempt struct {
	server  Server
	timeout time.Duration
	cancel  context.CancelCauseFunc

	lost     chan struct{}
	loseOnce sync.Once

	mutex sync.Mutex
	// confirmed is when the last heartbeat that Temporal accepted was sent.
	confirmed time.Time
}

// Watch heartbeats for an attempt that Temporal started at some time, until the returned context or ctx ends.
func (p *Pacer) Watch(ctx context.Context, server Server, started time.Time, timeout time.Duration) (context.Context, *Attempt) {
	ctx, cancel := context.WithCancelCause(ctx)
	a := &Attempt{server: server, timeout: timeout, cancel: cancel, lost: make(chan struct{}), confirmed: started}
	go a.watch(ctx, p)
	return ctx, a
}

// Stop ends the attempt's context with a cause, which may be nil.
func (a *Attempt) Stop(cause error) { a.cancel(cause) }

// Timeout is how long Temporal waits for a heartbeat.
func (a *Attempt) Timeout() time.Duration { return a.timeout }

// Lost is closed once Temporal is known to have given the attempt up. Its context goes on.
func (a *Attempt) Lost() <-chan struct{} { return a.lost }

func (a *Attempt) isLost() bool {
	select {
	case <-a.lost:
		return true
	default:
		return false
	}
}

// IsOverdue reports whether Temporal has given the attempt up, or soon may.
func (a *Attempt) IsOverdue() bool { return a.isLost() || a.silence() > a.timeout*2/3 }

// HasEnded reports whether the attempt's workflow is known to be closed.
func (a *Attempt) HasEnded(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, a.timeout)
	defer cancel()
	return a.server.HasEnded(ctx)
}

func (a *Attempt) silence() time.Duration {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return time.Since(a.confirmed)
}

// Confirm comes just before a call, and returns an error unless the attempt is still this worker's.
// A worker that was frozen or held up finds tasks in hand that others have done since.
func (a *Attempt) Confirm(ctx context.Context) error {
	for {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case a.isLost():
			return ErrLost
		case a.silence() < a.timeout/2:
			return nil
		}
		isAnswered := a.send(ctx)
		if !isAnswered {
			sleep.For(ctx, a.timeout/retriesPerTimeout)
		}
	}
}

// retriesPerTimeout is how often a heartbeat that fails is sent again before Temporal would time the attempt out.
const retriesPerTimeout = 10

func (a *Attempt) watch(ctx context.Context, pacer *Pacer) {
	for !a.isLost() {
		// The floor spaces the heartbeats that follow one that failed.
		pacer.await(ctx, max(a.timeout/2-a.silence(), a.timeout/retriesPerTimeout))
		if ctx.Err() != nil {
			return
		}
		a.send(ctx)
	}
	// Temporal tells a lost attempt of no cancellation.
	for ctx.Err() == nil {
		if a.HasEnded(ctx) {
			a.cancel(ErrWorkflowEnded)
		}
		pacer.await(ctx, a.timeout/2)
	}
}

// send sends one heartbeat, and reports whether Temporal answered.
func (a *Attempt) send(ctx context.Context) bool {
	// One that is on its way when the call ends may as well arrive.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), a.timeout)
	defer cancel()
	sent := time.Now()
	err := a.server.Heartbeat(ctx)
	_, isUnknown := errors.AsType[*serviceerror.NotFound](err)
	switch {
	case err == nil:
		a.confirm(sent)
	case isUnknown:
		a.loseOnce.Do(func() { close(a.lost) })
	case temporal.IsCanceledError(err), errors.Is(err, activity.ErrActivityPaused), errors.Is(err, activity.ErrActivityReset):
		a.server.Cancel()
		a.cancel(err)
	default:
		return false
	}
	return true
}

func (a *Attempt) confirm(sent time.Time) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if sent.After(a.confirmed) {
		a.confirmed = sent
	}
}
