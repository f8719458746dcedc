package worker

import (
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// queryInterceptor marks the answers of runs and batches to queries, so that they are not stored.
type queryInterceptor struct {
	interceptor.WorkerInterceptorBase
}

func (*queryInterceptor) InterceptWorkflow(ctx workflow.Context, next interceptor.WorkflowInboundInterceptor) interceptor.WorkflowInboundInterceptor {
	// With the plugin, the worker also has a program's own workflows.
	if name := workflow.GetInfo(ctx).WorkflowType.Name; name != api.RunName && name != api.BatchName {
		return next
	}
	return &markedQueries{interceptor.WorkflowInboundInterceptorBase{Next: next}}
}

type markedQueries struct {
	interceptor.WorkflowInboundInterceptorBase
}

func (m *markedQueries) HandleQuery(ctx workflow.Context, query *interceptor.HandleQueryInput) (any, error) {
	answer, err := m.Next.HandleQuery(ctx, query)
	if err != nil {
		return nil, err
	}
	payload, err := converter.GetDefaultDataConverter().ToPayload(answer)
	if err != nil {
		return nil, err
	}
	blob.MarkQueryAnswer(payload)
	return converter.NewRawValue(payload), nil
}
