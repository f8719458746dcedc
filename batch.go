package durableclause

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

type (
	// BatchSettings are all that a batch is given besides its rows.
	BatchSettings = api.BatchSettings
	// BatchState is where a batch stands.
	BatchState = api.BatchState
)

// Batch is a handle on a batch.
type Batch struct{ handle }

// Batch returns a handle on the batch of this id, without asking whether there is one.
func (c *Client) Batch(id string) *Batch { return &Batch{handle{id, c, api.BatchName}} }

// Bind sets how rows reach the skill, by the names of their columns and Binding.Chosen. Its error, which is ErrRefused,
// says what they lack. Its notes tell of empty cells that the skill reads.
func Bind(settings *BatchSettings, rows Rows) (notes []string, err error) {
	if err := checkShape(rows); err != nil {
		return nil, err
	}
	program, err := engine.Load(settings.Run.Skill)
	if err == nil {
		settings.Binding, notes, err = jobs.Bind(program, settings.Run.Params, rows, settings.Binding.Chosen)
		err = errors.Join(err, program.CheckContext(settings.Run.Inputs))
	}
	err = errors.Join(err, settings.Check())
	if err != nil {
		return nil, refusal{err}
	}
	return notes, nil
}

// CaptureBatchWorkspace is CaptureWorkspace for a batch. Each row starts from these files, and its changes come back when it completes.
func (c *Client) CaptureBatchWorkspace(ctx context.Context, id, dir string) (_ api.Workspace, notes []string, err error) {
	return c.CaptureWorkspace(ctx, jobs.FilesOf(id), dir)
}

// SubmitBatch starts a run for each row, under a new id if id is empty. If a batch of
// that id exists, SubmitBatch returns it, provided that its settings and rows were the same.
func (c *Client) SubmitBatch(ctx context.Context, id string, settings BatchSettings, rows Rows) (*Batch, error) {
	if _, err := Bind(&settings, rows); err != nil {
		return nil, err
	}
	if err := CheckNewID(id); err != nil {
		return nil, err
	}
	if id == "" {
		id = NewID(settings.Run.Skill.Name)
	}
	identity := settings
	identity.Run = identityOf(settings.Run)
	encoded, err := json.Marshal(struct {
		BatchSettings
		Columns []string
		Rows    []Row
	}{identity, rows.Columns, rows.Rows})
	if err != nil {
		return nil, refusal{err}
	}
	batch, hash := c.Batch(id), blob.Hash(encoded)
	if err := explain(id, c.checkSameInput(ctx, id, hash)); !errors.Is(err, ErrNotFound) {
		return batch, batch.unlessDeleted(ctx, err)
	}
	if err := batch.removeStrayRows(ctx); err != nil {
		return nil, err
	}
	input := api.BatchInput{BatchSettings: settings, Rows: len(rows.Rows)}
	input.Table, err = jobs.PutTable(ctx, batch.blobs(), rows, nil)
	if err != nil {
		return nil, err
	}
	_, err = c.temporal.ExecuteWorkflow(ctx, c.startOptions(id, settings.Run, hash), api.BatchName, input)
	return batch, c.joinIfSame(ctx, id, hash, err)
}

// State returns where the batch stands now. For an open batch it needs a worker.
func (b *Batch) State(ctx context.Context) (state BatchState, err error) {
	open, err := b.IsOpen(ctx)
	if err != nil {
		return state, err
	}
	if !open {
		return b.Wait(ctx)
	}
	err = query(ctx, b.handle, api.StateQuery, &state)
	return state, err
}

// Wait returns the batch's final state. That rows failed is in the state, and is not an error.
func (b *Batch) Wait(ctx context.Context) (BatchState, error) {
	state, failure, err := awaitEnd[BatchState](ctx, b.handle)
	if failure == nil {
		return state, err
	}
	state = BatchState{Status: event.Failed, Error: messageOf(failure)}
	if !readDetails(failure, api.BatchFailureType, &state) && temporal.IsTerminatedError(failure) {
		_ = query(ctx, b.handle, api.StateQuery, &state) // Without a worker, there are no counts.
		state.Status = event.Cancelled
		state.Error = "the batch was terminated in Temporal"
	}
	return state, nil
}

// Pause keeps the batch from starting more rows. Those that run go on.
func (b *Batch) Pause(ctx context.Context) error { return b.control(ctx, api.PauseAction) }

// Resume ends a pause. If an error caused it, the rows that failed with that error are retried.
func (b *Batch) Resume(ctx context.Context) error { return b.control(ctx, api.ResumeAction) }

func (b *Batch) control(ctx context.Context, action api.Action) error {
	if err := b.requireOpen(ctx); err != nil {
		return err
	}
	return explain(b.ID, b.client.temporal.SignalWorkflow(ctx, b.ID, "", api.ControlSignal, api.Control{Action: action}))
}

// snapshot returns what the batch could go on from.
func (b *Batch) snapshot(ctx context.Context) (input api.BatchInput, state BatchState, err error) {
	state, err = b.State(ctx)
	if err != nil {
		return input, state, err
	}
	if state.Snapshot == "" {
		err = query(ctx, b.handle, api.SnapshotQuery, &input)
	} else {
		input, err = jobs.Get[api.BatchInput](ctx, b.blobs(), state.Snapshot)
	}
	return input, state, err
}

