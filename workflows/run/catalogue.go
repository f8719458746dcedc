package run

import (
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// ListTools is the workflow that asks a worker what it has.
func (w *Workflow) ListTools(ctx workflow.Context) (catalogue api.Catalogue, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: 2 * time.Minute, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1}})
	catalogue, err = w.askUntilTaken(ctx)
	if err != nil {
		return catalogue, err
	}
	asking := workflow.NewWaitGroup(ctx)
	for i, listed := range catalogue.Tools {
		if listed.IsServed && listed.Access != api.AccessDenied {
			asking.Add(1)
			workflow.Go(ctx, func(ctx workflow.Context) {
				defer asking.Done()
				catalogue.Tools[i] = describeServed(ctx, listed)
			})
		}
	}
	asking.Wait(ctx)
	return catalogue, nil
}

// askUntilTaken asks for the tools anew if no worker has taken the question. A paused local stack hands out nothing
// from its queues, so it answers only when its worker takes the activity at once, which a busy one declines.
func (w *Workflow) askUntilTaken(ctx workflow.Context) (api.Catalogue, error) {
	for timeout := 2 * time.Second; ; timeout *= 2 {
		catalogue, err := w.askForTools(workflow.WithScheduleToStartTimeout(ctx, timeout), api.ListToolsName)
		if !execute.NeverStarted(err) {
			return catalogue, err
		}
	}
}

// askForTools runs an activity that returns a catalogue.
func (w *Workflow) askForTools(ctx workflow.Context, name string) (catalogue api.Catalogue, err error) {
	start := func(ctx workflow.Context, _ int) workflow.Future { return workflow.ExecuteActivity(ctx, name) }
	asking, _ := execute.AsRole(ctx, w.Roles, api.ToolsRole, start)
	err = asking.Get(ctx, &catalogue)
	return catalogue, err
}

// describeServed asks the program that has a tool, since a worker knows only its name.
func describeServed(ctx workflow.Context, listed api.ToolDescription) api.ToolDescription {
	const timeout = 5 * time.Second
	ctx = workflow.WithScheduleToCloseTimeout(workflow.WithTaskQueue(ctx, toolQueue(ctx, listed.Name)), timeout)
	var theirs api.Catalogue
	_ = workflow.ExecuteActivity(ctx, api.ListToolsName).Get(ctx, &theirs) // Without an answer, it lists nothing.
	at := slices.IndexFunc(theirs.Tools, func(tool api.ToolDescription) bool { return tool.Name == listed.Name })
	if at < 0 {
		listed.Access = api.AccessNotServed
		return listed
	}
	described := theirs.Tools[at]
	described.IsServed = true
	if described.Access == api.AccessRuns {
		described.Access = listed.Access
	}
	return described
}
