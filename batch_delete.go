package durableclause

import (
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/jobs"
)

// Delete removes a batch that has ended, and the runs of its rows. It returns once the id is free.
// From its start the batch cannot be retried. If it is interrupted, it can be called again.
func (b *Batch) Delete(ctx context.Context) error {
	if err := b.requireEnded(ctx); err != nil {
		return err
	}
	return b.deleteUnderLock(ctx, func() error { return b.remove(ctx) })
}

func (b *Batch) remove(ctx context.Context) error {
	// The list of rows lags, and the snapshot may have gone with an earlier try, so both are used.
	rows := map[string]bool{}
	for row, err := range b.client.List(ctx, Filter{Batch: b.ID}) {
		if err != nil {
			return err
		}
		rows[row.ID] = true
	}
	input, _, err := b.snapshot(ctx)
	if err == nil {
		for _, id := range b.runsOf(ctx, input.Progress) {
			rows[id] = true
		}
		if err := b.client.forgetFolder(input.Run.Workspace); err != nil {
			return err
		}
	}
	// The id stays taken until they are gone, since a later batch of that id would take them for its own.
	if err := b.client.removeRows(ctx, slices.Collect(maps.Keys(rows))); err != nil {
		return err
	}
	retried, err := b.client.listedHistories(ctx, b.ID)
	if err != nil {
		return err
	}
	if err := b.client.deleteBlobs(ctx, jobs.FilesOf(b.ID)); err != nil {
		return err
	}
	return b.removeWithHelpers(ctx, retried)
}

// runsOf returns the ids of all the runs that a batch knows it has started, in no order.
func (b *Batch) runsOf(ctx context.Context, progress api.BatchProgress) (ids []string) {
	results, _ := jobs.AllResults(ctx, b.blobs(), progress.Results) // What is lost of them, the list has.
	for _, result := range results {
		if result.Run != "" {
			ids = append(ids, result.Run)
		}
	}
	// A batch that was terminated has left its open rows going.
	for _, attempt := range slices.Concat(progress.Running, progress.Waiting) {
		ids = append(ids, api.RowRunID(b.ID, attempt.Row, attempt.Try))
	}
	return ids
}

// removeRows returns once they are gone.
func (c *Client) removeRows(ctx context.Context, ids []string) error {
	err := forEachRow(ctx, ids, func(ctx context.Context, id string) error { return c.Run(id).remove(ctx) })
	if err != nil {
		return err
	}
	err = forEachRow(ctx, ids, func(ctx context.Context, id string) error {
		if err := c.awaitDeletion(ctx, id, ""); err != nil {
			return err
		}
		// A row that was still open may have stored more.
		return c.deleteBlobs(ctx, id)
	})
	if err != nil {
		return err
	}
	return c.removeCopies(ids...)
}

func forEachRow(ctx context.Context, ids []string, do func(ctx context.Context, id string) error) error {
	const rowsAtOnce = 8
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(rowsAtOnce)
	for _, id := range ids {
		if running.Err() != nil {
			break
		}
		group.Go(func() error { return do(running, id) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// removeStrayRows clears the way for a new batch. An earlier one of its id may have gone without its rows, as when it is deleted in Temporal.
func (b *Batch) removeStrayRows(ctx context.Context) error {
	var strays []string
	for row, err := range b.client.List(ctx, Filter{Batch: b.ID}) {
		if err != nil {
			// Batches start also while Temporal's index is away.
			break
		}
		strays = append(strays, row.ID)
	}
	if len(strays) == 0 {
		return nil
	}
	// They are no strays if another process has just started the batch.
	if _, err := b.newestHistory(ctx); !errors.Is(err, ErrNotFound) {
		return err
	}
	return b.client.removeRows(ctx, strays)
}
