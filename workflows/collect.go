package workflows

import (
	"errors"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities"
)

// errNotStarted says that a call's attempt was lost before it began, so that its approval still holds.
var errNotStarted = errors.New("the call did not start")

// isResultLost reports whether an attempt's error leaves open how its call went.
func isResultLost(err error) bool {
	return temporal.IsTimeoutError(err) && !neverStarted(err) || isBlobOutage(err)
}

// collect waits for a call that Temporal must not retry, and whose attempt ended in the error lost.
// Its worker may still have it, or have stored its result. If not, the error stands.
func (r *run) collect(ctx workflow.Context, step *openStep, id activities.CallID, lost error) (activities.ToolOutcome, error) {
	if workflow.GetVersion(ctx, "collect-calls", workflow.DefaultVersion, 1) == workflow.DefaultVersion {
		return activities.ToolOutcome{}, lost
	}
	options := workflow.GetActivityOptions(ctx)
	options.Summary = markdownText("wait for the result of: " + step.doing)
	options.RetryPolicy = &temporal.RetryPolicy{MaximumInterval: afterWorkerDeath}
	collecting := r.worker.executeAs(workflow.WithActivityOptions(ctx, options), ToolsRole, nil, func(ctx workflow.Context) workflow.Future {
		return workflow.ExecuteActivity(ctx, activities.CollectCallName, id)
	})
	var collected activities.Collected
	err := collecting.Get(ctx, &collected)
	switch {
	case err != nil:
		return activities.ToolOutcome{}, err
	case collected.Outcome != nil:
		return *collected.Outcome, nil
	case collected.NotStarted:
		return activities.ToolOutcome{}, errNotStarted
	}
	return activities.ToolOutcome{}, lost
}
