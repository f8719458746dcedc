// Package files has the activities on a run's files: DML's file predicates, merges, a skill's scripts, and the write-back.
package files

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/workspace"
	"github.com/durableclause/durableclause/internal/storage/writeback"
	"github.com/durableclause/durableclause/journal"
)

// Activities are UseFile, MergeFiles, PlaceScripts and ReturnFiles.
type Activities struct {
	Vault      blob.Vault
	WriteBacks writeback.Records
	Attempts   *attempt.Tracker
	Events     attempt.Events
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

// Merge does the merge on the files in a store.
func Merge(ctx context.Context, blobs blob.Store, in api.MergeInput) (api.FileOutcome, error) {
	var workspaces, scratches []string
	for _, branch := range in.Branches {
		workspaces = append(workspaces, branch.Workspace)
		scratches = append(scratches, branch.Scratch)
	}
	var (
		scratch workspace.Tree
		top     string
	)
	merged, err := workspace.Tree{Blobs: blobs, Root: in.Base.Workspace}.Merge(ctx, workspaces)
	if err == nil {
		top = "/"
		scratch, err = workspace.Tree{Blobs: blobs, Root: in.Base.Scratch}.Merge(ctx, scratches)
	}
	outcome := api.FileOutcome{StepOutcome: in.Outcome(), Files: in.Base}
	switch conflict, isConflict := errors.AsType[*workspace.ConflictError](err); {
	case isConflict:
		_, _, first := effect.SplitBranch(in.Branches[conflict.First].Branch)
		_, _, second := effect.SplitBranch(in.Branches[conflict.Second].Branch)
		outcome.Fault = &effect.Fault{Kind: effect.FileClash, Path: top + conflict.Path, Message: fmt.Sprintf(
			"items %d and %d changed %s in different ways; give each item a file of its own", first, second, top+conflict.Path)}
	case errors.Is(err, workspace.ErrTooLarge):
		outcome.Fault = &effect.Fault{Kind: effect.FileTooLarge, Message: "with the changes of all items, " + err.Error()}
	case err != nil:
		return api.FileOutcome{}, attempt.GiveUpIfLost(err)
	default:
		outcome.Files = journal.Files{Workspace: merged.Root, Scratch: scratch.Root}
	}
	return outcome, nil
}
