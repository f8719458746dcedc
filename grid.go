package durableclause

import (
	"context"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/grid"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/sheet"
)

type (
	// GridQuery picks some of a batch's rows.
	GridQuery = grid.Query
	// Grid is those rows, with their answers spread over columns.
	Grid = grid.Page
	// GridColumn is one of the sheet's, or a field of the answers.
	GridColumn = grid.Column
	// GridRow is a result, with a cell for each column.
	GridRow = grid.Row
	// GridCell is a value, and the citations of what it shows.
	GridCell = grid.Cell
	// CellValue is what a cell shows.
	CellValue = sheet.Value
	// Citation is a cited value of an answer.
	Citation = sheet.Citation
	// SpendingHistory is what a batch had paid at some times.
	SpendingHistory = api.SpendingHistory
)

// The keys that sort a grid by something other than a column.
const (
	SortByStatus = grid.StatusKey
	SortByCost   = grid.CostKey
)

// BatchPage is a batch at one moment, with some of its rows.
type BatchPage struct {
	State    BatchState
	Settings BatchSettings
	Spending SpendingHistory
	Grid
}

// Page returns some rows with their results. In their own order they come as quickly from a large batch as from a small one.
// To filter or sort, the client reads all rows, and keeps them in memory for some minutes.
func (b *Batch) Page(ctx context.Context, query GridQuery) (BatchPage, error) {
	input, state, err := b.snapshot(ctx)
	if err != nil {
		return BatchPage{}, b.workflow().UnlessDeleted(ctx, err)
	}
	batch := grid.Batch{ID: b.ID, Snapshot: input, Shape: jobs.AnswerShape(input.Run.Skill), Blobs: b.blobs()}
	rows, err := grid.Read(ctx, &b.client.grids, batch, query)
	if err != nil {
		return BatchPage{}, b.workflow().UnlessDeleted(ctx, err)
	}
	return BatchPage{State: state, Settings: input.BatchSettings, Spending: input.Progress.Spending, Grid: rows}, nil
}
