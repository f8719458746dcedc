package durableclause

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/durableclause/durableclause/api"
)

// RetriedAs returns the retry of this run, or nil if it has none. That of a batch's row may be the row's next run.
func (r *Run) RetriedAs(ctx context.Context) (*Run, error) {
	linked, err := r.linkedRetry(ctx)
	if err != nil {
		return nil, err
	}
	var candidates []string
	if linked != "" {
		candidates = append(candidates, linked)
	}
	if next, isRow := nextRowRun(r.ID); isRow {
		candidates = append(candidates, next)
	}
	for _, id := range candidates {
		retry, err := r.asRetry(ctx, id)
		if retry != nil || err != nil {
			return retry, err
		}
	}
	return nil, nil
}

// nextRowRun returns the id of the next run of the row whose run has this id.
func nextRowRun(id string) (string, bool) {
	batch, isRow := api.BatchOf(id)
	if !isRow {
		return "", false
	}
	row, try := 0, 1
	_, _ = fmt.Sscanf(id[len(batch):], "@%d.%d", &row, &try) // A first try has no number.
	return api.RowRunID(batch, row, try+1), true
}

// asRetry returns the run of an id if there is one, and it is a retry of this run. A deleted retry's id may be another run's by now.
func (r *Run) asRetry(ctx context.Context, id string) (*Run, error) {
	candidate := r.client.Run(id)
	inherited, err := candidate.inherited(ctx)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	if err != nil || inherited.Origin != r.ID {
		return nil, err
	}
	own, err := r.inherited(ctx)
	if err != nil || inherited.Lineage != own.Lineage {
		return nil, err
	}
	return candidate, nil
}

// inherited returns what the run keeps in every history of what it was started with: its origin, its lineage and the results that it may reuse.
func (r *Run) inherited(ctx context.Context) (api.Checkpoint, error) {
	if _, err := r.IsOpen(ctx); err != nil {
		return api.Checkpoint{}, err
	}
	start, err := r.startOf(ctx, "")
	if err != nil {
		return api.Checkpoint{}, explain(r.ID, err)
	}
	var input Input
	if payloads := start.GetInput().GetPayloads(); len(payloads) > 0 {
		err = decode(ctx, r.client, payloads[0], &input)
	}
	inherited := api.Checkpoint{Lineage: input.LineageFor(start.GetFirstExecutionRunId())}
	if input.Checkpoint != nil {
		inherited.Origin = input.Checkpoint.Origin
		inherited.Reusable = input.Checkpoint.Reusable
	}
	return inherited, explain(r.ID, err)
}

// linkedRetry returns the id that the run's link names, or "". That run may have been deleted, or may never have started.
func (r *Run) linkedRetry(ctx context.Context) (id string, err error) {
	history, err := r.newestHistory(ctx)
	if err != nil {
		return "", err
	}
	link, err := r.client.temporal.DescribeWorkflowExecution(ctx, api.RetryLinkID(history), "")
	if _, isAbsent := errors.AsType[*serviceerror.NotFound](err); isAbsent {
		return "", nil
	}
	if err == nil {
		err = decode(ctx, r.client, link.GetWorkflowExecutionInfo().GetMemo().GetFields()[api.RetryLinkMemo], &id)
	}
	return id, explain(r.ID, err)
}

// linkRetry makes the run of an id, which has been prepared, this run's retry, and calls start for it. If another retry has come
// first, it returns that one and does neither. The link comes before the start, so that no crash leaves a retry without one.
func (r *Run) linkRetry(ctx context.Context, id string, start func(context.Context) error) (other *Run, err error) {
	history, err := r.newestHistory(ctx)
	if err != nil {
		return nil, err
	}
	unlock, err := r.lock(ctx, history, api.RetryLockName)
	if err != nil {
		return nil, err
	}
	defer unlock()
	ctx, cancel := context.WithTimeout(ctx, retryLockTime)
	defer cancel()
	other, err = r.RetriedAs(ctx)
	if other != nil || err != nil {
		return other, err
	}
	_, err = r.client.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:                       api.RetryLinkID(history),
		TaskQueue:                r.client.options.TaskQueue,
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_TERMINATE_EXISTING,
		Memo:                     map[string]any{api.RetryLinkMemo: id},
	}, api.RetryLinkName)
	if err != nil {
		return nil, explain(r.ID, err)
	}
	return nil, start(ctx)
}

// removeRetryLink is for a run that is being deleted.
func (r *Run) removeRetryLink(ctx context.Context) error {
	history, err := r.newestHistory(ctx)
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	id := api.RetryLinkID(history)
	if r.client.temporal.GetWorkflow(ctx, id, "").GetRunID() == "" {
		return nil
	}
	// It is made anew when its retry has been deleted.
	replaced, err := r.client.listedHistories(ctx, id)
	if err != nil {
		return err
	}
	return r.client.removeWorkflow(ctx, id, replaced)
}
