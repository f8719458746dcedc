package forks

import (
	"context"
	"errors"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/remote"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/replay/rerun"
	"github.com/durableclause/durableclause/internal/replay/rowstore"
	"github.com/durableclause/durableclause/internal/storage/segments"
	"github.com/durableclause/durableclause/journal"
)

// LastSteps reuses the runs of a batch's last step.
type LastSteps struct {
	Service *remote.Service
	Batch   string
	// Try is that of the latest run, or zero. Copy is what the batch has taken from its origin, or nil.
	Try  int
	Copy *api.LastStepCopy
}

// LastStep is a run of a last step, as a source.
type LastStep struct {
	rerun.Source
	// owner has its blobs.
	owner string
	// IsCopy says that it is a run of the batch's origin.
	IsCopy bool
}

// copyOwner has the blobs of a fork's copy. It is the run that will need them, so they go when that does.
func copyOwner(batch string) string { return api.RowRunID(batch, api.LastStepRow, 1) }

// Latest returns the latest run that can be read, or else the copy, or nil.
func (l LastSteps) Latest(ctx context.Context) (*LastStep, error) {
	for try := l.Try; try >= 1; try-- {
		source, err := SourceOf(ctx, l.Service.Run(api.RowRunID(l.Batch, api.LastStepRow, try)))
		// A try that could not start has no run.
		if err == nil || !errors.Is(err, remote.ErrNotFound) && !IsLasting(err) {
			return &LastStep{Source: source, owner: source.ID}, err
		}
	}
	if l.Copy == nil {
		return nil, nil
	}
	owner := copyOwner(l.Batch)
	source := storedSource(ctx, l.Service.Vault, owner, l.Copy.Input)
	source.ID = l.Copy.Run
	source.FailedByItself = l.Copy.FailedByItself
	source.Input.Rows = rowstore.Open(ctx, l.Service.Vault.For(owner), source.Input.Rows)
	return &LastStep{Source: source, owner: owner, IsCopy: true}, nil
}

func (l LastSteps) share(ctx context.Context, from *LastStep, to string) error {
	if from.owner == to {
		return nil
	}
	stored := from.Source
	stored.ID = from.owner
	return ShareBlobs(ctx, l.Service.Vault, stored, to)
}

// CopyFor gives a fork of the batch its own copy of the latest run, since the fork's rows may end long after the batch is deleted.
// It returns nil if there is none.
func (l LastSteps) CopyFor(ctx context.Context, fork string) (*api.LastStepCopy, error) {
	latest, err := l.Latest(ctx)
	if latest == nil || err != nil {
		return nil, err
	}
	if err := l.share(ctx, latest, copyOwner(fork)); err != nil {
		return nil, err
	}
	checkpoint := *latest.Input.Checkpoint
	checkpoint.Journal = ""
	for entries, err := range latest.Segments {
		if err == nil && len(entries) > 0 {
			segment := journal.Segment{Engine: latest.Input.Skill.Version(), Previous: checkpoint.Journal, Entries: entries}
			checkpoint.Journal, err = segments.Write(ctx, l.Service.Vault.For(copyOwner(fork)), segment)
		}
		if err != nil {
			return nil, err
		}
	}
	input := latest.Input
	input.Checkpoint = &checkpoint
	return &api.LastStepCopy{Run: latest.ID, Input: input, FailedByItself: latest.FailedByItself}, nil
}

// Fork takes the input with which the run of an id would start afresh, and returns one that pays only for what the source has not.
// The skill runs on the new rows, so a result is reused only for a request that those lead to as well.
func (l LastSteps) Fork(ctx context.Context, from *LastStep, id string, input api.Input, rules api.ForkRules, machines *replay.Pool) (api.Input, error) {
	plan, err := Plan(from.Source, input, rerun.ForkOptions{ForkRules: rules})
	if err == nil {
		err = l.share(ctx, from, id)
	}
	if err != nil {
		return input, err
	}
	lease := machines.Lease("")
	defer lease.Release()
	plan.OnLarge = AwaitMemory(ctx, lease)
	forked, err := plan.Store(ctx, l.Service.Vault.For(id), id)
	return forked.Input, err
}
