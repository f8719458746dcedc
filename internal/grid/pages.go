package grid

import (
	"context"
	"iter"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/jobs"
)

// This file reads the stored pages of rows and results.

// pagesAtOnce bounds the reads from the blob store that are under way together.
const pagesAtOnce = 16

// inParallel calls read with each number below count.
func inParallel(ctx context.Context, count int, read func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(pagesAtOnce)
	for i := range count {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return read(ctx, i)
		})
	}
	return group.Wait()
}

// unindexed returns the hash of the newest page that the index does not list, or "".
func (b Batch) unindexed() string {
	progress := b.Snapshot.Progress
	if len(progress.Index.Pages) == 0 {
		return progress.Results.Previous
	}
	return progress.Index.Before
}

// storedResults returns, oldest first, the results in all pages that the index does not list, and in some that it does.
func (b Batch) storedResults(ctx context.Context, indexed []api.IndexedPage) ([]api.RowResult, error) {
	older, err := jobs.AllResults(ctx, b.Blobs, api.ResultPage{Previous: b.unindexed()})
	if err != nil {
		return nil, err
	}
	slices.Reverse(older)
	newer, err := b.readPages(ctx, indexed)
	return append(older, newer...), err
}

func (b Batch) readPages(ctx context.Context, indexed []api.IndexedPage) ([]api.RowResult, error) {
	pages := make([][]api.RowResult, len(indexed))
	err := inParallel(ctx, len(indexed), func(ctx context.Context, i int) error {
		page, err := jobs.Get[api.ResultPage](ctx, b.Blobs, indexed[i].Hash)
		pages[i] = page.Rows
		return err
	})
	return slices.Concat(pages...), err
}

// newestFirst adds the results that are not stored yet.
func (b Batch) newestFirst(stored []api.RowResult) iter.Seq[api.RowResult] {
	return func(yield func(api.RowResult) bool) {
		for _, results := range [][]api.RowResult{b.Snapshot.Progress.Results.Rows, stored} {
			for _, result := range slices.Backward(results) {
				if !yield(result) {
					return
				}
			}
		}
	}
}

// inputsOf returns the row of each result.
func (b Batch) inputsOf(ctx context.Context, table jobs.Table, results []api.RowResult) ([]jobs.Row, error) {
	var numbers []int
	for _, result := range results {
		numbers = append(numbers, jobs.PageOf(result.Row))
	}
	slices.Sort(numbers)
	numbers = slices.Compact(numbers)
	pages := make([][]jobs.Row, len(table.Pages))
	err := inParallel(ctx, len(numbers), func(ctx context.Context, i int) (err error) {
		pages[numbers[i]], err = jobs.Get[[]jobs.Row](ctx, b.Blobs, table.Pages[numbers[i]])
		return err
	})
	if err != nil {
		return nil, err
	}
	rows := make([]jobs.Row, len(results))
	for i, result := range results {
		rows[i] = pages[jobs.PageOf(result.Row)][(result.Row-1)%jobs.RowsPerPage]
	}
	return rows, nil
}
