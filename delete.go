package durableclause

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/attributes"
	"github.com/durableclause/durableclause/internal/forks"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/remote"
	"github.com/durableclause/durableclause/internal/remote/visibility"
	"github.com/durableclause/durableclause/internal/schedules"
	"github.com/durableclause/durableclause/internal/storage/workspace"
)

// Delete removes a run that has ended: its events, blobs, working copies and histories. It returns once the id is free.
// From its start the run cannot be retried or forked. If it is interrupted, it can be called again.
func (r *Run) Delete(ctx context.Context) error {
	if err := r.workflow().RequireEnded(ctx); err != nil {
		return err
	}
	// The batch's history refers to blobs of its rows.
	if batch, isRow := api.BatchOf(r.ID); isRow {
		if _, err := r.client.Batch(batch).IsOpen(ctx); !errors.Is(err, ErrNotFound) {
			return refuse.Errorf("run %s is a row of batch %s, and is deleted with it", r.ID, batch)
		}
	}
	if err := r.workflow().RequireNoOpenParent(ctx); err != nil {
		return err
	}
	return r.workflow().DeleteUnderLock(ctx, func() error {
		if err := r.client.removeCopies(r.ID); err != nil {
			return err
		}
		// A reset or a duplicate has left histories that the newest does not continue.
		listed, err := r.client.service.ListedHistories(ctx, r.ID)
		if err != nil {
			return err
		}
		return r.remove(ctx, listed)
	})
}

func (r *Run) remove(ctx context.Context, moreHistories []string) error {
	if err := r.forgetLinksAndEvents(ctx); err != nil {
		return err
	}
	// A run whose blobs or key are lost can still be deleted.
	input, err := r.workflow().StoredInput(ctx)
	if errors.Is(err, ErrUnreachable) {
		return err
	}
	if err := r.client.forgetFolder(input.Workspace); err != nil {
		return err
	}
	if err := r.workflow().RemoveRetryLink(ctx); err != nil {
		return err
	}
	return r.workflow().RemoveWithHelpers(ctx, moreHistories)
}

// removeOnlyHistory is remove for a row that has nothing else in Temporal, and no folder.
func (r *Run) removeOnlyHistory(ctx context.Context, history string) error {
	if err := r.forgetLinksAndEvents(ctx); err != nil {
		return err
	}
	if err := r.client.service.DeleteBlobs(ctx, r.ID); err != nil {
		return err
	}
	return r.client.service.DeleteHistory(ctx, r.ID, history)
}

func (r *Run) forgetLinksAndEvents(ctx context.Context) error {
	if err := r.client.shares().Revoke(ctx, r.ID); err != nil {
		return err
	}
	if bus := r.client.liveBus(); bus != nil {
		_ = bus.Forget(ctx, r.ID) // The stream drops old events by itself.
	}
	return nil
}

// removeCopies deletes the working copies in the client's home. Other workers delete theirs by themselves.
func (c *Client) removeCopies(runs ...string) error {
	if c.options.Home == "" {
		return nil
	}
	return workspace.RemoveCopies(workspace.CopiesIn(c.options.Home), runs...)
}

// WaitUntilGone returns once Temporal has forgotten the id, as when another process is deleting it.
func (h handle) WaitUntilGone(ctx context.Context) error {
	return h.client.service.AwaitDeletion(ctx, h.ID, "")
}

// Delete removes a batch that has ended, and the runs of its rows. It returns once the id is free.
// It first waits until the batch's forks have taken what they reuse. From then on the batch cannot be retried. If it is interrupted, it can be called again.
func (b *Batch) Delete(ctx context.Context) error {
	if err := b.workflow().RequireEnded(ctx); err != nil {
		return err
	}
	if err := b.awaitForks(ctx); err != nil {
		return err
	}
	return b.workflow().DeleteUnderLock(ctx, func() error { return b.remove(ctx) })
}

func (b *Batch) remove(ctx context.Context) error {
	if err := b.client.shares().Revoke(ctx, b.ID); err != nil {
		return err
	}
	// The list of rows lags, and the snapshot may have gone with an earlier try, so both are used.
	listed, err := b.client.service.ListRows(ctx, b.ID)
	if err != nil {
		return err
	}
	rows := listed.IDs
	input, _, err := b.snapshot(ctx)
	if err := forks.RemoveCopies(ctx, b.client.service.Vault, b.ID, input.Progress.Fork != nil); err != nil {
		return err
	}
	if err == nil {
		rows = slices.Concat(rows, b.runsOf(ctx, input.Progress), b.lastStepRuns(input))
		if err := b.client.forgetFolder(input.Run.Workspace); err != nil {
			return err
		}
	}
	// Only a row's own input names its record of the folder.
	if err != nil || input.Run.Workspace.Ticket != "" {
		clear(listed.OnlyHistory)
	}
	slices.Sort(rows)
	// The id stays taken until they are gone, since a later batch of that id would take them for its own.
	if err := b.client.removeRows(ctx, slices.Compact(rows), listed.OnlyHistory); err != nil {
		return err
	}
	retried, err := b.client.service.ListedHistories(ctx, b.ID)
	if err != nil {
		return err
	}
	if err := b.client.service.DeleteBlobs(ctx, jobs.FilesOf(b.ID), forks.ListOwner(b.ID)); err != nil {
		return err
	}
	if err := b.client.outputs().Forget(b.ID); err != nil {
		return err
	}
	return b.workflow().RemoveWithHelpers(ctx, retried)
}

