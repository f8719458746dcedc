package workflows

import (
	"errors"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/event"
)

// finish seals the journal, also of a cancelled run, and turns the final state into what Temporal shows.
func (r *run) finish(ctx workflow.Context, answer *string, cause error) (State, error) {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	r.keepUnmerged(ctx)
	r.returnFiles(ctx, cause == nil)
	status := event.Completed
	switch {
	case temporal.IsCanceledError(cause):
		status = event.Cancelled
		r.state.Error = "the run was cancelled"
	case cause != nil:
		status = event.Failed
		r.state.Error = cause.Error()
		_, r.state.FailedByItself = errors.AsType[skillError](cause)
	case answer != nil:
		r.state.Answer = answer
		r.emit(ctx, event.Event{Type: event.Answer, Content: *answer})
	}
	if cause != nil {
		r.emit(ctx, event.Event{Type: event.Error, Content: r.state.Error})
	}
	r.emit(ctx, event.Event{Type: event.Finished, Status: status, Usage: &r.Usage.Usage})
	if err := errors.Join(r.seal(ctx), r.setStatus(ctx, status)); err != nil {
		return State{}, err
	}
	r.announceEnd(ctx)
	r.observeEnd(ctx)
	final, _ := r.queryState()
	switch status {
	case event.Cancelled:
		return State{}, temporal.NewCanceledError(final)
	case event.Failed:
		// Temporal cuts a failure that is too large, and its details with it.
		return State{}, temporal.NewNonRetryableApplicationError(clip(final.Error, 2000), FailureType, nil, final)
	}
	return final, nil
}

func (r *run) queryState() (State, error) {
	state := r.state
	state.Usage = r.Usage
	state.Steps = r.Steps + len(r.Finished) + len(r.Open)
	state.Journal = r.Journal
	state.Origin = r.Origin
	state.Settled = r.Settled
	state.Base = r.Base
	state.Workspace = Workspace{r.Files.Workspace, r.input.Workspace.Ticket}
	state.Pending = r.pending()
	state.Phase = r.Phase
	return state, nil
}
