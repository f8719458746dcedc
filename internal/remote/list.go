package remote

import (
	"context"
	"iter"
	"slices"

	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/remote/visibility"
)

// List yields the histories that match a query. An error is the last thing yielded.
func (s *Service) List(ctx context.Context, query string) iter.Seq2[*workflowpb.WorkflowExecutionInfo, error] {
	const pageSize = 500
	return func(yield func(*workflowpb.WorkflowExecutionInfo, error) bool) {
		request := &workflowservice.ListWorkflowExecutionsRequest{PageSize: pageSize, Query: query}
		for {
			page, err := s.Temporal.ListWorkflow(ctx, request)
			if err != nil {
				yield(nil, Explain("", err))
				return
			}
			for _, info := range page.GetExecutions() {
				if !yield(info, nil) {
					return
				}
			}
			request.NextPageToken = page.GetNextPageToken()
			if len(request.NextPageToken) == 0 {
				return
			}
		}
	}
}

// listHistories returns the histories that a workflow id has had.
func (s *Service) listHistories(ctx context.Context, id string) iter.Seq2[*workflowpb.WorkflowExecutionInfo, error] {
	return func(yield func(*workflowpb.WorkflowExecutionInfo, error) bool) {
		for info, err := range s.List(ctx, visibility.MayEqual("WorkflowId", id)) {
			if err == nil && info.GetExecution().GetWorkflowId() != id {
				continue
			}
			if !yield(info, err) {
				return
			}
		}
	}
}

// IsLatest reports whether a listed history is still the newest of its id.
func (s *Service) IsLatest(ctx context.Context, info *workflowpb.WorkflowExecutionInfo) bool {
	return s.Temporal.GetWorkflow(ctx, info.GetExecution().GetWorkflowId(), "").GetRunID() == info.GetExecution().GetRunId()
}

// Schedules returns the names of those that start our workflow, in order.
func (s *Service) Schedules(ctx context.Context) (names []string, err error) {
	entries, err := s.Temporal.ScheduleClient().List(ctx, client.ScheduleListOptions{})
	for err == nil && entries.HasNext() {
		var entry *client.ScheduleListEntry
		entry, err = entries.Next()
		if err == nil && entry.WorkflowType.Name == api.FireName {
			names = append(names, entry.ID)
		}
	}
	slices.Sort(names)
	return names, Explain("", err)
}
