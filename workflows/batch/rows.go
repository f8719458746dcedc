package batch

import (
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// This file is what a batch does to the runs of its rows.

const (
	// These keep one turn of work far below Temporal's limits on what may be pending, and on the size of a task's result.
	startsAtOnce  = 50
	signalsAtOnce = 500
	// rowPriority comes after the default of 3, so that single runs go first.
	rowPriority = 4
)

func (b *batch) startRows(ctx workflow.Context) error {
	attempts := b.admit(startsAtOnce)
	if len(attempts) == 0 {
		return nil
	}
	var starts []api.RowStart
	in := api.PrepareRowsInput{BatchSettings: b.BatchSettings, Table: b.table, Attempts: attempts, IsFork: b.Fork != nil}
	preparing := workflow.ExecuteLocalActivity(execute.Local(ctx, "prepare rows"), api.PrepareRowsName, in)
	if err := preparing.Get(ctx, &starts); err != nil {
		return execute.PlainError(err)
	}
	var started []workflow.Future
	for i, start := range starts {
		if attempt := attempts[i]; start.Error != "" {
			result := api.ResultOf(attempt.Row, b.runID(attempt), api.State{Status: event.Failed, Error: start.Error})
			b.takeReport(api.RowReport{Kind: api.RowEnded, RowResult: result})
		} else {
			started = append(started, b.startRow(ctx, attempt, start))
		}
	}
	// A row that could not start is for findLostRows.
	awaitAll(ctx, started)
	return nil
}

func (b *batch) startRow(ctx workflow.Context, attempt api.RowAttempt, start api.RowStart) workflow.Future {
	input := b.inputOf(attempt)
	input.Args = start.Args
	if b.rows > 1 {
		input.Sheet = api.SheetOf(input.Params, start.Params)
	}
	input.Params = start.Params
	input.Remembered = start.Remembered
	input.Rows = start.Rows
	input.Seed = start.Seed
	input.Workspace = start.Workspace
	input.Checkpoint = start.Checkpoint
	input.ChecksAddresses = true
	input.DeferredSeconds = b.deferredSecondsOf(ctx, attempt)
	input.Job = api.Job{
		Labels:      input.Job.Labels,
		Schedule:    input.Job.Schedule,
		Batch:       b.id,
		Row:         attempt.Row,
		IsWatched:   b.mayWatch(attempt),
		Metered:     b.Budget != api.Tally{},
		NeedsPrices: b.Budget.Cost > 0,
	}
	open := b.openAttempt(attempt.Row)
	b.inherit(ctx, open, start.Checkpoint)
	if input.Job.Metered {
		open.Ceiling = open.Counted
		input.Job.Grant = b.grant(open, nil)
	}
	const longestFairnessKey = 64
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:            b.runID(attempt),
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		ParentClosePolicy:     enums.PARENT_CLOSE_POLICY_ABANDON,
		TypedSearchAttributes: temporal.NewSearchAttributes(input.SearchAttributes()...),
		StaticSummary:         titleOf(attempt) + ": " + input.Summary(),
		Priority:              temporal.Priority{PriorityKey: rowPriority, FairnessKey: b.id[:min(len(b.id), longestFairnessKey)]},
	})
	child := workflow.ExecuteChildWorkflow(ctx, api.RunName, input)
	if input.Job.IsWatched {
		b.watched = append(b.watched, watchedRow{row: attempt.Row, run: b.runID(attempt), ended: child})
	}
	return child.GetChildWorkflowExecution()
}

// awaitAll ignores errors, which say that a row's run is not open.
func awaitAll(ctx workflow.Context, futures []workflow.Future) {
	for _, future := range futures {
		_ = future.Get(ctx, nil)
	}
}

func (b *batch) answerRows(ctx workflow.Context) {
	var sent []workflow.Future
	for _, answer := range b.Outbox[:min(len(b.Outbox), signalsAtOnce)] {
		sent = append(sent, sendAnswer(ctx, answer))
	}
	awaitAll(ctx, sent)
	b.Outbox = b.Outbox[len(sent):]
}

func sendAnswer(ctx workflow.Context, a api.RowAnswer) workflow.Future {
	if a.IsHurry {
		return workflow.SignalExternalWorkflow(ctx, a.Run, "", api.HurrySignal, struct{}{})
	}
	if a.Outcomes != nil {
		return workflow.SignalExternalWorkflow(ctx, a.Run, "", api.OutcomesSignal, a.Outcomes)
	}
	if a.Grant != nil {
		return workflow.SignalExternalWorkflow(ctx, a.Run, "", api.GrantSignal, a.Grant)
	}
	return workflow.SignalExternalWorkflow(ctx, a.Run, "", string(a.Asked), a.Refusal)
}

func (b *batch) cancelRows(ctx workflow.Context) {
	if !b.Cancelling {
		return
	}
	var sent []workflow.Future
	for _, open := range [][]api.RowAttempt{b.Running, b.Waiting} {
		for i := range open {
			if b.mayCancel(open[i]) && len(sent) < signalsAtOnce {
				open[i].Cancelling = true
				sent = append(sent, workflow.RequestCancelExternalWorkflow(ctx, b.runID(open[i]), ""))
			}
		}
	}
	awaitAll(ctx, sent)
}

// nextSearch spaces the searches for lost rows by what they cost.
func (b *batch) nextSearch(ctx workflow.Context) workflow.Future {
	wait := 15*time.Second + time.Duration(len(b.Running)+len(b.Waiting))*50*time.Millisecond
	if len(b.Running) == 0 && b.admittable() == 0 {
		wait += time.Minute
	}
	return workflow.NewTimerWithOptions(ctx, wait, workflow.TimerOptions{Summary: "look for lost rows"})
}

// findLostRows finds the rows that ended without a report, as one does that is terminated in Temporal.
func (b *batch) findLostRows(ctx workflow.Context) error {
	var ended []api.RowResult
	err := workflow.ExecuteLocalActivity(execute.Local(ctx, "look for lost rows"), api.FindEndedRowsName, b.openRuns()).Get(ctx, &ended)
	for _, result := range ended {
		b.takeFound(result)
	}
	return err
}
