package workflows

import (
	"encoding/json"
	"fmt"
	"strings"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/event"
)

// shownResultLength is how much of a tool's arguments or result an event shows. The journal has all of it.
const shownResultLength = 256

// emit numbers an event, and keeps it for the journal and for the next activity to publish.
func (r *run) emit(ctx workflow.Context, e event.Event) {
	r.Seq++
	if e.Branch != "" {
		r.markUnsure(ctx)
	}
	e.Run = workflow.GetInfo(ctx).WorkflowExecution.ID
	e.Seq = r.Seq
	e.Time = workflow.Now(ctx).UTC()
	r.segment.Events = append(r.segment.Events, e)
	r.unpublished = append(r.unpublished, e)
}

func (r *run) emitFor(ctx workflow.Context, step *openStep, e event.Event) {
	e.Step = step.Number
	e.Branch = step.Branch
	r.emit(ctx, e)
}

func (r *run) relay(ctx workflow.Context, events []engine.Event) {
	r.Told += len(events)
	for _, e := range events {
		told := Translate(e)
		told.Branch = e.Branch
		r.emit(ctx, told)
		if told.Type == event.ToolCall {
			r.followSkillTool(ctx, told)
		}
	}
}

// Translate returns an event of the engine as a run reports it, still without its run, branch, time and number.
func Translate(e engine.Event) event.Event {
	switch {
	case e.Type == dml.ToolStarted:
		return event.Event{Type: event.ToolCall, ToolName: e.Tool, ToolState: event.ToolStarting, ToolArgs: shorten(e.Value)}
	case e.Type == dml.ToolFinished && e.Content != "":
		return event.Event{Type: event.ToolCall, ToolName: e.Tool, ToolState: event.ToolFailed, ToolError: clip(e.Content, shownResultLength)}
	case e.Type == dml.ToolFinished:
		return event.Event{Type: event.ToolCall, ToolName: e.Tool, ToolState: event.ToolCompleted, ToolResult: shorten(e.Value)}
	}
	return event.Event{Type: event.Type(e.Type), Content: e.Content, Path: e.Path, Mime: e.Mime, Compaction: e.Compaction}
}

// plainJSON undoes the escapes that a value gains on its way through Temporal, so that its start is the same either way.
var plainJSON = strings.NewReplacer(`\\`, `\\`, `\u0026`, "&", `\u003c`, "<", `\u003e`, ">", `\u2028`, "\u2028", `\u2029`, "\u2029")

// shorten turns a large JSON value into a string that holds its start.
func shorten(value json.RawMessage) json.RawMessage {
	text := plainJSON.Replace(string(value))
	if len(text) <= shownResultLength {
		return value
	}
	return jsonterm.Quote(clip(text, shownResultLength))
}

func clip(text string, characters int) string {
	if start := fmt.Sprintf("%.*s", characters, text); len(start) < len(text) {
		return start + "…"
	}
	return text
}

func (r *run) takeUnpublished() activities.Riders {
	events := activities.Pack(r.unpublished)
	r.unpublished = nil
	return events
}

// markUnsure notes that this workflow task would go otherwise if it were lost and done again: it would read another time,
// or find that more branches have their results. The history's length tells one task from the next.
func (r *run) markUnsure(ctx workflow.Context) {
	r.unsureAt = workflow.GetInfo(ctx).GetCurrentHistoryLength()
}

// takeForLocal is takeUnpublished for a local activity, which runs before Temporal has recorded its task.
// Events that may yet turn out otherwise are left for the publisher to fetch.
func (r *run) takeForLocal(ctx workflow.Context) activities.Riders {
	events := r.takeUnpublished()
	if len(events) > 0 && r.unsureAt == workflow.GetInfo(ctx).GetCurrentHistoryLength() {
		return activities.Riders{events[len(events)-1].Reminder()}
	}
	return events
}

// heading returns the start of the input of a step's activity.
func (r *run) heading(step *openStep) activities.Step {
	return activities.Step{Number: step.Number, Fingerprint: step.ask.Fingerprint, Events: r.takeUnpublished()}
}

// localHeading is heading for a local activity.
func (r *run) localHeading(ctx workflow.Context, step *openStep) activities.Step {
	return activities.Step{Number: step.Number, Fingerprint: step.ask.Fingerprint, Events: r.takeForLocal(ctx)}
}

// publish sends the waiting events on their own, before the run waits with no new activity. It
// runs even if there are none, so that what a skill prints has no bearing on its history.
func (r *run) publish(ctx workflow.Context, heading activities.Step) (echo activities.Echo, err error) {
	err = workflow.ExecuteLocalActivity(local(ctx, "publish events"), activities.PublishName, heading).Get(ctx, &echo)
	return echo, err
}

func (r *run) publishFor(ctx workflow.Context, step *openStep) error {
	echo, err := r.publish(ctx, r.localHeading(ctx, step))
	if err == nil {
		step.expect(echo)
	}
	return err
}

// breathe publishes through an ordinary activity. That ends the workflow task, so
// that a run which only computes or uses files can be heard from and cancelled.
func (r *run) breathe(ctx workflow.Context) error {
	options := workflow.ActivityOptions{Summary: "still working", StartToCloseTimeout: heartbeatTimeout, RetryPolicy: untilItWorks}
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), activities.PublishName, activities.Step{Events: r.takeUnpublished()}).Get(ctx, nil)
}
