package run

import (
	"fmt"
	"slices"
	"strings"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/clip"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// This file says, in a run's details, why a signal has settled nothing.

// knownSignals are all that people, batches and waves send to a run.
var knownSignals = []string{
	api.ApprovalSignal, api.InputSignal, api.GrantSignal, api.OutcomesSignal, api.HurrySignal, api.WaveReportSignal,
	api.ReportEndSignal, string(api.RowWantsSlot), string(api.RowWantsCall),
}

// watchUnknownSignals shows the signals that nothing takes, as they come.
func (d *display) watchUnknownSignals(ctx workflow.Context) {
	hasMore := func() bool { return len(execute.UnknownSignals(ctx, knownSignals)) > len(d.unknownSignals) }
	for workflow.Await(ctx, hasMore) == nil {
		d.unknownSignals = execute.UnknownSignals(ctx, knownSignals)
		d.update(ctx)
	}
}

func (d *display) showIgnored(ctx workflow.Context, signal, why string) {
	d.ignored = execute.NoteIgnored(ctx, d.ignored, signal, why)
	d.update(ctx)
}

// drainSignals takes the signals of a name that have come, and shows those that are malformed.
func drainSignals[T api.Approval | api.Reply](ctx workflow.Context, d *display, name string, take func(workflow.Context, T)) {
	execute.DrainOrReject(workflow.GetSignalChannel(ctx, name),
		func(signal T) { take(ctx, signal) },
		func(why string) { d.showIgnored(ctx, name, why) })
}

func (q *requests) ignoreApproval(ctx workflow.Context, approval api.Approval) {
	var why string
	switch {
	case approval == api.Approval{}:
		why = whyEmpty(`"approved"`)
	case q.undecided(ctx, approval.ID) == nil:
		why = q.whyNotOpen(ctx, approval.ID)
	case approval.Approved == nil:
		why = `it lacks "approved", which must be true or false`
	default:
		why = fmt.Sprintf(`%s is a question; answer it with the signal %s and a "text"`, approval.ID, api.InputSignal)
	}
	q.display.showIgnored(ctx, api.ApprovalSignal, why)
}

func (q *requests) ignoreReply(ctx workflow.Context, reply api.Reply) {
	var why string
	switch s := q.undecided(ctx, reply.ID); {
	case reply == api.Reply{}:
		why = whyEmpty(`"text"`)
	case s == nil:
		why = q.whyNotOpen(ctx, reply.ID)
	case s.Request.Kind != api.InputRequest:
		why = fmt.Sprintf("%s is a command; approve or deny it with the signal %s", reply.ID, api.ApprovalSignal)
	default:
		why = `it lacks "text", which holds the reply`
	}
	q.display.showIgnored(ctx, api.InputSignal, why)
}

func whyEmpty(field string) string {
	return fmt.Sprintf(`it has neither "id" nor %s; %s`, field, execute.EmptySignalHint)
}

// whyNotOpen says why no signal can settle the request of an id.
func (q *requests) whyNotOpen(ctx workflow.Context, id string) string {
	const longestID = 40
	if at := slices.IndexFunc(q.settled, func(settled api.Settlement) bool { return settled.ID == id }); at >= 0 {
		return fmt.Sprintf("%s was already %s", id, q.settled[at])
	}
	if ctx.Err() != nil || q.steps.isEnding {
		return "the run was ending"
	}
	var open []string
	for _, request := range q.steps.pendingRequests() {
		open = append(open, request.ID)
	}
	if slices.Contains(open, id) {
		return fmt.Sprintf("the time for %s had run out", id)
	}
	why := fmt.Sprintf("no request %q was open", clip.Text(id, longestID))
	if id == "" {
		why = `it lacks the "id" of a request`
	}
	if len(open) == 0 {
		return why + "; the run was not waiting for anyone"
	}
	return why + "; the run was waiting for " + strings.Join(open[:min(len(open), mostShown)], ", ")
}
