package grid

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/sheet"
)

// wholeBatch is all that has been read of a batch. A query reads only the parts that it needs.
// Stored pages never change, so an open batch costs only what is new.
type wholeBatch struct {
	id, table string
	expiry    *time.Timer

	mutex sync.Mutex
	// stored has the results in the pages of index, oldest first.
	index  api.ResultIndex
	stored [][]jobs.SkimmedResult
	// outlines say how each row stands, as far as the query in hand needs that.
	outlines []api.RowResult
	// inputs has each row's cells as a JSON array.
	inputs []string
	// searched has the rows as they are searched, with their answers spread over columns.
	searched []searchedRow
	columns  []Column
}

type searchedRow struct {
	// words are all its cells in lower case, and answer is the one that they came from.
	words  string
	answer *string
}

// find returns a query's page of results, and how many match in all.
func (w *wholeBatch) find(ctx context.Context, batch Batch, table jobs.Table, columns columns, query Query) (_ []api.RowResult, matching int, err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if err := w.read(ctx, batch, table, columns, query); err != nil {
		return nil, 0, err
	}
	found := query.filter(w.outlines, w.searched)
	if err := query.sort(ctx, found, w.keyReader(columns, query.Sort)); err != nil {
		return nil, 0, err
	}
	matching = len(found)
	found = found[min(query.Offset, matching):]
	page, err := w.decode(batch, found[:min(query.Count, len(found))])
	return page, matching, err
}

func (w *wholeBatch) read(ctx context.Context, batch Batch, table jobs.Table, columns columns, query Query) error {
	if err := w.readResults(ctx, batch); err != nil {
		return err
	}
	w.outline(batch, query.Sort == CostKey)
	needsWords := query.Search != "" || query.ReadAll
	if column := columns.indexOf(query.Sort); needsWords || 0 <= column && column < columns.inputs {
		if err := w.readInputs(ctx, batch, table); err != nil {
			return err
		}
	}
	if !needsWords {
		return nil
	}
	return w.updateWords(ctx, columns)
}

func (w *wholeBatch) readResults(ctx context.Context, batch Batch) error {
	index := api.ResultIndex{Pages: batch.Snapshot.Progress.Index.Pages, Before: batch.unindexed()}
	known := len(w.index.Pages)
	stored := w.stored
	if index.Before != w.index.Before || known > len(index.Pages) || !slices.Equal(index.Pages[:known], w.index.Pages) {
		older, err := batch.skimUnindexed(ctx)
		if err != nil {
			return err
		}
		stored = [][]jobs.SkimmedResult{older}
		known = 0
	}
	newer := make([][]jobs.SkimmedResult, len(index.Pages)-known)
	err := inParallel(ctx, len(newer), func(ctx context.Context, i int) (err error) {
		newer[i], err = jobs.SkimResults(ctx, batch.Blobs, index.Pages[known+i].Hash)
		return err
	})
	if err != nil {
		return err
	}
	w.index = index
	w.stored = slices.Concat(stored, newer)
	return nil
}

// newestFirst yields the stored results.
func (w *wholeBatch) newestFirst(yield func(*jobs.SkimmedResult) bool) {
	for _, page := range slices.Backward(w.stored) {
		for i := range slices.Backward(page) {
			if !yield(&page[i]) {
				return
			}
		}
	}
}

func (w *wholeBatch) outline(batch Batch, withUsage bool) {
	stored := func(yield func(api.RowResult) bool) {
		for skimmed := range w.newestFirst {
			result := skimmed.Outline()
			if withUsage {
				result.Usage = skimmed.Totals()
			}
			if !yield(result) {
				return
			}
		}
	}
	w.outlines = jobs.ResultsOfRows(batch.ID, batch.Snapshot, batch.afterUnstored(stored), 1, batch.Snapshot.Rows)
}

// decode returns the whole results of the rows at some places.
func (w *wholeBatch) decode(batch Batch, places []int) ([]api.RowResult, error) {
	stored := map[int][]api.RowResult{}
	for _, at := range places {
		stored[at+1] = nil
	}
	for skimmed := range w.newestFirst {
		if newer, isWanted := stored[skimmed.Row]; isWanted {
			result, err := skimmed.Decode()
			if err != nil {
				return nil, err
			}
			stored[skimmed.Row] = append(newer, result)
		}
	}
	var results []api.RowResult
	for _, at := range places {
		row := at + 1
		results = append(results, jobs.ResultsOfRows(batch.ID, batch.Snapshot, batch.afterUnstored(slices.Values(stored[row])), row, row)...)
	}
	return results, nil
}

func (w *wholeBatch) readInputs(ctx context.Context, batch Batch, table jobs.Table) error {
	if w.inputs != nil {
		return nil
	}
	inputs := make([]string, batch.Snapshot.Rows)
	err := inParallel(ctx, len(table.Pages), func(ctx context.Context, page int) error {
		rows, err := jobs.SkimCells(ctx, batch.Blobs, table.Pages[page])
		for i, cells := range rows {
			inputs[page*jobs.RowsPerPage+i] = cells.Raw
		}
		return err
	})
	if err == nil {
		w.inputs = inputs
	}
	return err
}

// updateWords brings the searched rows up to their results.
func (w *wholeBatch) updateWords(ctx context.Context, columns columns) error {
	if w.searched == nil || !slices.Equal(w.columns, columns.shown) {
		w.searched = make([]searchedRow, len(w.outlines))
		w.columns = columns.shown
	}
	return forEachInParallel(ctx, len(w.searched), func(at int) {
		given := w.outlines[at].Answer
		if row := w.searched[at]; row.words != "" && row.answer == given {
			return
		}
		var texts []string
		for _, values := range [][]sheet.Value{columns.inputValues(gjson.Parse(w.inputs[at])), columns.answerValues(given)} {
			for _, value := range values {
				texts = append(texts, value.Text)
			}
		}
		w.searched[at] = searchedRow{words: strings.ToLower(strings.Join(texts, "\n")), answer: given}
	})
}

// keyReader returns what gives the key of the row at a place, or nil if the rows keep their own order.
func (w *wholeBatch) keyReader(columns columns, sort string) func(at int) sortKey {
	switch column := columns.indexOf(sort); {
	case sort == StatusKey:
		return func(at int) sortKey { return sortKey{text: string(w.outlines[at].Status)} }
	case sort == CostKey:
		return func(at int) sortKey {
			// Without prices, tokens give the order.
			usage := w.outlines[at].Usage
			return sortKey{isNumber: true, number: usage.Cost + float64(usage.TotalTokens)*1e-15}
		}
	case column < 0:
		return nil
	case column < columns.inputs:
		return func(at int) sortKey { return keyOf(inputValue(gjson.Parse(w.inputs[at]), column)) }
	default:
		inLayout := columns.inLayout[column-columns.inputs]
		return func(at int) sortKey { return keyOf(columns.layout.Value(w.outlines[at].Answer, inLayout)) }
	}
}
