package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/activities/model/limits"
)

// Gate has one worker at a time serve a model's line, and ends when the line is idle. Calls leave no trace in its
// history: it hears only of the 429s that were met outside the line, and shows their pause to all workers.
func (w *Workflows) Gate(ctx workflow.Context, model string, countsCalls bool) (err error) {
	timeout := heartbeatTimeout
	if countsCalls {
		// The next worker cannot count this one's calls, which go on until it is given up.
		timeout = w.HeartbeatTimeout
	}
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:             markdownText("let calls through to " + model),
		StartToCloseTimeout: longestWait,
		HeartbeatTimeout:    timeout,
		RetryPolicy:         &temporal.RetryPolicy{MaximumInterval: afterWorkerDeath},
	})
	serving := workflow.ExecuteActivity(workflow.WithTaskQueue(ctx, ModelRole.Queue(workflow.GetInfo(ctx).TaskQueueName)), activities.ServeLineName, model)

	var (
		pausedUntil time.Time
		ended       bool
	)
	news := workflow.NewSelector(ctx)
	news.AddReceive(workflow.GetSignalChannel(ctx, limits.PauseSignal), func(pauses workflow.ReceiveChannel, _ bool) {
		var until time.Time
		pauses.ReceiveAsync(&until)
		if until.After(pausedUntil) {
			pausedUntil = until
			err = workflow.UpsertMemo(ctx, map[string]any{limits.PauseMemo: until})
		}
	})
	news.AddFuture(serving, func(workflow.Future) {
		ended = true
		err = serving.Get(ctx, nil)
	})
	for !ended && err == nil {
		news.Select(ctx)
	}
	return err
}

// longestInLine is how long a call waits before it asks again where to go, in case its gate was ended from outside.
const longestInLine = 30 * time.Minute

// callThroughGate runs a model's turn under the context's activity options, in the model's line if a worker sends it there.
func (w *Workflows) callThroughGate(ctx workflow.Context, in activities.ModelTurnInput) (activities.ModelOutcome, error) {
	call := func(ctx workflow.Context) workflow.Future {
		return workflow.ExecuteActivity(ctx, activities.ModelTurnName, in)
	}
	for line := ""; ; in.Events = nil {
		var ended workflow.Future
		if line == "" {
			ended = w.executeAs(ctx, ModelRole, &in.EarlierAttempts, call)
		} else {
			ended = call(workflow.WithScheduleToStartTimeout(workflow.WithTaskQueue(ctx, line), longestInLine))
		}
		var outcome activities.ModelOutcome
		switch err := ended.Get(ctx, &outcome); {
		case neverStarted(err):
			line = ""
			in.MayHaveBegun()
		case outcome.Queued == nil:
			return outcome, err
		default:
			line = outcome.Queued.Queue
			in.EarlierAttempts = outcome.Queued.Attempts
		}
	}
}