// runsOf returns the ids of all the workflows that a batch knows it has started, in no order.
func (b *Batch) runsOf(ctx context.Context, progress api.BatchProgress) (ids []string) {
	results, _ := jobs.AllResults(ctx, b.blobs(), progress.Results) // What is lost of them, the list has.
	for _, result := range results {
		if result.Run != "" && (progress.Fork == nil || !progress.Fork.IsUnchanged(result.Row)) {
			ids = append(ids, result.Run)
		}
	}
	// A batch that was terminated has left its open rows going.
	for _, attempt := range slices.Concat(progress.Running, progress.Waiting) {
		ids = append(ids, api.RowRunID(b.ID, attempt.Row, attempt.Try))
	}
	return ids
}

// lastStepRuns includes the next, which may have blobs before it starts.
func (b *Batch) lastStepRuns(input api.BatchInput) (ids []string) {
	last := input.Progress.LastStep
	if !input.Then.IsSet() && last.Attempt.Try == 0 && last.Copy == nil {
		return nil
	}
	for try := 1; try <= last.Attempt.Try+1; try++ {
		ids = append(ids, api.RowRunID(b.ID, api.LastStepRow, try))
	}
	return ids
}

// removeRows returns once they are gone. OnlyHistory is as in remote.ListedRows.
func (c *Client) removeRows(ctx context.Context, ids []string, onlyHistory map[string]string) error {
	err := forEachRow(ctx, ids, func(ctx context.Context, id string) error {
		if history := onlyHistory[id]; history != "" {
			return c.Run(id).removeOnlyHistory(ctx, history)
		}
		return c.Run(id).remove(ctx, nil)
	})
	if err != nil {
		return err
	}
	err = forEachRow(ctx, ids, func(ctx context.Context, id string) error {
		if history := onlyHistory[id]; history != "" {
			if isGone, err := c.service.AwaitRowDeletion(ctx, id, history); isGone || err != nil {
				return err
			}
			if err := c.Run(id).remove(ctx, nil); err != nil {
				return err
			}
		}
		if err := c.service.AwaitDeletion(ctx, id, ""); err != nil {
			return err
		}
		// A row that was still open may have stored more.
		return c.service.DeleteBlobs(ctx, id)
	})
	if err != nil {
		return err
	}
	return c.removeCopies(ids...)
}

func forEachRow(ctx context.Context, ids []string, do func(ctx context.Context, id string) error) error {
	const rowsAtOnce = 16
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
		if attributes.Lacking(err) != "" {
			// The batch could start, and none of its rows.
			return err
		}
		if err != nil {
			// Batches start also while Temporal's index is away.
			break
		}
		strays = append(strays, row.ID)
	}
	// They are no strays if another process has just started the batch.
	if _, err := b.workflow().NewestHistory(ctx); !errors.Is(err, ErrNotFound) {
		return err
	}
	return errors.Join(forks.RemoveCopies(ctx, b.client.service.Vault, b.ID, false), b.client.removeRows(ctx, strays, nil))
}

// DeleteEndedBefore deletes the runs and batches of the client's task queue that ended before a time. A row goes with its batch,
// and the child of a workflow stays while that is open.
func (c *Client) DeleteEndedBefore(ctx context.Context, cutoff time.Time) (failures error) {
	query, _ := Filter{}.query()
	for info, err := range c.service.List(ctx, query+" AND "+visibility.CompareTime("CloseTime", "<", cutoff)) {
		if err != nil {
			return errors.Join(failures, err)
		}
		// The list lags, so the id may be a newer run's by now.
		if info.GetTaskQueue() != c.options.TaskQueue || !c.service.IsLatest(ctx, info) {
			continue
		}
		if summary := summarize(info); summary.Kind == BatchKind {
			err = c.Batch(summary.ID).Delete(ctx)
		} else {
			err = c.Run(summary.ID).Delete(ctx)
		}
		if !errors.Is(err, ErrNotFound) && !errors.Is(err, remote.ErrHasOpenParent) {
			failures = errors.Join(failures, err)
		}
	}
	firings := visibility.MayEqual("TaskQueue", c.options.TaskQueue) + " AND " + visibility.CompareTime("CloseTime", "<", cutoff)
	return errors.Join(failures, schedules.RemoveFiringsWithoutRun(ctx, c.service, firings))
}
