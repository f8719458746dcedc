package api

import (
	"errors"
	"fmt"

	"github.com/durableclause/durableclause/event"
)

// The names by which Temporal's clients reach a batch. Its StateQuery returns a BatchState.
const (
	BatchName = "Batch"
	// ControlSignal takes a Control.
	ControlSignal = "control"
	// SnapshotQuery returns a BatchInput from which the batch could go on.
	SnapshotQuery = "snapshot"
	// BatchFailureType is the type of the error of a batch that ended with rows that are not completed.
	BatchFailureType = "RowsFailed"
)

// The names of a batch's local activities.
const (
	PrepareRowsName   = "PrepareRows"
	FindEndedRowsName = "FindEndedRows"
	StoreResultsName  = "StoreResults"
	StoreSnapshotName = "StoreSnapshot"
)

// How many rows run at once.
const (
	DefaultConcurrency = 8
	MaxConcurrency     = 1000
)

// BatchInput starts a batch.
type BatchInput struct {
	BatchSettings
	// Table is the hash of the rows in the batch's blobs, and Rows their number.
	Table    string        `json:"table"`
	Rows     int           `json:"rows"`
	Progress BatchProgress `json:"progress,omitzero"`
}

// BatchSettings are what a retry may change.
type BatchSettings struct {
	// Run is what every row's run is given, besides its cells.
	Run         Input   `json:"run"`
	Binding     Binding `json:"binding,omitzero"`
	Concurrency int     `json:"concurrency,omitempty"`
	// Budget covers all rows, the last step and their retries. A limit of zero is none.
	Budget Tally `json:"budget,omitzero"`
	// Then runs when the rows have ended, and its answer is the batch's.
	Then   LastStep `json:"then,omitzero"`
	Output Output   `json:"output,omitzero"`
	// RowsSource is only a record. It takes no part in whether two batches are the same.
	RowsSource RowsSource `json:"rowsSource,omitzero"`
}

// RowsSource says how a batch's rows were read, so that a later version of the file can be read alike.
type RowsSource struct {
	// Name is the file's, without its folder. It is empty for a pipe.
	Name       string `json:"name,omitempty"`
	Format     string `json:"format,omitempty"`
	Sheet      string `json:"sheet,omitempty"`
	Encoding   string `json:"encoding,omitempty"`
	HeaderLine int    `json:"headerLine,omitempty"`
	LastLine   int    `json:"lastLine,omitempty"`
}

// Check returns an error for settings that no batch could use.
func (s BatchSettings) Check() error {
	if s.Concurrency < 0 || s.Concurrency > MaxConcurrency {
		return fmt.Errorf("the concurrency must be from 1 to %d", MaxConcurrency)
	}
	budget := Budget{Calls: s.Budget.Calls, Tokens: s.Budget.Tokens, Cost: s.Budget.Cost, Prices: s.Run.Budget.Prices}
	return errors.Join(s.Run.Check(), budget.check(s.Run.Model.Name, s.Run.Context.Table))
}

// SpentBy returns nil while the batch's budget allows another model call.
func (s BatchSettings) SpentBy(used Tally) *BudgetError {
	spent := s.Budget.SpentBy(used)
	if spent != nil {
		spent.OfBatch = true
	}
	return spent
}

// Binding says how a row's cells reach the skill. Each is a parameter.
type Binding struct {
	// Args are the columns that are also agent_main's arguments, counted from 0.
	Args []int `json:"args,omitempty"`
	// Chosen names those columns, if a person chose them.
	Chosen []string `json:"chosen,omitempty"`
	// Defaulted are the parameters for which the skill's default takes the place of an empty cell.
	Defaulted []string `json:"defaulted,omitempty"`
}

// Action is what a Control asks for.
type Action string

// The actions.
const (
	// PauseAction starts no more rows, and lets those that run go on.
	PauseAction  Action = "pause"
	ResumeAction Action = "resume"
	// RetryAction runs the failed rows again, and resumes.
	RetryAction Action = "retry"
)

// PausedByRequest is why a batch is paused after a PauseAction.
const PausedByRequest = "it was asked to"

// Control is the ControlSignal.
type Control struct {
	Action Action `json:"action"`
	// Settings, with RetryAction, replace the batch's for the rows that start from now on.
	Settings *BatchSettings `json:"settings,omitempty"`
}

// RowCounts says how a batch's rows stand. The others add up to Total.
type RowCounts struct {
	Total     int `json:"total"`
	Completed int `json:"completed"`
	Failed    int `json:"failed"`
	// Cancelled rows were stopped, with their batch or alone. A retry runs them again, as it does the failed ones.
	Cancelled int `json:"cancelled,omitempty"`
	Running   int `json:"running"`
	Waiting   int `json:"waiting"`
	// Deferred rows wait for the replies to their deferred calls.
	Deferred int `json:"deferred,omitempty"`
	Pending  int `json:"pending"`
}

// Ended counts the rows that have ended in any way.
func (c RowCounts) Ended() int { return c.Completed + c.Failed + c.Cancelled }

// Describe says how many rows have completed, and where the others stand.
func (c RowCounts) Describe() string {
	text := fmt.Sprintf("%d of %d completed", c.Completed, c.Total)
	add := func(count int, status string) {
		if count > 0 {
			text += fmt.Sprintf(", %d %s", count, status)
		}
	}
	add(c.Failed, "failed")
	add(c.Cancelled, "cancelled")
	add(c.Running, "running")
	add(c.Waiting, "waiting")
	add(c.Deferred, "deferred")
	add(c.Pending, "pending")
	return text
}

// BatchState is where a batch stands. Its final state is the workflow's result, or the details of its failure or cancellation.
type BatchState struct {
	// Status is Waiting while the batch is paused or a row waits for a person.
	Status event.Status `json:"status"`
	Rows   RowCounts    `json:"rows"`
	// Usage is what the rows have paid, and Reused what those that have ended took from Origin, the batch that this one is a fork of.
	Usage  Tally  `json:"usage"`
	Reused Tally  `json:"reused,omitzero"`
	Origin string `json:"origin,omitempty"`
	// Unchanged counts the completed rows that needed no new step, and Uncopied those that have yet to be taken from Origin.
	Unchanged int `json:"unchanged,omitempty"`
	Uncopied  int `json:"uncopied,omitempty"`
	// Answer is that of the last step, once that has completed.
	Answer   *string       `json:"answer,omitempty"`
	LastStep LastStepState `json:"lastStep,omitzero"`
	// Output is set in a final state, as the worker left it.
	Output OutputState `json:"output,omitzero"`
	// Conflicts counts the rows' runs that had a file which could not go back to the folder.
	Conflicts int `json:"conflicts,omitempty"`
	// RowsWithProblems counts the completed rows in which a tool call failed or was refused.
	RowsWithProblems int `json:"rowsWithProblems,omitempty"`
	// Deferred is set while a batch whose model calls are deferred is open.
	Deferred *DeferredState `json:"deferred,omitempty"`
	// Paused says why, or is empty.
	Paused     string `json:"paused,omitempty"`
	Cancelling bool   `json:"cancelling,omitempty"`
	Error      string `json:"error,omitempty"`
	// Snapshot is, in a final state, the hash of the BatchInput that a retry starts from.
	Snapshot string `json:"snapshot,omitempty"`
}