// Settings returns those that the batch's rows start with, and its rows.
func (b *Batch) Settings(ctx context.Context) (BatchSettings, Rows, error) {
	input, _, err := b.snapshot(ctx)
	if err != nil {
		return BatchSettings{}, Rows{}, b.unlessDeleted(ctx, err)
	}
	rows, err := jobs.GetTable(ctx, b.blobs(), input.Table)
	return input.BatchSettings, rows, b.unlessDeleted(ctx, err)
}

// Retry runs the rows that failed again, each from its last good step, and any that never started.
// Settings are the batch's, changed as wanted. The batch may be open or have ended, but is refused once its deletion has begun.
func (b *Batch) Retry(ctx context.Context, settings BatchSettings) error {
	for {
		err := b.retry(ctx, settings)
		if err == nil {
			return nil
		}
		if !errors.Is(err, errBatchChanged) {
			return b.unlessDeleted(ctx, err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

var errBatchChanged = errors.New("the batch has ended or been retried meanwhile")

func (b *Batch) retry(ctx context.Context, settings BatchSettings) error {
	if _, err := b.IsOpen(ctx); err != nil {
		return err
	}
	history, err := b.newestHistory(ctx)
	if err != nil {
		return err
	}
	input, state, err := b.snapshot(ctx)
	if err != nil {
		return err
	}
	rows, err := jobs.GetTable(ctx, b.blobs(), input.Table)
	if err == nil {
		_, err = Bind(&settings, rows)
	}
	control := api.Control{Action: api.RetryAction, Settings: &settings}
	switch spent := settings.SpentBy(state.Usage); {
	case err != nil:
		return err
	case state.Status == event.Completed:
		return refusal{fmt.Errorf("every row of batch %s is completed", b.ID)}
	case spent != nil:
		return refusal{spent}
	case !state.Status.Final() && state.Cancelling:
		return refusal{fmt.Errorf("batch %s is being cancelled; retry it when it has ended", b.ID)}
	case !state.Status.Final():
		err = b.client.temporal.SignalWorkflow(ctx, b.ID, "", api.ControlSignal, control)
		if _, hasJustEnded := errors.AsType[*serviceerror.NotFound](err); hasJustEnded {
			return errBatchChanged
		}
		return explain(b.ID, err)
	}
	return b.reopen(ctx, history, input, control)
}

// reopen starts a new history for a batch that has ended with the given one.
func (b *Batch) reopen(ctx context.Context, history string, input api.BatchInput, control api.Control) error {
	unlock, err := b.lock(ctx, history, api.RetryLockName)
	if err != nil {
		return err
	}
	defer unlock()
	ctx, cancel := context.WithTimeout(ctx, retryLockTime)
	defer cancel()
	newest, err := b.newestHistory(ctx)
	if err != nil {
		return err
	}
	if newest != history {
		return errBatchChanged
	}
	// A deletion that was interrupted while Temporal dropped the history has given up its lock.
	if _, err := b.blobs().Get(ctx, input.Table); err != nil {
		return explain(b.ID, err)
	}
	identity, err := b.client.identityMemo(ctx, b.ID)
	if err != nil {
		return explain(b.ID, err)
	}
	options := b.client.startOptions(b.ID, control.Settings.Run, identity)
	options.WorkflowIDReusePolicy = enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY
	options.WorkflowExecutionErrorWhenAlreadyStarted = false
	input.Progress.Cancelling = false
	_, err = b.client.temporal.SignalWithStartWorkflow(ctx, b.ID, api.ControlSignal, control, options, api.BatchName, input)
	return explain(b.ID, err)
}

// Pending is the status of a row that has no run yet, is about to be retried, or has had its answer and waits for a place.
const Pending event.Status = "pending"

// RowResult is where the run of one row stands, or how it ended.
type RowResult = api.RowResult

// Results returns the batch's rows, and for each of them in order how it stands.
func (b *Batch) Results(ctx context.Context) (Rows, []RowResult, error) {
	input, _, err := b.snapshot(ctx)
	if err != nil {
		return Rows{}, nil, err
	}
	ended, err := jobs.AllResults(ctx, b.blobs(), input.Progress.Results)
	if err != nil {
		return Rows{}, nil, err
	}
	results := make([]RowResult, input.Rows)
	for i := range results {
		results[i] = RowResult{Row: i + 1, Status: Pending}
	}
	for _, result := range ended {
		if results[result.Row-1].Status == Pending {
			results[result.Row-1] = result
		}
	}
	for status, attempts := range map[event.Status][]api.RowAttempt{
		event.Running: input.Progress.Running, event.Waiting: input.Progress.Waiting, Pending: input.Progress.Again,
	} {
		for _, attempt := range attempts {
			results[attempt.Row-1] = RowResult{Row: attempt.Row, Run: api.RowRunID(b.ID, attempt.Row, attempt.Try), Status: status}
		}
	}
	for _, row := range input.Progress.Queue {
		results[row-1].Status = Pending
	}
	rows, err := jobs.GetTable(ctx, b.blobs(), input.Table)
	return rows, results, err
}
