package workflows

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/durableclause/durableclause/event"
)

// This file is a batch's bookkeeping. It sends nothing and never waits, so a batch can always take in its signals and roll over.

// sameErrorsToPause is how many rows in a row must fail with one error before the batch pauses.
const sameErrorsToPause = 5

// Attempt is the latest run of a row. Its keys are short, since a batch may hold one for each row.
type Attempt struct {
	Row int `json:"r"`
	// Try counts the row's runs from 1.
	Try int `json:"t"`
	// Counted is as much of the run's usage as the batch's includes.
	Counted Tally `json:"u,omitzero"`
	// Ceiling is that of the run's Grant.
	Ceiling Tally `json:"l,omitzero"`
	// Granted is the run's share of the batch's.
	Granted int `json:"g,omitempty"`
	// Cause is the checksum of a failed run's.
	Cause      uint32 `json:"c,omitempty"`
	Cancelling bool   `json:"x,omitempty"`
}

// rowAnswer is what a row that has asked is yet to be told.
type rowAnswer struct {
	Run     string     `json:"run"`
	Asked   reportKind `json:"asked"`
	Refusal string     `json:"refusal,omitempty"`
	// Grant is the answer to a rowWantsGrant.
	Grant *grantAnswer `json:"grant,omitempty"`
}

// BatchProgress is what a batch carries from one history to the next. It lists no row that is completed or not yet begun.
type BatchProgress struct {
	Begun     int `json:"begun"`
	Completed int `json:"completed"`
	// Conflicts counts the runs that had a file which could not go back to the folder.
	Conflicts int `json:"conflicts,omitempty"`
	// Running rows have a place and Waiting ones have none. Both are in the order of rows.
	Running []Attempt `json:"running,omitempty"`
	Waiting []Attempt `json:"waiting,omitempty"`
	Failed  []Attempt `json:"failed,omitempty"`
	// Again are failed rows that are to be retried.
	Again []Attempt `json:"again,omitempty"`
	// Queue holds the waiting rows that have had their answer and want a place.
	Queue  []int       `json:"queue,omitempty"`
	Outbox []rowAnswer `json:"outbox,omitempty"`

	// Results are those that have not been stored.
	Results Results `json:"results,omitzero"`
	Spent   Tally   `json:"spent,omitzero"`
	// Granted counts the calls that have been allowed, and that Spent does not include yet.
	Granted int `json:"granted,omitempty"`
	// Requests wait for room in the budget, and Sizes are what the rows' calls have come to.
	Requests []grantRequest `json:"requests,omitempty"`
	Sizes    CallSizes      `json:"sizes,omitempty"`
	// HasNewBudget says that the open rows have yet to hear of it.
	HasNewBudget bool `json:"hasNewBudget,omitempty"`

	// Streak is how many rows in a row have failed of Cause.
	Streak     int    `json:"streak,omitempty"`
	Cause      uint32 `json:"cause,omitempty"`
	Paused     string `json:"paused,omitempty"`
	Cancelling bool   `json:"cancelling,omitempty"`

	// NewlyPaused and NewlyWaiting are news for the webhook, which last heard of waiting rows at ToldOfWaiting.
	NewlyPaused   bool      `json:"newlyPaused,omitempty"`
	NewlyWaiting  bool      `json:"newlyWaiting,omitempty"`
	ToldOfWaiting time.Time `json:"toldOfWaiting,omitzero"`
	Notices       int       `json:"notices,omitempty"`
}

// batch is the state of one history of a batch.
type batch struct {
	id string
	BatchSettings
	BatchProgress
	table string
	rows  int
}

func (b *batch) runID(attempt Attempt) string { return RowRunID(b.id, attempt.Row, attempt.Try) }

func findRow(attempts []Attempt, row int) (int, bool) {
	return slices.BinarySearchFunc(attempts, row, func(attempt Attempt, row int) int { return cmp.Compare(attempt.Row, row) })
}

func insertRow(attempts []Attempt, attempt Attempt) []Attempt {
	at, _ := findRow(attempts, attempt.Row)
	return slices.Insert(attempts, at, attempt)
}

func moveRow(from, to *[]Attempt, row int) {
	if at, ok := findRow(*from, row); ok {
		*to = insertRow(*to, (*from)[at])
		*from = slices.Delete(*from, at, at+1)
	}
}

// openAttempt returns the open run of a row, or nil.
func (b *batch) openAttempt(row int) *Attempt {
	for _, attempts := range [][]Attempt{b.Running, b.Waiting} {
		if at, ok := findRow(attempts, row); ok {
			return &attempts[at]
		}
	}
	return nil
}

// hear takes in a report. One from a run that is not open here is a repeat.
func (b *batch) hear(news report) {
	attempt := b.openAttempt(news.Row)
	if attempt == nil || b.runID(*attempt) != news.Run {
		return
	}
	b.count(attempt, news.Usage.Tally())
	b.Sizes.merge(news.Sizes)
	_, isRunning := findRow(b.Running, news.Row)
	switch {
	case news.Kind == rowWaits:
		attempt.Ceiling = Tally{}
		moveRow(&b.Running, &b.Waiting, news.Row)
		b.NewlyWaiting = true
	case news.Kind == rowWantsPlace && isRunning:
		b.Outbox = append(b.Outbox, rowAnswer{Run: news.Run, Asked: rowWantsPlace})
	case news.Kind == rowWantsPlace:
		b.Queue = append(b.Queue, news.Row)
	case news.Kind == rowWantsGrant && news.Request != nil:
		b.hearRequest(attempt, *news.Request)
	case news.Kind == rowKeeps && news.Request != nil:
		b.hearKeeps(attempt, news.Request.Keeps)
	case news.Kind == rowWantsCall:
		b.answerCall(attempt)
	case news.Kind == rowEnded:
		ended := *attempt
		isEnded := func(open Attempt) bool { return open.Row == ended.Row }
		b.releaseRow(ended)
		b.Queue = slices.DeleteFunc(b.Queue, func(row int) bool { return row == ended.Row })
		b.Running = slices.DeleteFunc(b.Running, isEnded)
		b.Waiting = slices.DeleteFunc(b.Waiting, isEnded)
		b.end(ended.Try, news.RowResult)
	}
	b.answerRequests()
}

