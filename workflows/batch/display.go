package batch

import (
	"cmp"
	"fmt"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/workflows/internal/execute"
	"github.com/durableclause/durableclause/workflows/notify"
)

// This file is what a batch shows in the Temporal UI, and sends to its webhook.

// betweenWaitingNotices keeps a batch whose rows all ask from sending a webhook for each.
const betweenWaitingNotices = 10 * time.Minute

func (b *batch) sendNotices(ctx workflow.Context, state api.BatchState) {
	if b.NewlyPaused {
		b.NewlyPaused = false
		b.sendNotice(ctx, state, "paused", "is paused: "+b.Paused)
	}
	if b.NewlyWaiting && b.LastStep.IsWaiting {
		b.NewlyWaiting = false
		b.sendNotice(ctx, state, string(event.Waiting), "waits for a person in its last step, "+b.runID(b.LastStep.Attempt))
	}
	if b.NewlyWaiting && state.Rows.Waiting > 0 && workflow.Now(ctx).After(b.WaitingNoticeAt.Add(betweenWaitingNotices)) {
		b.NewlyWaiting = false
		b.WaitingNoticeAt = workflow.Now(ctx)
		b.sendNotice(ctx, state, string(event.Waiting), fmt.Sprintf("has %d of %d rows waiting for a person", state.Rows.Waiting, state.Rows.Total))
	}
}

func (b *batch) sendNotice(ctx workflow.Context, state api.BatchState, what, text string) {
	var changes *api.Changes
	if state.Status.Final() {
		changes = notify.ChangesOfBatch(ctx, b.snapshot())
	}
	notify.Start(ctx, b.Run, &b.Notices, api.Notice{
		Changes:          changes,
		Type:             "batch." + what,
		Text:             text,
		Error:            state.Error,
		Usage:            state.TotalUsage(),
		Reused:           state.TotalReused(),
		Answer:           state.Answer,
		Rows:             &state.Rows,
		LeftOut:          leftOutOf(state),
		RowsWithProblems: state.RowsWithProblems,
	})
}

// leftOutOf returns nil unless a completed row has changes that are not in the folder.
func leftOutOf(state api.BatchState) *api.LeftOut {
	if state.Conflicts == 0 {
		return nil
	}
	reason := fmt.Sprintf("%d of %d rows have changes that are not in its folder, which 'dcctl batch watch' names", state.Conflicts, state.Rows.Total)
	return &api.LeftOut{Reason: reason, Count: state.Conflicts}
}

// titleOf heads the run of a row or of the last step.
func titleOf(attempt api.RowAttempt) string {
	if attempt.Row == api.LastStepRow {
		return "Last step"
	}
	return fmt.Sprintf("Row %d", attempt.Row)
}

// details is what a batch needs to show itself, and does not carry to its next history.
type details struct {
	console api.Console
	// shown is the state as of the last turn of work.
	shown          api.BatchState
	unknownSignals []string
}

func (b *batch) show(ctx workflow.Context, state api.BatchState) error {
	b.shown = state
	b.updateDetails(ctx)
	if shown, _ := workflow.GetTypedSearchAttributes(ctx).GetKeyword(api.StatusAttribute); shown == string(state.Status) {
		return nil
	}
	return workflow.UpsertTypedSearchAttributes(ctx, api.StatusAttribute.ValueSet(string(state.Status)))
}

func (b *batch) updateDetails(ctx workflow.Context) {
	state := b.shown
	parts := []string{
		api.MarkdownLink("Open this batch in the console", b.console.Batch(b.id)),
		execute.DescribeIgnored(b.Ignored, b.unknownSignals, api.ControlSignal),
		fmt.Sprintf("**Rows:** %s. %d tokens used.", state.Rows.Describe(), state.TotalUsage().Tokens),
	}
	if awaited := state.Deferred.Describe(); awaited != "" {
		parts = append(parts, "**Deferred:** "+api.MarkdownText(awaited))
	}
	if last := state.LastStep; last.Run != "" {
		parts = append(parts, fmt.Sprintf("**The last step**, %s, is %s.", api.MarkdownText(last.Run), last.Status))
	}
	if state.Paused != "" {
		resume := api.MarkdownCode(hosttool.Command{Argv: []string{"dcctl", "batch", "resume", b.id}}.String())
		parts = append(parts, "**Paused:** "+api.MarkdownText(state.Paused), fmt.Sprintf(resumeDetails, resume, api.ControlSignal, api.ResumeAction))
	}
	parts = append(parts, b.describeFailures(state.Rows.Failed)...)
	workflow.SetCurrentDetails(ctx, api.MarkdownParagraphs(parts...))
}

const resumeDetails = "To go on, run %s. Or choose *More Actions*, *Send a Signal*, the name `%s` and the data `{\"action\": %q}`."

// describeFailures lists the first of so many failed rows.
func (b *batch) describeFailures(failed int) (parts []string) {
	for _, failure := range b.Failures {
		row := fmt.Sprintf("Row %d", failure.Row)
		row = cmp.Or(api.MarkdownLink(row, b.console.Run(failure.Run)), row)
		parts = append(parts, fmt.Sprintf("**%s** failed: %s", row, api.MarkdownCode(failure.Reason)))
	}
	if failed > len(b.Failures) {
		parts = append(parts, fmt.Sprintf("Failed rows that are not listed here: %d. `dcctl batch show` groups all by their cause.", failed-len(b.Failures)))
	}
	return parts
}
