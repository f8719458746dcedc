package workflows

import (
	"cmp"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
)

const (
	// NotifyName is the workflow that delivers a Webhook.
	NotifyName = "Notify"
	// SendWebhookName is its activity.
	SendWebhookName = "SendWebhook"
	// NoticePrefix starts the id of each delivery.
	NoticePrefix = "notify:"
	// NotifyFor is how long a delivery is tried.
	NotifyFor = 24 * time.Hour

	longestNoticedAnswer = 64 << 10
)

// Webhook is one delivery.
type Webhook struct {
	URL    string `json:"url"`
	Notice Notice `json:"notice"`
}

// Notice is the body of a webhook.
type Notice struct {
	// Type is run or batch, a dot, and a status or "paused".
	Type string    `json:"type"`
	Time time.Time `json:"timestamp"`
	// Text is one line for a person.
	Text     string   `json:"text"`
	ID       string   `json:"id"`
	Skill    string   `json:"skill"`
	Schedule string   `json:"schedule,omitempty"`
	Labels   []string `json:"labels,omitempty"`
	// Answer may be cut short.
	Answer  *string    `json:"answer,omitempty"`
	Error   string     `json:"error,omitempty"`
	Usage   Tally      `json:"usage"`
	Request *Request   `json:"request,omitempty"`
	Rows    *RowCounts `json:"rows,omitempty"`
	// LeftOut describes a run's changes that are not in its folder. For a batch, its Count is that of the completed rows that have such.
	LeftOut *LeftOut `json:"leftOut,omitempty"`
}

// Notify is the workflow that delivers a webhook, so that a receiver that is away holds up no run.
func Notify(ctx workflow.Context, webhook Webhook) error {
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary: webhook.Notice.Type, StartToCloseTimeout: 20 * time.Second, ScheduleToCloseTimeout: NotifyFor,
		RetryPolicy: &temporal.RetryPolicy{MaximumInterval: 10 * time.Minute},
	}), SendWebhookName, webhook).Get(ctx, nil)
}

// NoticeID returns the id of the delivery of a run's or batch's notice, counted from 1.
func NoticeID(subject string, number int) string {
	return fmt.Sprintf("%s%s:%d", NoticePrefix, subject, number)
}

// notify starts a delivery, if the input asks for them. Sent counts those so far.
func notify(ctx workflow.Context, input Input, sent *int, notice Notice) {
	if input.Job.Notify == "" {
		return
	}
	*sent++
	notice.ID = workflow.GetInfo(ctx).WorkflowExecution.ID
	notice.Time = workflow.Now(ctx).UTC()
	notice.Skill = input.Skill.Name
	notice.Schedule = input.Job.Schedule
	notice.Labels = input.Job.Labels
	notice.Text = notice.ID + " " + notice.Text
	notice.Error = clip(notice.Error, 2000)
	if leftOut := notice.LeftOut; leftOut != nil {
		notice.Text += "; " + leftOut.Reason
		if leftOut.Fetch != "" {
			notice.Text += "; to fetch its files: " + leftOut.Fetch
		}
	}
	if notice.Answer != nil {
		notice.Answer = new(clip(*notice.Answer, longestNoticedAnswer))
	}
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{WorkflowID: NoticeID(notice.ID, *sent), ParentClosePolicy: enums.PARENT_CLOSE_POLICY_ABANDON})
	// A notice that cannot start is no reason to stop the work.
	_ = workflow.ExecuteChildWorkflow(ctx, NotifyName, Webhook{input.Job.Notify, notice}).GetChildWorkflowExecution().Get(ctx, nil)
}

func (r *run) notifyOfRequest(ctx workflow.Context, request Request) {
	text := fmt.Sprintf("waits for %s: %s", request.Kind, effect.Headline(cmp.Or(request.Command, request.Prompt)))
	notify(ctx, r.input, &r.Notices, Notice{Type: "run." + string(event.Waiting), Text: text, Usage: r.Usage.Tally(), Request: &request})
}

// announceEnd tells those who wait for the run.
func (r *run) announceEnd(ctx workflow.Context) {
	_ = r.tellBatch(ctx, rowEnded) // A batch that was terminated needs no news.
	notify(ctx, r.input, &r.Notices, Notice{
		Type: "run." + string(r.state.Status), Text: endingText(r.state.Status, r.state.Error), Answer: r.state.Answer, Error: r.state.Error, Usage: r.Usage.Tally(),
		LeftOut: r.state.LeftOut,
	})
}

// leftOut returns nil unless a completed row has changes that are not in the folder.
func (s BatchState) leftOut() *LeftOut {
	if s.Conflicts == 0 {
		return nil
	}
	reason := fmt.Sprintf("%d of %d rows have changes that are not in its folder, which 'dcctl batch watch' names", s.Conflicts, s.Rows.Total)
	return &LeftOut{Reason: reason, Count: s.Conflicts}
}

func endingText(status event.Status, failure string) string {
	if status == event.Failed {
		return "failed: " + effect.Headline(failure)
	}
	return "is " + string(status)
}
