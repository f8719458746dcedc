package rerun

import (
	"cmp"
	"context"
	"maps"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// RetryPlan says how a run goes on from one that failed or was cancelled.
type RetryPlan struct {
	// WouldFailAgain says that the skill is the same, and that no step of it could turn out otherwise.
	WouldFailAgain bool

	plan  *Plan
	final api.State
}

// Retry plans a run that reuses all steps but those that would make it fail as the source did, which has this final state.
func Retry(ctx context.Context, source Source, final api.State, input api.Input) (*RetryPlan, error) {
	plan, err := Fork(source, input, api.MaxSteps)
	if err != nil {
		return nil, err
	}
	retry := &RetryPlan{plan: plan, final: final}
	if final.FailedByItself {
		isEdited := !maps.Equal(source.Input.Skill.Files, input.Skill.Files)
		plan.redo, err = plan.stepsToRedo(ctx, isEdited)
		retry.WouldFailAgain = len(plan.redo) == 0 && !isEdited
	}
	return retry, err
}

// Store is Plan.Store for a retry, which also gets the source's lineage, its usage and the results of its later tool calls.
func (r *RetryPlan) Store(ctx context.Context, blobs blob.Store, id string) (api.Input, error) {
	input, copied, err := r.plan.store(ctx, blobs, id)
	if err != nil {
		return input, err
	}
	// That keeps the idempotency keys.
	input.Checkpoint.Lineage = r.plan.source.Input.Checkpoint.Lineage
	// What the source paid for counts, whether or not it is reused. One that was terminated may have no usage to tell.
	if paid := r.final.Usage; paid.Calls > input.Checkpoint.Usage.Calls {
		paid.TurnedAway = input.Checkpoint.Usage.TurnedAway
		input.Checkpoint.Usage = paid
	}
	input.Checkpoint.Reusable, err = r.plan.storeReusable(ctx, blobs, id, copied)
	return input, err
}

// Base returns the files that the retry's changes count from: those that the user's folder was last known to match.
// The skill's scripts belong to them, so that they are not taken for changes. WasDelivered says that the source's changes are in the folder.
func (r *RetryPlan) Base(ctx context.Context, blobs blob.Store, id string, wasDelivered bool) (string, error) {
	base := r.final.Base
	hasScripts := !r.plan.scriptsDiffer()
	if wasDelivered {
		base = r.final.Workspace.Root
	} else if r.final.Steps == 0 {
		// It may have ended before it had any files.
		base = cmp.Or(base, r.plan.source.Input.Workspace.Root)
		hasScripts = false
	}
	if hasScripts {
		return base, nil
	}
	return addScripts(ctx, blobs, id, base, r.plan.program)
}
