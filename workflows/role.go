package workflows

import (
	"errors"
	"slices"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// Role is a part of the work that a worker can take alone.
type Role string

// The roles.
const (
	// WorkflowsRole runs the Prolog, file predicates, batches, schedules and webhooks.
	WorkflowsRole Role = "workflows"
	// ModelRole calls providers, and alone needs their keys.
	ModelRole Role = "model"
	// ToolsRole runs commands and all other host tools.
	ToolsRole Role = "tools"
)

// Roles are all that a run can need.
var Roles = []Role{WorkflowsRole, ModelRole, ToolsRole}

// Queue returns the task queue that a worker of this role polls for the runs of another.
func (r Role) Queue(taskQueue string) string {
	if r == WorkflowsRole {
		return taskQueue
	}
	return taskQueue + "/" + string(r)
}

// WrongRoleType is the type of the error of a worker that was given an activity of a role that it lacks.
// Its one detail is the number of attempts that had failed before.
const WrongRoleType = "wrong_role"

// executeAs runs an activity on a worker that has the role, and adds to failed the attempts that it leaves behind on the way.
//
// A worker that has the role itself uses the run's own queue, where Temporal hands it the activity without a poll.
// A replay does not compare queues, so workers may differ in that.
func (w *Workflows) executeAs(ctx workflow.Context, role Role, failed *int, start func(workflow.Context) workflow.Future) workflow.Future {
	for isOwn := slices.Contains(w.Roles, role); ; isOwn = false {
		where := ctx
		if !isOwn {
			where = workflow.WithTaskQueue(ctx, role.Queue(workflow.GetInfo(ctx).TaskQueueName))
		}
		ended := start(where)
		refusal, ok := errors.AsType[*temporal.ApplicationError](ended.Get(ctx, nil))
		if !ok || refusal.Type() != WrongRoleType {
			return ended
		}
		var attempts int
		if refusal.Details(&attempts) == nil && failed != nil {
			*failed += attempts
		}
	}
}
