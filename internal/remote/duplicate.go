package remote

import (
	"context"
	"errors"

	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/remote/visibility"
)

// Temporal lets a person start a workflow under the id of one that has ended, and the UI's copy of a run does so by default.
// A worker refuses such a duplicate, but it stays the id's newest history. Here the id goes on standing for the original.

type description = workflowservice.DescribeWorkflowExecutionResponse

func isDuplicate(info *workflowpb.WorkflowExecutionInfo) bool {
	return visibility.Keyword(info, api.StatusAttribute) == api.DuplicateStatus
}

func isDuplicateFailure(err error) bool {
	failure, ok := errors.AsType[*temporal.ApplicationError](err)
	return ok && failure.Type() == api.DuplicateType
}

// IsDuplicate reports whether another run or batch had the id of a history before it.
func (s *Service) IsDuplicate(ctx context.Context, id, history string) (bool, error) {
	own, err := s.Temporal.DescribeWorkflowExecution(ctx, id, history)
	if err != nil {
		return false, err
	}
	original, err := s.findOriginal(ctx, own.GetWorkflowExecutionInfo())
	return original != nil, err
}

// findOriginal returns the newest history that had an id before one that was started anew under it, or nil.
func (s *Service) findOriginal(ctx context.Context, later *workflowpb.WorkflowExecutionInfo) (*description, error) {
	id := later.GetExecution().GetWorkflowId()
	for listed, err := range s.listHistories(ctx, id) {
		if err != nil {
			return nil, err
		}
		// The index lags.
		found, err := s.Temporal.DescribeWorkflowExecution(ctx, id, listed.GetExecution().GetRunId())
		if IsNotFound(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		// A reset has the first history of the run that it goes back in.
		if info := found.GetWorkflowExecutionInfo(); info.GetFirstRunId() != later.GetFirstRunId() && !isDuplicate(info) {
			return found, nil
		}
	}
	return nil, nil
}

// describe returns the history that the workflow's id stands for.
func (w Workflow) describe(ctx context.Context) (*description, error) {
	newest, err := w.service.Temporal.DescribeWorkflowExecution(ctx, w.ID, "")
	if err != nil || !isDuplicate(newest.GetWorkflowExecutionInfo()) {
		return newest, err
	}
	original, err := w.service.findOriginal(ctx, newest.GetWorkflowExecutionInfo())
	if original == nil && err == nil {
		return newest, nil
	}
	return original, err
}

// Info returns what a list has of the history that the workflow's id stands for.
func (w Workflow) Info(ctx context.Context) (*workflowpb.WorkflowExecutionInfo, error) {
	found, err := w.describe(ctx)
	return found.GetWorkflowExecutionInfo(), Explain(w.ID, err)
}

// WasReset reports whether a person has sent the workflow back to an earlier point. It is false if Temporal does not answer.
func (w Workflow) WasReset(ctx context.Context) bool {
	found, _ := w.describe(ctx)
	info := found.GetWorkflowExecutionInfo()
	if info.GetFirstRunId() == info.GetExecution().GetRunId() {
		return false
	}
	if found.GetWorkflowExtendedInfo().GetLastResetTime() != nil {
		return true
	}
	// It has rolled over since, or was never reset.
	first, _ := w.service.Temporal.DescribeWorkflowExecution(ctx, w.ID, info.GetFirstRunId())
	return first.GetWorkflowExtendedInfo().GetResetRunId() != ""
}
