package run

import (
	"errors"
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/workflows/budget"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

var errBatchGone = errors.New("its batch has ended")

// batchLink is a row's connection to its batch. For any other run it does nothing.
//
// A row outlives the history of the batch that started it, so the two talk by signals. The batch has a slot for each row that
// may run at once. A row gives its slot up while it only waits for a person or a wave, and asks for one before it goes on.
type batchLink struct {
	input *api.Input
	job   *api.Job
	meter *budget.Meter
	steps *steps
	// state returns the run's, which every report carries.
	state func() api.State

	grants budget.Grants
	// waiting are the model calls that the grant does not cover.
	waiting []*api.CallPlan

	hasReported bool
	lacksSlot   bool
	// slotLock keeps the signals of leaveSlot and regainSlot in turn, since both block.
	slotLock workflow.Mutex
}

func newBatchLink(ctx workflow.Context, input *api.Input, meter *budget.Meter, steps *steps, state func() api.State) *batchLink {
	return &batchLink{
		input:    input,
		job:      meter.Job,
		meter:    meter,
		steps:    steps,
		state:    state,
		grants:   budget.Grants{Meter: meter},
		slotLock: workflow.NewMutex(ctx),
	}
}

// report tells the batch where the row stands. The request may be nil.
func (b *batchLink) report(ctx workflow.Context, kind api.ReportKind, request *api.GrantRequest) error {
	return b.send(ctx, api.RowReport{Kind: kind, Request: request})
}

// send completes a report with the row's state.
func (b *batchLink) send(ctx workflow.Context, report api.RowReport) error {
	if b.job.Batch == "" {
		return nil
	}
	state := b.state()
	report.RowResult = api.ResultOf(b.job.Row, workflow.GetInfo(ctx).WorkflowExecution.ID, state)
	b.hasReported = true
	err := execute.Signal(ctx, b.job.Batch, api.ReportSignal, b.details(state).AddTo(report))
	if errors.Is(err, execute.ErrGone) {
		return errBatchGone
	}
	return err
}

func (b *batchLink) details(state api.State) api.RowDetails {
	details := api.RowDetails{Journal: api.JournalOf(*b.input, state)}
	if b.job.Grant != nil {
		details.Sizes = b.meter.Sizes
	}
	return details
}

// reportEnd signals the batch, or else returns what the run's result must carry. After that nothing may block, or the batch could stop watching.
func (b *batchLink) reportEnd(ctx workflow.Context, final api.State) *api.RowDetails {
	// The SDK would warn of a signal that nothing has taken.
	defer execute.Drain(workflow.GetSignalChannel(ctx, api.ReportEndSignal), func(struct{}) {})
	if final.Status == event.Completed && b.isWatched(ctx) && execute.HasChange(ctx, "complete-without-report") {
		return new(b.details(final))
	}
	_ = b.report(ctx, api.RowEnded, nil) // A batch that was terminated needs no report.
	return nil
}

// isWatched is false after a rollover, which leaves the batch's signal behind.
func (b *batchLink) isWatched(ctx workflow.Context) bool {
	return b.job.IsWatched && !b.hasReported && workflow.GetInfo(ctx).ContinuedExecutionRunID == "" &&
		workflow.GetSignalChannel(ctx, api.ReportEndSignal).Len() == 0
}

// ask waits for a slot, or for permission to call a model. One answer is as good as another, so branches may ask at once.
func (b *batchLink) ask(ctx workflow.Context, kind api.ReportKind) error {
	if b.job.Batch == "" {
		return nil
	}
	if err := b.report(ctx, kind, nil); err != nil {
		return fmt.Errorf("the row cannot go on: %w", err)
	}
	var refusal string
	answer := workflow.NewSelector(ctx)
	answer.AddReceive(workflow.GetSignalChannel(ctx, string(kind)), func(answers workflow.ReceiveChannel, _ bool) { answers.Receive(ctx, &refusal) })
	answer.AddReceive(ctx.Done(), func(workflow.ReceiveChannel, bool) {})
	answer.Select(ctx)
	if refusal != "" {
		return errors.New(refusal)
	}
	return ctx.Err()
}

// hasIdleSlot reports whether the row has a slot that it does not use.
func (b *batchLink) hasIdleSlot() bool {
	return b.job.Batch != "" && !b.lacksSlot && b.steps.onlyWaitForPeople()
}

func (b *batchLink) leaveSlot(ctx workflow.Context) {
	b.grants.GiveUp()
	_ = b.reportWait(ctx, api.RowReport{Kind: api.RowWaits}) // A batch that has ended has no slots.
}

// leaveSlotFor is leaveSlot for a row with deferred calls, whose estimates stay reserved in the batch's budget.
func (b *batchLink) leaveSlotFor(ctx workflow.Context, deferral *api.RowDeferral) error {
	report := api.RowReport{Kind: api.RowWaits, Deferral: deferral}
	// An open request has said what the row keeps, and its answer may be on the way.
	if b.job.Grant != nil && !b.grants.HasAsked() {
		report.Request = b.grants.KeepOnlyCommitted()
	}
	return b.reportWait(ctx, report)
}

func (b *batchLink) reportWait(ctx workflow.Context, report api.RowReport) error {
	b.lacksSlot = true
	if err := b.slotLock.Lock(ctx); err != nil {
		return err
	}
	defer b.slotLock.Unlock()
	return b.send(ctx, report)
}

// regainSlot is for a step that has waited, and is to go on.
func (b *batchLink) regainSlot(ctx workflow.Context) error {
	if !b.lacksSlot {
		return nil
	}
	if err := b.slotLock.Lock(ctx); err != nil {
		return err
	}
	defer b.slotLock.Unlock()
	if !b.lacksSlot {
		return nil
	}
	err := b.ask(ctx, api.RowWantsSlot)
	b.lacksSlot = err != nil
	return err
}
