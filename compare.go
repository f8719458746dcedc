package durableclause

import (
	"context"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/compare"
	"github.com/durableclause/durableclause/internal/jobs"
)

type (
	// Comparison sets the results of a batch beside those of an earlier one, or scores them alone. Its Check takes Thresholds.
	Comparison = compare.Comparison
	// ComparedBatch is one of its batches, with the rows that only this one has, or that failed only here.
	ComparedBatch = compare.BatchSummary
	// ComparedField counts the rows in which one field changed, and those in which it is right.
	ComparedField = compare.Field
	// ComparedRow is one row's values of that field.
	ComparedRow = compare.FieldRow
	// Verdict says why that row is listed.
	Verdict = compare.Verdict
	// Score says how many of so many rows are right.
	Score = compare.Score
	// RowNumbers are rows of a batch. They print as ranges, such as 2,4-9.
	RowNumbers = compare.RowNumbers
	// Thresholds are what the later or only batch of a Comparison must reach.
	Thresholds = compare.Thresholds
	// ThresholdError says which of them were missed.
	ThresholdError = compare.ThresholdError
	// BatchReport is a batch's state, with its failures and problems grouped by cause.
	BatchReport = compare.Report
	// Cause is one such group.
	Cause = compare.Cause
	// CauseExample is one of its failures or problems.
	CauseExample = compare.Example
	// ComparedRowCounts say how the rows of two batches go together.
	ComparedRowCounts = compare.RowCounts
)

// The verdicts on a row's value.
const (
	// ValueRegressed was right and is not, and ValueImproved the reverse.
	ValueRegressed = compare.Regressed
	ValueImproved  = compare.Improved
	// ValueChanged has no expected value, or is right in both batches.
	ValueChanged = compare.Changed
	// ValueWrong is right in no batch.
	ValueWrong = compare.Wrong
)

// ParseRowNumbers reads numbers and ranges such as 4-9, of a batch that has so many rows.
func ParseRowNumbers(ranges []string, count int) (RowNumbers, error) {
	return compare.ParseRowNumbers(ranges, count)
}

// EveryField is the key in Thresholds.MinCorrect that stands for all fields.
const EveryField = compare.EveryField

// Compare sets a later batch beside this one. Either may be open. A column expected_NAME in either's rows scores the field NAME.
func (b *Batch) Compare(ctx context.Context, later *Batch) (Comparison, error) {
	before, err := b.readResults(ctx)
	if err != nil {
		return Comparison{}, err
	}
	after, err := later.readResults(ctx)
	if err != nil {
		return Comparison{}, err
	}
	return compare.Batches(before, after), nil
}

// Score is Compare for this batch alone.
func (b *Batch) Score(ctx context.Context) (Comparison, error) {
	read, err := b.readResults(ctx)
	if err != nil {
		return Comparison{}, err
	}
	return compare.Alone(read), nil
}

// Report returns where the batch stands, and why rows have failed or had problems.
func (b *Batch) Report(ctx context.Context) (BatchReport, error) {
	read, err := b.readResults(ctx)
	if err != nil {
		return BatchReport{}, err
	}
	return compare.ReportOn(read), nil
}

func (b *Batch) readResults(ctx context.Context) (compare.Batch, error) {
	input, state, err := b.snapshot(ctx)
	if err != nil {
		return compare.Batch{}, b.workflow().UnlessDeleted(ctx, err)
	}
	rows, results, err := b.resultsOf(ctx, input)
	if err != nil {
		return compare.Batch{}, b.workflow().UnlessDeleted(ctx, err)
	}
	side := jobs.Side{Rows: rows, Read: input.Binding.Args, Args: input.Binding.Args}
	if program, unloadable := engine.Load(input.Run.Skill); unloadable == nil {
		side.Read = jobs.ReadColumns(program, input.Binding, rows.Columns)
	}
	return compare.Batch{ID: b.ID, State: state, Side: side, Results: results}, nil
}
