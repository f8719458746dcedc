// Package schedules talks to Temporal's scheduler, and makes up for where it loses a request or fires for the wrong time.
package schedules

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"iter"
	mathrand "math/rand/v2"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	schedulepb "go.temporal.io/api/schedule/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// Remote is a schedule in Temporal. The SDK's handle will not do: it updates without a conflict token, and drops what it has no field for.
type Remote struct {
	Service   workflowservice.WorkflowServiceClient
	Namespace string
	Name      string
	// Identity names the client in Temporal's records.
	Identity string
}

// In returns the schedule of a name, for a client that was dialled with these options.
func In(temporal client.Client, options client.Options, name string) Remote {
	return Remote{Service: temporal.WorkflowService(), Namespace: options.Namespace, Name: name, Identity: cmp.Or(options.Identity, "durableclause")}
}

// Description is a schedule as it stands, with its latest actions.
type Description = workflowservice.DescribeScheduleResponse

// MostAttempts bounds the tries of a change that others keep getting ahead of.
const MostAttempts = 20

// ErrBusy says that they did so each time.
var ErrBusy = errors.New("others keep changing the schedule; try again")

// Backoff waits a random moment, so that those who met do not meet again.
func Backoff(ctx context.Context, attempt int) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(mathrand.N(time.Duration(attempt+1) * 50 * time.Millisecond)):
		return nil
	}
}

// call gives a request the deadline and the retries that the SDK gives its own.
func call[T any](ctx context.Context, send func(context.Context) (T, error)) (T, error) {
	const timeout = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for attempt := 0; ; attempt++ {
		response, err := send(ctx)
		switch err.(type) { //nolint:errorlint // The client returns these unwrapped.
		case *serviceerror.Unavailable, *serviceerror.ResourceExhausted, *serviceerror.WorkflowNotReady:
			if Backoff(ctx, attempt) == nil {
				continue
			}
		}
		return response, err
	}
}

// Describe answers once the scheduler has taken in all that was sent to it before.
func (r Remote) Describe(ctx context.Context) (*Description, error) {
	return call(ctx, func(ctx context.Context) (*Description, error) {
		return r.Service.DescribeSchedule(ctx, &workflowservice.DescribeScheduleRequest{Namespace: r.Namespace, ScheduleId: r.Name})
	})
}

// Offer sends a description's schedule, to replace the stored one if that has not changed since it was described.
// Temporal does not always say if it has, so only a later Describe tells whether the offer was taken.
func (r Remote) Offer(ctx context.Context, edited *Description) error {
	request := &workflowservice.UpdateScheduleRequest{
		Namespace:     r.Namespace,
		ScheduleId:    r.Name,
		Schedule:      edited.GetSchedule(),
		ConflictToken: edited.GetConflictToken(),
		Identity:      r.Identity,
		RequestId:     rand.Text(),
	}
	_, err := call(ctx, func(ctx context.Context) (*workflowservice.UpdateScheduleResponse, error) {
		return r.Service.UpdateSchedule(ctx, request)
	})
	if _, isConflict := errors.AsType[*serviceerror.FailedPrecondition](err); isConflict {
		return nil
	}
	return err
}

// MatchingTimes returns up to 1,000 of the times that Temporal fires for, after one time and up to another.
func (r Remote) MatchingTimes(ctx context.Context, after, until time.Time) ([]time.Time, error) {
	listed, err := call(ctx, func(ctx context.Context) (*workflowservice.ListScheduleMatchingTimesResponse, error) {
		return r.Service.ListScheduleMatchingTimes(ctx, &workflowservice.ListScheduleMatchingTimesRequest{
			Namespace: r.Namespace, ScheduleId: r.Name, StartTime: timestamppb.New(after), EndTime: timestamppb.New(until),
		})
	})
	return asTimes(listed.GetStartTime()), err
}

// asTimes converts a list of Temporal's.
func asTimes(stamps []*timestamppb.Timestamp) []time.Time {
	times := make([]time.Time, len(stamps))
	for i, stamp := range stamps {
		times[i] = stamp.AsTime()
	}
	return times
}

