package grid

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/sheet"
)

const (
	// keptBatches and keptFor bound the memory of a Cache. A batch takes about three times the size of its rows and answers.
	keptBatches = 3
	keptFor     = 5 * time.Minute
)

// Cache keeps all rows of the batches that were last filtered or sorted. The zero value is ready, and safe for concurrent use.
type Cache struct {
	mutex sync.Mutex
	// batches start with the one that was last used.
	batches []*wholeBatch
}

// wholeBatch is all that has been read of a batch. Stored pages never change, so an open batch costs only what is new.
type wholeBatch struct {
	id, table string
	expiry    *time.Timer

	mutex sync.Mutex
	// stored has the results in the pages of index, oldest first.
	index  api.ResultIndex
	stored []api.RowResult
	// columns are those that the rows' answers are spread over.
	columns []Column
	rows    []spreadRow
}

// spreadRow is a row as it is searched and sorted.
type spreadRow struct {
	inputs, answers []sheet.Value
	// answer is the one that answers came from.
	answer *string
	// words are all its cells in lower case.
	words string
}

func (c *Cache) of(batch Batch) *wholeBatch {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	at := slices.IndexFunc(c.batches, func(kept *wholeBatch) bool { return kept.id == batch.ID && kept.table == batch.Snapshot.Table })
	var whole *wholeBatch
	if at >= 0 {
		whole = c.batches[at]
		whole.expiry.Reset(keptFor)
		c.batches = slices.Delete(c.batches, at, at+1)
	} else {
		whole = &wholeBatch{id: batch.ID, table: batch.Snapshot.Table}
		whole.expiry = time.AfterFunc(keptFor, func() { c.drop(whole) })
	}
	c.batches = slices.Insert(c.batches, 0, whole)
	if len(c.batches) > keptBatches {
		c.batches[keptBatches].expiry.Stop()
		c.batches = slices.Delete(c.batches, keptBatches, len(c.batches))
	}
	return whole
}

func (c *Cache) drop(whole *wholeBatch) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.batches = slices.DeleteFunc(c.batches, func(kept *wholeBatch) bool { return kept == whole })
}

// find returns a query's page of results, and how many match in all.
func (c *Cache) find(ctx context.Context, batch Batch, table jobs.Table, columns columns, query Query) (_ []api.RowResult, matching int, err error) {
	whole := c.of(batch)
	whole.mutex.Lock()
	defer whole.mutex.Unlock()
	if err := whole.readResults(ctx, batch); err != nil {
		return nil, 0, err
	}
	results := jobs.ResultsOfRows(batch.ID, batch.Snapshot, batch.newestFirst(whole.stored), 1, batch.Snapshot.Rows)
	if err := whole.spread(ctx, batch, table, columns, results); err != nil {
		return nil, 0, err
	}
	found := query.filter(results, whole.rows)
	query.sort(found, results, whole.rows, columns)
	matching = len(found)
	found = found[min(query.Offset, matching):]
	var page []api.RowResult
	for _, at := range found[:min(query.Count, len(found))] {
		page = append(page, results[at])
	}
	return page, matching, nil
}

func (w *wholeBatch) readResults(ctx context.Context, batch Batch) (err error) {
	index := api.ResultIndex{Pages: batch.Snapshot.Progress.Index.Pages, Before: batch.unindexed()}
	known := len(w.index.Pages)
	var stored []api.RowResult
	if index.Before == w.index.Before && known <= len(index.Pages) && slices.Equal(index.Pages[:known], w.index.Pages) {
		stored, err = batch.readPages(ctx, index.Pages[known:])
		stored = append(w.stored, stored...)
	} else {
		stored, err = batch.storedResults(ctx, index.Pages)
	}
	if err == nil {
		w.index = index
		w.stored = stored
	}
	return err
}

// spread brings the rows up to their results.
func (w *wholeBatch) spread(ctx context.Context, batch Batch, table jobs.Table, columns columns, results []api.RowResult) error {
	if w.rows == nil || !slices.Equal(w.columns, columns.shown) {
		w.rows = make([]spreadRow, len(results))
		w.columns = columns.shown
	}
	return inParallel(ctx, len(table.Pages), func(ctx context.Context, page int) error {
		first := page * jobs.RowsPerPage
		rows := w.rows[first:min(first+jobs.RowsPerPage, len(w.rows))]
		if rows[0].inputs == nil {
			stored, err := jobs.Get[[]jobs.Row](ctx, batch.Blobs, table.Pages[page])
			if err != nil {
				return err
			}
			for i, row := range stored {
				rows[i].inputs = columns.inputValues(row)
			}
		}
		for i := range rows {
			rows[i].setAnswer(columns, results[first+i].Answer)
		}
		return nil
	})
}

func (r *spreadRow) setAnswer(columns columns, given *string) {
	if r.answers != nil && r.answer == given {
		return
	}
	r.answer = given
	r.answers = columns.answerValues(given)
	var words strings.Builder
	for _, value := range slices.Concat(r.inputs, r.answers) {
		words.WriteString(value.Text)
		words.WriteByte('\n')
	}
	r.words = strings.ToLower(words.String())
}
