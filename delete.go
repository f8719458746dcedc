package durableclause

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/storage/workspace"
	"github.com/durableclause/durableclause/internal/storage/writeback"
)

// Delete removes a run that has ended: its events, blobs, working copies and histories. It returns once the id is free.
// From its start the run cannot be retried or forked. If it is interrupted, it can be called again.
func (r *Run) Delete(ctx context.Context) error {
	if err := r.requireEnded(ctx); err != nil {
		return err
	}
	// The batch's history refers to blobs of its rows.
	if batch, isRow := api.BatchOf(r.ID); isRow {
		if _, err := r.client.Batch(batch).IsOpen(ctx); !errors.Is(err, ErrNotFound) {
			return refusal{fmt.Errorf("run %s is a row of batch %s, and is deleted with it", r.ID, batch)}
		}
	}
	if err := r.requireNoOpenParent(ctx); err != nil {
		return err
	}
	return r.deleteUnderLock(ctx, func() error {
		if err := r.client.removeCopies(r.ID); err != nil {
			return err
		}
		return r.remove(ctx)
	})
}

// deleteUnderLock leaves the lock in place if remove fails, since what is half deleted must not be retried.
func (h handle) deleteUnderLock(ctx context.Context, remove func() error) error {
	history, err := h.newestHistory(ctx)
	if err != nil {
		return err
	}
	unlock, err := h.lock(ctx, history, api.DeleteLockName)
	if err != nil {
		return err
	}
	// A retry may have come first.
	err = h.requireEnded(ctx)
	if errors.Is(err, ErrRefused) || errors.Is(err, ErrNotFound) {
		unlock()
	}
	if err != nil {
		return err
	}
	newest, err := h.newestHistory(ctx)
	if err != nil {
		return err
	}
	if newest != history {
		unlock()
		return h.deleteUnderLock(ctx, remove)
	}
	if err := remove(); err != nil {
		return err
	}
	defer unlock()
	return h.client.awaitDeletion(ctx, h.ID, history)
}

var errHasOpenParent = errors.New("cannot be replayed without it")

// requireNoOpenParent protects a workflow that called StartChild, since its history refers to the run's blobs.
func (r *Run) requireNoOpenParent(ctx context.Context) error {
	description, err := r.client.temporal.DescribeWorkflowExecution(ctx, r.ID, "")
	parent := description.GetWorkflowExecutionInfo().GetParentExecution()
	// A firing is waited for, and deleted with its run.
	if _, isFired := api.FiringOf(r.ID); parent == nil || isFired {
		return explain(r.ID, err)
	}
	description, err = r.client.temporal.DescribeWorkflowExecution(ctx, parent.GetWorkflowId(), parent.GetRunId())
	if description.GetWorkflowExecutionInfo().GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
		return refusal{fmt.Errorf("run %s is a child of workflow %s, which is still open and %w", r.ID, parent.GetWorkflowId(), errHasOpenParent)}
	}
	err = explain(r.ID, err)
	if !errors.Is(err, ErrNotFound) {
		return err
	}
	return nil
}

func (r *Run) remove(ctx context.Context) error {
	// A run whose blobs or key are lost can still be deleted.
	input, err := r.storedInput(ctx)
	if errors.Is(err, ErrUnreachable) {
		return err
	}
	if err := r.client.forgetFolder(input.Workspace); err != nil {
		return err
	}
	if bus := r.client.liveBus(); bus != nil {
		_ = bus.Forget(ctx, r.ID) // The stream drops old events by itself.
	}
	if err := r.removeRetryLink(ctx); err != nil {
		return err
	}
	return r.removeWithHelpers(ctx, nil)
}

func (h handle) requireEnded(ctx context.Context) error {
	open, err := h.IsOpen(ctx)
	if open {
		return refusal{fmt.Errorf("%s has not ended; cancel it first", h)}
	}
	return err
}

// removeWithHelpers also removes the firing that started the workflow, and the deliveries of its webhooks.
func (h handle) removeWithHelpers(ctx context.Context, moreHistories []string) error {
	if firing, ok := api.FiringOf(h.ID); ok {
		// It may still be taking the answer.
		if err := h.client.temporal.GetWorkflow(ctx, firing, "").Get(ctx, nil); isOutage(err) {
			return explain(h.ID, err)
		}
		// A backfill fires a time again, under the same id.
		repeats, err := h.client.listedHistories(ctx, firing)
		if err != nil {
			return err
		}
		if err := h.client.removeWorkflow(ctx, firing, repeats); err != nil {
			return err
		}
	}
	var notices []string
	for number := 1; h.client.temporal.GetWorkflow(ctx, api.NoticeID(h.ID, number), "").GetRunID() != ""; number++ {
		notices = append(notices, api.NoticeID(h.ID, number))
	}
	for _, id := range slices.Backward(notices) {
		if err := h.client.removeWorkflow(ctx, id, nil); err != nil {
			return err
		}
	}
	return h.client.removeWorkflow(ctx, h.ID, moreHistories)
}

