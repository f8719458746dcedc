package dmltest

import (
	"context"
	"fmt"
	"strconv"

	"github.com/durableclause/durableclause/activities/tools"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/ordered"
	"github.com/durableclause/durableclause/journal"
	"github.com/durableclause/durableclause/tool"
	"github.com/durableclause/durableclause/workflows/toolcall"
)

func (p *play) callTool(ctx context.Context, request *effect.Request, files *journal.Files) (effect.Result, error) {
	spec := p.specOf(request.Tool)
	invocation, err := spec.Bind(request.Tool)
	if err != nil {
		return effect.Result{Refusal: err.Error()}, nil
	}
	if spec.Name == hosttool.AskUser {
		return p.reply(invocation.Question())
	}
	p.ToolCalls = append(p.ToolCalls, ToolCall{Name: spec.Name, Args: invocation.ArgsJSON(), Command: invocation.String()})
	call := &toolCall{
		play:   p,
		record: &p.ToolCalls[len(p.ToolCalls)-1],
		input: api.RunToolInput{
			Call:           *request.Tool,
			Policy:         p.input.Policy,
			Workspace:      files.Workspace,
			IdempotencyKey: api.IdempotencyKey(p.runID(), request.Branch, request.Index, request.Fingerprint()),
		},
	}
	call.tool, call.isMissing = p.toolOf(ctx, spec)
	return call.run(ctx, files)
}

func (p *play) reply(question string) (effect.Result, error) {
	p.Questions = append(p.Questions, question)
	if len(p.Questions) > len(p.world.Replies) {
		return effect.Result{}, fmt.Errorf("the World has no more Replies, and the question is %q", question)
	}
	return toolcall.Answered(api.Settlement{Granted: true}, p.world.Replies[len(p.Questions)-1]), nil
}

// specOf makes one up, to fit the call, for a tool that is known only by its result.
func (p *play) specOf(call *effect.ToolCall) hosttool.Spec {
	if spec, builtIn := hosttool.Find(call.Name); builtIn {
		return spec
	}
	if function, ok := p.toolbox.Function(call.Name); ok {
		return function.Spec()
	}
	var spec hosttool.Spec
	spec.Name = call.Name
	spec.Capability = hosttool.Function
	for i := range call.Positional {
		spec.Parameters = append(spec.Parameters, strconv.Itoa(i+1))
	}
	spec.Parameters = append(spec.Parameters, ordered.Keys(call.Named)...)
	return spec
}

// toolOf returns what stands for a tool in this World. One that is missing can still be refused by the run's rules.
func (p *play) toolOf(ctx context.Context, spec hosttool.Spec) (_ tools.Tool, isMissing bool) {
	if function, ok := p.toolbox.Function(spec.Name); ok {
		return tools.FromFunction(spec, function), false
	}
	if result, ok := p.world.Results[spec.Name]; ok {
		return tools.FromFunctionWithoutArgs(spec, toolReturning(spec, result)), false
	}
	if spec.Capability == hosttool.FileIO {
		builtIn, err := p.toolbox.Find(ctx, spec.Name)
		return builtIn, err != nil
	}
	return tools.Tool{Spec: spec}, true
}

// toolReturning makes a tool of one of World.Results. It is tried as often as the tool that it stands for.
func toolReturning(spec hosttool.Spec, result any) tool.Tool {
	var options tool.Options
	if spec.Capability != hosttool.Function {
		options.Retry.Attempts = api.ToolAttempts
	}
	return tool.New(spec.Name, "", func(context.Context, struct{}) (any, error) {
		err, _ := result.(error)
		return result, err
	}, options)
}
