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

// askWithin bounds a request about a gate, and so what a worker's first call to a model may wait for it.
const askWithin = 3 * time.Second

// status is the heartbeat of the worker that serves a line, which others read and its successor inherits.
type status struct {
	Limit Limit `json:"limit,omitzero"`
	Pace  pace  `json:"pace,omitzero"`
}

// tend brings the line up to date with its gate, and the gate with the line.
func (ls *Lines) tend(l *line) error {
	closed, err := ls.look(l)
	if err != nil {
		return err
	}
	var (
		tell  bool
		pause time.Time
	)
	l.change(func(now time.Time) {
		tell = l.untold || !l.open && now.Before(l.neededUntil)
		pause = l.pace.PausedUntil
		l.untold = false
	})
	if !tell {
		return nil
	}
	ctx, cancel := context.WithTimeout(ls.life, askWithin)
	defer cancel()
	_, err = ls.options.Client.SignalWithStartWorkflow(ctx, l.name, api.PauseSignal, pause.UTC(), client.StartWorkflowOptions{
		TaskQueue: ls.options.TaskQueue, Priority: temporal.Priority{PriorityKey: 1},
	}, api.GateName, l.model, l.limit.CallsAtOnce > 0)
	l.change(func(time.Time) {
		l.open = l.open || err == nil
		l.untold = l.untold || err != nil
	})
	if err == nil && closed != nil {
		// Each gate clears away the one before, which another worker may have done, or this one may not be allowed to.
		_, _ = ls.options.Client.WorkflowService().DeleteWorkflowExecution(ctx, &workflowservice.DeleteWorkflowExecutionRequest{
			Namespace: ls.options.Namespace, WorkflowExecution: closed,
		})
	}
	return err
}

// look takes in what the gate shows, which adds nothing to its history. It returns the gate if that has closed.
func (ls *Lines) look(l *line) (closed *commonpb.WorkflowExecution, err error) {
	ctx, cancel := context.WithTimeout(ls.life, askWithin)
	defer cancel()
	gate, err := ls.options.Client.DescribeWorkflowExecution(ctx, l.name, "")
	if _, never := errors.AsType[*serviceerror.NotFound](err); err != nil && !never {
		l.change(func(time.Time) { l.looked = true })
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
	l.change(func(now time.Time) {
		l.looked = true
		l.open = open
		l.served = server.Limit
		if open {
			l.pace.learn(server.Pace)
			l.pace.pause(now, pause, l.limit)
		} else if terminated && !l.untold || now.Sub(l.pace.PausedUntil) > recovery {
			l.pace = pace{}
		}
	})
	return closed, nil
}
