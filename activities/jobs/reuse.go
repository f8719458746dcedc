package jobs

import (
	"context"
	"slices"

	"go.temporal.io/sdk/activity"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
)

// This file makes a firing a fork of an earlier one. Reuse only saves money, so one that cannot be read is passed over.

// refresh repeats every tool call, since a firing is to do its work anew, and not only to see the web anew.
var refresh = durableclause.ForkOptions{Refresh: true, RepeatTools: true}

// origin is a run or batch that has ended.
type origin struct {
	id string
	// isGood says that the run has completed, or most rows of the batch have.
	isGood bool
}

// forkOfBest returns the fork of the first origin that can be read, or else the input as it is.
func forkOfBest[Input api.Input | api.BatchInput](ctx context.Context, f *firing, input Input, fork func(origin string) (Input, error)) (Input, error) {
	if !f.job.Reuse {
		return input, nil
	}
	origins, err := f.origins(ctx)
	for _, id := range origins {
		forked, err := fork(id)
		if err == nil || mayPass(ctx, err) {
			return forked, err
		}
		activity.GetLogger(ctx).Warn("an earlier firing cannot be reused", "firing", id)
	}
	return input, err
}

// origins returns the good ones from the latest back, and then the others.
func (f *firing) origins(ctx context.Context) ([]string, error) {
	var earlier, good, failed []string
	for _, fired := range slices.Backward(f.earlier) {
		earlier = append(earlier, fired.ID)
	}
	if f.job.From != "" {
		earlier = append(earlier, f.job.From)
	}
	for _, id := range earlier {
		found, err := f.findOrigin(ctx, id)
		switch {
		case err != nil && mayPass(ctx, err):
			return nil, err
		case err != nil || found == nil:
		case found.isGood:
			good = append(good, found.id)
		default:
			failed = append(failed, found.id)
		}
	}
	return append(good, failed...), nil
}

// findOrigin returns nil for a firing that is open, is gone, or is not of this one's kind.
func (f *firing) findOrigin(ctx context.Context, id string) (*origin, error) {
	end, err := f.findEnded(ctx, id)
	if end == nil || end.isBatch != (f.job.Table != "") {
		return nil, err
	}
	if end.isBatch {
		final, err := f.Client.Batch(id).Wait(ctx)
		return &origin{id: id, isGood: 2*final.Rows.Completed > final.Rows.Total}, err
	}
	run, _, err := f.completedRun(ctx, id)
	if run == nil {
		return &origin{id: id}, err
	}
	return &origin{id: run.ID, isGood: true}, nil
}
