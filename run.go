package durableclause

import (
	"context"

	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
)

type (
	// State is where a run stands.
	State = api.State
	// Request is something that a run waits for a person to settle.
	Request = api.Request
)

// Run is a handle on a run.
type Run struct{ handle }

// Run returns a handle on the run of this id, without asking whether there is one.
func (c *Client) Run(id string) *Run { return &Run{handle{id, c, api.RunName}} }

// State returns where the run stands now. For an open run it needs a worker.
func (r *Run) State(ctx context.Context) (state State, err error) {
	open, err := r.IsOpen(ctx)
	if err != nil {
		return state, err
	}
	if !open {
		return r.Wait(ctx)
	}
	return r.askState(ctx)
}

// Wait returns the run's final state. That the run failed or was cancelled is in the state, and is not an error.
func (r *Run) Wait(ctx context.Context) (State, error) {
	state, failure, err := awaitEnd[State](ctx, r.handle)
	if err != nil {
		return state, err
	}
	if failure != nil {
		state = stateAfter(failure)
	}
	r.addFileOutcome(ctx, &state)
	return state, nil
}

// stateAfter returns the final state of a run that did not complete.
func stateAfter(failure error) State {
	state := State{Status: event.Failed, Error: messageOf(failure), Pending: []Request{}}
	if !readDetails(failure, api.FailureType, &state) && temporal.IsTerminatedError(failure) {
		state.Status = event.Cancelled
		state.Error = "the run was terminated in Temporal"
	}
	return state
}
