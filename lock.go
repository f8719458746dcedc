package durableclause

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/durableclause/durableclause/api"
)

const (
	// retryLockTime is how long a retry may hold its lock. After twice that, its process counts as dead.
	retryLockTime = 10 * time.Second
	// lockDelay keeps a lock's workflow from ever getting a task.
	lockDelay = 50 * 365 * 24 * time.Hour
)

var errBeingDeleted = errors.New("is being deleted")

func (h handle) beingDeleted() error {
	return refusal{fmt.Errorf("%s %w; if that was interrupted, delete it again", h, errBeingDeleted)}
}

// newestHistory returns the id of the history that the workflow's id stands for now.
func (h handle) newestHistory(ctx context.Context) (string, error) {
	description, err := h.client.temporal.DescribeWorkflowExecution(ctx, h.ID, "")
	return description.GetWorkflowExecutionInfo().GetExecution().GetRunId(), explain(h.ID, err)
}

// lockHolder is the zero value for a lock that is free.
type lockHolder struct{ name, history string }

func (h handle) lockHolder(ctx context.Context, history string) (lockHolder, error) {
	description, err := h.client.temporal.DescribeWorkflowExecution(ctx, api.LockPrefix+history, "")
	if _, free := errors.AsType[*serviceerror.NotFound](err); err != nil && !free {
		return lockHolder{}, explain(h.ID, err)
	}
	info := description.GetWorkflowExecutionInfo()
	if info.GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
		return lockHolder{}, nil
	}
	return lockHolder{info.GetType().GetName(), info.GetExecution().GetRunId()}, nil
}

// lock takes the lock on a history, for jobs.DeleteLockName or jobs.RetryLockName. It waits for a retry.
// The lock of a deletion never lapses: another deletion takes it over, and a retry is refused.
func (h handle) lock(ctx context.Context, history, name string) (unlock func(), err error) {
	options := client.StartWorkflowOptions{
		ID:                                       api.LockPrefix + history,
		TaskQueue:                                h.client.options.TaskQueue,
		StartDelay:                               lockDelay,
		WorkflowExecutionErrorWhenAlreadyStarted: true,
	}
	release := func(lockHistory string) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), retryLockTime)
		defer cancel()
		// Deleting an open workflow also ends it. One that has just ended would wait, and hold up each later deletion for seconds.
		if h.client.deleteHistory(ctx, options.ID, lockHistory) != nil {
			// A lock that stays is taken over or broken by the next caller.
			_ = h.client.temporal.TerminateWorkflow(ctx, options.ID, lockHistory, "released")
		}
	}
	var (
		awaited      lockHolder
		awaitedSince time.Time
	)
	for {
		taken, err := h.client.temporal.ExecuteWorkflow(ctx, options, name)
		if err == nil {
			return func() { release(taken.GetRunID()) }, nil
		}
		if _, held := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err); !held {
			return nil, explain(h.ID, err)
		}
		holder, err := h.lockHolder(ctx, history)
		switch {
		case err != nil:
			return nil, err
		case holder.name == api.DeleteLockName && name == api.DeleteLockName:
			return func() { release(holder.history) }, nil
		case holder.name == api.DeleteLockName:
			return nil, h.beingDeleted()
		case holder != awaited:
			awaited = holder
			awaitedSince = time.Now()
		case holder.name != "" && time.Since(awaitedSince) > 2*retryLockTime:
			release(holder.history)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// unlessDeleted returns err, unless the run or batch is being deleted or is gone, which explains any error.
// If it returns nil, all that was read before it was whole.
func (h handle) unlessDeleted(ctx context.Context, err error) error {
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrUnreachable) {
		return err
	}
	deletion := h.checkNotDeleted(ctx)
	if err == nil || errors.Is(deletion, errBeingDeleted) || errors.Is(deletion, ErrNotFound) {
		return deletion
	}
	return err
}

func (h handle) checkNotDeleted(ctx context.Context) error {
	history, err := h.newestHistory(ctx)
	if err != nil {
		return err
	}
	holder, err := h.lockHolder(ctx, history)
	if err != nil {
		return err
	}
	if holder.name == api.DeleteLockName {
		return h.beingDeleted()
	}
	// A deletion may have ended, and given up its lock, since the first look.
	_, err = h.client.temporal.DescribeWorkflowExecution(ctx, h.ID, history)
	return explain(h.ID, err)
}

// confirmCopied is unlessDeleted for a retry or fork that has copied this run's steps, and is about to start
// under the id. If this run is being deleted, the copy goes too.
func (r *Run) confirmCopied(ctx context.Context, id string, files api.Workspace, err error) error {
	err = r.unlessDeleted(ctx, err)
	if !errors.Is(err, errBeingDeleted) && !errors.Is(err, ErrNotFound) {
		return err
	}
	if _, taken := r.client.Run(id).newestHistory(ctx); !errors.Is(taken, ErrNotFound) {
		return err
	}
	return errors.Join(err, r.client.forgetFolder(files), r.client.deleteBlobs(ctx, id))
}
