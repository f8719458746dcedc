// Package gate keeps model calls within a model's limits. Calls that must wait go to a task queue of the model's
// own, and the workflow Gate has one worker at a time serve that queue.
package gate

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// Workflow holds what a worker's gates share.
type Workflow struct {
	// HeartbeatTimeout is that of model calls.
	HeartbeatTimeout time.Duration
}

// Gate has one worker at a time serve a model's queue, and ends when that is idle. Calls leave no trace in its
// history: it hears only of the 429s that were met outside the queue, and shows their pause to all workers.
func (w Workflow) Gate(ctx workflow.Context, model string, countsCalls bool) error {
	timeout := execute.QuickHeartbeat
	if countsCalls {
		// The next worker cannot count this one's calls, which go on until it is given up.
		timeout = w.HeartbeatTimeout
	}
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:           api.ModelRole.Queue(workflow.GetInfo(ctx).TaskQueueName),
		Summary:             api.MarkdownText("let calls through to " + model),
		StartToCloseTimeout: api.LongestWait,
		HeartbeatTimeout:    timeout,
		RetryPolicy:         &temporal.RetryPolicy{MaximumInterval: execute.AfterWorkerDeath},
	})
	serving := workflow.ExecuteActivity(ctx, api.ServeLineName, model)

	var (
		pausedUntil time.Time
		hasEnded    bool
		err         error
	)
	selector := workflow.NewSelector(ctx)
	selector.AddReceive(workflow.GetSignalChannel(ctx, api.PauseSignal), func(pauses workflow.ReceiveChannel, _ bool) {
		var until time.Time
		pauses.ReceiveAsync(&until)
		if until.After(pausedUntil) {
			pausedUntil = until
			err = workflow.UpsertMemo(ctx, map[string]any{api.PauseMemo: until})
		}
	})
	selector.AddFuture(serving, func(workflow.Future) {
		hasEnded = true
		err = serving.Get(ctx, nil)
	})
	for !hasEnded && err == nil {
		selector.Select(ctx)
	}
	return err
}
