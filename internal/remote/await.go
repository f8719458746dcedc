package remote

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/sleep"
)

// OutageTolerance is how long a wait goes on while Temporal or the blob store does not answer.
const OutageTolerance = time.Minute

// AwaitRun returns a run's final state.
func (w Workflow) AwaitRun(ctx context.Context) (api.State, error) {
	state, failure, err := AwaitEnd[api.State](ctx, w)
	if failure != nil {
		return RunStateAfter(failure), nil
	}
	if errors.Is(err, ErrNotFound) {
		row, err := w.unchangedRow(ctx, err)
		return row.final, err
	}
	return state, err
}

// RunStateAfter returns the final state of a run that did not complete.
func RunStateAfter(failure error) api.State {
	state := api.State{Status: event.Failed, Error: MessageOf(failure), Pending: []api.Request{}}
	if !readDetails(failure, api.FailureType, &state) && temporal.IsTerminatedError(failure) {
		state.Status = event.Cancelled
		state.Error = "the run was terminated in Temporal"
	}
	return state
}

// WithLastProgress adds to the final state of a terminated run what it had done. Only a worker knows that; without one, the state stays as it is.
func (w Workflow) WithLastProgress(ctx context.Context, final api.State) api.State {
	if final.Status != event.Cancelled || final.Journal != "" {
		return final
	}
	ctx, cancel := context.WithTimeout(ctx, EventsTimeout)
	defer cancel()
	var last api.State
	if Query(ctx, w, api.StateQuery, &last) == nil {
		final.Usage = last.Usage
		final.Steps = last.Steps
		final.Problems = last.Problems
		final.Settled = last.Settled
		final.Origin = last.Origin
	}
	return final
}

// AwaitBatch returns a batch's final state.
func (w Workflow) AwaitBatch(ctx context.Context) (api.BatchState, error) {
	state, failure, err := AwaitEnd[api.BatchState](ctx, w)
	if failure == nil {
		return state, err
	}
	state = api.BatchState{Status: event.Failed, Error: MessageOf(failure)}
	if !readDetails(failure, api.BatchFailureType, &state) && temporal.IsTerminatedError(failure) {
		_ = Query(ctx, w, api.StateQuery, &state) // Without a worker, there are no counts.
		state.Status = event.Cancelled
		state.Error = "the batch was terminated in Temporal"
	}
	return state, nil
}

// AwaitEnd returns the workflow's result, or the failure that it ended with, or the error that kept it from finding out.
func AwaitEnd[T api.State | api.BatchState](ctx context.Context, w Workflow) (result T, failure, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	silence := w.watchSilence(ctx)
	var blobsFailSince time.Time
	for {
		err := awaitOriginal(ctx, w, &result)
		if _, ended := errors.AsType[*temporal.WorkflowExecutionError](err); ended {
			return result, err, nil
		}
		if err == nil || ctx.Err() != nil || !IsOutage(err) {
			return result, nil, Explain(w.ID, errors.Join(err, ctx.Err()))
		}
		if isBlobOutage(err) && blobsFailSince.IsZero() {
			blobsFailSince = time.Now()
		}
		if silence() > OutageTolerance || isBlobOutage(err) && time.Since(blobsFailSince) > OutageTolerance {
			return result, nil, Explain(w.ID, err)
		}
		sleep.For(ctx, time.Second)
	}
}

// awaitOriginal waits for the newest history, and if that was a duplicate takes the original's end.
func awaitOriginal[T api.State | api.BatchState](ctx context.Context, w Workflow, result *T) error {
	err := w.service.Temporal.GetWorkflow(ctx, w.ID, "").Get(ctx, result)
	if !isDuplicateFailure(err) {
		return err
	}
	original, err := w.describe(ctx)
	if err != nil {
		return err
	}
	return w.service.Temporal.GetWorkflow(ctx, w.ID, original.GetWorkflowExecutionInfo().GetExecution().GetRunId()).Get(ctx, result)
}

// watchSilence returns what tells how long Temporal has not answered. A long wait cannot: it looks the same either way.
func (w Workflow) watchSilence(ctx context.Context) func() time.Duration {
	const askEvery = 5 * time.Second
	var lastAnswer atomic.Pointer[time.Time]
	lastAnswer.Store(new(time.Now()))
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(askEvery):
			}
			if _, err := w.IsOpen(ctx); err == nil {
				lastAnswer.Store(new(time.Now()))
			}
		}
	}()
	return func() time.Duration { return time.Since(*lastAnswer.Load()) }
}

// MessageOf returns a workflow's failure without the words that Temporal puts around it.
func MessageOf(failure error) string {
	if own, ok := errors.AsType[*temporal.ApplicationError](failure); ok {
		return own.Message()
	}
	return errors.Unwrap(failure).Error()
}

// readDetails reports whether a workflow left its final state in its failure, as it does unless Temporal ended it from outside.
func readDetails[T api.State | api.BatchState](failure error, failureType string, into *T) bool {
	if own, ok := errors.AsType[*temporal.ApplicationError](failure); ok && own.Type() == failureType {
		return own.Details(into) == nil
	}
	cancellation, ok := errors.AsType[*temporal.CanceledError](failure)
	return ok && cancellation.Details(into) == nil
}
