package run

import (
	"cmp"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/journal"
)

// spans turns what a run does into spans for the worker's Observer.
type spans struct {
	input *api.Input
	// observer may be nil.
	observer Observer

	// began is when the first history started.
	began time.Time
	// scopes are the open spans of tasks and of the skill's tools, oldest first. They are kept
	// whether or not this worker has an Observer, since the next may.
	scopes []api.Span
}

func (t *spans) observed(ctx workflow.Context) Observed {
	info := workflow.GetInfo(ctx)
	return Observed{
		ID:           info.WorkflowExecution.ID,
		Skill:        t.input.Skill.Name,
		Job:          t.input.Job,
		FirstHistory: info.FirstRunID,
		Caller:       t.input.Caller,
	}
}

func (t *spans) isObserved(ctx workflow.Context) bool {
	return t.observer != nil && !workflow.IsReplaying(ctx)
}

func (t *spans) begin(ctx workflow.Context, span api.Span) {
	if t.isObserved(ctx) {
		t.observer.Began(t.observed(ctx), span)
	}
}

func (t *spans) end(ctx workflow.Context, span api.Span) {
	if t.isObserved(ctx) {
		span.Until = cmp.Or(span.IdleSince, workflow.Now(ctx))
		t.observer.Ended(t.observed(ctx), span)
	}
}

func (t *spans) traceparent(ctx workflow.Context, key string) string {
	if t.observer == nil {
		return ""
	}
	return t.observer.Traceparent(t.observed(ctx), key)
}

// beginRun does nothing after a rollover.
func (t *spans) beginRun(ctx workflow.Context) {
	if info := workflow.GetInfo(ctx); info.ContinuedExecutionRunID == "" {
		t.began = info.WorkflowStartTime
		t.begin(ctx, api.Span{Kind: api.RunSpan})
	}
}

func (t *spans) endRun(ctx workflow.Context, final api.State) {
	t.closeScopes(ctx, func(api.Span) bool { return true })
	span := api.Span{
		Kind:    api.RunSpan,
		Since:   cmp.Or(t.began, workflow.GetInfo(ctx).WorkflowStartTime),
		Outcome: string(final.Status),
		Error:   final.Error,
		Usage:   final.Usage,
	}
	if final.Answer != nil {
		span.Output = *final.Answer
	}
	if final.Status == event.Failed {
		span.ErrorType = api.FailureType
	}
	t.end(ctx, span)
}

func (t *spans) endStep(ctx workflow.Context, s *step, entry journal.Entry, err error) {
	if !t.isObserved(ctx) {
		return
	}
	span := api.Span{
		Kind:    api.StepSpan,
		Key:     s.spanKey(),
		Parent:  s.Scope,
		Place:   entry.Place,
		Branch:  s.Branch,
		Since:   cmp.Or(s.Since, workflow.Now(ctx)),
		Step:    s.Number,
		Entry:   entry,
		Waited:  s.Waited,
		Outcome: "ok",
		Output:  string(entry.Result.Value),
	}
	if s.spec.Tool != nil {
		span.Name = s.spec.Tool.Name
		span.Input = string(s.arguments)
	}
	switch {
	case err != nil:
		span.Outcome = "stopped"
	case entry.Result.Fault != nil:
		span.Outcome = "error"
		span.ErrorType = entry.Result.Fault.Kind
		span.Error = entry.Result.Fault.Message
	case entry.Result.Refusal != "":
		span.Outcome = "refused"
		span.Error = entry.Result.Refusal
	}
	t.end(ctx, span)
}

func (t *spans) beginRequest(ctx workflow.Context, request api.Request) {
	t.begin(ctx, api.Span{Kind: api.RequestSpan, Name: string(request.Kind)})
}

// endRequest ends the span of a step's request, which without a decision was withdrawn.
func (t *spans) endRequest(ctx workflow.Context, s *step) {
	span := api.Span{
		Kind:   api.RequestSpan,
		Key:    s.Request.ID,
		Parent: s.spanKey(),
		Name:   string(s.Request.Kind),
		Branch: s.Branch,
		Since:  s.Request.Since,
		Input:  cmp.Or(s.Request.Command, s.Request.Prompt),
		Output: s.Reply,
	}
	switch {
	case s.Decision == nil:
		span.Outcome = "withdrawn"
	case s.Decision.TimedOut:
		span.Outcome = "timed_out"
	case s.Decision.Granted:
		span.Outcome = "granted"
	default:
		span.Outcome = "denied"
	}
	t.end(ctx, span)
}
