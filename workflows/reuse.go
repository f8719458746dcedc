package workflows

import (
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
)

// A retry that goes back over tool calls which succeeded takes their results when it asks for them again.
// The history records which ask was given one, so a history without that replays as it ran.

// reusable returns what the machine needs to match the run's next tool calls with earlier results.
func (r *run) reusable() activities.Reusable {
	in := activities.Reusable{List: r.Reusable, Workspace: r.Files.Workspace, SkillFiles: r.input.Skill.Files}
	if in.List == "" {
		return in
	}
	for _, step := range r.Open {
		if number := step.reusedResult(); number > 0 {
			in.Taken = append(in.Taken, number)
		}
	}
	for _, step := range r.Finished {
		if step.Reused > 0 {
			in.Taken = append(in.Taken, step.Reused)
		}
	}
	return in
}

// reusedResult returns the number of the earlier result that answers the step, or zero. A step that has asked a person goes on with that.
func (s *openStep) reusedResult() int {
	if s.ask == nil || s.ask.Reused == nil || s.Request != nil || s.Proposal != nil {
		return 0
	}
	return s.ask.Reused.Number
}

// reuseResult answers a tool call without making it.
func (r *run) reuseResult(ctx workflow.Context, step *openStep) (effect.Result, error) {
	match := step.ask.Reused
	text := fmt.Sprintf("Kept the result of step %d of run %s: %s", match.Step, match.Run, describeCall(step.ask.Tool))
	r.emitFor(ctx, step, event.Event{Type: event.Log, ToolName: step.ask.Tool.Name, Content: text})
	step.files.Workspace = match.Workspace
	return effect.Result{Value: match.Value}, nil
}

func describeCall(call *effect.ToolCall) string {
	spec, isBuiltIn := hosttool.Find(call.Name)
	in, err := spec.Bind(call)
	if !isBuiltIn || err != nil {
		return call.Name
	}
	return effect.Headline(in.String())
}
