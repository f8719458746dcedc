// Package batch is the workflow that runs a skill once for each row of a table, each as a child run, and then any last step.
package batch

import (
	"errors"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/fact"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/workflows/internal/execute"
	"github.com/durableclause/durableclause/workflows/notify"
	"github.com/durableclause/durableclause/workflows/wave"
)

const (
	// A page of results is stored once it has this many rows or bytes.
	resultsPerPage = 100
	bytesPerPage   = 1 << 20
)

// Workflow holds what a worker's batches share.
type Workflow struct {
	// Console is what a batch's details link to. They are no part of its history.
	Console api.Console
}

// Batch runs a batch to its end.
func (w Workflow) Batch(cancellable workflow.Context, input api.BatchInput) (api.BatchState, error) {
	ctx, _ := workflow.NewDisconnectedContext(cancellable)
	if err := checkStart(ctx, input); err != nil {
		return api.BatchState{}, err
	}
	b := &batch{
		id:              workflow.GetInfo(ctx).WorkflowExecution.ID,
		BatchSettings:   settingsWithEngine(ctx, input),
		BatchProgress:   input.Progress,
		table:           input.Table,
		rows:            input.Rows,
		countsCancelled: execute.HasChange(ctx, "count-cancelled-rows"),
		watchesRows:     execute.HasChange(ctx, "watch-rows"),
		details:         details{console: w.Console},
	}
	if err := errors.Join(b.Check(), b.answerQueries(ctx)); err != nil {
		return api.BatchState{}, err
	}
	reports := workflow.GetSignalChannel(ctx, api.ReportSignal)
	controls := workflow.GetSignalChannel(ctx, api.ControlSignal)
	hasSignal := func() bool { return reports.Len()+controls.Len() > 0 || cancellable.Err() != nil && !b.Cancelling }

	workflow.Go(ctx, b.watchUnknownSignals)

	search := b.nextSearch(ctx)
	for {
		b.Cancelling = b.Cancelling || cancellable.Err() != nil
		execute.Drain(reports, b.takeReport)
		b.takeWatchedEnds(ctx)
		b.takeControls(ctx, controls)
		b.stopIfEngineIsUnknown()
		b.collector().Start(ctx)
		b.collector().TakeReports(ctx)
		var err error
		switch {
		case workflow.GetInfo(ctx).GetContinueAsNewSuggested() && len(b.watched) > 0:
			b.askForReports(ctx)
		case workflow.GetInfo(ctx).GetContinueAsNewSuggested():
			return api.BatchState{}, workflow.NewContinueAsNewError(ctx, api.BatchName, b.snapshot())
		case b.isDone():
			var final api.BatchState
			final, err = b.finish(ctx)
			// A retry may come while the end is being written.
			if err == nil && controls.Len() == 0 {
				return final, failureOf(final)
			}
		case search.IsReady():
			err = b.findLostRows(ctx)
			search = b.nextSearch(ctx)
		default:
			err = b.work(ctx)
			if err == nil {
				err = workflow.Await(ctx, func() bool {
					return hasSignal() || b.hasWatchedEnd() || b.hasWork() || b.hasWaveWork(ctx) || search.IsReady()
				})
			}
		}
		if err != nil {
			return api.BatchState{}, err
		}
	}
}

// checkStart refuses a batch that was started by hand and cannot work, as a copy of another cannot.
func checkStart(ctx workflow.Context, input api.BatchInput) error {
	if !execute.NeedsStartCheck(ctx) {
		return nil
	}
	verdict, err := execute.CheckStart(ctx, api.StartCheck{Table: input.Table})
	if err != nil || verdict.Refusal == "" {
		return err
	}
	return execute.Refuse(ctx, string(event.Failed), errors.New(verdict.Refusal))
}

func (b *batch) answerQueries(ctx workflow.Context) error {
	return errors.Join(
		workflow.SetQueryHandler(ctx, api.StateQuery, func() (api.BatchState, error) { return b.withLastStep(b.state()), nil }),
		workflow.SetQueryHandler(ctx, api.SnapshotQuery, func() (api.BatchInput, error) { return b.snapshot(), nil }),
	)
}

func (b *batch) hasWork() bool {
	return b.mayCopy() || len(b.Outbox) > 0 || b.admittable() > 0 || b.isDone() || b.Cancelling && b.hasUncancelledRows() ||
		b.mayStartLastStep() || b.mustCancelLastStep()
}

