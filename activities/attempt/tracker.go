package attempt

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/calls"
	"github.com/durableclause/durableclause/internal/heartbeat"
	"github.com/durableclause/durableclause/internal/storage/blob"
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

func callKey(ctx context.Context, id api.CallID) calls.Key {
	execution := activity.GetInfo(ctx).WorkflowExecution
	name := fmt.Appendf(nil, "%q %d %q %d %t", execution.RunID, id.Step, id.Fingerprint, id.After, id.IsApproved)
	return calls.Key{Run: execution.ID, Name: "call-" + blob.Hash(name)[:32]}
}

// HoldCall gives this attempt the call to make. It returns only a record if an earlier attempt has the
// result, or if one was lost during the call and repeatsLost is false. It takes a context from Begin.
func (t *Tracker) HoldCall(ctx context.Context, step api.Step, id api.CallID, repeatsLost bool) (*calls.Call, calls.Record, error) {
	mayHaveRecord := Number(ctx, step) != step.After+1
	for {
		if mayHaveRecord {
			record, err := t.AwaitCall(ctx, id)
			if err != nil || record.State == calls.Done || record.State == calls.Running && !repeatsLost {
				return nil, record, err
			}
		}
		if call := t.Calls.Hold(ctx, heartbeatOf(ctx), callKey(ctx, id)); call != nil {
			return call, calls.Record{}, nil
		}
		mayHaveRecord = true
	}
}

// AwaitCall returns a call's record once no living worker is making the call. It takes a context from Begin.
func (t *Tracker) AwaitCall(ctx context.Context, id api.CallID) (calls.Record, error) {
	return t.Calls.Find(ctx, heartbeatOf(ctx), callKey(ctx, id))
}

// PeekCall returns a call's record as it is now.
func (t *Tracker) PeekCall(ctx context.Context, id api.CallID) (calls.Record, error) {
	return t.Calls.Peek(ctx, callKey(ctx, id))
}

// EndCall ends a call, and records its outcome for later attempts.
func EndCall[Outcome api.ModelOutcome | api.ToolOutcome](call *calls.Call, outcome Outcome) {
	result, _ := json.Marshal(outcome) // Temporal reports the same error.
	call.End(result)
}

// OutcomeOf returns what EndCall has recorded.
func OutcomeOf[Outcome api.ModelOutcome | api.ToolOutcome](record calls.Record) (outcome Outcome, err error) {
	err = json.Unmarshal(record.Result, &outcome)
	return outcome, err
}
