package workflows

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/journal"
)

// This file turns what a run does into spans. Those that are open are kept whether or not this worker has an Observer, since the next may.

func (r *run) observed(ctx workflow.Context) Observed {
	info := workflow.GetInfo(ctx)
	return Observed{ID: info.WorkflowExecution.ID, Skill: r.input.Skill.Name, Job: r.input.Job, FirstHistory: info.FirstRunID, Caller: r.input.Caller}
}

func (r *run) isObserved(ctx workflow.Context) bool {
	return r.worker.Observer != nil && !workflow.IsReplaying(ctx)
}

func (r *run) beginSpan(ctx workflow.Context, span Span) {
	if r.isObserved(ctx) {
		r.worker.Observer.Began(r.observed(ctx), span)
	}
}

func (r *run) endSpan(ctx workflow.Context, span Span) {
	if r.isObserved(ctx) {
		span.Until = cmp.Or(span.IdleSince, workflow.Now(ctx))
		r.worker.Observer.Ended(r.observed(ctx), span)
	}
}

func (r *run) traceparent(ctx workflow.Context, span string) string {
	if r.worker.Observer == nil {
		return ""
	}
	return r.worker.Observer.Traceparent(r.observed(ctx), span)
}

func (r *run) observeStart(ctx workflow.Context) {
	if info := workflow.GetInfo(ctx); info.ContinuedExecutionRunID == "" {
		r.Began = info.WorkflowStartTime
		r.beginSpan(ctx, Span{Kind: RunSpan})
		r.log(ctx, "run started")
	}
}

func (r *run) observeEnd(ctx workflow.Context) {
	r.closeScopes(ctx, func(Span) bool { return true })
	span := Span{Kind: RunSpan, Since: cmp.Or(r.Began, workflow.GetInfo(ctx).WorkflowStartTime), Outcome: string(r.state.Status), Error: r.state.Error, Usage: r.Usage}
	if r.state.Answer != nil {
		span.Output = *r.state.Answer
	}
	if r.state.Status == event.Failed {
		span.ErrorType = FailureType
	}
	r.endSpan(ctx, span)
	r.log(ctx, "run "+span.Outcome)
}

// log writes a line to the worker's log, to which Temporal adds the run's id. It holds no text of users or models.
func (r *run) log(ctx workflow.Context, message string) {
	fields := []any{"skill", r.input.Skill.Name, "steps", r.Steps, "tokens", r.Usage.TotalTokens}
	if trace := r.traceparent(ctx, RunKey); trace != "" {
		fields = append(fields, "traceparent", trace)
	}
	workflow.GetLogger(ctx).Info(message, fields...)
}

func (s *openStep) key() string { return fmt.Sprint("step-", s.Number) }