func (b *batch) end(try int, result RowResult) {
	cause := crc32.ChecksumIEEE([]byte(result.Cause))
	result.Cause = ""
	if result.Conflicts > 0 {
		b.Conflicts++
	}
	b.Results.Rows = append(b.Results.Rows, result)
	if result.Status == event.Completed {
		b.Completed++
	} else {
		b.Failed = append(b.Failed, Attempt{Row: result.Row, Try: try, Cause: cause})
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
		b.Paused = fmt.Sprintf("%d rows in a row failed with the same error: %s", b.Streak, clip(heading, 300))
		b.NewlyPaused = true
	}
}

func (b *batch) obey(control Control) {
	switch control.Action {
	case Pause:
		b.Paused = cmp.Or(b.Paused, PausedByRequest)
		return
	case Resume:
		// The rows that made the batch pause were not at fault.
		b.requeue(func(failed Attempt) bool {
			return b.Paused != "" && b.Streak >= sameErrorsToPause && failed.Cause == b.Cause
		})
	case Retry:
		if control.Settings != nil && control.Settings.Check() == nil {
			b.HasNewBudget = b.HasNewBudget || control.Settings.Budget != b.Budget
			b.BatchSettings = *control.Settings
		}
		b.requeue(func(Attempt) bool { return true })
		b.answerRequests()
	default:
		return
	}
	b.Paused = ""
	b.NewlyPaused = false
	b.Streak = 0
}

func (b *batch) requeue(isDue func(Attempt) bool) {
	b.Failed = slices.DeleteFunc(b.Failed, func(failed Attempt) bool {
		due := isDue(failed)
		if due {
			b.Again = append(b.Again, Attempt{Row: failed.Row, Try: failed.Try})
		}
		return due
	})
	slices.SortFunc(b.Again, func(x, y Attempt) int { return cmp.Compare(x.Row, y.Row) })
}

// startable is how many rows are yet to start, now or after a pause.
func (b *batch) startable() int {
	if b.Cancelling || b.spentBudget() != "" {
		return 0
	}
	return b.rows - b.Begun + len(b.Again)
}

func (b *batch) freePlaces() int {
	if b.Paused != "" || b.Cancelling {
		return 0
	}
	return max(cmp.Or(b.Concurrency, DefaultConcurrency)-len(b.Running), 0)
}

// readmit gives places to the rows that have waited, ahead of new ones.
func (b *batch) readmit() {
	for ; len(b.Queue) > 0 && b.freePlaces() > 0; b.Queue = b.Queue[1:] {
		at, isWaiting := findRow(b.Waiting, b.Queue[0])
		if !isWaiting {
			// It asked twice, and has its place.
			continue
		}
		b.Outbox = append(b.Outbox, rowAnswer{Run: b.runID(b.Waiting[at]), Asked: rowWantsPlace})
		moveRow(&b.Waiting, &b.Running, b.Queue[0])
	}
}

// admit gives places to at most so many rows that have no open run, and returns them.
func (b *batch) admit(most int) (admitted []Attempt) {
	for range min(most, b.freePlaces(), b.startable()) {
		next := Attempt{Row: b.Begun + 1}
		if len(b.Again) > 0 {
			next = b.Again[0]
			b.Again = b.Again[1:]
		} else {
			b.Begun++
		}
		next.Try++
		admitted = append(admitted, next)
		b.Running = insertRow(b.Running, next)
	}
	return admitted
}

func (b *batch) isOver() bool { return len(b.Running)+len(b.Waiting)+b.startable() == 0 }

func (b *batch) state() BatchState {
	rows := RowCounts{Total: b.rows, Completed: b.Completed, Failed: len(b.Failed), Running: len(b.Running), Waiting: len(b.Waiting) - len(b.Queue)}
	rows.Pending = rows.Total - rows.Completed - rows.Failed - rows.Running - rows.Waiting
	state := BatchState{Status: event.Running, Rows: rows, Usage: b.Spent, Conflicts: b.Conflicts, Paused: b.Paused, Cancelling: b.Cancelling}
	if b.Paused != "" || rows.Waiting > 0 {
		state.Status = event.Waiting
	}
	return state
}

func (b *batch) finalState() BatchState {
	state := b.state()
	state.Status = event.Failed
	state.Paused = ""
	state.Cancelling = false
	switch rows := state.Rows; {
	case rows.Completed == rows.Total:
		state.Status = event.Completed
	case b.Cancelling:
		state.Status = event.Cancelled
		state.Error = "the batch was cancelled"
	case b.spentBudget() != "":
		state.Error = fmt.Sprintf("%d of %d rows are not completed: %s", rows.Total-rows.Completed, rows.Total, b.spentBudget())
	default:
		state.Error = fmt.Sprintf("%d of %d rows failed", rows.Failed, rows.Total)
	}
	return state
}

func (b *batch) snapshot() BatchInput {
	return BatchInput{b.BatchSettings, b.table, b.rows, b.BatchProgress}
}
