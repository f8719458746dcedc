package durableclause

import (
	"context"
	"fmt"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/remote"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// OutageTolerance is how long Wait and Events go on trying while Temporal or the blob store does not answer: a minute.
const OutageTolerance = remote.OutageTolerance

type (
	// State is where a run stands.
	State = api.State
	// DeferredState says what a run or batch with deferred calls waits for.
	DeferredState = api.DeferredState
	// Problems are a run's tool calls that failed or were refused.
	Problems = api.Problems
	// Problem is one of those, and counts the later ones that are like it.
	Problem = api.Problem
	// Request is something that a run waits for a person to settle.
	Request = api.Request
)

// handle is what runs and batches have in common.
type handle struct {
	ID           string
	client       *Client
	workflowType string
}

func (h handle) workflow() remote.Workflow { return h.client.service.Workflow(h.workflowType, h.ID) }

func (h handle) blobs() blob.Store { return h.workflow().Blobs() }

func (h handle) String() string { return h.workflow().String() }

// IsOpen reports whether it has yet to end. That needs no worker.
func (h handle) IsOpen(ctx context.Context) (bool, error) { return h.workflow().IsOpen(ctx) }

// Summary returns it as a list shows it. That needs no worker. It is ErrNotFound for a row that a fork has copied whole.
func (h handle) Summary(ctx context.Context) (Summary, error) {
	info, err := h.workflow().Info(ctx)
	if err != nil {
		return Summary{}, err
	}
	return summarize(info), nil
}

// Cancel asks for a stop. Wait tells when it has come.
func (h handle) Cancel(ctx context.Context) error { return h.workflow().Cancel(ctx) }

// Run is a handle on a run.
type Run struct{ handle }

// Run returns a handle on the run of this id, without asking whether there is one.
func (c *Client) Run(id string) *Run {
	return &Run{handle{ID: id, client: c, workflowType: api.RunName}}
}

// State returns where the run stands now. For an open run it needs a worker, as it does for the usage of a terminated one.
func (r *Run) State(ctx context.Context) (state State, err error) {
	open, err := r.IsOpen(ctx)
	if err != nil {
		return state, err
	}
	if !open {
		state, err = r.Wait(ctx)
		return r.workflow().WithLastProgress(ctx, state), err
	}
	return r.workflow().AskState(ctx)
}

// Wait returns the run's final state. That the run failed or was cancelled is in the state, and is not an error.
func (r *Run) Wait(ctx context.Context) (State, error) {
	state, err := r.workflow().AwaitRun(ctx)
	if err == nil {
		r.addFileOutcome(ctx, &state)
	}
	return state, err
}

// Result waits for the run to end, brings its files back, and returns its answer, which is empty if it gave none.
// For a run that failed or was cancelled, the error is a *RunError, and its folder is unchanged.
// If a completed run has changes that were left out of its folder, the answer comes with a *LeftOutError.
func (r *Run) Result(ctx context.Context) (string, error) {
	if _, err := r.IsOpen(ctx); err != nil {
		return "", err
	}
	final, err := r.Wait(ctx)
	if err != nil {
		return "", err
	}
	answer, err := answerOf(r.ID, final)
	if err != nil {
		return "", err
	}
	return answer, r.returnAllFiles(ctx, final)
}

// RunError is the error for a run that failed or was cancelled.
type RunError struct {
	ID    string
	State State
}

func (e *RunError) Error() string {
	if spent := e.Unwrap(); spent != nil {
		return fmt.Sprintf("run %s: %v", e.ID, spent)
	}
	return fmt.Sprintf("run %s: %s", e.ID, e.State.Error)
}

// Unwrap returns a *BudgetError if a budget stopped the run.
func (e *RunError) Unwrap() error {
	if e.State.SpentBudget == nil {
		return nil
	}
	return e.State.SpentBudget
}

func answerOf(id string, final State) (string, error) {
	switch {
	case final.Status != event.Completed:
		return "", &RunError{ID: id, State: final}
	case final.Answer == nil:
		return "", nil
	}
	return *final.Answer, nil
}

// Trouble says what keeps an open run from going on: a call that is being retried or waits for its
// program or role, or a worker that cannot follow the run. It is empty if nothing does. It needs no worker.
func (r *Run) Trouble(ctx context.Context) (string, error) { return r.workflow().WhyBlocked(ctx) }

// AwaitedTools names the served tools whose programs have not taken up a call of the run.
func (r *Run) AwaitedTools(ctx context.Context) ([]string, error) {
	return r.workflow().AwaitedTools(ctx)
}
