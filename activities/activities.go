// Package activities does for a run all that touches the world: it calls the
// model, runs tools, stores the journal and publishes events.
package activities

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/activities/model/limits"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/calls"
	"github.com/durableclause/durableclause/internal/heartbeat"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/writeback"
)

// Publisher takes events for live watchers. It never fails, and only Flush waits.
type Publisher interface {
	Publish(events ...event.Event)
	Flush(ctx context.Context, run string)
}

// Activities holds what a worker's activities share.
type Activities struct {
	Provider   *provider.Client
	Lines      *limits.Lines
	Vault      blob.Vault
	Machines   *replay.Pool
	Calls      *calls.Table
	Heartbeats *heartbeat.Pacer
	// Publisher is nil without NATS.
	Publisher Publisher
	Tools     *Toolbox
	Observer  Observer
	// WorkDir holds the working copies of runs' files. Losing it loses nothing.
	WorkDir string
	Returns writeback.Records
	// HandBack is closed when a stopping worker has waited long enough for its calls.
	HandBack <-chan struct{}

	recall recall
}

func observedAttempt(ctx context.Context, s api.Step) Attempt {
	return Attempt{Run: runID(ctx), Step: s.Number, Number: attemptNumber(ctx, s), Traceparent: s.Traceparent}
}

func attemptNumber(ctx context.Context, s api.Step) int {
	return s.EarlierAttempts + int(activity.GetInfo(ctx).Attempt)
}

func runID(ctx context.Context) string { return activity.GetInfo(ctx).WorkflowExecution.ID }

// blobs returns the store of the run that an activity belongs to.
func (a *Activities) blobs(ctx context.Context) blob.Store {
	return a.Vault.For(runID(ctx))
}

// giveUpIfLost keeps Temporal from retrying what no retry can mend.
func giveUpIfLost(err error) error {
	if errors.Is(err, blob.ErrLost) {
		return temporal.NewNonRetryableApplicationError(err.Error(), api.LostType, nil)
	}
	return err
}

func (a *Activities) publish(events ...event.Event) {
	if a.Publisher != nil {
		a.Publisher.Publish(events...)
	}
}

// report publishes an event of this attempt.
func (a *Activities) report(ctx context.Context, step api.Step, e event.Event) {
	e.Run = runID(ctx)
	e.Time = time.Now().UTC()
	e.Step = step.Number
	e.Attempt = attemptNumber(ctx, step)
	a.publish(e)
}

// flushWait bounds what a slow NATS can cost a run that is about to wait or end.
const flushWait = 500 * time.Millisecond

// Publish is the activity for events that have no other activity to ride along with.
func (a *Activities) Publish(ctx context.Context, step api.Step) (api.StepOutcome, error) {
	if a.Publisher != nil && len(step.Events) > 0 {
		events := step.Events.Unpack(runID(ctx))
		ctx, cancel := context.WithTimeout(ctx, flushWait)
		defer cancel()
		a.Publisher.Publish(events...)
		// The journal answers only once this activity's workflow task has ended.
		if !events[0].IsReminder() {
			a.Publisher.Flush(ctx, events[0].Run)
		}
	}
	return step.Outcome(), nil
}
