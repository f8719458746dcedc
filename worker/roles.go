package worker

import (
	"context"
	"fmt"
	"slices"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/workflows/gate"
	"github.com/durableclause/durableclause/workflows/run"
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

// registry is what a Temporal worker and its plugins have in common.
type registry interface {
	RegisterWorkflowWithOptions(function any, options workflow.RegisterOptions)
	RegisterActivityWithOptions(function any, options activity.RegisterOptions)
}

// callsOf returns, by name, the activities that only a worker of the role may run.
func (w *Worker) callsOf(role Role) map[string]any {
	switch role {
	case api.ModelRole:
		return map[string]any{api.ModelTurnName: w.world.ModelTurn, api.ServeLineName: w.world.ServeLine}
	case api.ToolsRole:
		return map[string]any{
			api.RunToolName: w.world.RunTool, api.CollectCallName: w.world.CollectCall,
			api.ListToolsName: w.world.ListTools, api.DescribeSandboxName: w.world.DescribeSandbox,
		}
	}
	return nil
}

// register adds all that the runs' own task queue can hold.
func (w *Worker) register(r registry) {
	runs := &run.Workflow{Roles: w.options.Roles, HeartbeatTimeout: w.options.HeartbeatTimeout, NewLease: func() run.Lease { return w.world.Machines.Lease("") }}
	if w.options.Telemetry != nil {
		runs.Observer = w.options.Telemetry
	}
	r.RegisterWorkflowWithOptions(runs.Run, workflow.RegisterOptions{Name: api.RunName})
	r.RegisterWorkflowWithOptions(runs.ListTools, workflow.RegisterOptions{Name: api.ListToolsName})
	r.RegisterWorkflowWithOptions(gate.Workflow{HeartbeatTimeout: w.options.HeartbeatTimeout}.Gate, workflow.RegisterOptions{Name: api.GateName})
	r.RegisterActivityWithOptions(w.world, activity.RegisterOptions{})
	registerJobs(r, w.client, w.options)
	for _, role := range api.Roles {
		if w.has(role) {
			continue
		}
		for name := range w.callsOf(role) {
			r.RegisterActivityWithOptions(passOn, activity.RegisterOptions{Name: name, DisableAlreadyRegisteredCheck: true})
		}
	}
}

// passOn has the run send an activity to the queue of its role. It was put on the run's own by a worker that has that role.
func passOn(ctx context.Context) error {
	return temporal.NewApplicationErrorWithOptions("this worker lacks the role, so the call goes to one that has it", api.WrongRoleType,
		temporal.ApplicationErrorOptions{
			NonRetryable: true, Category: temporal.ApplicationErrorCategoryBenign, Details: []any{activity.GetInfo(ctx).Attempt - 1},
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
		for name, call := range w.callsOf(role) {
			polling.RegisterActivityWithOptions(call, activity.RegisterOptions{Name: name})
		}
		if err := w.poll(polling); err != nil {
			return err
		}
	}
	return nil
}
