package api

import (
	"time"
)

// BatchProgress is what a batch carries from one history to the next. It lists no row that is completed or not yet begun.
type BatchProgress struct {
	Begun     int `json:"begun"`
	Completed int `json:"completed"`
	// Conflicts counts the runs that had a file which could not go back to the folder.
	Conflicts int `json:"conflicts,omitempty"`
	// RowsWithProblems counts only completed rows, which are never run again.
	RowsWithProblems int `json:"rowsWithProblems,omitempty"`
	// Running rows have a slot and Waiting ones have none. Both are in the order of rows.
	Running []RowAttempt `json:"running,omitempty"`
	Waiting []RowAttempt `json:"waiting,omitempty"`
	// Failed are the rows that have ended and not completed, and Cancelled counts those of them that were cancelled.
	Failed    []RowAttempt `json:"failed,omitempty"`
	Cancelled int          `json:"cancelled,omitempty"`
	// Failures has the reasons of the first few that have failed.
	Failures []RowFailure `json:"failures,omitempty"`
	// Again are failed rows that are to be retried.
	Again []RowAttempt `json:"again,omitempty"`
	// Queue holds the waiting rows that have had their answer and want a slot.
	Queue  []int       `json:"queue,omitempty"`
	Outbox []RowAnswer `json:"outbox,omitempty"`

	// Results are those that have not been stored.
	Results  ResultPage      `json:"results,omitzero"`
	Index    ResultIndex     `json:"index,omitzero"`
	Spent    Tally           `json:"spent,omitzero"`
	Spending SpendingHistory `json:"spending,omitempty"`
	// Granted counts the calls that have been allowed, and that Spent does not include yet.
	Granted int `json:"granted,omitempty"`
	// Requests wait for room in the budget, and Sizes are what the rows' calls have come to.
	Requests []GrantRequest `json:"requests,omitempty"`
	Sizes    CallSizes      `json:"sizes,omitempty"`
	// HasNewBudget says that the open rows have yet to hear of it.
	HasNewBudget bool `json:"hasNewBudget,omitempty"`

	Waves Waves `json:"waves,omitzero"`

	// Fork is set if the batch is one. Reused is what the rows that have ended took from its origin.
	Fork     *BatchFork       `json:"fork,omitempty"`
	Reused   Tally            `json:"reused,omitzero"`
	LastStep LastStepProgress `json:"lastStep,omitzero"`

	// Streak is how many rows in a row have failed of Cause.
	Streak     int             `json:"streak,omitempty"`
	Cause      uint32          `json:"cause,omitempty"`
	Paused     string          `json:"paused,omitempty"`
	Cancelling bool            `json:"cancelling,omitempty"`
	Ignored    []IgnoredSignal `json:"ignored,omitempty"`

	// NewlyPaused and NewlyWaiting are due to the webhook, whose last notice of waiting rows was at WaitingNoticeAt.
	NewlyPaused     bool      `json:"newlyPaused,omitempty"`
	NewlyWaiting    bool      `json:"newlyWaiting,omitempty"`
	WaitingNoticeAt time.Time `json:"toldOfWaiting,omitzero"`
	Notices         int       `json:"notices,omitempty"`
}

// RowAttempt is the latest run of a row. Its keys are short, since a batch may hold one for each row.
type RowAttempt struct {
	Row int `json:"r"`
	// Try counts the row's runs from 1.
	Try int `json:"t"`
	// Counted is as much of the run's usage as the batch's includes.
	Counted Tally `json:"u,omitzero"`
	// Paid is as much of the usage of all of the row's runs as the batch's includes. It is nil until that is known.
	Paid *RowUsage `json:"p,omitempty"`
	// Dropped is the part of Paid that the run has not inherited from the row's earlier runs.
	Dropped RowUsage `json:"d,omitzero"`
	// Ceiling is that of the run's Grant.
	Ceiling Tally `json:"l,omitzero"`
	// Granted is the run's part of BatchProgress.Granted.
	Granted int `json:"g,omitempty"`
	// Reused is the row's part of BatchProgress.Reused.
	Reused Tally `json:"f,omitzero"`
	// Cause is the checksum of a failed run's RowResult.Cause.
	Cause      uint32 `json:"c,omitempty"`
	Cancelling bool   `json:"x,omitempty"`
	// IsCancelled says how a run has ended.
	IsCancelled bool `json:"k,omitempty"`

	// Deferred are the steps whose calls wait for a wave, and Outcomes those that the run has yet to be given.
	Deferred []int         `json:"w,omitempty"`
	Outcomes []CallOutcome `json:"o,omitempty"`
	// AwaitsOnlyWave says that a waiting row has no request for a person, and WantsSlot that it has asked for one.
	AwaitsOnlyWave bool `json:"v,omitempty"`
	WantsSlot      bool `json:"s,omitempty"`
}

// IsQueued reports whether a waiting row is due for a slot.
func (a *RowAttempt) IsQueued() bool { return a.WantsSlot || len(a.Outcomes) > 0 }

// RowFailure is why a row has failed, in one line.
type RowFailure struct {
	Row    int    `json:"row"`
	Run    string `json:"run"`
	Reason string `json:"reason"`
}

// RowAnswer is what a row that has asked is yet to be told.
type RowAnswer struct {
	Run     string     `json:"run"`
	Asked   ReportKind `json:"asked"`
	Refusal string     `json:"refusal,omitempty"`
	// Grant is the answer to a RowWantsGrant.
	Grant *GrantAnswer `json:"grant,omitempty"`
	// Outcomes answer no report. Nor does IsHurry, which stands for the HurrySignal.
	Outcomes *RowOutcomes `json:"outcomes,omitempty"`
	IsHurry  bool         `json:"isHurry,omitempty"`
}

// ResultPage is a part of a batch's results, in the order that rows ended. A row's last result counts.
type ResultPage struct {
	// Previous is the hash of the page before.
	Previous string      `json:"previous,omitempty"`
	Rows     []RowResult `json:"rows,omitempty"`
}