func (b *batch) hasWaveWork(ctx workflow.Context) bool {
	return b.isDeferred() && (b.mayReadmit() || b.collector().HasWork(ctx, b.demand()))
}

func (b *batch) hasUncancelledRows() bool {
	return slices.ContainsFunc(b.Running, b.mayCancel) || slices.ContainsFunc(b.Waiting, b.mayCancel)
}

// work does a bounded share of what is due, and waits until Temporal has done it: a rollover would drop what is unsent.
func (b *batch) work(ctx workflow.Context) error {
	if err := b.copyRows(ctx); err != nil {
		return err
	}
	b.collector().Work(ctx, b.demand())
	if b.Cancelling {
		b.sendLastOutcomes()
	}
	b.readmit()
	if b.HasNewBudget && len(b.openRuns()) > 0 && execute.HasChange(ctx, "announce-budget") {
		b.announceBudget()
	}
	b.HasNewBudget = false
	b.answerRows(ctx)
	b.cancelRows(ctx)
	if err := errors.Join(b.startRows(ctx), b.storeResults(ctx), b.workOnLastStep(ctx)); err != nil {
		return err
	}
	state := b.withLastStep(b.state())
	b.noteSpending(ctx, state)
	b.sendNotices(ctx, state)
	return b.show(ctx, state)
}

func (b *batch) storeResults(ctx workflow.Context) error {
	size := 0
	for _, result := range b.Results.Rows {
		size += len(result.Error) + fact.Size(result.Facts)
		if result.Answer != nil {
			size += len(*result.Answer)
		}
	}
	if len(b.Results.Rows) < resultsPerPage && size < bytesPerPage {
		return nil
	}
	var hash string
	err := workflow.ExecuteLocalActivity(execute.Local(ctx, "store results"), api.StoreResultsName, b.Results).Get(ctx, &hash)
	if err != nil {
		return err
	}
	byRow := func(x, y api.RowResult) int { return x.Row - y.Row }
	b.Index.Add(b.Results.Previous, api.IndexedPage{
		Hash:  hash,
		First: slices.MinFunc(b.Results.Rows, byRow).Row,
		Last:  slices.MaxFunc(b.Results.Rows, byRow).Row,
	})
	b.Results = api.ResultPage{Previous: hash}
	return nil
}

func (b *batch) noteSpending(ctx workflow.Context, state api.BatchState) {
	b.Spending = b.Spending.With(api.SpendingPoint{At: workflow.Now(ctx).UTC().Truncate(time.Millisecond), Spent: state.TotalUsage()})
}

func (b *batch) finish(ctx workflow.Context) (api.BatchState, error) {
	final := b.withLastStepEnd(b.finalState())
	b.noteSpending(ctx, final)
	b.Cancelling = false
	// Calls that are left have no row, and a retry has its whole time again.
	b.collector().Work(ctx, wave.Cancel)
	b.Waves = api.Waves{Count: b.Waves.Count}
	// Whoever hears of the end may open the file at once.
	if b.Output.IsFor(b.id) {
		if err := b.writeOutput(ctx, &final); err != nil {
			return final, err
		}
	}
	b.sendNotice(ctx, final, string(final.Status), notify.EndText(final.Status, final.Error))
	err := b.storeSnapshot(ctx, &final)
	return final, errors.Join(err, b.show(ctx, final))
}

func (b *batch) storeSnapshot(ctx workflow.Context, final *api.BatchState) error {
	return workflow.ExecuteLocalActivity(execute.Local(ctx, "store the batch"), api.StoreSnapshotName, b.snapshot()).Get(ctx, &final.Snapshot)
}

func (b *batch) writeOutput(ctx workflow.Context, final *api.BatchState) error {
	if err := b.storeSnapshot(ctx, final); err != nil {
		return err
	}
	in := api.BatchState{Snapshot: final.Snapshot}
	return workflow.ExecuteLocalActivity(execute.Local(ctx, "write the results"), api.WriteResultsName, in).Get(ctx, &final.Output)
}

// failureOf returns what Temporal is to show for a final state.
func failureOf(s api.BatchState) error {
	switch s.Status {
	case event.Cancelled:
		return temporal.NewCanceledError(s)
	case event.Failed:
		return temporal.NewNonRetryableApplicationError(s.Error, api.BatchFailureType, nil, s)
	}
	return nil
}
