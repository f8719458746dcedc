package remote

import (
	"context"
	"maps"
	"slices"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/remote/visibility"
)

// ListedRows are the runs of a batch that Temporal's index has.
type ListedRows struct {
	IDs []string
	// OnlyHistory has, by id, the history of each row that has ended, had no other, and has no workflow that belongs to it.
	// Most rows are such, and can be deleted without a question to Temporal.
	OnlyHistory map[string]string
}

// ListRows asks a question for some hundred rows.
func (s *Service) ListRows(ctx context.Context, batch string) (ListedRows, error) {
	histories := map[string]int{}
	only := map[string]string{}
	query := visibility.Equals("WorkflowType", api.RunName) + " AND " + visibility.MayEqual(api.BatchAttribute.GetName(), batch)
	for info, err := range s.List(ctx, query) {
		if err != nil {
			return ListedRows{}, err
		}
		if visibility.Keyword(info, api.BatchAttribute) != batch {
			continue
		}
		id := info.GetExecution().GetWorkflowId()
		histories[id]++
		// A last step may have waves, and a run that the batch did not start also notices. A row leaves both to its batch.
		_, row, _ := api.SplitRowRunID(id)
		isRow := row != api.LastStepRow && info.GetParentExecution().GetWorkflowId() == batch
		if isRow && StatusOf(info.GetStatus()).Final() {
			only[id] = info.GetExecution().GetRunId()
		}
	}
	maps.DeleteFunc(only, func(id, _ string) bool { return histories[id] > 1 })
	return ListedRows{IDs: slices.Collect(maps.Keys(histories)), OnlyHistory: only}, s.dropLinked(ctx, only)
}

// dropLinked takes out the runs that have a link to their retry.
func (s *Service) dropLinked(ctx context.Context, historyOf map[string]string) error {
	links := map[string]bool{}
	for info, err := range s.List(ctx, visibility.Equals("WorkflowType", api.RetryLinkName)) {
		if err != nil {
			return err
		}
		links[info.GetExecution().GetWorkflowId()] = true
	}
	maps.DeleteFunc(historyOf, func(_, history string) bool { return links[api.RetryLinkID(history)] })
	return nil
}

// AwaitRowDeletion returns once Temporal has forgotten a row's id. Deleted is the history that was taken for its only one.
// If the id turns out to have another, which the index did not have yet, it returns false at once.
func (s *Service) AwaitRowDeletion(ctx context.Context, id, deleted string) (isGone bool, err error) {
	newest, err := s.Temporal.DescribeWorkflowExecution(ctx, id, "")
	switch {
	case IsNotFound(err):
		return true, nil
	case err != nil:
		return false, Explain(id, err)
	case newest.GetWorkflowExecutionInfo().GetExecution().GetRunId() != deleted:
		return false, nil
	}
	return true, s.AwaitDeletion(ctx, id, "")
}
