package attempt

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/calls"
	"github.com/durableclause/durableclause/internal/heartbeat"
)

// Tracker follows the long attempts of one worker.
type Tracker struct {
	Calls *calls.Table
	// HandBack is closed when a stopping worker has waited long enough for its calls.
	HandBack <-chan struct{}

	pacer heartbeat.Pacer
}

var errHandedBack = temporal.NewApplicationErrorWithOptions("the worker stopped before the call had ended", api.HandedBackType,
	temporal.ApplicationErrorOptions{NextRetryDelay: time.Millisecond, Category: temporal.ApplicationErrorCategoryBenign})

type heartbeatKey struct{}

// Begin sends heartbeats until end, which must be deferred with the activity's error. The context ends if the worker
// hands its calls back. Temporal then gives the call to another at once, without waiting for a heartbeat to be missed.
func (t *Tracker) Begin(ctx context.Context) (_ context.Context, end func(*error)) {
	beating, attempt := heartbeat.Start[struct{}](ctx, &t.pacer, nil)
	select {
	case <-t.HandBack:
		// It must not get as far as sending a call.
		attempt.Stop(errHandedBack)
	default:
		go t.stopOnHandBack(beating, attempt)
	}
	return context.WithValue(beating, heartbeatKey{}, attempt), func(err *error) {
		defer attempt.Stop(nil)
		if cause := recover(); cause != nil {
			activity.GetLogger(ctx).Error("an activity panicked", "cause", cause, "stack", string(debug.Stack()))
			*err = temporal.NewNonRetryableApplicationError(api.PanicMessage(fmt.Sprint(cause)), api.PanicType, nil)
		}
		if errors.Is(*err, context.Canceled) && IsHandedBack(beating) {
			*err = errHandedBack
		}
	}
}

func (t *Tracker) stopOnHandBack(ctx context.Context, attempt *heartbeat.Attempt) {
	select {
	case <-t.HandBack:
		attempt.Stop(errHandedBack)
	case <-ctx.Done():
	}
}

// IsHandedBack reports whether a context from Begin has ended because the worker is stopping.
func IsHandedBack(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errHandedBack) }

// heartbeatOf takes a context from Begin.
func heartbeatOf(ctx context.Context) *heartbeat.Attempt {
	return ctx.Value(heartbeatKey{}).(*heartbeat.Attempt)
}

// ConfirmHeld comes just before a call, and returns an error unless the attempt is still this worker's. It takes a context from Begin.
func ConfirmHeld(ctx context.Context) error { return heartbeatOf(ctx).Confirm(ctx) }

// IsSuperseded reports whether an attempt ended because another has replaced it. It must leave that one's record alone.
func IsSuperseded(err error) bool { return errors.Is(err, heartbeat.ErrLost) }