// listedHistories returns those of an id that Temporal's index has. They need not have continued one another.
func (c *Client) listedHistories(ctx context.Context, id string) (histories []string, err error) {
	for info, err := range c.executionsOf(ctx, id) {
		if err != nil {
			return nil, err
		}
		histories = append(histories, info.GetExecution().GetRunId())
	}
	return histories, nil
}

func (c *Client) removeWorkflow(ctx context.Context, id string, moreHistories []string) error {
	histories, err := c.Run(id).histories(ctx)
	if err != nil {
		return explain(id, err)
	}
	if err := c.deleteBlobs(ctx, id); err != nil {
		return err
	}
	// The newest goes last, since the others are found through it.
	older := slices.DeleteFunc(moreHistories, func(more string) bool { return slices.Contains(histories, more) })
	for _, history := range slices.Backward(slices.Concat(histories, older)) {
		if err := c.deleteHistory(ctx, id, history); err != nil {
			return err
		}
	}
	return nil
}

// deleteHistory also terminates one that is open. Temporal deletes it in the background.
func (c *Client) deleteHistory(ctx context.Context, id, history string) error {
	_, err := c.temporal.WorkflowService().DeleteWorkflowExecution(ctx, &workflowservice.DeleteWorkflowExecutionRequest{
		Namespace: c.options.Temporal.Namespace, WorkflowExecution: &commonpb.WorkflowExecution{WorkflowId: id, RunId: history},
	})
	if _, gone := errors.AsType[*serviceerror.NotFound](err); gone {
		return nil
	}
	return explain(id, err)
}

// awaitDeletion returns once Temporal has forgotten a history, or for "" the id.
func (c *Client) awaitDeletion(ctx context.Context, id, history string) error {
	for wait := 10 * time.Millisecond; ; wait = min(2*wait, 200*time.Millisecond) {
		_, err := c.temporal.DescribeWorkflowExecution(ctx, id, history)
		if _, gone := errors.AsType[*serviceerror.NotFound](err); gone {
			return nil
		}
		if err != nil {
			return explain(id, err)
		}
		time.Sleep(wait)
	}
}

// removeCopies deletes the working copies in the client's home. Other workers delete theirs by themselves.
func (c *Client) removeCopies(runs ...string) error {
	if c.options.Home == "" {
		return nil
	}
	return workspace.RemoveCopies(workspace.CopiesIn(c.options.Home), runs...)
}

func (c *Client) deleteBlobs(ctx context.Context, owners ...string) (err error) {
	for _, owner := range owners {
		err = errors.Join(err, c.vault.Delete(ctx, owner))
	}
	return err
}

func (c *Client) forgetFolder(files api.Workspace) error {
	if files.Ticket == "" || c.options.Home == "" {
		return nil
	}
	return writeback.RecordsIn(c.options.Home).Forget(files.Ticket)
}

// WaitUntilGone returns once Temporal has forgotten the id, as when another process is deleting it.
func (h handle) WaitUntilGone(ctx context.Context) error {
	return h.client.awaitDeletion(ctx, h.ID, "")
}

// histories returns the ids of those that Temporal still has, newest first.
func (r *Run) histories(ctx context.Context) (ids []string, err error) {
	for id := r.client.temporal.GetWorkflow(ctx, r.ID, "").GetRunID(); id != ""; {
		start, err := r.startOf(ctx, id)
		if _, gone := errors.AsType[*serviceerror.NotFound](err); gone {
			break
		} else if err != nil {
			return nil, err
		}
		ids = append(ids, id)
		id = start.GetContinuedExecutionRunId()
	}
	return ids, nil
}

// DeleteEndedBefore deletes the runs and batches of the client's task queue that ended before a time. A row goes with its batch,
// and the child of a workflow stays while that is open.
func (c *Client) DeleteEndedBefore(ctx context.Context, cutoff time.Time) (failures error) {
	query, _ := Filter{}.query()
	for info, err := range c.executions(ctx, query+" AND "+compareTime("CloseTime", "<", cutoff)) {
		if err != nil {
			return errors.Join(failures, err)
		}
		// The list lags, so the id may be a newer run's by now.
		if info.GetTaskQueue() != c.options.TaskQueue || !c.isLatest(ctx, info) {
			continue
		}
		if summary := summarize(info); summary.Kind == BatchKind {
			err = c.Batch(summary.ID).Delete(ctx)
		} else {
			err = c.Run(summary.ID).Delete(ctx)
		}
		if !errors.Is(err, ErrNotFound) && !errors.Is(err, errHasOpenParent) {
			failures = errors.Join(failures, err)
		}
	}
	firings := mayEqual("TaskQueue", c.options.TaskQueue) + " AND " + compareTime("CloseTime", "<", cutoff)
	return errors.Join(failures, c.removeFiringsWithoutRun(ctx, firings))
}
