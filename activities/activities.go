// Package activities does for a run all that touches the world: it calls the
// model, runs tools, stores the journal and publishes events.
package activities

import (
	"context"
	"errors"
	"reflect"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/activities/model/limits"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/calls"
	"github.com/durableclause/durableclause/internal/heartbeat"
	"github.com/durableclause/durableclause/internal/replay/machines"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/writeback"
)

// The names of the activities, as histories record them.
const (
	ModelTurnName       = "ModelTurn"
	ServeLineName       = "ServeLine"
	RunToolName         = "RunTool"
	CollectCallName     = "CollectCall"
	BilledUsageName     = "BilledUsage"
	UseFileName         = "UseFile"
	PlaceScriptsName    = "PlaceScripts"
	ReturnFilesName     = "ReturnFiles"
	ListToolsName       = "ListTools"
	DescribeSandboxName = "DescribeSandbox"
	PublishName         = "Publish"
	SealJournalName     = "SealJournal"
	AdvanceName         = "Advance"
	StoreMessagesName   = "StoreMessages"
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
	Machines   *machines.Pool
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

// Step is the part of its input that every activity for an effect has.
type Step struct {
	Number int `json:"step"`
	// Fingerprint comes back in the outcome, so that a replay notices if the skill now asks for something else.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Events are those since the last activity, which ride along to be published.
	Events Riders `json:"events,omitempty"`
	// EarlierAttempts are those that failed in other activities for the same effect.
	EarlierAttempts int `json:"earlierAttempts,omitempty"`
	// After is how many attempts came before the workflow last asked for a new call. Those since then share one call.
	After int `json:"after,omitempty"`
	// Traceparent names the span that its attempts lie in.
	Traceparent string `json:"traceparent,omitempty"`
}

func (s Step) observed(ctx context.Context) Attempt {
	return Attempt{Run: activity.GetInfo(ctx).WorkflowExecution.ID, Step: s.Number, Number: s.attempt(ctx), Traceparent: s.Traceparent}
}

func (s Step) attempt(ctx context.Context) int {
	return s.EarlierAttempts + int(activity.GetInfo(ctx).Attempt)
}

// Echo is the part of its outcome that every activity for an effect has.
type Echo struct {
	Fingerprint string `json:"fingerprint,omitempty"`
}

// blobs returns the store of the run that an activity belongs to.
func (a *Activities) blobs(ctx context.Context) blob.Store {
	return a.Vault.For(activity.GetInfo(ctx).WorkflowExecution.ID)
}

// LostType is the type of the error of an activity that met a missing or damaged blob. It ends the run.
const LostType = "blob_lost"

// BlobOutageType is what the SDK calls a blob.UnavailableError among the causes of a failure.
var BlobOutageType = reflect.TypeFor[blob.UnavailableError]().Name()

// giveUpIfLost keeps Temporal from retrying what no retry can mend.
func giveUpIfLost(err error) error {
	if errors.Is(err, blob.ErrLost) {
		return temporal.NewNonRetryableApplicationError(err.Error(), LostType, nil)
	}
	return err
}

func (a *Activities) publish(events ...event.Event) {
	if a.Publisher != nil {
		a.Publisher.Publish(events...)
	}
}

// report publishes an event of this attempt.
func (a *Activities) report(ctx context.Context, step Step, e event.Event) {
	e.Run = activity.GetInfo(ctx).WorkflowExecution.ID
	e.Time = time.Now().UTC()
	e.Step = step.Number
	e.Attempt = step.attempt(ctx)
	a.publish(e)
}

// flushWait bounds what a slow NATS can cost a run that is about to wait or end.
const flushWait = 500 * time.Millisecond

// Publish is the activity for events that have no other activity to ride along with.
func (a *Activities) Publish(ctx context.Context, step Step) (Echo, error) {
	if a.Publisher != nil && len(step.Events) > 0 {
		events := step.Events.unpack(ctx)
		ctx, cancel := context.WithTimeout(ctx, flushWait)
		defer cancel()
		a.Publisher.Publish(events...)
		// The journal answers only once this activity's workflow task has ended.
		if !events[0].IsReminder() {
			a.Publisher.Flush(ctx, events[0].Run)
		}
	}
	return Echo{step.Fingerprint}, nil
}