func (r *run) observeStep(ctx workflow.Context, step *openStep, entry journal.Entry, err error) {
	if !r.isObserved(ctx) {
		return
	}
	span := Span{
		Kind: StepSpan, Key: step.key(), Parent: step.Scope, Place: entry.Place, Branch: step.Branch, Since: cmp.Or(step.Since, workflow.Now(ctx)),
		Step: step.Number, Entry: entry, Waited: step.Waited, Outcome: "ok", Output: string(entry.Result.Value),
	}
	if step.ask.Tool != nil {
		span.Name = step.ask.Tool.Name
		span.Input = string(step.arguments)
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
	r.endSpan(ctx, span)
}

// observeRequest ends the span of a step's request, which without a decision was withdrawn.
func (r *run) observeRequest(ctx workflow.Context, step *openStep) {
	request := step.Request
	span := Span{
		Kind: RequestSpan, Key: request.ID, Parent: step.key(), Name: string(request.Kind), Branch: step.Branch, Since: request.Since,
		Input: cmp.Or(request.Command, request.Prompt), Output: step.Reply,
	}
	switch {
	case step.Decision == nil:
		span.Outcome = "withdrawn"
	case step.Decision.TimedOut:
		span.Outcome = "timed_out"
	case step.Decision.Granted:
		span.Outcome = "granted"
	default:
		span.Outcome = "denied"
	}
	step.Waited += workflow.Now(ctx).Sub(request.Since)
	r.endSpan(ctx, span)
}

// A scope is the span of a task or of a skill's tool. A task is known only from the requests made within it,
// since backtracking and errors leave one without a word. So it ends when no step lies within it any more.

// enterScope returns the key of the scope that a new step lies in, having opened its task's if need be.
func (r *run) enterScope(ctx workflow.Context, ask *activities.Ask) string {
	task := ask.Task
	if task == nil {
		return RunKey
	}
	if !r.hasScope(task.ID) {
		r.Scopes = append(r.Scopes, Span{
			Kind: TaskSpan, Key: task.ID, Parent: r.innermostOf(task.Outer), Name: task.Goal, Place: task.Place, Branch: task.Branch, Since: workflow.Now(ctx),
		})
	}
	return r.innermostOf(task.ID)
}

func (r *run) hasScope(key string) bool {
	return slices.ContainsFunc(r.Scopes, func(scope Span) bool { return scope.Key == key })
}

// innermostOf returns the tool that a task is calling, or else the task. A retry may start inside a task that it has not seen.
func (r *run) innermostOf(task string) string {
	if !r.hasScope(task) {
		return RunKey
	}
	for _, scope := range r.Scopes {
		if scope.Kind == SkillToolSpan && scope.Parent == task {
			return scope.Key
		}
	}
	return task
}

// followSkillTool opens or closes a scope at an event of a tool that the skill defines.
func (r *run) followSkillTool(ctx workflow.Context, e event.Event) {
	newest := func(kind SpanKind) int {
		for i, scope := range slices.Backward(r.Scopes) {
			if scope.Branch == e.Branch && scope.Kind == kind {
				return i
			}
		}
		return -1
	}
	if e.ToolState == event.ToolStarting {
		scope := Span{Kind: SkillToolSpan, Key: fmt.Sprint("event-", r.Seq), Name: e.ToolName, Branch: e.Branch, Since: workflow.Now(ctx), Input: string(e.ToolArgs)}
		if caller := newest(TaskSpan); caller >= 0 {
			scope.Parent = r.Scopes[caller].Key
		}
		r.Scopes = append(r.Scopes, scope)
	} else if at := newest(SkillToolSpan); at >= 0 {
		tool := &r.Scopes[at]
		tool.Output = string(e.ToolResult)
		tool.Error = e.ToolError
		if e.ToolState == event.ToolFailed {
			tool.ErrorType = string(effect.ToolKind)
		}
		later := map[string]bool{}
		for _, scope := range r.Scopes[at:] {
			later[scope.Key] = scope.Branch == e.Branch
		}
		r.closeScopes(ctx, func(scope Span) bool { return later[scope.Key] })
	}
}

// leaveScopes closes those that no step lies in, once the requests that are queued now have shown that they lie elsewhere.
func (r *run) leaveScopes(ctx workflow.Context, queued int) {
	inUse := map[string]bool{}
	for _, step := range r.Open {
		inUse[step.Scope] = true
	}
	for _, step := range r.Finished {
		inUse[step.Scope] = true
	}
	for _, scope := range slices.Backward(r.Scopes) {
		inUse[scope.Parent] = inUse[scope.Parent] || inUse[scope.Key]
	}
	for i := range r.Scopes {
		if scope := &r.Scopes[i]; inUse[scope.Key] {
			scope.IdleSince = time.Time{}
			scope.AwaitsStep = 0
		} else if scope.IdleSince.IsZero() {
			scope.IdleSince = workflow.Now(ctx)
			scope.AwaitsStep = r.Started + queued
		}
	}
	r.closeScopes(ctx, func(scope Span) bool { return !inUse[scope.Key] && r.Started >= scope.AwaitsStep })
}

func (r *run) closeScopes(ctx workflow.Context, isOver func(Span) bool) {
	r.Scopes = slices.DeleteFunc(r.Scopes, func(scope Span) bool {
		if !isOver(scope) {
			return false
		}
		r.endSpan(ctx, scope)
		return true
	})
}
