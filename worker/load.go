package worker

import (
	"context"
	"fmt"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/telemetry"
)

// measureLoad returns as much as it could learn, also with an error.
func (w *Worker) measureLoad(ctx context.Context) (telemetry.Load, error) {
	load := telemetry.Load{Runs: map[event.Status]int64{}, Queues: map[Role]telemetry.Queue{}}
	for _, role := range api.Roles {
		queue, err := w.measureQueue(ctx, role)
		if err != nil {
			return load, fmt.Errorf("measuring the queue of %s: %w", role, err)
		}
		load.Queues[role] = queue
	}
	for _, status := range []event.Status{event.Running, event.Waiting} {
		count, err := w.client.Count(ctx, durableclause.Filter{Kind: durableclause.RunKind, Status: status})
		if err != nil {
			return load, fmt.Errorf("counting runs: %w", err)
		}
		load.Runs[status] = count
	}
	return load, nil
}

func (w *Worker) measureQueue(ctx context.Context, role Role) (queue telemetry.Queue, err error) {
	connection := w.client.Options()
	kinds := []enums.TaskQueueType{enums.TASK_QUEUE_TYPE_ACTIVITY}
	if role == api.WorkflowsRole {
		kinds = append(kinds, enums.TASK_QUEUE_TYPE_WORKFLOW)
	}
	for _, kind := range kinds {
		described, err := w.client.Temporal().WorkflowService().DescribeTaskQueue(ctx, &workflowservice.DescribeTaskQueueRequest{
			Namespace:     connection.Temporal.Namespace,
			TaskQueue:     &taskqueue.TaskQueue{Name: role.Queue(connection.TaskQueue)},
			TaskQueueType: kind,
			ReportStats:   true,
		})
		if err != nil {
			return queue, err
		}
		queue.Backlog += described.GetStats().GetApproximateBacklogCount()
		queue.Oldest = max(queue.Oldest, described.GetStats().GetApproximateBacklogAge().AsDuration())
		queue.Workers = max(queue.Workers, len(described.GetPollers()))
	}
	return queue, nil
}
