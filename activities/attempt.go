package activities

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/heartbeat"
)

var errHandedBack = temporal.NewApplicationErrorWithOptions("the worker stopped before the call had ended", api.HandedBackType,
	temporal.ApplicationErrorOptions{NextRetryDelay: time.Millisecond, Category: temporal.ApplicationErrorCategoryBenign})

type attemptKey struct{}

// begin publishes a step's events, and heartbeats until end is deferred with the activity's error. The context ends if the
// worker hands its calls back, and Temporal then gives the call to another at once, without waiting for a heartbeat to be missed.
func (a *Activities) begin(ctx context.Context, step api.Step) (_ context.Context, end func(*error)) {
	a.publish(step.Events.Unpack(runID(ctx))...)
	beating, attempt := heartbeat.Start[struct{}](ctx, a.Heartbeats, nil)
	select {
	case <-a.HandBack:
		// It must not get as far as sending a call.
		attempt.Stop(errHandedBack)
	default:
		go a.handBackWhenTold(beating, attempt)
	}
	return context.WithValue(beating, attemptKey{}, attempt), func(err *error) {
		defer attempt.Stop(nil)
		if cause := recover(); cause != nil {
			activity.GetLogger(ctx).Error("an activity panicked", "cause", cause, "stack", string(debug.Stack()))
			*err = temporal.NewNonRetryableApplicationError(api.PanicMessage(fmt.Sprint(cause)), api.PanicType, nil)
		}
		if errors.Is(*err, context.Canceled) && isHandedBack(beating) {
			*err = errHandedBack
		}
	}
}

func (a *Activities) handBackWhenTold(ctx context.Context, attempt *heartbeat.Attempt) {
	select {
	case <-a.HandBack:
		attempt.Stop(errHandedBack)
	case <-ctx.Done():
	}
}

func isHandedBack(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errHandedBack) }

// attemptOf takes a context from begin.
func attemptOf(ctx context.Context) *heartbeat.Attempt {
	return ctx.Value(attemptKey{}).(*heartbeat.Attempt)
}

// confirmHeld comes just before a call, and returns an error unless the attempt is still this worker's.
func confirmHeld(ctx context.Context) error { return attemptOf(ctx).Confirm(ctx) }
