package execute

import (
	"errors"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
)

// NeedsStartCheck reports whether this is the first history of a run or batch that neither our client nor a workflow has started.
func NeedsStartCheck(ctx workflow.Context) bool {
	info := workflow.GetInfo(ctx)
	_, isSubmitted := info.Memo.GetFields()[api.InputMemo]
	return !isSubmitted && info.ParentWorkflowExecution == nil && info.ContinuedExecutionRunID == "" && HasChange(ctx, "check-start")
}

// CheckStart asks the worker. After an error the workflow must end at once, since its blobs and events may be those of another.
func CheckStart(ctx workflow.Context, check api.StartCheck) (verdict api.StartVerdict, err error) {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	err = workflow.ExecuteLocalActivity(Local(ctx, "check the id and the input"), api.CheckStartName, check).Get(ctx, &verdict)
	if err != nil || !verdict.IsDuplicate {
		return verdict, PlainError(err)
	}
	why := api.IDTaken(workflow.GetInfo(ctx).WorkflowExecution.ID)
	return verdict, Refuse(ctx, api.DuplicateStatus, temporal.NewNonRetryableApplicationError(why, api.DuplicateType, nil))
}

// Refuse lists a workflow that will not start under a status, and returns the error that it is to end with.
func Refuse(ctx workflow.Context, status string, why error) error {
	if err := workflow.UpsertTypedSearchAttributes(ctx, api.StatusAttribute.ValueSet(status)); err != nil {
		return errors.Join(why, err)
	}
	return why
}
