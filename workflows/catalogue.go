package workflows

import (
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities"
)

// ListTools is the workflow that asks a worker what it has.
func (w *Workflows) ListTools(ctx workflow.Context) (catalogue activities.Catalogue, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: 2 * time.Minute, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1}})
	catalogue, err = w.askUntilTaken(ctx)
	if err != nil {
		return catalogue, err
	}
	asking := workflow.NewWaitGroup(ctx)
	for i, listed := range catalogue.Tools {
		if listed.IsServed && listed.Access != activities.Denied {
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
func (w *Workflows) askUntilTaken(ctx workflow.Context) (activities.Catalogue, error) {
	for patience := 2 * time.Second; ; patience *= 2 {
		catalogue, err := w.askForTools(workflow.WithScheduleToStartTimeout(ctx, patience), activities.ListToolsName)
		if !neverStarted(err) {
			return catalogue, err
		}
	}
}

// askForTools runs an activity that returns a catalogue.
func (w *Workflows) askForTools(ctx workflow.Context, name string) (catalogue activities.Catalogue, err error) {
	err = w.executeAs(ctx, ToolsRole, nil, func(ctx workflow.Context) workflow.Future { return workflow.ExecuteActivity(ctx, name) }).Get(ctx, &catalogue)
	return catalogue, err
}

// describeServed asks the program that has a tool, since a worker knows only its name.
func describeServed(ctx workflow.Context, listed activities.ToolDescription) activities.ToolDescription {
	const patience = 5 * time.Second
	ctx = workflow.WithScheduleToCloseTimeout(workflow.WithTaskQueue(ctx, activities.ToolQueue(workflow.GetInfo(ctx).TaskQueueName, listed.Name)), patience)
	var theirs activities.Catalogue
	_ = workflow.ExecuteActivity(ctx, activities.ListToolsName).Get(ctx, &theirs) // Without an answer, it lists nothing.
	at := slices.IndexFunc(theirs.Tools, func(tool activities.ToolDescription) bool { return tool.Name == listed.Name })
	if at < 0 {
		listed.Access = activities.NotServed
		return listed
	}
	described := theirs.Tools[at]
	described.IsServed = true
	if described.Access == activities.Runs {
		described.Access = listed.Access
	}
	return described
}
