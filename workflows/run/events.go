package run

import (
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// eventLog numbers the run's events, and keeps them for the journal and for the next activity to publish.
type eventLog struct {
	// seq is the number last given to one, and fromEngine how many the engine has made since the last step.
	seq        int64
	fromEngine int
	// unsealed events are not in the stored journal yet, and unpublished ones have not been given to an activity.
	unsealed, unpublished []event.Event
	// unsureAt is the length of the history in the last task that markUnsure was called in.
	unsureAt int
}

func (l *eventLog) emit(ctx workflow.Context, e event.Event) event.Event {
	if e.Branch != "" {
		l.markUnsure(ctx)
	}
	l.seq++
	e.Seq = l.seq
	e.Run = workflow.GetInfo(ctx).WorkflowExecution.ID
	e.Time = workflow.Now(ctx).UTC()
	l.unsealed = append(l.unsealed, e)
	l.unpublished = append(l.unpublished, e)
	return e
}

func (l *eventLog) emitFor(ctx workflow.Context, s *step, e event.Event) {
	e.Step = s.Number
	e.Branch = s.Branch
	l.emit(ctx, e)
}

func (l *eventLog) emitFromEngine(ctx workflow.Context, e engine.Event) event.Event {
	l.fromEngine++
	return l.emit(ctx, api.EventOf(e))
}

// markUnsure notes that this workflow task would go otherwise if it were lost and done again: it would read another time,
// or find that more branches have their results. The history's length tells one task from the next.
func (l *eventLog) markUnsure(ctx workflow.Context) {
	l.unsureAt = workflow.GetInfo(ctx).GetCurrentHistoryLength()
}

// takePending returns the events for an activity to publish.
func (l *eventLog) takePending() api.PendingEvents {
	events := api.PackEvents(l.unpublished)
	l.unpublished = nil
	return events
}

// takeForLocal is takePending for a local activity, which runs before Temporal has recorded its task.
// Events that may yet turn out otherwise are left for the publisher to fetch.
func (l *eventLog) takeForLocal(ctx workflow.Context) api.PendingEvents {
	events := l.takePending()
	if len(events) > 0 && l.unsureAt == workflow.GetInfo(ctx).GetCurrentHistoryLength() {
		return api.PendingEvents{events[len(events)-1].Reminder()}
	}
	return events
}

// publish sends the pending events on their own, before the run waits with no new activity. It
// runs even if there are none, so that what a skill prints has no bearing on its history.
func (l *eventLog) publish(ctx workflow.Context) error {
	_, err := publishLocally(ctx, api.Step{Events: l.takeForLocal(ctx)})
	return err
}

// publishFor is publish for a step that has no other activity, so that a replay can check its request.
func (l *eventLog) publishFor(ctx workflow.Context, s *step) error {
	outcome, err := publishLocally(ctx, s.activityInput(l.takeForLocal(ctx)))
	if err == nil {
		s.expect(outcome)
	}
	return err
}

func publishLocally(ctx workflow.Context, in api.Step) (outcome api.StepOutcome, err error) {
	err = workflow.ExecuteLocalActivity(execute.Local(ctx, "publish events"), api.PublishName, in).Get(ctx, &outcome)
	return outcome, err
}

// yieldWorkflowTask publishes through an ordinary activity. That ends the workflow
// task, so that a run which only computes or uses files can be heard from and cancelled.
func (l *eventLog) yieldWorkflowTask(ctx workflow.Context) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:             "still working",
		StartToCloseTimeout: execute.QuickHeartbeat,
		RetryPolicy:         execute.UntilItWorks(),
	})
	return workflow.ExecuteActivity(ctx, api.PublishName, api.Step{Events: l.takePending()}).Get(ctx, nil)
}
