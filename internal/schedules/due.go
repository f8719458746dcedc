package schedules

import (
	"context"
	"errors"
	"slices"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	schedulepb "go.temporal.io/api/schedule/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/calendar"
)

// usualWait is how long a firing may wait for a worker before that counts as an outage.
const usualWait = 5 * time.Second

// firing is one that Temporal has started, and that has no run yet.
type firing struct {
	api.Occasion
	remote      Remote
	description *Description
	times       *calendar.Times
	now         time.Time
	// action and previous are Temporal's records of it and of the one before. They are nil if it has forgotten them.
	action, previous *schedulepb.ScheduleActionResult
}

// Confirm decides whether a firing gets a run. After an outage Temporal fires for the oldest missed time, and skips the others.
// That firing is left out, and the schedule is triggered for the latest, which starts as soon as the first has ended.
func (r Remote) Confirm(ctx context.Context, occasion api.Occasion, now time.Time) (api.Confirmation, error) {
	description, err := r.Describe(ctx)
	if _, isGone := errors.AsType[*serviceerror.NotFound](err); isGone {
		return api.Confirmation{LeftOut: "the schedule was deleted"}, nil
	}
	if err != nil {
		return api.Confirmation{}, err
	}
	spec := description.GetSchedule().GetSpec()
	times, err := calendar.Of(spec)
	if err != nil {
		// This worker does not know the zone, and trying again would only hold the schedule up.
		return api.Confirmation{TimeZone: occasion.TimeZone}, nil //nolint:nilerr // The firing goes ahead as Temporal made it.
	}
	f := firing{Occasion: occasion, remote: r, description: description, times: times, now: now}
	var before *schedulepb.ScheduleActionResult
	for _, action := range description.GetInfo().GetRecentActions() {
		if f.runOf(action) == occasion.ID {
			f.action = action
			f.previous = before
		}
		before = action
	}
	leftOut, err := f.whyLeftOut(ctx)
	return api.Confirmation{LeftOut: leftOut, TimeZone: spec.GetTimezoneName()}, err
}

func (f firing) runOf(action *schedulepb.ScheduleActionResult) string {
	return api.FiredID(f.Schedule, action.GetStartWorkflowResult().GetWorkflowId())
}

func (f firing) whyLeftOut(ctx context.Context) (string, error) {
	isSurplus := f.times.IsSurplus(f.Time)
	// Any other time that the schedule does not have is that of an older trigger, or from before an edit.
	if IsTrigger(f.action) || !isSurplus && !f.times.Has(f.Time) {
		return "", nil
	}
	// Even a surplus firing triggers the latest, since Temporal has skipped the later times for it.
	reason, err := f.skipIfLate(ctx)
	if err != nil || reason != "" || !isSurplus {
		return reason, err
	}
	if stopped, err := f.stoppedPrevious(ctx); stopped || err != nil {
		return "", err
	}
	return "it is not one of the schedule's times, but comes of a change of the clocks", nil
}

// skipIfLate returns why the firing is too late for a run, if it is.
func (f firing) skipIfLate(ctx context.Context) (string, error) {
	latest := f.latestDue()
	isOvertaken := latest.After(f.Time)
	isTooOld, err := f.isTooOld(ctx, latest)
	if err != nil || !isOvertaken && !isTooOld {
		return "", err
	}
	if asked, err := f.isBackfill(ctx, latest); asked || err != nil {
		return "", err
	}
	switch {
	case isTooOld:
		return "no worker took it within the catch-up window", nil
	case f.description.GetSchedule().GetState().GetPaused():
		return "it is late, and the schedule is paused", nil
	}
	return "the later time " + latest.UTC().Format(time.RFC3339) + " fires in its place", f.triggerLatest(ctx, latest)
}

func (f firing) policy() enums.ScheduleOverlapPolicy {
	return f.description.GetSchedule().GetPolicies().GetOverlapPolicy()
}

// latestDue is the firing's own time under a policy that gives every time a run.
func (f firing) latestDue() time.Time {
	if f.policy() == enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ALL || f.policy() == enums.SCHEDULE_OVERLAP_POLICY_ALLOW_ALL {
		return f.Time
	}
	if later, found := f.times.Latest(f.Time, f.now); found {
		return later
	}
	return f.Time
}

