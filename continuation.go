package durableclause

import (
	"context"
	"maps"

	"github.com/durableclause/durableclause/workflows"
)

// Continuation waits for the run to end, and returns the input with which a run of another id goes on from its last good step.
// Input is what that run would be given to start afresh. It is how a worker retries the row of a batch.
func (r *Run) Continuation(ctx context.Context, id string, input Input) (Input, error) {
	earlier, err := r.storedInput(ctx)
	if err != nil {
		return input, err
	}
	state, err := r.Wait(ctx)
	if err != nil {
		return input, err
	}
	input.Seed, input.Workspace = earlier.Seed, workflows.Workspace{Root: earlier.Workspace.Root}
	steps := everyStep
	if state.FailedByItself {
		if steps, err = r.stepsBeforeFailure(ctx, !maps.Equal(earlier.Skill.Files, input.Skill.Files)); err != nil {
			return input, err
		}
	}
	steps.keepsLineage = true
	home, err := r.home(ctx, state)
	if err != nil {
		return input, err
	}
	return r.bequeath(ctx, id, input, steps, home)
}
