package remote

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
)

// longestPoll is a little over the time after which an idle worker asks for work again.
const longestPoll = 90 * time.Second

// Pollers returns the identities of the workers of a role that have asked for the task queue's work lately.
func (s *Service) Pollers(ctx context.Context, role api.Role) (identities []string, err error) {
	kind := enums.TASK_QUEUE_TYPE_ACTIVITY
	if role == api.WorkflowsRole {
		kind = enums.TASK_QUEUE_TYPE_WORKFLOW
	}
	queue, err := s.Temporal.DescribeTaskQueue(ctx, role.Queue(s.TaskQueue), kind)
	if err != nil {
		return nil, fmt.Errorf("asking for the workers of task queue %s: %w", s.TaskQueue, Explain("", err))
	}
	for _, poller := range queue.GetPollers() {
		if time.Since(poller.GetLastAccessTime().AsTime()) <= longestPoll {
			identities = append(identities, poller.GetIdentity())
		}
	}
	return identities, nil
}

// Tools asks a worker of the task queue for its tools. That starts its MCP servers.
func (s *Service) Tools(ctx context.Context) (catalogue api.Catalogue, err error) {
	const timeout = 90 * time.Second
	asking, err := s.Temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:                       "list-tools-" + rand.Text(),
		TaskQueue:                s.TaskQueue,
		WorkflowExecutionTimeout: timeout,
	}, api.ListToolsName)
	if err == nil {
		err = asking.Get(ctx, &catalogue)
	}
	if temporal.IsTimeoutError(err) {
		return catalogue, fmt.Errorf("%w: no worker of task queue %s answered", ErrUnreachable, s.TaskQueue)
	}
	return catalogue, Explain("", err)
}

// WhyBlocked says what keeps an open run from going on, or returns "".
func (w Workflow) WhyBlocked(ctx context.Context) (string, error) {
	description, err := w.describe(ctx)
	if err != nil {
		return "", Explain(w.ID, err)
	}
	if description.GetPendingWorkflowTask().GetAttempt() > 1 {
		return w.lastTaskFailure(ctx)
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
	return w.missingRole(ctx, description)
}

func (w Workflow) missingRole(ctx context.Context, description *workflowservice.DescribeWorkflowExecutionResponse) (string, error) {
	for _, role := range []api.Role{api.ModelRole, api.ToolsRole} {
		queue := role.Queue(w.service.TaskQueue)
		isAwaited := slices.ContainsFunc(description.GetPendingActivities(), func(call *workflowpb.PendingActivityInfo) bool {
			return call.GetState() == enums.PENDING_ACTIVITY_STATE_SCHEDULED && call.GetActivityOptions().GetTaskQueue().GetName() == queue
		})
		if !isAwaited {
			continue
		}
		pollers, err := w.service.Pollers(ctx, role)
		if err != nil {
			return "", err
		}
		if len(pollers) == 0 {
			return "It waits for a worker with the role " + string(role) + ".", nil
		}
	}
	return "", nil
}

// AwaitedTools names the served tools whose programs have not taken up a call of the run.
func (w Workflow) AwaitedTools(ctx context.Context) ([]string, error) {
	description, err := w.describe(ctx)
	return awaitedTools(description), Explain(w.ID, err)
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

func (w Workflow) lastTaskFailure(ctx context.Context) (message string, err error) {
	events := w.service.Temporal.GetWorkflowHistory(ctx, w.ID, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for events.HasNext() {
		e, err := events.Next()
		if err != nil {
			return "", Explain(w.ID, err)
		}
		if failed := e.GetWorkflowTaskFailedEventAttributes(); failed != nil {
			message = "The run is held up: " + failed.GetFailure().GetMessage()
		} else if e.GetEventType() == enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED {
			message = ""
		}
	}
	return message, nil
}
