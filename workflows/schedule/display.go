package schedule

import (
	"errors"
	"fmt"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/clip"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// This file is what a firing shows in the Temporal UI.

// longestShown bounds an answer or an error in a firing's details.
const longestShown = 4000

// outcome has the fields that the final states of a run and a batch share, and a batch's Rows.
type outcome struct {
	Status event.Status  `json:"status"`
	Answer *string       `json:"answer"`
	Error  string        `json:"error"`
	Rows   api.RowCounts `json:"rows"`
}

// awaitOutcome finds the final state of a run or batch, wherever Temporal holds it.
func awaitOutcome(ctx workflow.Context, child workflow.Future) (ended outcome) {
	err := child.Get(ctx, &ended)
	if err == nil {
		ended.Status = event.Completed
		return ended
	}
	if cancellation, ok := errors.AsType[*temporal.CanceledError](err); ok {
		_ = cancellation.Details(&ended) // One that had not started has none.
		return outcome{Status: event.Cancelled, Rows: ended.Rows}
	}
	if temporal.IsTerminatedError(err) {
		return outcome{Status: event.Cancelled, Error: "it was terminated in Temporal"}
	}
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		_ = failure.Details(&ended) // Without them, there is still its message.
	}
	ended.Status = event.Failed
	ended.Error = execute.FaultOf(err).Message
	return ended
}

func (w Workflow) show(ctx workflow.Context, id string, isBatch bool, state outcome) {
	kind := "run"
	link := w.Console.Run(id)
	if isBatch {
		kind = "batch"
		link = w.Console.Batch(id)
	}
	heading := fmt.Sprintf("**%s**: the %s %s", state.Status, kind, api.MarkdownCode(id))
	if rows := state.Rows; rows.Total > 0 {
		heading += fmt.Sprintf(", with %d of %d rows completed", rows.Completed, rows.Total)
	}
	parts := []string{api.MarkdownLink("Open the "+kind+" in the console", link), heading + "."}
	if state.Error != "" {
		parts = append(parts, "Why:", quote(state.Error))
	}
	if state.Answer != nil {
		parts = append(parts, "Its answer:", quote(*state.Answer))
	}
	workflow.SetCurrentDetails(ctx, api.MarkdownParagraphs(parts...))
}

func showNotStarted(ctx workflow.Context, why string) {
	workflow.SetCurrentDetails(ctx, api.MarkdownParagraphs("**Nothing was started:**", quote(why)))
}

func quote(text string) string { return api.MarkdownQuote(clip.Text(text, longestShown)) }
