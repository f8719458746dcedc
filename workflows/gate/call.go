package gate

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// longestInQueue is how long a call waits before it asks again where to go, in case its gate was ended from outside.
const longestInQueue = 30 * time.Minute

// Call runs a model's turn under the context's activity options, in the model's queue if a worker sends it there. Roles are this worker's.
func Call(ctx workflow.Context, roles []api.Role, in api.ModelTurnInput) (api.ModelOutcome, error) {
	start := func(ctx workflow.Context, failed int) workflow.Future {
		sent := in
		sent.EarlierAttempts += failed
		return workflow.ExecuteActivity(ctx, api.ModelTurnName, sent)
	}
	queue := ""
	for {
		var ended workflow.Future
		if queue == "" {
			var failed int
			ended, failed = execute.AsRole(ctx, roles, api.ModelRole, start)
			in.EarlierAttempts += failed
		} else {
			ended = start(workflow.WithScheduleToStartTimeout(workflow.WithTaskQueue(ctx, queue), longestInQueue), 0)
		}
		var outcome api.ModelOutcome
		switch err := ended.Get(ctx, &outcome); {
		case execute.NeverStarted(err):
			queue = ""
			in.MayHaveBegun()
		case outcome.Queued == nil:
			return outcome, err
		default:
			queue = outcome.Queued.Queue
			in.EarlierAttempts = outcome.Queued.Attempts
		}
		// The first activity has published them.
		in.Events = nil
	}
}
