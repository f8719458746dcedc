package activities

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
)

// HeartbeatEvery is how often a running activity shows that its worker is alive, and learns of a cancellation.
const HeartbeatEvery = time.Second

// HandedBackType is the type of the error of an attempt that a stopping worker cut off.
const HandedBackType = "handed_back"

var errHandedBack = temporal.NewApplicationErrorWithOptions("the worker stopped before the call had ended", HandedBackType,
	temporal.ApplicationErrorOptions{NextRetryDelay: time.Millisecond, Category: temporal.ApplicationErrorCategoryBenign})

// begin publishes a step's events, and heartbeats until end is called with the activity's error. The context ends if the
// worker hands its calls back, and Temporal then gives the call to another at once, without waiting for a heartbeat to be missed.
func (a *Activities) begin(attempt context.Context, step Step) (_ context.Context, end func(*error)) {
	a.publish(step.Events.unpack(attempt)...)
	ctx, cancel := context.WithCancelCause(attempt)
	go func() {
		ticker := time.NewTicker(HeartbeatEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				activity.RecordHeartbeat(attempt)
			case <-a.HandBack:
				cancel(errHandedBack)
				return
			case <-ctx.Done():
				return
			}
		}
	}()
	return ctx, func(err *error) {
		if errors.Is(*err, context.Canceled) && errors.Is(context.Cause(ctx), errHandedBack) {
			*err = errHandedBack
		}
		cancel(nil)
	}
}

// surelyHeld is well within the time that Temporal waits for a heartbeat.
const surelyHeld = 3 * HeartbeatEvery

// confirmHeld comes just before a call, and returns an error unless the attempt is still this worker's.
// A worker that was frozen or held up finds tasks in hand that others have done since.
func confirmHeld(ctx context.Context) error {
	info := activity.GetInfo(ctx)
	// A reply that took long says nothing of now.
	for asked := info.StartedTime; time.Since(asked) > surelyHeld; {
		asked = time.Now()
		// activity.RecordHeartbeat may only note the heartbeat for later.
		if err := activity.GetClient(ctx).RecordActivityHeartbeat(ctx, info.TaskToken); err != nil {
			return fmt.Errorf("the call was not made, since Temporal may have given it to another worker: %w", err)
		}
	}
	return nil
}
