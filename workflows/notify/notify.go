// Package notify delivers webhooks. Each has a workflow of its own, so that a receiver that is away holds up no run.
package notify

import (
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/clip"
)

// A notice has at most so many characters of these.
const (
	longestAnswer = 64 << 10
	longestError  = 2000
)

// Notify is the workflow that delivers one webhook.
func Notify(ctx workflow.Context, webhook api.Webhook) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:                webhook.Notice.Type,
		StartToCloseTimeout:    20 * time.Second,
		ScheduleToCloseTimeout: api.NotifyFor,
		RetryPolicy:            &temporal.RetryPolicy{MaximumInterval: 10 * time.Minute},
	})
	return workflow.ExecuteActivity(ctx, api.SendWebhookName, webhook).Get(ctx, nil)
}

// Start completes a notice of the calling workflow and starts its delivery, if the input has an address. Sent counts those so far.
func Start(ctx workflow.Context, input api.Input, sent *int, notice api.Notice) {
	if input.Job.Notify == "" {
		return
	}
	*sent++
	notice.ID = workflow.GetInfo(ctx).WorkflowExecution.ID
	notice.Time = workflow.Now(ctx).UTC()
	notice.Skill = input.Skill.Name
	notice.Schedule = input.Job.Schedule
	notice.SheetNotes = input.Job.SheetNotes
	notice.Labels = input.Job.Labels
	notice.Text = notice.ID + " " + notice.Text + describeProblems(notice) + describeLeftOut(notice.LeftOut)
	notice.Error = clip.Text(notice.Error, longestError)
	if notice.Answer != nil {
		notice.Answer = new(clip.Text(*notice.Answer, longestAnswer))
	}

	ctx, _ = workflow.NewDisconnectedContext(ctx)
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:        api.NoticeID(notice.ID, *sent),
		ParentClosePolicy: enums.PARENT_CLOSE_POLICY_ABANDON,
	})
	delivery := workflow.ExecuteChildWorkflow(ctx, api.NotifyName, api.Webhook{URL: input.Job.Notify, Notice: notice, Link: input.Job.NotifyLink})
	_ = delivery.GetChildWorkflowExecution().Get(ctx, nil) // A notice that cannot start is no reason to stop the work.
}

func describeProblems(notice api.Notice) string {
	switch {
	case notice.RowsWithProblems > 0:
		return fmt.Sprintf("; tool calls failed or were refused in %d of the completed rows", notice.RowsWithProblems)
	case len(notice.Problems) > 0 && notice.Error == "":
		return "; " + notice.Problems.Summary()
	}
	return ""
}

func describeLeftOut(leftOut *api.LeftOut) string {
	switch {
	case leftOut == nil:
		return ""
	case leftOut.Fetch == "":
		return "; " + leftOut.Reason
	}
	return "; " + leftOut.Reason + "; to fetch its files: " + leftOut.Fetch
}

// EndText returns the text of the notice that a run or batch has ended.
func EndText(status event.Status, failure string) string {
	if status == event.Failed {
		return "failed: " + effect.Headline(failure)
	}
	return "is " + string(status)
}
