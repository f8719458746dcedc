package run

import (
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/workflows/budget"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// mostShown bounds the requests or steps that a run's details list.
const mostShown = 8

// display holds the run's status, and decides how the run looks in the Temporal UI, which shows summaries and details as Markdown.
type display struct {
	status  event.Status
	steps   *steps
	meter   *budget.Meter
	console api.Console

	ignored        []api.IgnoredSignal
	unknownSignals []string
}

// setSearchAttributes is for a run that was started without them.
func setSearchAttributes(ctx workflow.Context, input api.Input) error {
	if workflow.GetTypedSearchAttributes(ctx).ContainsKey(api.SkillAttribute) {
		return nil
	}
	return workflow.UpsertTypedSearchAttributes(ctx, input.SearchAttributes()...)
}

func (d *display) setStatus(ctx workflow.Context, status event.Status) error {
	d.status = status
	return workflow.UpsertTypedSearchAttributes(ctx, api.StatusAttribute.ValueSet(string(status)))
}

// resumeWaiting is for a history that starts with open requests. It has the search attribute from the one before.
func (d *display) resumeWaiting() { d.status = event.Waiting }

// updateStatus marks a run as waiting while any request is open.
func (d *display) updateStatus(ctx workflow.Context) error {
	status := event.Running
	if d.steps.hasRequests() {
		status = event.Waiting
	}
	if status == d.status || d.steps.isEnding {
		return nil
	}
	return d.setStatus(ctx, status)
}

func (d *display) showEnd(ctx workflow.Context, status event.Status, steps int) error {
	d.show(ctx, fmt.Sprintf("**%s** after %d steps and %d tokens.", status, steps, d.meter.Usage.TotalTokens))
	return d.setStatus(ctx, status)
}

// update shows the open requests, or if there are none the steps in progress.
func (d *display) update(ctx workflow.Context) {
	if d.status.Final() {
		return
	}
	run := workflow.GetInfo(ctx).WorkflowExecution.ID
	parts := describeRequests(run, d.console, d.steps.pendingRequests())
	if len(parts) == 0 {
		parts = d.describeSteps()
	}
	d.show(ctx, api.MarkdownParagraphs(parts...))
}

func (d *display) show(ctx workflow.Context, text string) {
	link := api.MarkdownLink("Open this run in the console", d.console.Run(workflow.GetInfo(ctx).WorkflowExecution.ID))
	ignored := execute.DescribeIgnored(d.ignored, d.unknownSignals, api.ApprovalSignal, api.InputSignal)
	workflow.SetCurrentDetails(ctx, api.MarkdownParagraphs(link, ignored, text))
}

func (d *display) describeSteps() (parts []string) {
	open := d.steps.open
	for _, s := range open[:min(len(open), mostShown)] {
		if s.spec == nil {
			continue
		}
		part := fmt.Sprintf("**Step %d**, at %s: %s", s.Number, api.MarkdownText(s.spec.Place), api.MarkdownText(s.label))
		if s.Deferral != nil {
			part += " (deferred)"
		}
		parts = append(parts, part)
	}
	if len(open) > mostShown {
		parts = append(parts, fmt.Sprintf("%d more steps are in progress.", len(open)-mostShown))
	}
	return append(parts, fmt.Sprintf("%d tokens so far.", d.meter.Usage.TotalTokens))
}
