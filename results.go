package durableclause

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/grid"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/sheet"
)

// Pending is the status of a row that has no run yet, is about to be retried, or has had its answer and waits for a free slot.
const Pending = jobs.Pending

// RowResult is where the run of one row stands, or how it ended.
type RowResult = api.RowResult

// Results returns the batch's rows, and for each of them in order how it stands. Their usage adds up to the batch's.
func (b *Batch) Results(ctx context.Context) (Rows, []RowResult, error) {
	input, _, err := b.snapshot(ctx)
	if err != nil {
		return Rows{}, nil, err
	}
	return b.resultsOf(ctx, input)
}

func (b *Batch) resultsOf(ctx context.Context, input api.BatchInput) (Rows, []RowResult, error) {
	results, err := grid.Batch{ID: b.ID, Snapshot: input, Blobs: b.blobs()}.Results(ctx)
	if err != nil {
		return Rows{}, nil, err
	}
	rows, err := jobs.GetTable(ctx, b.blobs(), input.Table)
	rows.Answer = jobs.AnswerShape(input.Run.Skill)
	rows.HasOrigin = input.Progress.Fork != nil
	return rows, results, err
}

// WriteResults writes what Batch.Results returned as jsonl, csv or xlsx. The last two spread the answers' fields over columns.
func WriteResults(out io.Writer, format RowFormat, rows Rows, results []RowResult) error {
	if len(results) != len(rows.Rows) {
		return fmt.Errorf("there are %d results for %d rows", len(results), len(rows.Rows))
	}
	hasReuse := rows.HasOrigin || slices.ContainsFunc(results, func(result RowResult) bool { return result.Reused.Calls > 0 })
	lines := make([]sheet.Result, len(results))
	for i, result := range results {
		lines[i] = sheet.Result{
			Cells:    rows.Rows[i].Cells,
			Run:      result.Run,
			Status:   string(result.Status),
			Answer:   result.Answer,
			Error:    result.Error,
			Problems: result.Problems,
			Paid:     sheet.UsageOf(result.Usage),
		}
		if hasReuse {
			lines[i].Reused = new(sheet.UsageOf(result.Reused))
		}
	}
	return sheet.WriteResults(out, format, rows.Columns, rows.Answer, lines)
}
