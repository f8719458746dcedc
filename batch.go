package durableclause

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/version"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/remote"
	"github.com/durableclause/durableclause/internal/sheet"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

type (
	// BatchSettings are all that a batch is given besides its rows.
	BatchSettings = api.BatchSettings
	// BatchState is where a batch stands.
	BatchState = api.BatchState
	// LastStep is a skill that a batch runs once its rows have ended, with row/3 for each that has completed.
	LastStep = api.LastStep
)

type (
	// Rows are the table that a batch runs on.
	Rows = sheet.Table
	// Row has a JSON value for each column.
	Row = sheet.Row
	// RowFormat is csv, tsv, json, jsonl or xlsx.
	RowFormat = sheet.Format
	// ReadRowsOptions settle what ReadRows would otherwise work out.
	ReadRowsOptions = sheet.ReadOptions
	// ReadRowsOptionError says that one of the ReadRowsOptions is wrong, or is needed for the file.
	ReadRowsOptionError = sheet.OptionError
)

// NewRows makes a table of Go values, each of which reaches the skill as its JSON does, and nil as an empty cell. Its error is ErrRefused.
func NewRows(columns []string, rows ...[]any) (Rows, error) {
	table := Rows{Columns: columns}
	for i, values := range rows {
		cells, err := encodeValues(values)
		if err != nil {
			return Rows{}, refuse.Errorf("row %d, %w", i+1, err)
		}
		for column, cell := range cells {
			if string(cell) == "null" {
				cells[column] = json.RawMessage(`""`)
			}
		}
		table.Rows = append(table.Rows, Row{Line: i + 1, Cells: cells})
	}
	return table, checkShape(table)
}

// checkShape refuses a table that no file would have given.
func checkShape(rows Rows) error {
	keys := map[string]bool{}
	for _, column := range rows.Columns {
		if keys[sheet.Key(column)] {
			return refuse.Errorf("two columns would both be the parameter %s", sheet.Key(column))
		}
		keys[sheet.Key(column)] = true
	}
	for i, row := range rows.Rows {
		if len(row.Cells) != len(rows.Columns) {
			return refuse.Errorf("row %d has %d cells, and there are %d columns", i+1, len(row.Cells), len(rows.Columns))
		}
	}
	return nil
}

// ReadRows reads a table as 'dcctl batch submit' does. The name's extension tells its format, and errors start with the name.
func ReadRows(name string, in io.Reader, options ReadRowsOptions) (Rows, error) {
	return sheet.Read(name, in, options)
}

// WantedColumns returns the ReadRowsOptions.Wanted of a skill, with the columns that were chosen as its arguments.
func WantedColumns(program *engine.Program, chosen []string) []string {
	return jobs.Wanted(program, chosen)
}

// RowInputs returns what the run of a row is given, under settings that Bind has completed.
func RowInputs(settings BatchSettings, columns []string, row Row) engine.Inputs {
	return jobs.InputsOf(settings, columns, jobs.Row{Cells: row.Cells})
}

// Bind sets how rows reach the skill, by the names of their columns and Binding.Chosen. Its error, which is ErrRefused,
// says what they lack, or that the skill reads none of them. Its notes tell of empty cells that the skill reads.
func Bind(settings *BatchSettings, rows Rows) (notes []string, err error) {
	return rebind(settings, rows, false)
}

// readsNoColumn reports whether a stored job is one that Bind would refuse for that. It may go on all the same.
func readsNoColumn(settings BatchSettings, rows Rows) bool {
	program, err := engine.Load(settings.Run.Skill)
	return err == nil && jobs.CheckReadsColumn(program, settings.Binding, rows.Columns) != nil
}

func rebind(settings *BatchSettings, rows Rows, mayReadNoColumn bool) (notes []string, err error) {
	if err := checkShape(rows); err != nil {
		return nil, err
	}
	settings.Run = settings.Run.WithLatestTable()
	program, err := engine.Load(settings.Run.Skill)
	if err == nil {
		settings.Binding, notes, err = jobs.Bind(program, settings.Run.Params, rows, settings.Binding.Chosen)
		if err == nil && !mayReadNoColumn {
			err = jobs.CheckReadsColumn(program, settings.Binding, rows.Columns)
		}
		err = errors.Join(err, program.CheckContext(settings.Run.Inputs), jobs.CheckLastStep(*settings, program))
	}
	if err == nil && settings.Then.IsSet() {
		err = checkBeforeRunning(settings.LastStepInput())
	}
	err = errors.Join(err, settings.Check())
	if err != nil {
		return nil, refuse.Wrap(err)
	}
	return notes, nil
}

