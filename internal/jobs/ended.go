package jobs

import (
	"context"
	"errors"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
)

// EndChecker returns a function that reports whether a workflow has ended or is gone. It reads no payload, so it needs no key.
func EndChecker(temporal client.Client) func(ctx context.Context, id string) (bool, error) {
	return func(ctx context.Context, id string) (bool, error) {
		description, err := temporal.DescribeWorkflowExecution(ctx, id, "")
		if _, gone := errors.AsType[*serviceerror.NotFound](err); gone {
			return true, nil
		}
		if err != nil {
			return false, err
		}
		status := description.GetWorkflowExecutionInfo().GetStatus()
		return status != enums.WORKFLOW_EXECUTION_STATUS_RUNNING && status != enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW, nil
	}
}
