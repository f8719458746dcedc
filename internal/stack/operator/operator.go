// Package operator fits the local stack's Temporal to what a person does with runs in its UI. It refuses a copy under a run's
// own id, and keeps a run that was ended from outside from being listed under the status that it had last.
package operator

import (
	"context"
	"errors"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"

	"github.com/durableclause/durableclause/api"
)

// Intercept is for Temporal's frontend.
func Intercept(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	switch request := request.(type) {
	case *workflowservice.StartWorkflowExecutionRequest:
		return startOnce(ctx, request, handle)
	case *workflowservice.ListWorkflowExecutionsRequest:
		request.Query = correctQuery(request.GetQuery())
	case *workflowservice.CountWorkflowExecutionsRequest:
		request.Query = correctQuery(request.GetQuery())
	}
	response, err := handle(ctx, request)
	switch response := response.(type) {
	case *workflowservice.ListWorkflowExecutionsResponse:
		for _, info := range response.GetExecutions() {
			correctStatus(info)
		}
	case *workflowservice.DescribeWorkflowExecutionResponse:
		correctStatus(response.GetWorkflowExecutionInfo())
	}
	return response, err
}

// startOnce gives a start that names no policy, as the UI's does not, the one that our client names.
func startOnce(ctx context.Context, request *workflowservice.StartWorkflowExecutionRequest, handle grpc.UnaryHandler) (any, error) {
	name := request.GetWorkflowType().GetName()
	hasPolicy := request.GetWorkflowIdReusePolicy() != enums.WORKFLOW_ID_REUSE_POLICY_UNSPECIFIED ||
		request.GetWorkflowIdConflictPolicy() != enums.WORKFLOW_ID_CONFLICT_POLICY_UNSPECIFIED
	if name != api.RunName && name != api.BatchName || hasPolicy {
		return handle(ctx, request)
	}
	request.WorkflowIdReusePolicy = enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE
	response, err := handle(ctx, request)
	if taken, ok := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err); ok {
		return nil, serviceerror.NewWorkflowExecutionAlreadyStarted(api.IDTaken(request.GetWorkflowId()), taken.StartRequestId, taken.RunId)
	}
	return response, err
}
