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

type listedPage = []*workflowpb.WorkflowExecutionInfo

// List yields the histories that match a query. An error is the last thing yielded.
func (s *Service) List(ctx context.Context, query string) iter.Seq2[*workflowpb.WorkflowExecutionInfo, error] {
	return s.list(ctx, query, func(page listedPage) (listedPage, error) { return page, nil })
}

// ListLatest is List for the histories that their ids stand for. It leaves out one that a reset, or the retry of a batch, has replaced.
func (s *Service) ListLatest(ctx context.Context, query string) iter.Seq2[*workflowpb.WorkflowExecutionInfo, error] {
	return s.list(ctx, query, func(page listedPage) (listedPage, error) { return s.dropReplaced(ctx, page) })
}

// list gives filter a part of a page at a time, since its caller may want only the first few.
func (s *Service) list(ctx context.Context, query string, filter func(listedPage) (listedPage, error)) iter.Seq2[*workflowpb.WorkflowExecutionInfo, error] {
	const pageSize, partSize = 500, 100
	return func(yield func(*workflowpb.WorkflowExecutionInfo, error) bool) {
		request := &workflowservice.ListWorkflowExecutionsRequest{PageSize: pageSize, Query: query}
		for {
			page, err := s.Temporal.ListWorkflow(ctx, request)
			if err != nil {
				yield(nil, Explain("", err))
				return
			}
			for part := range slices.Chunk(page.GetExecutions(), partSize) {
				kept, err := filter(part)
				if err != nil {
					yield(nil, err)
					return
				}
				for _, info := range kept {
					if !yield(info, nil) {
						return
					}
				}
			}
			request.NextPageToken = page.GetNextPageToken()
			if len(request.NextPageToken) == 0 {
				return
			}
		}
	}
}

// dropReplaced asks the index once which ids have more than one history, and Temporal itself only about those.
func (s *Service) dropReplaced(ctx context.Context, page listedPage) (listedPage, error) {
	var ids []string
	for _, info := range page {
		if id := info.GetExecution().GetWorkflowId(); StatusOf(info.GetStatus()).Final() && visibility.IsSearchable(id) {
			ids = append(ids, id)
		}
	}
	histories := map[string]int{}
	if len(ids) > 0 {
		for info, err := range s.List(ctx, visibility.In("WorkflowId", ids)+" AND ExecutionStatus != 'ContinuedAsNew'") {
			if err != nil {
				return nil, err
			}
			histories[info.GetExecution().GetWorkflowId()]++
		}
	}
	return slices.DeleteFunc(page, func(info *workflowpb.WorkflowExecutionInfo) bool {
		// The index may not have a batch's retry yet, whose caller lists it next.
		isOnly := histories[info.GetExecution().GetWorkflowId()] == 1 && info.GetType().GetName() != api.BatchName
		return StatusOf(info.GetStatus()).Final() && !isOnly && !s.IsLatest(ctx, info)
	}), nil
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
	newest, _ := s.Run(info.GetExecution().GetWorkflowId()).NewestHistory(ctx) // It may have been deleted.
	return newest == info.GetExecution().GetRunId()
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
