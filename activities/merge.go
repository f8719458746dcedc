package activities

import (
	"context"
	"errors"
	"fmt"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/workspace"
	"github.com/durableclause/durableclause/journal"
)

// MergeFilesName is the name of the activity, as histories record it.
const MergeFilesName = "MergeFiles"

// BranchFiles are those that a branch ended with.
type BranchFiles struct {
	Branch string `json:"branch"`
	journal.Files
}

// MergeInput asks for the changes of branches to be brought into the files that they started from.
type MergeInput struct {
	Step
	Base     journal.Files
	Branches []BranchFiles
}

// MergeFiles is a local activity. After a clash, the files are those of the base.
func (a *Activities) MergeFiles(ctx context.Context, in MergeInput) (FileOutcome, error) {
	a.publish(in.Events.unpack(ctx)...)
	return in.Apply(ctx, a.blobs(ctx))
}

// Apply does the merge on the files in a store.
func (in MergeInput) Apply(ctx context.Context, blobs blob.Store) (FileOutcome, error) {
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
	outcome := FileOutcome{Echo: Echo{in.Fingerprint}, Files: in.Base}
	switch clash, isClash := errors.AsType[*workspace.Clash](err); {
	case isClash:
		_, _, first := effect.SplitBranch(in.Branches[clash.First].Branch)
		_, _, second := effect.SplitBranch(in.Branches[clash.Second].Branch)
		outcome.Fault = &effect.Fault{Kind: effect.FileClash, Path: top + clash.Path, Message: fmt.Sprintf(
			"items %d and %d changed %s in different ways; give each item a file of its own", first, second, top+clash.Path)}
	case errors.Is(err, workspace.ErrTooLarge):
		outcome.Fault = &effect.Fault{Kind: effect.FileTooLarge, Message: "with the changes of all items, " + err.Error()}
	case err != nil:
		return FileOutcome{}, giveUpIfLost(err)
	default:
		outcome.Files = journal.Files{Workspace: merged.Root, Scratch: scratch.Root}
	}
	return outcome, nil
}
