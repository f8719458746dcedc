// Package attempt has what the activities share: which attempt at which step this is, its heartbeats, its events, and the record of its call.
package attempt

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// Info identifies one attempt at a step, for traces.
type Info struct {
	Run string
	// Step and Number count from 1.
	Step, Number int
	// Traceparent names the span that it lies in, and is empty if the run is not traced.
	Traceparent string
}

// InfoOf returns that of an activity.
func InfoOf(ctx context.Context, step api.Step) Info {
	return Info{Run: WorkflowID(ctx), Step: step.Number, Number: Number(ctx, step), Traceparent: step.Traceparent}
}

// Number counts the attempts at a step from 1, those of its earlier activities included.
func Number(ctx context.Context, step api.Step) int {
	return step.EarlierAttempts + int(activity.GetInfo(ctx).Attempt)
}

// WorkflowID returns the id of the run or batch that an activity belongs to.
func WorkflowID(ctx context.Context) string { return activity.GetInfo(ctx).WorkflowExecution.ID }

// GiveUpIfLost keeps Temporal from retrying after a blob is found missing or damaged.
func GiveUpIfLost(err error) error {
	if errors.Is(err, blob.ErrLost) {
		return temporal.NewNonRetryableApplicationError(err.Error(), api.LostType, nil)
	}
	return err
}

const (
	firstBackoff   = time.Second
	longestBackoff = time.Minute
)

// RetryDelay doubles with each attempt, is never less than the service asked for, and varies so that runs do not return together.
func RetryDelay(attempt int, asked time.Duration) time.Duration {
	backoff := min(firstBackoff<<min(attempt-1, 16), longestBackoff)
	return max(asked, backoff/2) + rand.N(backoff/2)
}

// Publisher takes events for live watchers. It never fails, and only Flush waits.
type Publisher interface {
	Publish(events ...event.Event)
	Flush(ctx context.Context, run string)
}

// Events gives a Publisher the events of the run that an activity belongs to.
type Events struct {
	// Publisher is nil without NATS.
	Publisher Publisher
}

// SendPending publishes the events that the workflow has put in an activity's input.
func (s Events) SendPending(ctx context.Context, pending api.PendingEvents) {
	if s.Publisher != nil {
		s.Publisher.Publish(pending.Unpack(WorkflowID(ctx))...)
	}
}

// Report publishes an event of this attempt.
func (s Events) Report(ctx context.Context, step api.Step, e event.Event) {
	if s.Publisher == nil {
		return
	}
	e.Run = WorkflowID(ctx)
	e.Time = time.Now().UTC()
	e.Step = step.Number
	e.Attempt = Number(ctx, step)
	s.Publisher.Publish(e)
}

// flushWait bounds what a slow NATS can cost a run that is about to wait or end.
const flushWait = 500 * time.Millisecond

// Publish is the activity for pending events that no other activity will take.
func (s Events) Publish(ctx context.Context, step api.Step) (api.StepOutcome, error) {
	if s.Publisher != nil && len(step.Events) > 0 {
		events := step.Events.Unpack(WorkflowID(ctx))
		ctx, cancel := context.WithTimeout(ctx, flushWait)
		defer cancel()
		s.Publisher.Publish(events...)
		// The journal answers only once this activity's workflow task has ended.
		if !events[0].IsReminder() {
			s.Publisher.Flush(ctx, events[0].Run)
		}
	}
	return step.Outcome(), nil
}
