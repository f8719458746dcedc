package worker

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/sdk/activity"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// batchActivities are those of workflows.Batch. They need a client, and so cannot be in package activities.
type batchActivities struct{ client *durableclause.Client }

func workflowID(ctx context.Context) string { return activity.GetInfo(ctx).WorkflowExecution.ID }

func (a batchActivities) blobs(ctx context.Context) blob.Store {
	return a.client.Blobs().For(workflowID(ctx))
}

func (a batchActivities) StoreResults(ctx context.Context, results api.ResultPage) (string, error) {
	return jobs.Put(ctx, a.blobs(ctx), results)
}

func (a batchActivities) StoreSnapshot(ctx context.Context, snapshot api.BatchInput) (string, error) {
	return jobs.Put(ctx, a.blobs(ctx), snapshot)
}

func (a batchActivities) PrepareRows(ctx context.Context, in api.PrepareRowsInput) ([]api.RowStart, error) {
	table, err := jobs.Get[jobs.Table](ctx, a.blobs(ctx), in.Table)
	if err != nil {
		return nil, err
	}
	rows := &jobs.Reader{Table: table, Blobs: a.blobs(ctx)}
	starts := make([]api.RowStart, len(in.Attempts))
	for i, attempt := range in.Attempts {
		input, err := a.prepareRow(ctx, in.BatchSettings, rows, attempt)
		starts[i] = api.RowStart{Args: input.Args, Params: input.Params, Seed: input.Seed, Workspace: input.Workspace, Checkpoint: input.Checkpoint}
		// An error that may pass holds the batch up, and one that will not fails only its row.
		if errors.Is(err, blob.ErrLost) || errors.Is(err, durableclause.ErrRefused) || errors.Is(err, errCannotContinue) {
			starts[i].Error = "the row cannot start: " + err.Error()
		} else if err != nil {
			return nil, err
		}
	}
	return starts, nil
}

var errCannotContinue = errors.New("it cannot go on from its last run")

func (a batchActivities) prepareRow(ctx context.Context, settings api.BatchSettings, rows *jobs.Reader, attempt api.RowAttempt) (api.Input, error) {
	batch, input := workflowID(ctx), settings.Run
	row, err := rows.Row(ctx, attempt.Row)
	if err != nil {
		return input, err
	}
	input.Inputs = jobs.InputsOf(settings, rows.Columns, row)
	id := api.RowRunID(batch, attempt.Row, attempt.Try)
	// A try that could not start has no run.
	for try := attempt.Try - 1; try >= 1; try-- {
		continued, err := a.client.Run(api.RowRunID(batch, attempt.Row, try)).Continuation(ctx, id, input)
		switch {
		case err == nil, errors.Is(err, durableclause.ErrUnreachable), errors.Is(err, durableclause.ErrMissingKey), ctx.Err() != nil:
			return continued, err
		case !errors.Is(err, durableclause.ErrNotFound) && !errors.Is(err, blob.ErrLost):
			// To start afresh would repeat what the row has done, while that may yet be read.
			return input, fmt.Errorf("%w: %w", errCannotContinue, err)
		}
	}
	input.Workspace, err = handOn(ctx, a.client, input.Workspace, jobs.FilesOf(batch), id)
	return input, err
}

// FindEndedRows returns the results of those of a batch's open rows whose runs are not open.
func (a batchActivities) FindEndedRows(ctx context.Context, attempts []api.RowAttempt) (ended []api.RowResult, err error) {
	batch, listed := workflowID(ctx), map[string]bool{}
	for run, err := range a.client.List(ctx, durableclause.Filter{Batch: batch, Open: true}) {
		if err != nil {
			return nil, err
		}
		listed[run.ID] = true
	}
	for _, attempt := range attempts {
		id := api.RowRunID(batch, attempt.Row, attempt.Try)
		if listed[id] {
			continue
		}
		state, err := a.client.Run(id).State(ctx)
		if errors.Is(err, durableclause.ErrNotFound) {
			state = durableclause.State{Status: event.Failed, Error: "the row's run did not start, or was deleted"}
		}
		// After any other error, the next audit looks again.
		if state.Status != "" && state.Status.Final() {
			ended = append(ended, api.ResultOf(attempt.Row, id, state))
		}
	}
	return ended, nil
}
