package durableclause

import (
	"context"
	"fmt"

	"github.com/durableclause/durableclause/api"
)

// Continuation waits for the run to end, and returns the input with which a run of another id goes on from its last good step,
// or from that of a retry which it has had meanwhile. Input is what that run would be given to start afresh.
// It is how a worker retries the row of a batch.
func (r *Run) Continuation(ctx context.Context, id string, input Input) (Input, error) {
	source, err := r.lastEnded(ctx)
	if err != nil {
		return input, err
	}
	earlier, err := source.Input(ctx)
	if err != nil {
		return input, err
	}
	input.Seed = earlier.Seed
	input.Workspace = api.Workspace{Root: earlier.Workspace.Root}
	plan, err := source.planRetry(ctx, input)
	if err != nil {
		return input, err
	}
	input, err = plan.prepare(ctx, id)
	// A row's next run is found by its id, and needs no link.
	if next, _ := nextRowRun(source.ID); err != nil || next == id {
		return input, err
	}
	// The batch starts the run.
	other, err := source.linkRetry(ctx, id, func(context.Context) error { return nil })
	if other != nil && other.ID != id {
		return input, errOpenRetry(source, other)
	}
	return input, err
}

// lastEnded returns the last of the run and its retries.
func (r *Run) lastEnded(ctx context.Context) (*Run, error) {
	if _, err := r.IsOpen(ctx); err != nil {
		return nil, err
	}
	state, err := r.Wait(ctx)
	if err != nil || !canBeRetried(state) {
		return r, err
	}
	failed, retry, err := r.LastFailure(ctx)
	if retry == nil || err != nil {
		return failed, err
	}
	isOpen, err := retry.IsOpen(ctx)
	if isOpen {
		return nil, errOpenRetry(failed, retry)
	}
	return retry, err
}

func errOpenRetry(failed, retry *Run) error {
	return refusal{fmt.Errorf("run %s is being retried as %s; retry the batch again when that has ended", failed.ID, retry.ID)}
}
