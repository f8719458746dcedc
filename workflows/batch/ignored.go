package batch

import (
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// This file says, in a batch's details, why a signal has changed nothing.

// knownSignals are all that people, rows and waves send to a batch.
var knownSignals = []string{api.ControlSignal, api.ReportSignal, api.WaveReportSignal}

// watchUnknownSignals shows the signals that nothing takes, as they come.
func (b *batch) watchUnknownSignals(ctx workflow.Context) {
	hasMore := func() bool { return len(execute.UnknownSignals(ctx, knownSignals)) > len(b.unknownSignals) }
	for workflow.Await(ctx, hasMore) == nil {
		b.unknownSignals = execute.UnknownSignals(ctx, knownSignals)
		b.updateDetails(ctx)
	}
}

// takeControls takes those that have come.
func (b *batch) takeControls(ctx workflow.Context, controls workflow.ReceiveChannel) {
	ignore := func(why string) { b.Ignored = execute.NoteIgnored(ctx, b.Ignored, api.ControlSignal, why) }
	execute.DrainOrReject(controls, func(control api.Control) {
		switch control.Action {
		case api.PauseAction, api.ResumeAction, api.RetryAction:
			b.takeControlWithLastStep(control)
		case "":
			ignore(`it has no "action"; ` + execute.EmptySignalHint)
		default:
			ignore(fmt.Sprintf(`"action" must be %q, %q or %q, not %q`, api.PauseAction, api.ResumeAction, api.RetryAction, control.Action))
		}
	}, ignore)
}
