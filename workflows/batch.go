package workflows

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/event"
)

const (
	// A stretch of results is stored once it has this many rows or bytes.
	resultsPerStretch = 100
	bytesPerStretch   = 1 << 20
	// betweenWaitingNotices keeps a batch whose rows all ask from sending a webhook for each.
	betweenWaitingNotices = 10 * time.Minute
)

// Batch runs a skill once for each row of a table.
func Batch(cancellable workflow.Context, input BatchInput) (BatchState, error) {
	ctx, _ := workflow.NewDisconnectedContext(cancellable)
	b := &batch{workflow.GetInfo(ctx).WorkflowExecution.ID, input.BatchSettings, input.Progress, input.Table, input.Rows}
	if err := errors.Join(
		b.Check(),
		workflow.SetQueryHandler(ctx, StateQuery, func() (BatchState, error) { return b.state(), nil }),
		workflow.SetQueryHandler(ctx, SnapshotQuery, func() (BatchInput, error) { return b.snapshot(), nil }),
	); err != nil {
		return BatchState{}, err
	}
	reports := workflow.GetSignalChannel(ctx, reportSignal)
	controls := workflow.GetSignalChannel(ctx, ControlSignal)
	hasNews := func() bool { return reports.Len()+controls.Len() > 0 || cancellable.Err() != nil && !b.Cancelling }
	for audit := b.nextAudit(ctx); ; {
		b.Cancelling = b.Cancelling || cancellable.Err() != nil
		drain(reports, b.hear)
		drain(controls, b.obey)
		var err error
		switch {
		case workflow.GetInfo(ctx).GetContinueAsNewSuggested():
			return BatchState{}, workflow.NewContinueAsNewError(ctx, BatchName, b.snapshot())
		case b.isOver():
			// A retry may come while the end is being written.
			var final BatchState
			final, err = b.finish(ctx)
			if err == nil && controls.Len() == 0 {
				return final, final.asError()
			}
		case audit.IsReady():
			err = b.audit(ctx)
			audit = b.nextAudit(ctx)
		default:
			err = b.work(ctx)
			if err == nil {
				err = workflow.Await(ctx, func() bool { return hasNews() || b.hasWork() || audit.IsReady() })
			}
		}
		if err != nil {
			return BatchState{}, err
		}
	}
}

func drain[T report | Control | grantAnswer](signals workflow.ReceiveChannel, take func(T)) {
	for {
		var signal T
		if !signals.ReceiveAsync(&signal) {
			return
		}
		take(signal)
	}
}

func (b *batch) hasWork() bool {
	uncancelled := func(attempt Attempt) bool { return !attempt.Cancelling }
	return len(b.Outbox) > 0 || b.freePlaces() > 0 && b.startable() > 0 || b.isOver() ||
		b.Cancelling && (slices.ContainsFunc(b.Running, uncancelled) || slices.ContainsFunc(b.Waiting, uncancelled))
}

// work does a bounded share of what is due, and waits until Temporal has done it: a rollover would drop what is unsent.
func (b *batch) work(ctx workflow.Context) error {
	b.readmit()
	hasOpenRows := len(b.Running)+len(b.Waiting) > 0
	if b.HasNewBudget && hasOpenRows && workflow.GetVersion(ctx, "announce-budget", workflow.DefaultVersion, 1) == 1 {
		b.announceBudget()
	}
	b.HasNewBudget = false
	b.answerRows(ctx)
	b.cancelRows(ctx)
	if err := errors.Join(b.startRows(ctx), b.storeResults(ctx)); err != nil {
		return err
	}
	state := b.state()
	b.tellNews(ctx, state)
	return showBatch(ctx, state)
}

func (b *batch) storeResults(ctx workflow.Context) error {
	size := 0
	for _, result := range b.Results.Rows {
		size += len(result.Error)
		if result.Answer != nil {
			size += len(*result.Answer)
		}
	}
	if len(b.Results.Rows) < resultsPerStretch && size < bytesPerStretch {
		return nil
	}
	var hash string
	err := workflow.ExecuteLocalActivity(local(ctx, "store results"), StoreResultsName, b.Results).Get(ctx, &hash)
	if err == nil {
		b.Results = Results{Previous: hash}
	}
	return err
}

func (b *batch) tellNews(ctx workflow.Context, state BatchState) {
	if b.NewlyPaused {
		b.NewlyPaused = false
		b.notify(ctx, state, "paused", "is paused: "+b.Paused)
	}
	if b.NewlyWaiting && state.Rows.Waiting > 0 && workflow.Now(ctx).After(b.ToldOfWaiting.Add(betweenWaitingNotices)) {
		b.NewlyWaiting = false
		b.ToldOfWaiting = workflow.Now(ctx)
		b.notify(ctx, state, string(event.Waiting), fmt.Sprintf("has %d of %d rows waiting for a person", state.Rows.Waiting, state.Rows.Total))
	}
}

func (b *batch) notify(ctx workflow.Context, state BatchState, what, text string) {
	notify(ctx, b.Run, &b.Notices, Notice{Type: "batch." + what, Text: text, Error: state.Error, Usage: state.Usage, Rows: &state.Rows, LeftOut: state.leftOut()})
}

func showBatch(ctx workflow.Context, state BatchState) error {
	rows := state.Rows
	details := fmt.Sprintf("**%d of %d rows** completed; %d failed, %d running, %d waiting for a person. %d tokens so far.",
		rows.Completed, rows.Total, rows.Failed, rows.Running, rows.Waiting, state.Usage.Tokens)
	if state.Paused != "" {
		details += fmt.Sprintf("\n\n**Paused:** %s\n\nTo go on, choose *More Actions*, *Send a Signal*, the name `%s` and the data `{\"action\": %q}`.", markdownText(state.Paused), ControlSignal, Resume)
	}
	workflow.SetCurrentDetails(ctx, details)
	if shown, _ := workflow.GetTypedSearchAttributes(ctx).GetKeyword(StatusAttribute); shown == string(state.Status) {
		return nil
	}
	return workflow.UpsertTypedSearchAttributes(ctx, StatusAttribute.ValueSet(string(state.Status)))
}

func (b *batch) finish(ctx workflow.Context) (BatchState, error) {
	final := b.finalState()
	b.notify(ctx, final, string(final.Status), endingText(final.Status, final.Error))
	b.Cancelling = false
	err := workflow.ExecuteLocalActivity(local(ctx, "store the batch"), StoreSnapshotName, b.snapshot()).Get(ctx, &final.Snapshot)
	return final, errors.Join(err, showBatch(ctx, final))
}

// asError returns what Temporal is to show for a final state.
func (s BatchState) asError() error {
	switch s.Status {
	case event.Cancelled:
		return temporal.NewCanceledError(s)
	case event.Failed:
		return temporal.NewNonRetryableApplicationError(s.Error, BatchFailureType, nil, s)
	}
	return nil
}
