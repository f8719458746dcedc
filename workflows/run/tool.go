package run

import (
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/workflows/toolcall"
)

// toolCaller does the run's tool steps, by the rules of package toolcall.
type toolCaller struct {
	worker   *Workflow
	steps    *steps
	batch    *batchLink
	events   *eventLog
	spans    *spans
	display  *display
	requests *requests

	policy          hosttool.Policy
	checksAddresses bool
	lineage         string
	requiresSandbox bool
	// copiesInUse says which working copies commands have.
	copiesInUse []bool
}

func (c *toolCaller) call(ctx workflow.Context, s *step) (effect.Result, error) {
	call := s.spec.Tool
	// Only the worker knows all its tools, and it alone decides. This is for showing the call, and for questions.
	spec, isBuiltIn := hosttool.FindOrExternal(call.Name)
	in, misfit := spec.Bind(call)
	summary := call.Name
	if misfit == nil {
		summary = effect.Headline(in.String())
	}
	if s.reusedResult() > 0 {
		if !isBuiltIn {
			summary = call.Name
		}
		return s.reuse(ctx, c.events, summary), nil
	}
	if misfit == nil {
		s.arguments = in.ArgsJSON()
	}
	s.label = summary
	if err := c.announce(ctx, s); err != nil {
		return effect.Result{}, err
	}

	var (
		outcome api.ToolOutcome
		err     error
	)
	switch {
	case call.Name != hosttool.AskUser:
		outcome, err = c.runWithApproval(ctx, s, s.spec.Document == "" && hosttool.Ceiling{}.NeedsApproval(in, c.policy))
	case misfit != nil:
		outcome.Refusal = misfit.Error()
	default:
		outcome.Result, err = c.askUser(ctx, s, in.Question())
	}
	s.stayedOffline = outcome.StayedOffline
	for _, refused := range outcome.RefusedHosts {
		s.refusedHosts = append(s.refusedHosts, refused.Host)
		c.events.emitFor(ctx, s, event.Event{Type: event.NetworkRefused, ToolName: call.Name, Host: refused.Host, Content: refused.Why})
	}
	c.events.emitFor(ctx, s, endOfCall(s, outcome, err))
	return outcome.Result, err
}

// announce says that a call starts. One that waits already was started in an earlier history.
func (c *toolCaller) announce(ctx workflow.Context, s *step) error {
	if s.Request != nil || s.waitsForServer() {
		return c.events.publishFor(ctx, s)
	}
	c.events.emitFor(ctx, s, event.Event{
		Type:        event.ToolCall,
		ToolName:    s.spec.Tool.Name,
		ToolState:   event.ToolStarting,
		ToolArgs:    api.ShortenJSON(s.arguments),
		ToolSummary: s.label,
	})
	return nil
}

func endOfCall(s *step, outcome api.ToolOutcome, err error) event.Event {
	ended := event.Event{Type: event.ToolCall, ToolName: s.spec.Tool.Name, ToolState: event.ToolFailed, ToolSummary: s.label}
	switch {
	case err != nil:
		ended.ToolError = "the run stopped"
	case outcome.Fault != nil:
		ended.ToolError = outcome.Fault.Message
	case outcome.Value == nil:
		ended.ToolError = outcome.Refusal
	default:
		ended.ToolState = event.ToolCompleted
		ended.ToolResult = api.ShortenJSON(outcome.Value)
		ended.ToolExitCode = outcome.ExitCode
		ended.ToolLimit = outcome.LimitMet
	}
	return ended
}

func (c *toolCaller) askUser(ctx workflow.Context, s *step, prompt string) (effect.Result, error) {
	if s.Request == nil {
		if err := c.requests.ask(ctx, s, api.Request{Kind: api.InputRequest, Prompt: prompt}); err != nil {
			return effect.Result{}, err
		}
	}
	settled, reply, err := c.awaitDecision(ctx, s)
	return toolcall.Answered(settled, reply), err
}

// awaitDecision waits until the step's request is settled, and keeps that for the journal.
func (c *toolCaller) awaitDecision(ctx workflow.Context, s *step) (settled api.Settlement, reply string, err error) {
	settled, reply, err = c.requests.await(ctx, s)
	if err == nil {
		s.Settled = new(settled.Decision())
	}
	return settled, reply, err
}

// runWithApproval gives the call to a worker until it has a result. Its error ends the run.
func (c *toolCaller) runWithApproval(ctx workflow.Context, s *step, isLikelyToAsk bool) (api.ToolOutcome, error) {
	if outcome := c.tryLocally(ctx, s); outcome != nil {
		s.files.Workspace = outcome.Workspace
		return *outcome, nil
	}
	if s.waitsForServer() {
		if err := c.awaitServer(ctx, s, 0, "wait to go on with: "+s.label); err != nil {
			return api.ToolOutcome{}, err
		}
	}
	for {
		if s.Request != nil {
			settled, _, err := c.awaitDecision(ctx, s)
			if err != nil || !settled.Granted {
				return api.ToolOutcome{Result: toolcall.Denied(settled)}, err
			}
		}
		c.display.update(ctx)
		attempt := c.attempt(ctx, s, isLikelyToAsk)

		var err error
		switch next := toolcall.Decide(&s.ToolCallState, s.spec.Tool.Name, attempt); next.Action {
		case toolcall.Finish:
			s.files.Workspace = attempt.Outcome.Workspace
			return attempt.Outcome, nil
		case toolcall.Throw:
			return api.ToolOutcome{Result: effect.Result{Fault: next.Fault}}, nil
		case toolcall.EndRun:
			err = next.Err
		case toolcall.Repeat:
			if next.Delay > 0 {
				err = workflow.Sleep(ctx, next.Delay)
			}
		case toolcall.Wait:
			err = c.awaitServer(ctx, s, next.Delay, "wait for "+attempt.Outcome.Wait.For)
		case toolcall.AwaitProgram:
			err = awaitProgram(ctx, s)
		case toolcall.Ask:
			err = c.requests.ask(ctx, s, next.Request)
		}
		if err != nil {
			return api.ToolOutcome{}, err
		}
	}
}
