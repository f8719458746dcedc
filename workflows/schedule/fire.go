// Package schedule is the workflow that a schedule starts at each of its times.
package schedule

import (
	"errors"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/workflows/internal/execute"
	"github.com/durableclause/durableclause/workflows/notify"
)

var scheduledTime = temporal.NewSearchAttributeKeyTime("TemporalScheduledStartTime")

// Workflow holds what a worker's firings share.
type Workflow struct {
	// Console is what a firing's details link to. They are no part of its history.
	Console api.Console
}

// Fire starts a schedule's run or batch, and lasts as long, so that Temporal's overlap policies hold for it.
func (w Workflow) Fire(ctx workflow.Context, firing api.Firing) (api.FiringResult, error) {
	occasion := api.Occasion{Firing: firing, ID: api.FiredID(firing.Schedule, workflow.GetInfo(ctx).WorkflowExecution.ID)}
	occasion.Time, _ = workflow.GetTypedSearchAttributes(ctx).GetTime(scheduledTime)
	occasion.Started = workflow.GetInfo(ctx).WorkflowStartTime
	if execute.HasChange(ctx, "confirm-firing") {
		confirmation, err := confirmFiring(ctx, occasion)
		if err != nil {
			return api.FiringResult{}, execute.PlainError(err)
		}
		if confirmation.LeftOut != "" {
			return leaveOut(ctx, confirmation.LeftOut), nil
		}
		occasion.TimeZone = confirmation.TimeZone
	}
	var job *api.PreparedFiring
	err := workflow.ExecuteLocalActivity(execute.Local(ctx, "prepare the run"), api.PrepareFiringName, occasion).Get(ctx, &job)
	switch {
	case err != nil:
		return api.FiringResult{}, execute.PlainError(err)
	case job == nil:
		// A backfill does not pay for a time again.
		return leaveOut(ctx, "this time has had its run"), nil
	case job.Refusal != "":
		showNotStarted(ctx, job.Refusal)
		return api.FiringResult{}, reportRefusal(ctx, *job)
	}
	if err := w.runJob(ctx, occasion, job.BatchInput); err != nil {
		return api.FiringResult{}, err
	}
	return api.FiringResult{Started: occasion.ID, Status: event.Completed}, nil
}

func leaveOut(ctx workflow.Context, why string) api.FiringResult {
	showNotStarted(ctx, why)
	return api.FiringResult{LeftOut: why}
}

// runJob returns an error unless the run or batch completes.
func (w Workflow) runJob(ctx workflow.Context, occasion api.Occasion, job api.BatchInput) error {
	isBatch := job.Table != ""
	w.show(ctx, occasion.ID, isBatch, outcome{Status: event.Running})
	ended := awaitOutcome(ctx, startFired(ctx, occasion.ID, job))
	w.show(ctx, occasion.ID, isBatch, ended)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// Some rows of a failed batch may have answers.
	if err := workflow.ExecuteLocalActivity(execute.Local(ctx, "keep the answers and facts"), api.RememberAnswersName, occasion).Get(ctx, nil); err != nil {
		return execute.PlainError(err)
	}
	// Temporal hands an error to the next firing, as it does a result. So the reason is only in the details.
	switch {
	case ended.Status == event.Cancelled && execute.HasChange(ctx, "cancel-with-run"):
		return temporal.NewCanceledError(occasion.ID + " was cancelled")
	case ended.Status != event.Completed:
		return errors.New(occasion.ID + " failed; User Metadata says why")
	case isBatch || !job.Output.IsFor(occasion.ID):
		// A batch has written its own.
		return nil
	}
	return execute.PlainError(workflow.ExecuteLocalActivity(execute.Local(ctx, "write the answer"), api.WriteAnswerName, occasion).Get(ctx, nil))
}

// reportRefusal tells the webhook of a firing that cannot start, since no run or batch will.
func reportRefusal(ctx workflow.Context, job api.PreparedFiring) error {
	notice := api.Notice{Type: "run." + string(event.Failed), Text: "did not start: " + job.Refusal, Error: job.Refusal}
	if job.Rows > 0 {
		notice.Type = "batch." + string(event.Failed)
	}
	notice.Text, _, _ = strings.Cut(notice.Text, "\n")
	var sent int
	notify.Start(ctx, job.Run, &sent, notice)
	return errors.New(job.Refusal)
}

// confirmFiring is an ordinary activity, so that a firing waits here while no worker takes calls, and is judged when one does.
func confirmFiring(ctx workflow.Context, occasion api.Occasion) (confirmation api.Confirmation, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 15 * time.Second,
		RetryPolicy:         &temporal.RetryPolicy{MaximumInterval: 10 * time.Second},
		Summary:             "check that the time is still due",
	})
	err = workflow.ExecuteActivity(ctx, api.ConfirmFiringName, occasion).Get(ctx, &confirmation)
	return confirmation, err
}

func startFired(ctx workflow.Context, id string, job api.BatchInput) workflow.Future {
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:            id,
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		ParentClosePolicy:     enums.PARENT_CLOSE_POLICY_REQUEST_CANCEL,
		WaitForCancellation:   true,
		TypedSearchAttributes: temporal.NewSearchAttributes(job.Run.SearchAttributes()...),
		StaticSummary:         job.Run.Summary(),
	})
	if job.Table == "" {
		job.Run.ChecksAddresses = true
		return workflow.ExecuteChildWorkflow(ctx, api.RunName, job.Run)
	}
	return workflow.ExecuteChildWorkflow(ctx, api.BatchName, job)
}
