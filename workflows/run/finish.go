package run

import (
	"errors"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/clip"
)

// longestFailure keeps a failure's message short. Temporal cuts a failure that is too large, and its details with it.
const longestFailure = 2000

// finish seals the journal, also of a cancelled run, and turns the final state into what Temporal shows.
func (r *run) finish(ctx workflow.Context, answer *string, cause error) (api.RunResult, error) {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	r.files.keepUnmerged(ctx)
	r.end.SetLeftOut(r.files.returnToFolder(ctx, cause == nil), cause == nil)

	status := r.noteEnd(answer, cause)
	if r.end.Answer != nil {
		r.events.emit(ctx, event.Event{Type: event.Answer, Content: *r.end.Answer})
	}
	if cause != nil {
		r.events.emit(ctx, event.Event{Type: event.Error, Content: r.end.Error})
	}
	r.events.emit(ctx, event.Event{Type: event.Finished, Status: status, Usage: &r.meter.Usage.Usage})
	unsealed := r.journal.seal(ctx, r.steps.hasNoCalls())
	if err := errors.Join(unsealed, r.display.showEnd(ctx, status, r.journal.steps)); err != nil {
		return api.RunResult{}, err
	}

	final := r.state()
	forBatch := r.batch.reportEnd(ctx, final)
	r.notices.sendEnd(ctx, final)
	r.spans.endRun(ctx, final)
	r.log(ctx, "run "+string(status))
	switch status {
	case event.Cancelled:
		return api.RunResult{}, temporal.NewCanceledError(final)
	case event.Failed:
		return api.RunResult{}, temporal.NewNonRetryableApplicationError(clip.Text(final.Error, longestFailure), api.FailureType, nil, final)
	default:
		return api.RunResult{State: final, ForBatch: forBatch}, nil
	}
}

// noteEnd puts the answer or the cause into the state, and returns the final status.
func (r *run) noteEnd(answer *string, cause error) event.Status {
	if cause == nil {
		r.end.Answer = answer
		return event.Completed
	}
	r.end.Facts = nil
	if temporal.IsCanceledError(cause) {
		r.end.Error = "the run was cancelled"
		return event.Cancelled
	}
	r.end.Error = api.ErrorText(cause)
	r.end.SpentBudget, _ = errors.AsType[*api.BudgetError](cause)
	if own, ok := errors.AsType[skillError](cause); ok {
		r.end.FailedByItself = true
		r.end.NoSolution = own.outcome.NoSolution
	}
	return event.Failed
}
