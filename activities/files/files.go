// Package files has the activities on a run's files: DML's file predicates, merges, a skill's scripts, and the write-back.
package files

import (
	"context"
	"time"

	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/activities/events"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/workspace"
	"github.com/durableclause/durableclause/internal/storage/writeback"
)

// Activities are UseFile, MergeFiles, PlaceScripts and ReturnFiles.
type Activities struct {
	Vault      blob.Vault
	WriteBacks writeback.Records
	Attempts   *attempt.Tracker
	Events     events.Sender
}

func (a *Activities) blobs(ctx context.Context) blob.Store {
	return a.Vault.For(attempt.WorkflowID(ctx))
}

// UseFile does one file operation.
func (a *Activities) UseFile(ctx context.Context, in api.FileInput) (api.FileOutcome, error) {
	a.Events.SendPending(ctx, in.Events)
	return Apply(ctx, a.blobs(ctx), in)
}

// MergeFiles is a local activity. After a clash, the files are those of the base.
func (a *Activities) MergeFiles(ctx context.Context, in api.MergeInput) (api.FileOutcome, error) {
	a.Events.SendPending(ctx, in.Events)
	return Merge(ctx, a.blobs(ctx), in)
}

// PlaceScripts is the local activity that puts a skill's scripts, by their paths, into a workspace, and returns its new root.
func (a *Activities) PlaceScripts(ctx context.Context, root string, scripts map[string]string, now time.Time) (string, error) {
	tree, err := workspace.Tree{Blobs: a.blobs(ctx), Root: root}.AddScripts(ctx, scripts, now)
	if workspace.IsRefusal(err) {
		return "", temporal.NewNonRetryableApplicationError(err.Error(), "script", nil)
	}
	return tree.Root, attempt.GiveUpIfLost(err)
}

// ReturnFiles changes nothing unless this worker shares its data folder with the submitter.
func (a *Activities) ReturnFiles(ctx context.Context, in api.ReturnInput) (_ api.ReturnOutcome, err error) {
	ctx, end := a.Attempts.Begin(ctx)
	defer end(&err)
	run := attempt.WorkflowID(ctx)
	base := workspace.Tree{Blobs: a.blobs(ctx), Root: in.Base}
	final := workspace.Tree{Blobs: a.blobs(ctx), Root: in.Final}
	record, err := a.WriteBacks.Deliver(ctx, run, in.Ticket, base, final)
	if err != nil {
		return api.ReturnOutcome{}, err
	}
	if record == nil {
		const reason = "its changes reach its folder once 'dcctl result' is run on the machine that submitted it"
		return api.ReturnOutcome{LeftOut: &api.LeftOut{Reason: reason, Fetch: api.FetchCommand(run), Pending: true}}, nil
	}
	return api.ReturnOutcome{LeftOut: writeback.LeftOut(*record)}, nil
}
