package awake

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

// These tests run on synctest's clock.

func TestALimitEndsItsContextLikeADeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cause := errors.New("too slow")
		began := time.Now()
		ctx, limit := WithLimit(t.Context(), time.Minute, cause)
		time.Sleep(30*time.Second - time.Millisecond)
		limit.Restart()
		<-ctx.Done()
		if took := time.Since(began); took != 90*time.Second || !errors.Is(ctx.Err(), context.DeadlineExceeded) || !errors.Is(context.Cause(ctx), cause) {
			t.Errorf("it ended after %s with %v and %v", took, ctx.Err(), context.Cause(ctx))
		}
	})
}

func TestAStoppedLimitIsACancellation(t *testing.T) {
	ctx, limit := WithLimit(t.Context(), time.Hour, nil)
	limit.Stop()
	if !errors.Is(ctx.Err(), context.Canceled) {
		t.Errorf("got %v", ctx.Err())
	}
}

func TestAFreezeDoesNotCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancelCause(t.Context())
		began := time.Now()
		thaw := began.Add(time.Hour)
		frozenAtFirst := func(length time.Duration) <-chan time.Time { return time.After(max(length, time.Until(thaw))) }
		limit := &Limit{length: time.Minute, cancel: cancel}
		limit.run(ctx, nil, frozenAtFirst)
		if took := time.Since(thaw); took != time.Minute-step {
			t.Errorf("it ended %s after the freeze", took)
		}
	})
}
