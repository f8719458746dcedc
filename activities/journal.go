// Package activities has the activities that store a run's journal and feed it to the engine. The others are in
// the packages below it: model, tools, files, jobs and events. Package attempt has what they share.
package activities

import (
	"context"

	"go.temporal.io/sdk/activity"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/activities/events"
	"github.com/durableclause/durableclause/activities/model"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/segments"
	"github.com/durableclause/durableclause/journal"
)

// Journal has the activities SealJournal and Advance.
type Journal struct {
	Vault         blob.Vault
	Machines      *replay.Pool
	Conversations *model.Conversations
	Events        events.Sender
}

func (j Journal) blobs(ctx context.Context) blob.Store { return j.Vault.For(attempt.WorkflowID(ctx)) }

// SealJournal is the local activity that stores a segment, then publishes events, and returns the segment's hash.
// If no call is in flight, Temporal has the result of each, and their records can go.
func (j Journal) SealJournal(ctx context.Context, segment journal.Segment, pending api.PendingEvents, hasNoCalls bool) (string, error) {
	hash, err := segments.Write(ctx, j.blobs(ctx), segment)
	if err != nil {
		return hash, err
	}
	if hasNoCalls {
		j.clearCalls(ctx)
	}
	_, err = j.Events.Publish(ctx, api.Step{Events: pending})
	return hash, err
}

// clearCalls removes the records of the run's calls. What it cannot remove goes with the run.
func (j Journal) clearCalls(ctx context.Context) {
	if err := j.Vault.Records(attempt.WorkflowID(ctx)).Clear(ctx); err != nil {
		activity.GetLogger(ctx).Warn("cannot remove the records of a run's calls", "error", err)
	}
}
