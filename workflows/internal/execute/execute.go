// Package execute has what all our workflows need to start activities, wait, and read failures.
package execute

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
)

const (
	// QuickHeartbeat is how soon the death of a worker is noticed in an activity that costs nothing to repeat.
	QuickHeartbeat = 7 * time.Second
	// AfterWorkerDeath bounds the wait before a retry for which the activity could name no delay of its own.
	AfterWorkerDeath = 2 * time.Second
)

// UntilItWorks returns the policy for activities that fail only while the blob store does.
func UntilItWorks() *temporal.RetryPolicy { return &temporal.RetryPolicy{MaximumInterval: time.Minute} }

// Local prepares ctx for a local activity.
func Local(ctx workflow.Context, summary string) workflow.Context {
	return workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		StartToCloseTimeout:    20 * time.Minute,
		ScheduleToCloseTimeout: 365 * 24 * time.Hour,
		RetryPolicy:            UntilItWorks(),
		Summary:                summary,
	})
}

// LocalOnce is Local for one whose caller has another way to go if it fails or takes long.
func LocalOnce(ctx workflow.Context, summary string) workflow.Context {
	return workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		StartToCloseTimeout: time.Minute,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: 1},
		Summary:             summary,
	})
}

// HasChange reports whether the history goes by a change to the workflow's code. One that began before the change does not.
func HasChange(ctx workflow.Context, change string) bool {
	return workflow.GetVersion(ctx, change, workflow.DefaultVersion, 1) == 1
}

// AwaitEvenIfCancelled waits for something that a cancellation will bring about too.
func AwaitEvenIfCancelled(ctx workflow.Context, holds func() bool) {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	_ = workflow.Await(ctx, holds) // Only a cancellation is an error.
}

// ErrGone is the error of a signal to a workflow that has ended.
var ErrGone = errors.New("the workflow has ended")

// Signal sends one to another workflow. Its error is ErrGone, or that of a cancellation.
func Signal[T any](ctx workflow.Context, id, name string, value T) error {
	for {
		err := workflow.SignalExternalWorkflow(ctx, id, "", name, value).Get(ctx, nil)
		if err == nil {
			return nil
		}
		if _, isGone := errors.AsType[*temporal.UnknownExternalWorkflowExecutionError](err); isGone {
			return ErrGone
		}
		// Its history is full of signals, and it is about to roll over.
		if err := workflow.Sleep(ctx, 5*time.Second); err != nil {
			return err
		}
	}
}

// Drain takes the signals that have come, without waiting. It drops one that does not decode.
func Drain[T any](signals workflow.ReceiveChannel, take func(T)) {
	DrainOrReject(signals, take, func(string) {})
}

// DrainOrReject is Drain for signals that a person may have typed. It gives reject the reason why one does not decode.
func DrainOrReject[T any](signals workflow.ReceiveChannel, take func(T), reject func(why string)) {
	for {
		var signal decoded[T]
		if !signals.ReceiveAsync(&signal) {
			return
		}
		if signal.err != nil {
			reject(api.ExplainJSON("its data", signal.err))
		} else {
			take(signal.value)
		}
	}
}

// decoded keeps the error of JSON that does not decode, which the SDK would only log.
type decoded[T any] struct {
	value T
	err   error
}

func (d *decoded[T]) UnmarshalJSON(data []byte) error {
	d.err = json.Unmarshal(data, &d.value)
	return nil
}

// AsRole runs an activity on a worker that has a role. It returns the ended activity, and how many attempts failed on workers without the role.
//
// A worker whose own roles include it uses the run's queue, where Temporal hands it the activity without a poll.
// A replay does not compare queues, so workers may differ in that.
func AsRole(ctx workflow.Context, own []api.Role, role api.Role, start func(ctx workflow.Context, failed int) workflow.Future) (_ workflow.Future, failed int) {
	roleQueue := workflow.WithTaskQueue(ctx, role.Queue(workflow.GetInfo(ctx).TaskQueueName))
	where := roleQueue
	if slices.Contains(own, role) {
		where = ctx
	}
	for {
		ended := start(where, failed)
		refusal, ok := errors.AsType[*temporal.ApplicationError](ended.Get(ctx, nil))
		if !ok || refusal.Type() != api.WrongRoleType {
			return ended, failed
		}
		var attempts int
		if refusal.Details(&attempts) == nil {
			failed += attempts
		}
		where = roleQueue
	}
}
