package run

import (
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
)

// A scope is the span of a task or of a skill's tool. A task is known only from the requests made within it,
// since backtracking and errors leave one without an event. So it ends when no step lies within it any more.

// enterScope returns the key of the scope that a new step lies in, having opened its task's if need be. The task may be nil.
func (t *spans) enterScope(ctx workflow.Context, task *effect.Task) string {
	if task == nil {
		return api.RunKey
	}
	if !t.hasScope(task.ID) {
		t.scopes = append(t.scopes, api.Span{
			Kind:   api.TaskSpan,
			Key:    task.ID,
			Parent: t.innermostOf(task.Outer),
			Name:   task.Goal,
			Place:  task.Place,
			Branch: task.Branch,
			Since:  workflow.Now(ctx),
		})
	}
	return t.innermostOf(task.ID)
}

func (t *spans) hasScope(key string) bool {
	return slices.ContainsFunc(t.scopes, func(scope api.Span) bool { return scope.Key == key })
}

// innermostOf returns the tool that a task is calling, or else the task. A retry may start inside a task that it has not seen.
func (t *spans) innermostOf(task string) string {
	if !t.hasScope(task) {
		return api.RunKey
	}
	for _, scope := range t.scopes {
		if scope.Kind == api.SkillToolSpan && scope.Parent == task {
			return scope.Key
		}
	}
	return task
}

// newestScope returns the index of a branch's newest scope of a kind, or -1.
func (t *spans) newestScope(branch string, kind api.SpanKind) int {
	for i, scope := range slices.Backward(t.scopes) {
		if scope.Branch == branch && scope.Kind == kind {
			return i
		}
	}
	return -1
}

// followSkillTool opens or closes a scope, if an event of the engine is about a tool that the skill defines.
func (t *spans) followSkillTool(ctx workflow.Context, e event.Event) {
	switch {
	case e.Type != event.ToolCall:
	case e.ToolState == event.ToolStarting:
		t.openSkillTool(ctx, e)
	default:
		t.closeSkillTool(ctx, e)
	}
}

func (t *spans) openSkillTool(ctx workflow.Context, e event.Event) {
	scope := api.Span{
		Kind:   api.SkillToolSpan,
		Key:    fmt.Sprint("event-", e.Seq),
		Name:   e.ToolName,
		Branch: e.Branch,
		Since:  workflow.Now(ctx),
		Input:  string(e.ToolArgs),
	}
	if caller := t.newestScope(e.Branch, api.TaskSpan); caller >= 0 {
		scope.Parent = t.scopes[caller].Key
	}
	t.scopes = append(t.scopes, scope)
}

// closeSkillTool also closes the scopes that the branch opened within the tool.
func (t *spans) closeSkillTool(ctx workflow.Context, e event.Event) {
	at := t.newestScope(e.Branch, api.SkillToolSpan)
	if at < 0 {
		return
	}
	tool := &t.scopes[at]
	tool.Output = string(e.ToolResult)
	tool.Error = e.ToolError
	if e.ToolState == event.ToolFailed {
		tool.ErrorType = api.ToolErrorType
	}
	isWithin := map[string]bool{}
	for _, scope := range t.scopes[at:] {
		isWithin[scope.Key] = scope.Branch == e.Branch
	}
	t.closeScopes(ctx, func(scope api.Span) bool { return isWithin[scope.Key] })
}

// closeUnused closes the scopes that no step lies in, once the requests that are queued now have shown that they lie elsewhere.
func (t *spans) closeUnused(ctx workflow.Context, all *steps, queued int) {
	inUse := map[string]bool{}
	for _, s := range all.open {
		inUse[s.Scope] = true
	}
	for _, s := range all.finished {
		inUse[s.Scope] = true
	}
	for _, scope := range slices.Backward(t.scopes) {
		inUse[scope.Parent] = inUse[scope.Parent] || inUse[scope.Key]
	}
	for i := range t.scopes {
		scope := &t.scopes[i]
		if inUse[scope.Key] {
			scope.IdleSince = time.Time{}
			scope.AwaitsStep = 0
		} else if scope.IdleSince.IsZero() {
			scope.IdleSince = workflow.Now(ctx)
			scope.AwaitsStep = all.started + queued
		}
	}
	t.closeScopes(ctx, func(scope api.Span) bool { return !inUse[scope.Key] && all.started >= scope.AwaitsStep })
}

func (t *spans) closeScopes(ctx workflow.Context, isOver func(api.Span) bool) {
	for _, scope := range t.scopes {
		if isOver(scope) {
			t.end(ctx, scope)
		}
	}
	t.scopes = slices.DeleteFunc(t.scopes, isOver)
}
