package limits

import (
	"context"
	"errors"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
)

// gateTimeout bounds a request about a gate, and so what a worker's first call to a model may wait for it.
const gateTimeout = 3 * time.Second

// status is the heartbeat of the worker that serves a queue, which others read and its successor inherits.
type status struct {
	Limit Limit `json:"limit,omitzero"`
	Pace  pace  `json:"pace,omitzero"`
}

// syncGate brings the queue up to date with its gate, and the gate with the queue.
func (qs *Queues) syncGate(q *queue) error {
	closed, err := qs.readGate(q)
	if err != nil {
		return err
	}
	var (
		mustSignal bool
		pause      time.Time
	)
	q.change(func(now time.Time) {
		mustSignal = q.pauseUnsent || !q.open && now.Before(q.neededUntil)
		pause = q.pace.PausedUntil
		q.pauseUnsent = false
	})
	if !mustSignal {
		return nil
	}
	ctx, cancel := context.WithTimeout(qs.life, gateTimeout)
	defer cancel()
	_, err = qs.options.Client.SignalWithStartWorkflow(ctx, q.name, api.PauseSignal, pause.UTC(), client.StartWorkflowOptions{
		TaskQueue: qs.options.TaskQueue,
		Priority:  temporal.Priority{PriorityKey: 1},
	}, api.GateName, q.model, q.limit.CallsAtOnce > 0)
	q.change(func(time.Time) {
		q.open = q.open || err == nil
		q.pauseUnsent = q.pauseUnsent || err != nil
	})
	if err == nil && closed != nil {
		// Each gate clears away the one before, which another worker may have done, or this one may not be allowed to.
		_, _ = qs.options.Client.WorkflowService().DeleteWorkflowExecution(ctx, &workflowservice.DeleteWorkflowExecutionRequest{
			Namespace:         qs.options.Namespace,
			WorkflowExecution: closed,
		})
	}
	return err
}

// readGate takes in what the gate shows, which adds nothing to its history. It returns the gate if that has closed.
func (qs *Queues) readGate(q *queue) (closed *commonpb.WorkflowExecution, err error) {
	ctx, cancel := context.WithTimeout(qs.life, gateTimeout)
	defer cancel()
	gate, err := qs.options.Client.DescribeWorkflowExecution(ctx, q.name, "")
	if _, never := errors.AsType[*serviceerror.NotFound](err); err != nil && !never {
		q.change(func(time.Time) { q.gateRead = true })
		return nil, err
	}
	var (
		info   = gate.GetWorkflowExecutionInfo()
		open   = info.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING
		pause  time.Time
		server status
	)
	if !open && info.GetType().GetName() == api.GateName {
		closed = info.GetExecution()
	}
	// Terminating the gate is how an operator ends a pause.
	terminated := info.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_TERMINATED
	// A new gate has neither yet.
	_ = converter.GetDefaultDataConverter().FromPayload(info.GetMemo().GetFields()[api.PauseMemo], &pause)
	for _, serving := range gate.GetPendingActivities() {
		_ = converter.GetDefaultDataConverter().FromPayloads(serving.GetHeartbeatDetails(), &server)
	}
	q.change(func(now time.Time) {
		q.gateRead = true
		q.open = open
		q.served = server.Limit
		if open {
			q.pace.learn(server.Pace)
			q.pace.pause(now, pause, q.limit)
		} else if terminated && !q.pauseUnsent || now.Sub(q.pace.PausedUntil) > recovery {
			q.pace = pace{}
		}
	})
	return closed, nil
}
