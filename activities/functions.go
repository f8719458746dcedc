package activities

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/tool"
)

// This file runs Go tools: the worker's own, and by referral those that other programs serve.

func (t *Toolbox) function(name string) (tool.Tool, bool) {
	at := slices.IndexFunc(t.functions, func(function tool.Tool) bool { return function.Name() == name })
	if at < 0 {
		return tool.Tool{}, false
	}
	return t.functions[at], true
}

func (t *Toolbox) goToolNames() []string {
	names := slices.Clone(t.settings.Served)
	for _, function := range t.functions {
		names = append(names, function.Name())
	}
	return names
}

// DescribeFunctions describes the worker's own Go tools.
func (t *Toolbox) DescribeFunctions() (descriptions []api.ToolDescription) {
	for _, function := range t.functions {
		description := t.describe(function.Spec())
		description.Schema = function.Schema()
		descriptions = append(descriptions, description)
	}
	return descriptions
}

func (t *Toolbox) isServedElsewhere(name string) bool {
	_, isOwn := t.function(name)
	return !isOwn && slices.Contains(t.settings.Served, name)
}

func servedSpec(name string) hosttool.Spec {
	return hosttool.Spec{HostTool: check.HostTool{Name: name, Capability: hosttool.Function}}
}

func (r *toolRun) refer() api.ToolOutcome {
	outcome := api.ToolOutcome{StepOutcome: r.Outcome(), Workspace: r.Workspace}
	r.in.Spec = servedSpec(r.Call.Name)
	if insists, err := r.applyRules(); err != nil {
		outcome.Refusal = err.Error()
	} else {
		outcome.Referral = &api.Referral{AlwaysAsk: insists}
	}
	return outcome
}

func (r *toolRun) callFunction(ctx context.Context, function tool.Tool) (json.RawMessage, error) {
	r.report(ctx, r.Step, event.Event{Type: event.ToolCall, ToolName: r.in.Name, ToolState: event.ToolRunning})
	call := tool.Call{Run: runID(ctx), Attempt: attemptNumber(ctx, r.Step), IdempotencyKey: r.IdempotencyKey}
	value, failure := function.Attempt(ctx, call, r.in.ArgsJSON())
	switch {
	case failure == nil:
		return value, nil
	case failure.Effect == tool.Fails:
		return nil, refusedError{failure}
	case failure.Effect == tool.Throws:
		return nil, lastingError{failure}
	}
	return nil, passingError{failure, failure.Delay}
}
