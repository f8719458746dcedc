// Package grid reads a batch's results a page at a time, as rows and columns that can be filtered and sorted.
package grid

import (
	"context"
	"slices"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/answer"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/sheet"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// Query picks some rows.
type Query struct {
	// Search is words that must each stand in a row's cells, error or problems, in any case.
	Search string
	// Status is empty for any.
	Status event.Status
	// HasProblems takes only the rows in which a tool call failed or was refused.
	HasProblems bool
	// Sort is the Key of a column, or empty for the order of the rows. Empty cells come last either way.
	Sort       string
	Descending bool
	// Offset counts the matching rows that are left out, before the Count that are returned.
	Offset, Count int
	// ReadAll also reads what only other queries need, so that those are quick when they come.
	ReadAll bool
}

func (q Query) isPlain() bool {
	return q.Search == "" && q.Status == "" && !q.HasProblems && q.Sort == "" && !q.Descending && !q.ReadAll
}

// Page is some rows of a batch.
type Page struct {
	Columns []Column
	Rows    []Row
	// Matching counts all rows that the query takes.
	Matching int
}

// Column is one of the sheet's, or a field of the answers. A source and a quote have none, since a cell has them.
type Column struct {
	Key, Name string
	IsAnswer  bool
}

// The keys by which rows are sorted, besides those of the columns.
const (
	StatusKey = "status"
	CostKey   = "cost"
)

// Row is a result, with a cell for each column.
type Row struct {
	api.RowResult
	Cells []Cell
}

// Cell is a value, and the citations of what it shows.
type Cell struct {
	sheet.Value
	Citations []sheet.Citation
}

// Batch is one as it stands at some moment.
type Batch struct {
	ID       string
	Snapshot api.BatchInput
	Shape    answer.Shape
	Blobs    blob.Store
}

// Read returns a page. Rows in their own order are read alone. Any other query needs all rows, which the cache keeps for the next.
func Read(ctx context.Context, cache *Cache, batch Batch, query Query) (Page, error) {
	table, err := jobs.Get[jobs.Table](ctx, batch.Blobs, batch.Snapshot.Table)
	if err != nil {
		return Page{}, err
	}
	columns, err := batch.columns(ctx, table.Columns)
	if err != nil {
		return Page{}, err
	}
	query.Offset = max(query.Offset, 0)
	query.Count = max(query.Count, 0)
	page := Page{Columns: columns.shown, Matching: batch.Snapshot.Rows}
	var results []api.RowResult
	if query.isPlain() {
		results, err = batch.resultsIn(ctx, query.Offset, query.Count)
	} else {
		results, page.Matching, err = cache.of(batch).find(ctx, batch, table, columns, query)
	}
	if err != nil {
		return Page{}, err
	}
	inputs, err := batch.inputsOf(ctx, table, results)
	if err != nil {
		return Page{}, err
	}
	for i, result := range results {
		page.Rows = append(page.Rows, Row{RowResult: result, Cells: columns.cells(inputs[i], result.Answer)})
	}
	return page, nil
}

// Results returns how each row stands.
func (b Batch) Results(ctx context.Context) ([]api.RowResult, error) {
	return b.resultsIn(ctx, 0, b.Snapshot.Rows)
}

// resultsIn returns those of the rows after the first so many.
func (b Batch) resultsIn(ctx context.Context, offset, count int) ([]api.RowResult, error) {
	count = min(count, b.Snapshot.Rows-offset)
	if count <= 0 {
		return nil, nil
	}
	first := offset + 1
	last := offset + count
	indexed := slices.DeleteFunc(slices.Clone(b.Snapshot.Progress.Index.Pages), func(page api.IndexedPage) bool {
		return page.Last < first || page.First > last
	})
	stored, err := b.storedResults(ctx, indexed)
	if err != nil {
		return nil, err
	}
	return jobs.ResultsOfRows(b.ID, b.Snapshot, b.afterUnstored(slices.Values(stored)), first, last), nil
}
