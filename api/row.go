package api

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/clip"
)

// RowRunID returns the id of a row's run. Both numbers count from 1, but for the LastStepRow.
func RowRunID(batch string, row, try int) string {
	name := strconv.Itoa(row)
	if row == LastStepRow {
		name = lastStepName
	}
	if try > 1 {
		return fmt.Sprintf("%s@%s.%d", batch, name, try)
	}
	return batch + "@" + name
}

var rowRunID = regexp.MustCompile(`^(.*)@(\d+|` + lastStepName + `)(?:\.(\d+))?$`)

// BatchOf returns the batch whose row or last step has a run of this id, if it is such an id.
func BatchOf(run string) (string, bool) {
	return rowRunID.ReplaceAllString(run, "$1"), rowRunID.MatchString(run)
}

// SplitRowRunID undoes RowRunID. The row is 0 for any other id.
func SplitRowRunID(id string) (batch string, row, try int) {
	parts := rowRunID.FindStringSubmatch(id)
	if parts == nil {
		return id, 0, 1
	}
	row, _ = strconv.Atoi(parts[2]) // No batch has a row whose number is too large.
	if parts[2] == lastStepName {
		row = LastStepRow
	}
	try, _ = strconv.Atoi(parts[3]) // A first try has no number.
	return parts[1], row, max(try, 1)
}

// PrepareRowsInput asks for a RowStart for each attempt.
type PrepareRowsInput struct {
	BatchSettings
	Table    string
	Attempts []RowAttempt
	IsFork   bool
}

// RowStart is what sets the input of one row's run apart from the batch's.
type RowStart struct {
	Args       []json.RawMessage          `json:"args,omitempty"`
	Params     map[string]json.RawMessage `json:"params,omitempty"`
	Remembered []string                   `json:"remembered,omitempty"`
	Rows       engine.Rows                `json:"rows,omitzero"`
	Seed       uint32                     `json:"seed,omitempty"`
	Workspace  Workspace                  `json:"workspace,omitzero"`
	Checkpoint *Checkpoint                `json:"checkpoint,omitempty"`
	// Error says why the row cannot start.
	Error string `json:"error,omitempty"`
}

// ReportSignal takes a RowReport, from a row to its batch.
const ReportSignal = "report"

// ReportEndSignal tells a row that its batch no longer hears from Temporal when it completes.
const ReportEndSignal = "report-end"

// ReportKind says why a row reports.
type ReportKind string

// The kinds of report. A batch answers one that wants something with a signal of the same name.
const (
	// RowWaits gives the row's slot up, since it only waits for a person or a wave.
	RowWaits ReportKind = "waits"
	// RowWantsSlot and RowWantsCall are answered with the text of a refusal, or with an empty one.
	RowWantsSlot ReportKind = "place"
	RowWantsCall ReportKind = "call"
	// RowWantsGrant opens a GrantRequest, and RowKeeps lowers the Keeps of one that waits.
	RowWantsGrant ReportKind = GrantSignal
	RowKeeps      ReportKind = "keeps"
	RowEnded      ReportKind = "ended"
)

// RowReport is what a row tells its batch.
type RowReport struct {
	Kind ReportKind `json:"kind"`
	RowResult
	// Request comes with RowWantsGrant and RowKeeps, and Sizes with any report of a row that has a Grant.
	Request *GrantRequest `json:"request,omitempty"`
	Sizes   CallSizes     `json:"sizes,omitempty"`
	// Deferral may come with RowWaits. A Request then says what the row keeps of its grant for those calls.
	Deferral *RowDeferral `json:"deferral,omitempty"`
}

// RunResult is what a run that has completed returns. A reader that wants only the State can decode it as that.
type RunResult struct {
	State
	// ForBatch is set for a row that has not reported its end.
	ForBatch *RowDetails `json:"forBatch,omitempty"`
}

// RowDetails is what a row's report has beyond its state.
type RowDetails struct {
	Journal *RowJournal `json:"journal,omitempty"`
	Sizes   CallSizes   `json:"sizes,omitempty"`
}

// Report returns the one that a result with ForBatch stands for.
func (r RunResult) Report(row int, run string) RowReport {
	return r.ForBatch.AddTo(RowReport{Kind: RowEnded, RowResult: ResultOf(row, run, r.State)})
}

// AddTo returns the report with these details.
func (d RowDetails) AddTo(report RowReport) RowReport {
	report.Journal = d.Journal
	report.Sizes = d.Sizes
	return report
}

// RowResult is where the run of one row stands, or how it ended.
type RowResult struct {
	Row    int          `json:"row"`
	Run    string       `json:"run,omitempty"`
	Status event.Status `json:"status,omitempty"`
	Answer *string      `json:"answer,omitempty"`
	Error  string       `json:"error,omitempty"`
	// Facts and MadeUpAddresses are those of State.
	Facts           []string `json:"facts,omitempty"`
	MadeUpAddresses []string `json:"madeUpAddresses,omitempty"`
	// Cause is the same for two errors that differ only in their details. It is empty where a goal merely failed.
	Cause string `json:"cause,omitempty"`
	// Usage is what the row's runs have paid, and Reused what they have taken from the batch that this one is a fork of.
	Usage     Spending `json:"usage,omitzero"`
	Reused    Spending `json:"reused,omitzero"`
	Conflicts int      `json:"conflicts,omitempty"`
	// Problems are set once the run has ended.
	Problems Problems `json:"problems,omitempty"`
	// Journal is set for a run that has reported that it completed.
	Journal *RowJournal `json:"journal,omitempty"`
}

var wordWithDigit = regexp.MustCompile(`[\w-]*\d[\w-]*`)

// ResultOf returns a run's state as the result of a row.
func ResultOf(row int, run string, state State) RowResult {
	result := RowResult{
		Row:             row,
		Run:             run,
		Status:          state.Status,
		Answer:          state.Answer,
		Error:           state.Error,
		Facts:           state.Facts,
		Usage:           state.Usage.Spending,
		Reused:          state.Usage.Reused,
		Conflicts:       state.Conflicts,
		MadeUpAddresses: state.MadeUpAddresses,
	}
	// A row reports often under a budget, and only its last report is kept.
	if state.Status.Final() {
		result.Problems = state.Problems
	}
	// The flag that raises a single run's budget is, for a batch, that of all rows together.
	if spent := state.SpentBudget; spent != nil && spent.Kind == CallsBudget && !spent.OfBatch {
		result.Error = spent.reportWith("--row-calls")
	}
	if state.Status == event.Failed && !state.NoSolution {
		heading, _, _ := strings.Cut(state.Error, "\n")
		result.Cause = wordWithDigit.ReplaceAllString(clip.Text(heading, 300), "#")
	}
	return result
}
