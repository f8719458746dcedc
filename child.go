package durableclause

import (
	"cmp"
	"errors"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
)

// Child is a run that a workflow of yours has started. It is an ordinary run too, under its ID.
type Child struct {
	ID     string
	future workflow.ChildWorkflowFuture
}

// StartChild starts a run from a workflow, whose worker's client must come from Dial or pass Wrap. The context's
// ChildWorkflowOptions count; the task queue is the parent's unless they name another. The run is cancelled when ctx
// is, and by default when the parent ends. A workflow reads no folder, so the options cannot have a Workspace.
func StartChild(ctx workflow.Context, skill Skill, options RunOptions) (*Child, error) {
	if options.Workspace != "" {
		return nil, refusal{errors.New("a child run cannot be given a folder as its workspace")}
	}
	input, err := options.Input(skill)
	err = cmp.Or(err, CheckNewID(options.ID))
	if err != nil {
		return nil, err
	}
	child := workflow.GetChildWorkflowOptions(ctx)
	child.WorkflowID = cmp.Or(options.ID, child.WorkflowID)
	child.StaticSummary = cmp.Or(child.StaticSummary, input.Summary())
	// A run that is terminated cannot end its commands or seal its journal.
	child.ParentClosePolicy = cmp.Or(child.ParentClosePolicy, enums.PARENT_CLOSE_POLICY_REQUEST_CANCEL)
	child.WaitForCancellation = true
	// A second run of an id would share the first one's blobs, events and idempotency keys.
	child.WorkflowIDReusePolicy = enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE
	child.RetryPolicy = nil
	future := workflow.ExecuteChildWorkflow(workflow.WithChildOptions(ctx, child), api.RunName, input)
	var started workflow.Execution
	if err := future.GetChildWorkflowExecution().Get(ctx, &started); err != nil {
		return nil, err
	}
	return &Child{started.ID, future}, nil
}

// Wait returns the run's final state. That the run failed or was cancelled is in the state, and is not an error.
func (c *Child) Wait(ctx workflow.Context) (state State, err error) {
	err = c.future.Get(ctx, &state)
	if _, ended := errors.AsType[*temporal.ChildWorkflowExecutionError](err); ended {
		return stateAfter(err), nil
	}
	return state, err
}

// Result waits for the run's answer. For a run that failed or was cancelled, the error is a *RunError.
func (c *Child) Result(ctx workflow.Context) (string, error) {
	final, err := c.Wait(ctx)
	if err != nil {
		return "", err
	}
	return answerOf(c.ID, final)
}
