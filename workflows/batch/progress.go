package batch

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/clip"
	"github.com/durableclause/durableclause/workflows/wave"
)

// This file is a batch's bookkeeping. It sends nothing and never waits, so a batch can always take in its signals and roll over.

// sameErrorsToPause is how many rows in a row must fail with one error before the batch pauses.
const sameErrorsToPause = 5

// batch is the state of one history of a batch.
type batch struct {
	id string
	api.BatchSettings
	api.BatchProgress
	table string
	rows  int
	waves wave.Collector
	// countsCancelled is false in the histories of earlier builds, which count cancelled rows as failed.
	countsCancelled bool
	// watchesRows is false in those too, where every row reports its end.
	watchesRows bool
	watched     []watchedRow
	details
}

func (b *batch) runID(attempt api.RowAttempt) string {
	return api.RowRunID(b.id, attempt.Row, attempt.Try)
}

func findRow(attempts []api.RowAttempt, row int) (int, bool) {
	return slices.BinarySearchFunc(attempts, row, func(attempt api.RowAttempt, row int) int { return cmp.Compare(attempt.Row, row) })
}

func insertRow(attempts []api.RowAttempt, attempt api.RowAttempt) []api.RowAttempt {
	at, _ := findRow(attempts, attempt.Row)
	return slices.Insert(attempts, at, attempt)
}

func moveRow(from, to *[]api.RowAttempt, row int) {
	if at, ok := findRow(*from, row); ok {
		*to = insertRow(*to, (*from)[at])
		*from = slices.Delete(*from, at, at+1)
	}
}

// openAttempt returns the open run of a row, or nil.
func (b *batch) openAttempt(row int) *api.RowAttempt {
	if row == api.LastStepRow && b.LastStep.IsOpen {
		return &b.LastStep.Attempt
	}
	for _, attempts := range [][]api.RowAttempt{b.Running, b.Waiting} {
		if at, ok := findRow(attempts, row); ok {
			return &attempts[at]
		}
	}
	return nil
}

// takeReport ignores one from a run that is not open here, which is a repeat.
func (b *batch) takeReport(report api.RowReport) {
	b.stopWatching(report.Run)
	attempt := b.openAttempt(report.Row)
	if attempt == nil || b.runID(*attempt) != report.Run {
		return
	}
	notePaid(attempt, report.Usage)
	b.count(attempt, report.Usage.Tally())
	b.Sizes.Merge(report.Sizes)
	_, isRunning := findRow(b.Running, report.Row)
	switch {
	case report.Row == api.LastStepRow && !isAboutBudget(report):
		b.takeLastStepReport(report)
	case report.Kind == api.RowWaits && report.Deferral != nil:
		b.takeDeferral(attempt, report)
	case report.Kind == api.RowWaits:
		attempt.AwaitsOnlyWave = false
		attempt.Ceiling = api.Tally{}
		moveRow(&b.Running, &b.Waiting, report.Row)
		b.NewlyWaiting = true
	case report.Kind == api.RowWantsSlot && isRunning:
		b.Outbox = append(b.Outbox, api.RowAnswer{Run: report.Run, Asked: api.RowWantsSlot})
	case report.Kind == api.RowWantsSlot:
		b.enqueue(attempt)
		attempt.WantsSlot = true
	case report.Kind == api.RowWantsGrant && report.Request != nil:
		b.takeRequest(attempt, *report.Request)
	case report.Kind == api.RowKeeps && report.Request != nil:
		b.takeKeeps(attempt, report.Request.Keeps)
	case report.Kind == api.RowWantsCall:
		b.answerCall(attempt)
	case report.Kind == api.RowEnded:
		ended := *attempt
		isEnded := func(open api.RowAttempt) bool { return open.Row == ended.Row }
		b.releaseRow(ended)
		if len(ended.Deferred) > 0 {
			b.collector().Drop(report.Run)
		}
		b.Queue = slices.DeleteFunc(b.Queue, func(row int) bool { return row == ended.Row })
		b.Running = slices.DeleteFunc(b.Running, isEnded)
		b.Waiting = slices.DeleteFunc(b.Waiting, isEnded)
		b.end(ended, report.RowResult)
	}
	b.answerRequests()
}

func (b *batch) end(attempt api.RowAttempt, result api.RowResult) {
	result.Usage = finalUsage(attempt, result.Usage)
	cause := crc32.ChecksumIEEE([]byte(result.Cause))
	result.Cause = ""
	if result.Conflicts > 0 {
		b.Conflicts++
	}
	if result.Status == event.Completed && len(result.Problems) > 0 {
		b.RowsWithProblems++
	}
	b.countReused(&attempt, result.Reused.Tally())
	b.Results.Rows = append(b.Results.Rows, result)
	if result.Status == event.Completed {
		b.Completed++
	} else {
		b.Failed = append(b.Failed, api.RowAttempt{
			Row:     result.Row,
			Try:     attempt.Try,
			Paid:    new(api.RowUsageOf(result.Usage)),
			Dropped: attempt.Dropped,
			Reused:  attempt.Reused,
			Cause:   cause,
		})
		b.noteFailure(result)
	}
	if b.Paused != "" {
		return
	}
	if cause != b.Cause || cause == 0 {
		b.Streak = 0
		b.Cause = cause
	}
	b.Streak++
	if b.Streak >= sameErrorsToPause && b.startable() > 0 {
		heading, _, _ := strings.Cut(result.Error, "\n")
		b.Paused = fmt.Sprintf("%d rows in a row failed with the same error: %s", b.Streak, clip.Text(heading, 300))
		b.NewlyPaused = true
	}
}

