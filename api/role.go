package api

// Role is a part of the work that a worker can take alone.
type Role string

// Queue returns the task queue that a worker of this role polls for the runs of another.
func (r Role) Queue(taskQueue string) string {
	if r == WorkflowsRole {
		return taskQueue
	}
	return taskQueue + "/" + string(r)
}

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
