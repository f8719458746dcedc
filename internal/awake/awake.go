// Package awake has time limits that leave out the time for which the process was frozen.
//
// An ordinary timer fires as soon as a frozen process goes on, ahead of the reply that has been waiting for it.
// The call would then fail, and be made again.
package awake

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// step is the most that a freeze counts for.
const step = 500 * time.Millisecond

// Limit ends a context once the process has run for some time.
type Limit struct {
	length time.Duration
	// restarted says that Restart was called in the current step.
	restarted atomic.Bool
	cancel    context.CancelCauseFunc
	isOver    atomic.Bool
}

// WithLimit returns a context that ends with the cause, or if that is nil with context.DeadlineExceeded. Stop the limit when done.
func WithLimit(parent context.Context, length time.Duration, cause error) (context.Context, *Limit) {
	if cause == nil {
		cause = context.DeadlineExceeded
	}
	ctx, cancel := context.WithCancelCause(parent)
	limit := &Limit{length: length, cancel: cancel}
	go limit.run(ctx, cause, time.After)
	return limitedContext{Context: ctx, limit: limit, cause: cause}, limit
}

// Restart gives the limit its whole length again.
func (l *Limit) Restart() { l.restarted.Store(true) }

// Stop ends the context.
func (l *Limit) Stop() { l.cancel(nil) }

func (l *Limit) run(ctx context.Context, cause error, after func(time.Duration) <-chan time.Time) {
	// A restart counts from the end of its step, so a short limit needs short steps.
	longestStep := min(step, l.length/10+1)
	for left := l.length; left > 0; {
		length := min(left, longestStep)
		select {
		case <-after(length):
		case <-ctx.Done():
			return
		}
		left -= length
		wasRestarted := l.restarted.Swap(false)
		if wasRestarted {
			left = l.length
		}
	}
	l.isOver.Store(true)
	l.cancel(cause)
}

// limitedContext reports the end of its limit as a context with a deadline does.
type limitedContext struct {
	context.Context
	limit *Limit
	cause error
}

func (c limitedContext) Err() error {
	if c.limit.isOver.Load() && errors.Is(context.Cause(c.Context), c.cause) {
		return context.DeadlineExceeded
	}
	return c.Context.Err()
}
