// Package events publishes a run's events from its activities.
package events

import (
	"context"
	"time"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
)

// Publisher takes events for live watchers. It never fails, and only Flush waits.
type Publisher interface {
	Publish(events ...event.Event)
	Flush(ctx context.Context, run string)
}

// Sender gives a Publisher the events of the run that an activity belongs to.
type Sender struct {
	// Publisher is nil without NATS.
	Publisher Publisher
}

// SendPending publishes the events that the workflow has put in an activity's input.
func (s Sender) SendPending(ctx context.Context, pending api.PendingEvents) {
	if s.Publisher != nil {
		s.Publisher.Publish(pending.Unpack(attempt.WorkflowID(ctx))...)
	}
}

// Report publishes an event of this attempt.
func (s Sender) Report(ctx context.Context, step api.Step, e event.Event) {
	if s.Publisher == nil {
		return
	}
	e.Run = attempt.WorkflowID(ctx)
	e.Time = time.Now().UTC()
	e.Step = step.Number
	e.Attempt = attempt.Number(ctx, step)
	s.Publisher.Publish(e)
}

// flushWait bounds what a slow NATS can cost a run that is about to wait or end.
const flushWait = 500 * time.Millisecond

// Publish is the activity for pending events that no other activity will take.
func (s Sender) Publish(ctx context.Context, step api.Step) (api.StepOutcome, error) {
	if s.Publisher != nil && len(step.Events) > 0 {
		events := step.Events.Unpack(attempt.WorkflowID(ctx))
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
