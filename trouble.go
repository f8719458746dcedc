package durableclause

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/durableclause/durableclause/api"
)

// Trouble says what keeps an open run from going on: a call that is being retried or waits for its
// program or role, or a worker that cannot follow the run. It is empty if nothing does. It needs no worker.
func (r *Run) Trouble(ctx context.Context) (string, error) {
	description, err := r.client.temporal.DescribeWorkflowExecution(ctx, r.ID, "")
	if err != nil {
		return "", explain(r.ID, err)
	}
	if description.GetPendingWorkflowTask().GetAttempt() > 1 {
		return r.lastTaskFailure(ctx)
	}
	for _, call := range description.GetPendingActivities() {
		if failure := call.GetLastFailure(); failure != nil && call.GetNextAttemptScheduleTime() != nil {
			return fmt.Sprintf("Attempt %d is due at %s, after: %s",
				call.GetAttempt(), call.GetNextAttemptScheduleTime().AsTime().Local().Format(time.DateTime), failure.GetMessage()), nil
		}
	}
	if tools := awaitedTools(description); len(tools) > 0 {
		return "It waits for the program that serves the tool " + tools[0] + ".", nil
	}
	return r.missingRole(ctx, description)
}

func (r *Run) missingRole(ctx context.Context, description *workflowservice.DescribeWorkflowExecutionResponse) (string, error) {
	for _, role := range []api.Role{api.ModelRole, api.ToolsRole} {
		isAwaited := slices.ContainsFunc(description.GetPendingActivities(), func(call *workflowpb.PendingActivityInfo) bool {
			return call.GetState() == enums.PENDING_ACTIVITY_STATE_SCHEDULED && call.GetActivityOptions().GetTaskQueue().GetName() == role.Queue(r.client.options.TaskQueue)
		})
		if !isAwaited {
			continue
		}
		if listeners, err := r.client.Listeners(ctx, role); err != nil {
			return "", err
		} else if len(listeners) == 0 {
			return "It waits for a worker with the role " + string(role) + ".", nil
		}
	}
	return "", nil
}

// AwaitedTools names the served tools whose programs have not taken up a call of the run.
func (r *Run) AwaitedTools(ctx context.Context) ([]string, error) {
	description, err := r.client.temporal.DescribeWorkflowExecution(ctx, r.ID, "")
	return awaitedTools(description), explain(r.ID, err)
}

func awaitedTools(description *workflowservice.DescribeWorkflowExecutionResponse) (names []string) {
	// A program that is running takes a call well within this.
	const usualPickup = time.Second
	served := api.ToolQueue(description.GetExecutionConfig().GetTaskQueue().GetName(), "")
	for _, call := range description.GetPendingActivities() {
		name, isServed := strings.CutPrefix(call.GetActivityOptions().GetTaskQueue().GetName(), served)
		isLate := call.GetActivityType().GetName() == api.ListToolsName || time.Since(call.GetScheduledTime().AsTime()) > usualPickup
		if isServed && isLate && call.GetState() == enums.PENDING_ACTIVITY_STATE_SCHEDULED {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (r *Run) lastTaskFailure(ctx context.Context) (message string, err error) {
	for events := r.client.temporal.GetWorkflowHistory(ctx, r.ID, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		e, err := events.Next()
		if err != nil {
			return "", explain(r.ID, err)
		}
		if failed := e.GetWorkflowTaskFailedEventAttributes(); failed != nil {
			message = "The run is held up: " + failed.GetFailure().GetMessage()
		} else if e.GetEventType() == enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED {
			message = ""
		}
	}
	return message, nil
}
