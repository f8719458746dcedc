package durableclause

import (
	"context"
	"errors"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/schedules"
)

// removeHistories deletes what Temporal keeps of a schedule that it has deleted, and that holds the skill's
// arguments: the schedule's own histories, and the firings that still wait to start a run.
func (s *Schedule) removeHistories(ctx context.Context) error {
	query := equals("WorkflowType", api.FireName) + " AND " + equals("TemporalScheduledById", s.Name) + " AND ExecutionStatus = 'Running'"
	for firing, err := range s.client.executions(ctx, query) {
		if err != nil {
			return err
		}
		if err := s.removeIfIdle(ctx, firing.GetExecution().GetWorkflowId(), firing.GetExecution().GetRunId()); err != nil {
			return err
		}
	}
	scheduler := schedules.SchedulerPrefix + s.Name
	// A schedule of the same name may be new by now.
	description, err := s.client.temporal.DescribeWorkflowExecution(ctx, scheduler, "")
	if description.GetWorkflowExecutionInfo().GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_TERMINATED {
		err = s.client.removeWorkflow(ctx, scheduler, nil)
	}
	// A server may keep schedules in another way, or hide these workflows.
	_, absent := errors.AsType[*serviceerror.NotFound](err)
	_, denied := errors.AsType[*serviceerror.PermissionDenied](err)
	_, invalid := errors.AsType[*serviceerror.InvalidArgument](err)
	if absent || denied || invalid {
		return nil
	}
	return explain(s.Name, err)
}

// removeIfIdle deletes a firing that has started nothing.
func (s *Schedule) removeIfIdle(ctx context.Context, firing, history string) error {
	_, err := s.client.Run(api.FiredID(s.Name, firing)).newestHistory(ctx)
	if !errors.Is(err, ErrNotFound) {
		return err
	}
	return s.client.deleteHistory(ctx, firing, history)
}