func (b *batch) takeControl(control api.Control) {
	switch control.Action {
	case api.PauseAction:
		b.Paused = cmp.Or(b.Paused, api.PausedByRequest)
		return
	case api.ResumeAction:
		// The rows that made the batch pause were not at fault.
		b.requeue(func(failed api.RowAttempt) bool {
			return b.Paused != "" && b.Streak >= sameErrorsToPause && failed.Cause == b.Cause
		})
	case api.RetryAction:
		if control.Settings != nil && control.Settings.Check() == nil {
			b.HasNewBudget = b.HasNewBudget || control.Settings.Budget != b.Budget
			b.takeDeferredSeconds(control.Settings.Run.DeferredSeconds)
			b.BatchSettings = *control.Settings
		}
		b.requeue(func(api.RowAttempt) bool { return true })
		b.answerRequests()
	default:
		return
	}
	b.Paused = ""
	b.NewlyPaused = false
	b.Streak = 0
}

func (b *batch) requeue(isDue func(api.RowAttempt) bool) {
	b.Failed = slices.DeleteFunc(b.Failed, func(failed api.RowAttempt) bool {
		due := isDue(failed)
		if due {
			b.Again = append(b.Again, api.RowAttempt{Row: failed.Row, Try: failed.Try, Paid: failed.Paid, Dropped: failed.Dropped, Reused: failed.Reused})
		}
		return due
	})
	b.forgetRequeued()
	slices.SortFunc(b.Again, func(x, y api.RowAttempt) int { return cmp.Compare(x.Row, y.Row) })
}

// startable is how many rows are yet to start, now or after a pause.
func (b *batch) startable() int {
	if b.Cancelling || b.spentBudget() != nil {
		return 0
	}
	return b.rows - b.Begun - b.unchangedAhead() + len(b.Again)
}

func (b *batch) freeSlots(taken int) int {
	if b.Paused != "" || b.Cancelling || b.uncopied() > 0 {
		return 0
	}
	return max(cmp.Or(b.Concurrency, api.DefaultConcurrency)-taken, 0)
}

// readmit gives slots to the rows that have waited, ahead of new ones.
func (b *batch) readmit() {
	for b.mayReadmit() {
		row := b.Queue[0]
		b.Queue = b.Queue[1:]
		at, isWaiting := findRow(b.Waiting, row)
		if !isWaiting {
			// It asked twice, and has its slot.
			continue
		}
		attempt := &b.Waiting[at]
		if attempt.WantsSlot || len(attempt.Outcomes) == 0 {
			b.Outbox = append(b.Outbox, api.RowAnswer{Run: b.runID(*attempt), Asked: api.RowWantsSlot})
		}
		if len(attempt.Outcomes) > 0 {
			b.sendOutcomes(attempt, true)
		}
		attempt.WantsSlot = false
		moveRow(&b.Waiting, &b.Running, row)
	}
}

func (b *batch) mayReadmit() bool { return len(b.Queue) > 0 && b.freeSlots(b.rowsAtWork()) > 0 }

// admit gives slots to at most so many rows that have no open run, and returns them.
func (b *batch) admit(most int) (admitted []api.RowAttempt) {
	for range min(most, b.admittable()) {
		var next api.RowAttempt
		if len(b.Again) > 0 {
			next = b.Again[0]
			b.Again = b.Again[1:]
		} else {
			b.skipUnchanged()
			b.Begun++
			next.Row = b.Begun
		}
		next.Try++
		admitted = append(admitted, next)
		b.Running = insertRow(b.Running, next)
	}
	return admitted
}

func (b *batch) isOver() bool { return len(b.Running)+len(b.Waiting)+b.startable() == 0 }

func (b *batch) state() api.BatchState {
	rows := api.RowCounts{
		Total:     b.rows,
		Completed: b.Completed,
		Failed:    len(b.Failed) - b.Cancelled,
		Cancelled: b.Cancelled,
		Running:   len(b.Running),
		Deferred:  b.deferredRows(),
	}
	rows.Waiting = max(len(b.Waiting)-len(b.Queue)-rows.Deferred, 0)
	rows.Pending = rows.Total - rows.Ended() - rows.Running - rows.Waiting - rows.Deferred
	state := api.BatchState{Status: event.Running, Rows: rows, Usage: b.Spent, Conflicts: b.Conflicts, Paused: b.Paused, Cancelling: b.Cancelling}
	state.RowsWithProblems = b.RowsWithProblems
	state.Deferred = b.collector().State(len(b.Requests) > 0)
	b.describeFork(&state)
	if b.Paused != "" || rows.Waiting > 0 {
		state.Status = event.Waiting
	}
	return state
}

func (b *batch) finalState() api.BatchState {
	state := b.state()
	state.Status = event.Failed
	state.Paused = ""
	state.Cancelling = false
	state.Deferred = nil
	switch rows := state.Rows; {
	case rows.Completed == rows.Total:
		state.Status = event.Completed
	case b.Cancelling:
		state.Status = event.Cancelled
		state.Error = "the batch was cancelled"
	case b.spentBudget() != nil:
		state.Error = fmt.Sprintf("%d of %d rows are not completed: %s", rows.Total-rows.Completed, rows.Total, b.spentBudget().Report())
	default:
		state.Error = describeIncomplete(rows)
	}
	return state
}

func (b *batch) snapshot() api.BatchInput {
	return api.BatchInput{BatchSettings: b.BatchSettings, Table: b.table, Rows: b.rows, Progress: b.BatchProgress}
}