// Batch is a handle on a batch.
type Batch struct{ handle }

// Batch returns a handle on the batch of this id, without asking whether there is one.
func (c *Client) Batch(id string) *Batch {
	return &Batch{handle{ID: id, client: c, workflowType: api.BatchName}}
}

// CaptureBatchWorkspace is CaptureWorkspace for a batch. Each row starts from these files, and its changes come back when it completes.
func (c *Client) CaptureBatchWorkspace(ctx context.Context, id, dir string) (_ api.Workspace, notes []string, err error) {
	return c.CaptureWorkspace(ctx, jobs.FilesOf(id), dir)
}

// SubmitBatch starts a run for each row, under a new id if id is empty. If a batch of
// that id exists, SubmitBatch returns it, provided that its settings and rows were the same.
func (c *Client) SubmitBatch(ctx context.Context, id string, settings BatchSettings, rows Rows) (*Batch, error) {
	return c.startBatch(ctx, id, settings.WithEngine(version.Current), rows, nil)
}

// startBatch starts a fork if it is given one.
func (c *Client) startBatch(ctx context.Context, id string, settings BatchSettings, rows Rows, fork *batchFork) (*Batch, error) {
	if _, err := Bind(&settings, rows); err != nil {
		return nil, err
	}
	if err := CheckNewID(id); err != nil {
		return nil, err
	}
	if id == "" {
		id = NewID(settings.Run.Skill.Name)
	}
	if err := c.expectOutput(id, &settings.Output, true); err != nil {
		return nil, err
	}
	identity := settings.WithoutEngine()
	identity.Run = identityOf(settings.Run)
	identity.RowsSource = api.RowsSource{}
	encoded, err := json.Marshal(struct {
		BatchSettings
		Columns []string
		Rows    []Row
		Fork    *batchFork `json:",omitempty"`
	}{BatchSettings: identity, Columns: rows.Columns, Rows: rows.Rows, Fork: fork})
	if err != nil {
		return nil, refuse.Wrap(err)
	}
	batch := c.Batch(id)
	hash := blob.Hash(encoded)
	if err := batch.workflow().CheckSameInput(ctx, hash); !errors.Is(err, ErrNotFound) {
		return batch, batch.workflow().UnlessDeleted(ctx, err)
	}
	if err := c.service.CheckDeferral(ctx, settings.Run); err != nil {
		return nil, err
	}
	if err := batch.removeStrayRows(ctx); err != nil {
		return nil, err
	}
	input := api.BatchInput{BatchSettings: settings, Rows: len(rows.Rows)}
	var recalled *jobs.RecalledRows
	if fork != nil {
		recalled, err = c.Batch(fork.Origin).recalledFor(ctx, settings, rows)
		if err != nil {
			return nil, err
		}
	}
	input.Table, err = jobs.PutTable(ctx, batch.blobs(), rows, recalled)
	if err == nil && fork != nil {
		input, err = c.Batch(fork.Origin).forkInput(ctx, id, input, rows, fork.Options)
	}
	if err != nil {
		return nil, err
	}
	return batch, remote.Start(ctx, batch.workflow(), input, settings.Run, hash)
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
	err = remote.Query(ctx, b.workflow(), api.StateQuery, &state)
	return state, err
}

// Wait returns the batch's final state. That rows failed is in the state, and is not an error.
func (b *Batch) Wait(ctx context.Context) (BatchState, error) { return b.workflow().AwaitBatch(ctx) }

// Pause keeps the batch from starting more rows. Those that run go on.
func (b *Batch) Pause(ctx context.Context) error { return b.control(ctx, api.PauseAction) }

// Resume ends a pause. If an error caused it, the rows that failed with that error are retried.
func (b *Batch) Resume(ctx context.Context) error { return b.control(ctx, api.ResumeAction) }

func (b *Batch) control(ctx context.Context, action api.Action) error {
	if err := b.workflow().RequireOpen(ctx); err != nil {
		return err
	}
	return b.workflow().SignalAction(ctx, action)
}