// isTooOld holds the catch-up window over the wait for a worker, which Temporal does not count. The wait for an open run does not count here either.
func (f firing) isTooOld(ctx context.Context, due time.Time) (bool, error) {
	schedule := f.description.GetSchedule()
	window := schedule.GetPolicies().GetCatchupWindow()
	if window == nil || f.now.Sub(due) <= window.AsDuration()+schedule.GetSpec().GetJitter().AsDuration() {
		return false, nil
	}
	if f.now.Sub(f.Started) > usualWait {
		return true, nil
	}
	return f.waitedForLeftOut(ctx)
}

// waitedForLeftOut reports whether the firing was queued behind one that got no run.
func (f firing) waitedForLeftOut(ctx context.Context) (bool, error) {
	if f.previous == nil {
		return false, nil
	}
	previous, err := f.remote.workflow(ctx, f.previous.GetStartWorkflowResult().GetWorkflowId())
	if err != nil || previous.GetCloseTime().AsTime().Before(f.Time) {
		return false, err
	}
	run, err := f.remote.workflow(ctx, f.runOf(f.previous))
	return run == nil, err
}

// stoppedPrevious reports whether the overlap policy has ended a run for this firing, which must then take its place.
func (f firing) stoppedPrevious(ctx context.Context) (bool, error) {
	status := f.previous.GetStartWorkflowStatus()
	wasCancelled := f.policy() == enums.SCHEDULE_OVERLAP_POLICY_CANCEL_OTHER && status == enums.WORKFLOW_EXECUTION_STATUS_CANCELED
	wasTerminated := f.policy() == enums.SCHEDULE_OVERLAP_POLICY_TERMINATE_OTHER && status == enums.WORKFLOW_EXECUTION_STATUS_TERMINATED
	if !wasCancelled && !wasTerminated {
		return false, nil
	}
	previous, err := f.remote.workflow(ctx, f.previous.GetStartWorkflowResult().GetWorkflowId())
	return previous.GetCloseTime().AsTime().After(f.Time), err
}

// isBackfill reports whether someone has asked for the firing's time. Temporal does not tell a workflow that.
func (f firing) isBackfill(ctx context.Context, latest time.Time) (bool, error) {
	jitter := f.description.GetSchedule().GetSpec().GetJitter().AsDuration()
	covers := func(period api.Period) bool {
		return !f.Time.Before(period.Start.Add(-jitter)) && !f.Time.After(period.End)
	}
	if f.Time.Before(f.description.GetInfo().GetCreateTime().AsTime()) || slices.ContainsFunc(f.Backfills, covers) {
		return true, nil
	}
	// One from the Temporal UI or the temporal command is only in the scheduler's history.
	for event, err := range f.remote.history(ctx) {
		if errors.Is(err, errNoHistory) {
			return f.looksLikeBackfill(ctx, latest)
		}
		if err != nil || event.GetEventTime().AsTime().Before(f.Time) {
			return false, err
		}
		for _, request := range patchIn(event).GetBackfillRequest() {
			isEarlier := event.GetEventTime().AsTime().Before(f.Started)
			if isEarlier && covers(api.Period{Start: request.GetStartTime().AsTime(), End: request.GetEndTime().AsTime()}) {
				return true, nil
			}
		}
	}
	return false, nil
}

// looksLikeBackfill knows that by itself a schedule fires neither while paused nor out of order.
func (f firing) looksLikeBackfill(ctx context.Context, latest time.Time) (bool, error) {
	if f.description.GetSchedule().GetState().GetPaused() {
		return true, nil
	}
	later, err := f.remote.workflow(ctx, api.FiringID(f.Schedule, latest))
	return later != nil && latest.After(f.Time), err
}

// triggerLatest queues a firing for the latest time, unless the one before has done so.
func (f firing) triggerLatest(ctx context.Context, latest time.Time) error {
	if f.description.GetInfo().GetBufferSize() > 0 {
		if isQueued, err := f.waitedForLeftOut(ctx); isQueued || err != nil {
			return err
		}
	}
	return f.remote.Trigger(ctx, latest, enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ALL)
}

// workflow returns nil if there is none of that id.
func (r Remote) workflow(ctx context.Context, id string) (*workflowpb.WorkflowExecutionInfo, error) {
	described, err := call(ctx, func(ctx context.Context) (*workflowservice.DescribeWorkflowExecutionResponse, error) {
		return r.Service.DescribeWorkflowExecution(ctx, &workflowservice.DescribeWorkflowExecutionRequest{
			Namespace: r.Namespace, Execution: &commonpb.WorkflowExecution{WorkflowId: id},
		})
	})
	if _, isGone := errors.AsType[*serviceerror.NotFound](err); isGone {
		return nil, nil
	}
	return described.GetWorkflowExecutionInfo(), err
}
