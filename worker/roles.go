package worker

import (
	"context"
	"fmt"
	"slices"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"

	"github.com/durableclause/durableclause/api"
)

// Role is a part of the work that a worker can take alone.
type Role = api.Role

// CheckRoles returns an error that names a role that there is not.
func CheckRoles(roles []Role) error {
	for _, role := range roles {
		if !slices.Contains(api.Roles, role) {
			return fmt.Errorf("%q is not a role; the roles are workflows, model and tools", role)
		}
	}
	return nil
}

// Roles returns those that the worker has.
func (w *Worker) Roles() []Role { return slices.Clone(w.options.Roles) }

func (w *Worker) has(role Role) bool { return slices.Contains(w.options.Roles, role) }

// passOn has the run send an activity to the queue of its role. It was put on the run's own by a worker that has that role.
func passOn(ctx context.Context) error {
	return temporal.NewApplicationErrorWithOptions("this worker lacks the role, so the call goes to one that has it", api.WrongRoleType,
		temporal.ApplicationErrorOptions{
			NonRetryable: true,
			Category:     temporal.ApplicationErrorCategoryBenign,
			Details:      []any{activity.GetInfo(ctx).Attempt - 1},
		})
}

// pollRoles takes the calls that workers without this one's roles have sent to their queues.
func (w *Worker) pollRoles() error {
	for _, role := range w.options.Roles {
		if role == api.WorkflowsRole {
			continue
		}
		options := w.temporalOptions()
		options.DisableWorkflowWorker = true
		if w.has(api.WorkflowsRole) {
			options.MaxConcurrentActivityTaskPollers = 2
		}
		polling := worker.New(w.client.Temporal(), role.Queue(w.client.Options().TaskQueue), options)
		registerActivities(polling, w.activitiesOf(role))
		if err := w.poll(polling); err != nil {
			return err
		}
	}
	return nil
}