// Patch pauses, resumes, triggers or backfills. Of the patches that reach the scheduler together it heeds only the last,
// so one that was passed over is sent again.
func (r Remote) Patch(ctx context.Context, patch *schedulepb.SchedulePatch) error {
	for attempt := range MostAttempts {
		id := rand.Text()
		request := &workflowservice.PatchScheduleRequest{Namespace: r.Namespace, ScheduleId: r.Name, Patch: patch, Identity: r.Identity + " " + id, RequestId: id}
		_, err := call(ctx, func(ctx context.Context) (*workflowservice.PatchScheduleResponse, error) {
			return r.Service.PatchSchedule(ctx, request)
		})
		if err != nil {
			return err
		}
		if _, err := r.Describe(ctx); err != nil {
			return err
		}
		passedOver, err := r.wasPassedOver(ctx, request.GetIdentity())
		if err != nil || !passedOver {
			return err
		}
		if err := Backoff(ctx, attempt); err != nil {
			return err
		}
	}
	return ErrBusy
}

// wasPassedOver reports whether another patch followed the sender's before the scheduler woke.
func (r Remote) wasPassedOver(ctx context.Context, sender string) (bool, error) {
	isFollowed := false
	for event, err := range r.history(ctx) {
		switch {
		case errors.Is(err, errNoHistory):
			return false, nil
		case err != nil:
			return false, err
		case event.GetEventType() == enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED:
			isFollowed = false
		case patchIn(event) == nil:
		case event.GetWorkflowExecutionSignaledEventAttributes().GetIdentity() == sender:
			return isFollowed, nil
		default:
			isFollowed = true
		}
	}
	return false, nil
}

// SchedulerPrefix starts the id of the workflow in which Temporal keeps a schedule.
const SchedulerPrefix = "temporal-sys-scheduler:"

// errNoHistory is for a scheduler that is not a workflow, which heeds every patch, or one whose history is not ours to read.
var errNoHistory = errors.New("the scheduler has no history to read")

// history returns the events of Temporal's workflow for the schedule, newest first.
func (r Remote) history(ctx context.Context) iter.Seq2[*historypb.HistoryEvent, error] {
	const pageSize = 50
	return func(yield func(*historypb.HistoryEvent, error) bool) {
		request := &workflowservice.GetWorkflowExecutionHistoryReverseRequest{
			Namespace: r.Namespace, Execution: &commonpb.WorkflowExecution{WorkflowId: SchedulerPrefix + r.Name}, MaximumPageSize: pageSize,
		}
		for {
			page, err := call(ctx, func(ctx context.Context) (*workflowservice.GetWorkflowExecutionHistoryReverseResponse, error) {
				return r.Service.GetWorkflowExecutionHistoryReverse(ctx, request)
			})
			switch err.(type) { //nolint:errorlint // The client returns these unwrapped.
			case *serviceerror.NotFound, *serviceerror.PermissionDenied, *serviceerror.Unimplemented, *serviceerror.InvalidArgument:
				err = errNoHistory
			}
			if err != nil {
				yield(nil, err)
				return
			}
			var earlierRun string
			for _, event := range page.GetHistory().GetEvents() {
				if !yield(event, nil) {
					return
				}
				earlierRun = event.GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId()
			}
			request.NextPageToken = page.GetNextPageToken()
			switch {
			case earlierRun != "":
				request.Execution.RunId = earlierRun
				request.NextPageToken = nil
			case len(request.GetNextPageToken()) == 0:
				return
			}
		}
	}
}

// patchIn returns nil for an event that is no patch.
func patchIn(event *historypb.HistoryEvent) *schedulepb.SchedulePatch {
	signal := event.GetWorkflowExecutionSignaledEventAttributes()
	patch := &schedulepb.SchedulePatch{}
	if signal.GetSignalName() != "patch" || converter.GetDefaultDataConverter().FromPayloads(signal.GetInput(), patch) != nil {
		return nil
	}
	return patch
}

// Trigger fires the schedule for a time, whose whole seconds name the run.
func (r Remote) Trigger(ctx context.Context, at time.Time, overlap enums.ScheduleOverlapPolicy) error {
	marked := at.Truncate(time.Millisecond).Add(time.Microsecond)
	return r.Patch(ctx, &schedulepb.SchedulePatch{
		TriggerImmediately: &schedulepb.TriggerImmediatelyRequest{OverlapPolicy: overlap, ScheduledTime: timestamppb.New(marked)},
	})
}

// IsTrigger tells a trigger by its time. The schedule's own are in whole milliseconds, also with jitter.
func IsTrigger(action *schedulepb.ScheduleActionResult) bool {
	return time.Duration(action.GetScheduleTime().GetNanos())%time.Millisecond != 0
}
