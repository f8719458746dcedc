package dmltest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/internal/ordered"
	"github.com/durableclause/durableclause/internal/storage/workspace"
	"github.com/durableclause/durableclause/journal"
	"github.com/durableclause/durableclause/tool"
)

func (p *play) callTool(ctx context.Context, request *effect.Request, files *journal.Files) (effect.Result, error) {
	in, err := p.specOf(request.Tool).Bind(request.Tool)
	if err != nil {
		return effect.Result{Refusal: err.Error()}, nil
	}
	if in.Name == hosttool.AskUser {
		return p.reply(in.Args.Prompt)
	}
	p.ToolCalls = append(p.ToolCalls, ToolCall{Name: in.Name, Args: in.ArgsJSON(), Command: in.String(), NeedsApproval: hosttool.Ceiling{}.NeedsApproval(in, p.input.Policy)})
	made := &p.ToolCalls[len(p.ToolCalls)-1]
	if why := p.input.Policy.Forbid(in); why != "" {
		return effect.Result{Refusal: "the run's rules " + why}, nil
	}
	attempt := p.performerOf(in, files)
	if attempt == nil {
		return effect.Result{}, errors.New("the World has that neither in Tools nor in Results")
	}
	key := api.IdempotencyKey(p.runID(), request.Branch, request.Index, request.Fingerprint())
	for ctx.Err() == nil {
		if made.NeedsApproval && p.world.Approve != nil && !p.world.Approve(*made) {
			return effect.Result{Refusal: "it was denied"}, nil
		}
		made.Attempts++
		value, failure := attempt(ctx, tool.Call{Run: p.runID(), Attempt: made.Attempts, IdempotencyKey: key})
		switch {
		case failure == nil:
			return effect.Result{Value: value}, nil
		case failure.Effect == tool.Fails:
			return effect.Result{Refusal: failure.Error()}, nil
		case failure.Effect == tool.Throws:
			return effect.Result{Fault: &effect.Fault{Kind: "tool", Message: failure.Error()}}, nil
		}
		p.now = p.now.Add(failure.Delay)
	}
	return effect.Result{}, ctx.Err()
}

func (p *play) reply(question string) (effect.Result, error) {
	p.Questions = append(p.Questions, question)
	if len(p.Questions) > len(p.world.Replies) {
		return effect.Result{}, fmt.Errorf("the World has no more Replies, and the question is %q", question)
	}
	return effect.Result{Value: fmt.Appendf(nil, `{"user_response":%s}`, jsonterm.Quote(p.world.Replies[len(p.Questions)-1]))}, nil
}

func (p *play) function(name string) (tool.Tool, bool) {
	at := slices.IndexFunc(p.world.Tools, func(t tool.Tool) bool { return t.Name() == name })
	if at < 0 {
		return tool.Tool{}, false
	}
	return p.world.Tools[at], true
}

// specOf makes one up, to fit the call, for a tool that is known only by its result.
func (p *play) specOf(call *effect.ToolCall) hosttool.Spec {
	if spec, builtIn := hosttool.Find(call.Name); builtIn {
		return spec
	}
	if function, ok := p.function(call.Name); ok {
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

// performer makes one attempt at a call.
type performer func(context.Context, tool.Call) (json.RawMessage, *tool.Error)

func (p *play) performerOf(in hosttool.Invocation, files *journal.Files) performer {
	if function, ok := p.function(in.Name); ok {
		return attemptsOf(function, in.ArgsJSON())
	}
	if result, ok := p.world.Results[in.Name]; ok {
		return attemptsOf(tool.New(in.Name, "", func(context.Context, struct{}) (any, error) {
			err, _ := result.(error)
			return result, err
		}, tool.Options{}), json.RawMessage("{}"))
	}
	if in.Capability != hosttool.FileIO {
		return nil
	}
	return func(ctx context.Context, _ tool.Call) (json.RawMessage, *tool.Error) {
		value, after, err := p.toolbox.UseFileTool(ctx, p.tree(files.Workspace), in)
		switch {
		case err == nil:
			files.Workspace = after.Root
			return value, nil
		case workspace.IsRefusal(err) && !errors.Is(err, workspace.ErrTooLarge):
			return nil, &tool.Error{Err: err, Effect: tool.Fails}
		}
		return nil, &tool.Error{Err: err, Effect: tool.Throws}
	}
}

func attemptsOf(function tool.Tool, args json.RawMessage) performer {
	return func(ctx context.Context, call tool.Call) (json.RawMessage, *tool.Error) {
		return function.Attempt(ctx, call, args)
	}
}
