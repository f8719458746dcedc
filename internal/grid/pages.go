package grid

import (
	"context"
	"iter"
	"slices"

	"github.com/tidwall/gjson"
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

// forEachInParallel is inParallel for work so small that it is handed out in parts.
func forEachInParallel(ctx context.Context, count int, do func(i int)) error {
	const partSize = 1000
	return inParallel(ctx, (count+partSize-1)/partSize, func(_ context.Context, part int) error {
		for i := part * partSize; i < min((part+1)*partSize, count); i++ {
			do(i)
		}
		return nil
	})
}

// unindexed returns the hash of the newest page that the index does not list, or "".
func (b Batch) unindexed() string {
	progress := b.Snapshot.Progress
	if len(progress.Index.Pages) == 0 {
		return progress.Results.Previous
	}
	return progress.Index.Before
}

// unindexedResults returns those in the pages that the index does not list, newest first.
func (b Batch) unindexedResults(ctx context.Context) ([]api.RowResult, error) {
	return jobs.AllResults(ctx, b.Blobs, api.ResultPage{Previous: b.unindexed()})
}

// skimUnindexed is unindexedResults, skimmed and oldest first.
func (b Batch) skimUnindexed(ctx context.Context) ([]jobs.SkimmedResult, error) {
	results, err := b.unindexedResults(ctx)
	if err != nil {
		return nil, err
	}
	slices.Reverse(results)
	skimmed := make([]jobs.SkimmedResult, len(results))
	for i, result := range results {
		skimmed[i], err = jobs.SkimResult(result)
		if err != nil {
			return nil, err
		}
	}
	return skimmed, nil
}

// storedResults returns, newest first, the results in some pages that the index lists, and in all that it does not.
func (b Batch) storedResults(ctx context.Context, indexed []api.IndexedPage) ([]api.RowResult, error) {
	pages := make([][]api.RowResult, len(indexed))
	err := inParallel(ctx, len(indexed), func(ctx context.Context, i int) error {
		page, err := jobs.Get[api.ResultPage](ctx, b.Blobs, indexed[i].Hash)
		pages[i] = page.Rows
		return err
	})
	if err != nil {
		return nil, err
	}
	newer := slices.Concat(pages...)
	slices.Reverse(newer)
	older, err := b.unindexedResults(ctx)
	return append(newer, older...), err
}

// afterUnstored yields the results that are not stored yet, and then the stored ones. All come newest first.
func (b Batch) afterUnstored(stored iter.Seq[api.RowResult]) iter.Seq[api.RowResult] {
	return func(yield func(api.RowResult) bool) {
		for _, result := range slices.Backward(b.Snapshot.Progress.Results.Rows) {
			if !yield(result) {
				return
			}
		}
		stored(yield)
	}
}

// inputsOf returns the cells of each result's row, as a JSON array.
func (b Batch) inputsOf(ctx context.Context, table jobs.Table, results []api.RowResult) ([]gjson.Result, error) {
	var numbers []int
	for _, result := range results {
		numbers = append(numbers, jobs.PageOf(result.Row))
	}
	slices.Sort(numbers)
	numbers = slices.Compact(numbers)
	pages := make([][]gjson.Result, len(table.Pages))
	err := inParallel(ctx, len(numbers), func(ctx context.Context, i int) (err error) {
		pages[numbers[i]], err = jobs.SkimCells(ctx, b.Blobs, table.Pages[numbers[i]])
		return err
	})
	if err != nil {
		return nil, err
	}
	rows := make([]gjson.Result, len(results))
	for i, result := range results {
		rows[i] = pages[jobs.PageOf(result.Row)][(result.Row-1)%jobs.RowsPerPage]
	}
	return rows, nil
}
