package files

import (
	"context"
	"errors"
	"fmt"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/workspace"
	"github.com/durableclause/durableclause/journal"
)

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