// snapshot returns what the batch could go on from.
func (b *Batch) snapshot(ctx context.Context) (input api.BatchInput, state BatchState, err error) {
	state, err = b.State(ctx)
	if err != nil {
		return input, state, err
	}
	if state.Snapshot == "" {
		err = remote.Query(ctx, b.workflow(), api.SnapshotQuery, &input)
	} else {
		input, err = jobs.Get[api.BatchInput](ctx, b.blobs(), state.Snapshot)
	}
	return input, state, err
}

// Settings returns those that the batch's rows start with, and its rows.
func (b *Batch) Settings(ctx context.Context) (BatchSettings, Rows, error) {
	input, _, err := b.snapshot(ctx)
	if err != nil {
		return BatchSettings{}, Rows{}, b.workflow().UnlessDeleted(ctx, err)
	}
	rows, err := jobs.GetTable(ctx, b.blobs(), input.Table)
	return input.BatchSettings, rows, b.workflow().UnlessDeleted(ctx, err)
}

// Retry runs the rows that failed again, each from its last good step, and any that never started. The last step
// then runs again if it has not completed, if more rows have, or if it has another skill.
// Settings are the batch's, changed as wanted. The batch may be open or have ended, but is refused once its deletion has begun.
func (b *Batch) Retry(ctx context.Context, settings BatchSettings) error {
	for {
		err := b.retry(ctx, settings)
		if err == nil {
			return nil
		}
		if !errors.Is(err, errBatchChanged) {
			return b.workflow().UnlessDeleted(ctx, err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

var errBatchChanged = errors.New("the batch has ended or been retried meanwhile")

func (b *Batch) retry(ctx context.Context, settings BatchSettings) error {
	if _, err := b.IsOpen(ctx); err != nil {
		return err
	}
	if err := b.workflow().CheckKey(ctx); err != nil {
		return err
	}
	history, err := b.workflow().NewestHistory(ctx)
	if err != nil {
		return err
	}
	input, state, err := b.snapshot(ctx)
	if err != nil {
		return err
	}
	rows, err := jobs.GetTable(ctx, b.blobs(), input.Table)
	if err == nil {
		_, err = rebind(&settings, rows, readsNoColumn(input.BatchSettings, rows))
	}
	if err == nil {
		err = b.client.expectOutput(b.ID, &settings.Output, true)
	}
	if err == nil {
		err = b.client.service.CheckDeferral(ctx, settings.Run)
	}
	control := api.Control{Action: api.RetryAction, Settings: &settings}
	hasNewEnd := !settings.Then.HasSkillOf(input.Then) || settings.Output != input.Output
	switch spent := settings.SpentBy(state.TotalUsage()); {
	case err != nil:
		return err
	case state.Status == event.Completed && !hasNewEnd:
		return refuse.Errorf("every row of batch %s is completed", b.ID)
	case spent != nil && mayCallModel(settings, state):
		return refuse.Wrap(spent)
	case !state.Status.Final() && state.Cancelling:
		return refuse.Errorf("batch %s is being cancelled; retry it when it has ended", b.ID)
	case !state.Status.Final():
		err = remote.Signal(ctx, b.workflow(), api.ControlSignal, control)
		if errors.Is(err, ErrNotFound) {
			return errBatchChanged
		}
		return err
	}
	return b.workflow().UnderRetryLock(ctx, history, func(ctx context.Context) error { return b.reopen(ctx, history, input, control) })
}

// mayCallModel reports whether a retry needs any of the budget. One that only runs a last step may not.
func mayCallModel(settings BatchSettings, state BatchState) bool {
	if state.Rows.Completed < state.Rows.Total {
		return true
	}
	program, err := engine.Load(settings.Then.Skill)
	return err == nil && program.CallsModel()
}

// reopen starts a new history for a batch that has ended with the given one.
func (b *Batch) reopen(ctx context.Context, history string, input api.BatchInput, control api.Control) error {
	newest, err := b.workflow().NewestHistory(ctx)
	if err != nil {
		return err
	}
	if newest != history {
		return errBatchChanged
	}
	// A deletion that was interrupted while Temporal dropped the history has given up its lock.
	if _, err := b.blobs().Get(ctx, input.Table); err != nil {
		return remote.Explain(b.ID, err)
	}
	input.Progress.Cancelling = false
	return b.workflow().Reopen(ctx, input, control)
}
