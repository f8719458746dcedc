package batch

import (
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
)

// This file hears of a row's completion from Temporal, which spares the row a signal, a workflow task and a write to
// Temporal's lists. Temporal tells only the history that started the row, so a rollover first asks such rows to report.

const (
	// mostWatched bounds the signals that a rollover sends.
	mostWatched = 100
	// endOnItsWay bounds a rollover's wait to hear of a row that has just ended. After that, it is for findLostRows.
	endOnItsWay = 10 * time.Second
)

// watchedRow is one whose run may complete without a report.
type watchedRow struct {
	row   int
	run   string
	ended workflow.Future
	// wasFound says that a search for lost rows has seen the run completed.
	wasFound bool
}

func (w watchedRow) hasEnded() bool { return w.ended.IsReady() }

func (w watchedRow) isOpen() bool { return !w.hasEnded() }

func (b *batch) mayWatch(attempt api.RowAttempt) bool {
	return b.watchesRows && attempt.Row != api.LastStepRow && len(b.watched) < mostWatched
}

// stopWatching is for a run that has reported, and so will report its end too.
func (b *batch) stopWatching(run string) {
	b.watched = slices.DeleteFunc(b.watched, func(w watchedRow) bool { return w.run == run })
}

// takeFound takes what a search for lost rows has found. That lacks the row's journal, so a result that is on its way has until the next search.
func (b *batch) takeFound(result api.RowResult) {
	at := slices.IndexFunc(b.watched, func(w watchedRow) bool { return w.run == result.Run })
	if at >= 0 && result.Status == event.Completed && !b.watched[at].wasFound {
		b.watched[at].wasFound = true
		return
	}
	b.takeReport(api.RowReport{Kind: api.RowEnded, RowResult: result})
}

func (b *batch) hasWatchedEnd() bool { return slices.ContainsFunc(b.watched, watchedRow.hasEnded) }

// takeWatchedEnds passes over a run that has not completed, since that reports or else is lost.
func (b *batch) takeWatchedEnds(ctx workflow.Context) {
	for _, w := range slices.Clone(b.watched) {
		if w.isOpen() {
			continue
		}
		b.stopWatching(w.run)
		var result api.RunResult
		if w.ended.Get(ctx, &result) == nil && result.Status == event.Completed && result.ForBatch != nil {
			b.takeReport(result.Report(w.row, w.run))
		}
	}
}

// askForReports ends all watching, before a rollover. Temporal lets no run end with a signal that it has not seen.
func (b *batch) askForReports(ctx workflow.Context) {
	var asked []workflow.Future
	for _, w := range b.watched {
		asked = append(asked, workflow.SignalExternalWorkflow(ctx, w.run, "", api.ReportEndSignal, struct{}{}))
	}
	var unreached []watchedRow
	for i, w := range b.watched {
		if asked[i].Get(ctx, nil) != nil {
			unreached = append(unreached, w)
		}
	}
	b.watched = unreached
	options := workflow.AwaitOptions{Timeout: endOnItsWay, TimerOptions: workflow.TimerOptions{Summary: "hear of the rows that have just ended"}}
	haveEnded := func() bool { return !slices.ContainsFunc(b.watched, watchedRow.isOpen) }
	if !haveEnded() {
		_, _ = workflow.AwaitWithOptions(ctx, options, haveEnded) // Only a cancellation is an error, and this context has none.
	}
	b.takeWatchedEnds(ctx)
	b.watched = nil
}
