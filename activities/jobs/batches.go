// Package jobs has the activities of batches, schedules and webhooks. They reach runs through the Go client.
package jobs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/forks"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/writeback"
)

// Batches has the activities of the workflow Batch.
type Batches struct {
	Client *durableclause.Client
	// Machines and Attempts are the worker's.
	Machines *replay.Pool
	Attempts *attempt.Tracker
}

func (b Batches) blobs(ctx context.Context) blob.Store {
	return b.Client.Blobs().For(attempt.WorkflowID(ctx))
}

// StoreResults stores a page of results, and returns its hash.
func (b Batches) StoreResults(ctx context.Context, results api.ResultPage) (string, error) {
	return jobs.Put(ctx, b.blobs(ctx), results)
}

// StoreSnapshot stores the state of a batch, and returns its hash.
func (b Batches) StoreSnapshot(ctx context.Context, snapshot api.BatchInput) (string, error) {
	return jobs.Put(ctx, b.blobs(ctx), snapshot)
}

// PrepareRows returns what the run of each row starts with.
func (b Batches) PrepareRows(ctx context.Context, in api.PrepareRowsInput) ([]api.RowStart, error) {
	table, err := jobs.Get[jobs.Table](ctx, b.blobs(ctx), in.Table)
	if err != nil {
		return nil, err
	}
	rows := &jobs.Reader{Table: table, Blobs: b.blobs(ctx)}
	copied := forks.NewStarter(serviceOf(b.Client), attempt.WorkflowID(ctx), in.IsFork)
	starts := make([]api.RowStart, len(in.Attempts))
	for i, next := range in.Attempts {
		input, err := b.prepareRow(ctx, in.BatchSettings, rows, copied, next)
		starts[i] = api.RowStart{
			Args:       input.Args,
			Params:     input.Params,
			Remembered: input.Remembered,
			Seed:       input.Seed,
			Workspace:  input.Workspace,
			Checkpoint: input.Checkpoint,
		}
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

func (b Batches) prepareRow(ctx context.Context, settings api.BatchSettings, rows *jobs.Reader, copied *forks.Starter, next api.RowAttempt) (api.Input, error) {
	batch := attempt.WorkflowID(ctx)
	input := settings.Run
	row, err := rows.Row(ctx, next.Row)
	if err != nil {
		return input, err
	}
	input.Inputs = jobs.InputsOf(settings, rows.Columns, row)
	id := api.RowRunID(batch, next.Row, next.Try)
	// A try that could not start has no run.
	for try := next.Try - 1; try >= 1; try-- {
		continued, err := b.Client.Run(api.RowRunID(batch, next.Row, try)).Continuation(ctx, id, input)
		switch {
		case err == nil, errors.Is(err, durableclause.ErrUnreachable), errors.Is(err, durableclause.ErrMissingKey), ctx.Err() != nil:
			return continued, err
		case !errors.Is(err, durableclause.ErrNotFound) && !errors.Is(err, blob.ErrLost):
			// To start afresh would repeat what the row has done, while that may yet be read.
			return input, fmt.Errorf("%w: %w", errCannotContinue, err)
		}
	}
	input.Workspace, err = shareWorkspace(ctx, b.Client, input.Workspace, jobs.FilesOf(batch), id)
	if err != nil {
		return input, err
	}
	return copied.Start(ctx, next, input)
}

// FindEndedRows returns the results of those of a batch's open rows whose runs are not open.
func (b Batches) FindEndedRows(ctx context.Context, attempts []api.RowAttempt) (ended []api.RowResult, err error) {
	batch := attempt.WorkflowID(ctx)
	listed := map[string]bool{}
	for run, err := range b.Client.List(ctx, durableclause.Filter{Batch: batch, Open: true}) {
		if err != nil {
			return nil, err
		}
		listed[run.ID] = true
	}
	asking, stop := context.WithTimeout(ctx, usageWait)
	defer stop()
	for _, open := range attempts {
		id := api.RowRunID(batch, open.Row, open.Try)
		if listed[id] {
			continue
		}
		state, err := finalState(ctx, b.Client.Run(id))
		if errors.Is(err, durableclause.ErrNotFound) {
			state = durableclause.State{Status: event.Failed, Error: "the row's run did not start, or was deleted"}
		}
		if state.Status == event.Cancelled && state.Usage.Calls == 0 {
			// A run that was terminated has left no usage, so it is asked. Without an answer, its last report stands.
			last, _ := b.Client.Run(id).State(asking)
			state.Usage = last.Usage
		}
		// After any other error, the next audit looks again.
		if state.Status != "" && state.Status.Final() {
			ended = append(ended, api.ResultOf(open.Row, id, state))
		}
	}
	return ended, nil
}

// usageWait bounds the questions to terminated runs, since a run may have been terminated because it does not answer.
const usageWait = 10 * time.Second

// finalState returns the zero state for a run that is open.
func finalState(ctx context.Context, run *durableclause.Run) (api.State, error) {
	if isOpen, err := run.IsOpen(ctx); isOpen || err != nil {
		return api.State{}, err
	}
	return run.Wait(ctx)
}

// WriteBacks returns the records of the folders that were submitted from the client's home.
func WriteBacks(client *durableclause.Client) writeback.Records {
	if client.Options().Home == "" {
		return ""
	}
	return writeback.RecordsIn(client.Options().Home)
}

// shareWorkspace gives one owner's workspace to another, with the record of the folder that it is written back to.
func shareWorkspace(ctx context.Context, client *durableclause.Client, files api.Workspace, from, to string) (_ api.Workspace, err error) {
	if files.Root != "" {
		err = client.Blobs().Share(ctx, from, to)
	}
	if err == nil {
		files.Ticket, err = WriteBacks(client).HandOn(from, files.Ticket, to)
	}
	return files, err
}

// recaptureWorkspace is shareWorkspace, but with the files that the folder has now, if it is on this machine.
func recaptureWorkspace(ctx context.Context, client *durableclause.Client, files api.Workspace, from, to string) (_ api.Workspace, err error) {
	record, known := WriteBacks(client).Find(from, files.Ticket)
	if !known {
		return shareWorkspace(ctx, client, files, from, to)
	}
	files, _, err = client.RecaptureWorkspace(ctx, to, record)
	return files, err
}
