package heartbeat

import (
	"context"
	"errors"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
)

// Start is Watch for the activity of ctx. Details, unless nil, gives what each heartbeat carries.
func Start[Details any](ctx context.Context, pacer *Pacer, details func() Details) (context.Context, *Attempt) {
	info := activity.GetInfo(ctx)
	return pacer.Watch(ctx, activityServer[Details]{ctx, details}, info.StartedTime, info.HeartbeatTimeout)
}

// activityServer asks the Temporal that an activity came from.
type activityServer[Details any] struct {
	activity context.Context
	details  func() Details
}

func (s activityServer[Details]) Heartbeat(ctx context.Context) error {
	client := activity.GetClient(s.activity)
	token := activity.GetInfo(s.activity).TaskToken
	if s.details == nil {
		return client.RecordActivityHeartbeat(ctx, token)
	}
	return client.RecordActivityHeartbeat(ctx, token, s.details())
}

func (s activityServer[Details]) Cancel() { activity.RecordHeartbeat(s.activity) }

func (s activityServer[Details]) HasEnded(ctx context.Context) bool {
	execution := activity.GetInfo(s.activity).WorkflowExecution
	described, err := activity.GetClient(s.activity).DescribeWorkflowExecution(ctx, execution.ID, execution.RunID)
	if err != nil {
		_, isDeleted := errors.AsType[*serviceerror.NotFound](err)
		return isDeleted
	}
	return described.GetWorkflowExecutionInfo().GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING
}
