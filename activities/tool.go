package activities

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/activities/tools/mcp"
	"github.com/durableclause/durableclause/activities/tools/sandbox"
	"github.com/durableclause/durableclause/activities/tools/web"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/calls"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/encryption"
	"github.com/durableclause/durableclause/internal/storage/workspace"
)

// networkAttempts is lower than for other tools, since a page that stays away is an ordinary reason for a goal to fail.
const networkAttempts = 4

// A refusedError fails the goal, and a lastingError is thrown. Any other error of a tool may pass, and is retried.
type (
	refusedError struct{ error }
	lastingError struct{ error }
)

// passingError is retried after its own delay.
type passingError struct {
	error
	delay time.Duration
}

// toolRun is one attempt at a call.
type toolRun struct {
	*Activities
	api.RunToolInput
	in hosttool.Invocation
	// files is the workspace, which a tool replaces when it has changed something.
	files    workspace.Tree
	exitCode *int
}

// RunTool runs a host tool, unless an earlier attempt has. What the tool itself reports, such as a non-zero exit, is a result and is not retried.
func (a *Activities) RunTool(ctx context.Context, input api.RunToolInput) (outcome api.ToolOutcome, err error) {
	ctx, end := a.begin(ctx, input.Step)
	defer end(&err)
	run := &toolRun{Activities: a, RunToolInput: input, files: workspace.Tree{Blobs: a.blobs(ctx), Root: input.Workspace}}
	if a.Tools.isServedElsewhere(input.Call.Name) {
		return run.refer(), nil
	}
	call, earlier, err := a.holdCall(ctx, input.Step, input.ID(), true)
	if err != nil {
		return api.ToolOutcome{}, err
	}
	if call == nil {
		return outcomeOf[api.ToolOutcome](earlier)
	}
	defer func() {
		switch {
		case outcome.Proposal != nil || isSuperseded(err) && !input.StartsOnce():
			call.Release()
		case outcome.Fingerprint != "" && err == nil:
			keepOutcome(call, outcome)
		default:
			call.End(nil)
		}
	}()
	return run.makeCall(ctx, call)
}

func (r *toolRun) makeCall(ctx context.Context, call *calls.Call) (api.ToolOutcome, error) {
	outcome := api.ToolOutcome{StepOutcome: r.Outcome(), Workspace: r.Workspace}
	proposal, err := r.admit(ctx)
	if err != nil {
		outcome.Result, err = r.settle(ctx, err)
		return outcome, err
	}
	if proposal != nil {
		outcome.Proposal = proposal
		return outcome, nil
	}
	if err := confirmHeld(ctx); err != nil {
		return api.ToolOutcome{}, err
	}
	call.Claim(effect.Usage{})
	calling, ended := r.Observer.ToolCall(ctx, observedAttempt(ctx, r.Step), r.Call.Name)
	value, err := r.perform(calling)
	ended(err)
	switch {
	case isSuperseded(err):
		// A command asks again once its files are ready.
		call.Withdraw()
	case err != nil:
		outcome.Result, err = r.settle(ctx, err)
	default:
		outcome.Value = value
		outcome.ExitCode = r.exitCode
		outcome.Workspace = r.files.Root
	}
	return outcome, err
}

// admit returns an error if the call may not run, or the proposal that it still needs approved.
func (r *toolRun) admit(ctx context.Context) (*api.Proposal, error) {
	spec, err := r.Tools.find(ctx, r.Call.Name)
	if err != nil {
		return nil, err
	}
	r.in, err = spec.Bind(&r.Call)
	if err != nil {
		return nil, refusedError{err}
	}
	needed, err := r.applyRules()
	if err != nil {
		return nil, err
	}
	proposal := &api.Proposal{Command: r.in.String(), Args: r.in.ArgsJSON()}
	// Nobody should be asked to approve a call that cannot be made.
	if function, ok := r.Tools.function(r.in.Name); ok {
		if err := function.Accepts(r.in.ArgsJSON()); err != nil {
			return nil, refusedError{err}
		}
		proposal.MostAttempts = function.MostAttempts()
	}
	if r.in.IsShell() && !r.Tools.sandbox().Isolates() {
		why := r.Tools.sandbox().Unavailable
		if r.RequiresSandbox || r.cutsNetwork() {
			return nil, lastingError{fmt.Errorf("this run needs a sandbox, and the worker has none: %s", why)}
		}
		proposal.Warning = fmt.Sprintf("There is no sandbox (%s): this command can read and change all that the worker's user can.", why)
		needed = needed || r.Tools.settings.Sandbox != SandboxOff
	}
	if !needed || r.Approved != nil && r.Approved.Command == proposal.Command && r.Approved.Warning == proposal.Warning {
		return nil, nil
	}
	return proposal, nil
}

func (r *toolRun) applyRules() (needsApproval bool, err error) {
	why, insists := r.Tools.judge(r.in)
	if why != "" {
		return false, refusedError{errors.New("the worker's rules " + why)}
	}
	if why := r.Policy.Forbid(r.in); why != "" {
		return false, refusedError{errors.New("the run's rules " + why)}
	}
	return insists || r.Referral != nil && r.Referral.AlwaysAsk || hosttool.Ceiling{}.NeedsApproval(r.in, r.Policy), nil
}

func (r *toolRun) cutsNetwork() bool {
	return r.Policy.Network == hosttool.NoNetwork || r.Tools.settings.Network == hosttool.NoNetwork
}

func (r *toolRun) perform(ctx context.Context) (json.RawMessage, error) {
	if r.in.IsShell() {
		return r.runShell(ctx)
	}
	if function, ok := r.Tools.function(r.in.Name); ok {
		return r.callFunction(ctx, function)
	}
	if r.in.Capability == hosttool.FileIO {
		return r.useFileTool(ctx)
	}
	switch r.in.Name {
	case hosttool.URLFetch:
		return r.fetch(ctx)
	case hosttool.WebSearch, hosttool.NewsSearch:
		return r.searchWeb(ctx)
	}
	offered, err := r.Tools.servers.Find(ctx, r.in.Name)
	if err != nil {
		return nil, err
	}
	return r.Tools.servers.Call(ctx, offered, r.in.Named)
}

// settle turns a tool's error into a result for the skill, or into an error for Temporal to retry.
func (r *toolRun) settle(ctx context.Context, err error) (effect.Result, error) {
	_, refused := errors.AsType[refusedError](err)
	_, refusedPage := errors.AsType[*web.Refusal](err)
	_, lasting := errors.AsType[lastingError](err)
	attempt := int(activity.GetInfo(ctx).Attempt)
	isSearch := r.in.Name == hosttool.WebSearch || r.in.Name == hosttool.NewsSearch
	switch {
	case ctx.Err() != nil:
		return effect.Result{}, ctx.Err()
	case errors.Is(err, blob.ErrLost):
		return effect.Result{}, giveUpIfLost(err)
	// With its own type, the call waits for a worker that has the key. An approved one may have run, and must ask again.
	case errors.Is(err, encryption.ErrMissingKey) && r.Approved == nil:
		return effect.Result{}, err
	// A search service that is missing or refuses the key is the operator's to mend, and no fallback clause should hide that.
	case lasting, isSearch && refusedPage, errors.Is(err, web.ErrNotSetUp), errors.Is(err, sandbox.ErrCannotCutNetwork),
		errors.Is(err, mcp.ErrAmbiguous), errors.Is(err, mcp.ErrSettings), errors.Is(err, workspace.ErrTooLarge):
		return effect.Result{Fault: &effect.Fault{Kind: "tool", Message: err.Error()}}, nil
	case refused, refusedPage, workspace.IsRefusal(err), errors.Is(err, mcp.ErrRejected), errors.Is(err, mcp.ErrTooLarge),
		r.in.Capability == hosttool.Network && (attempt >= networkAttempts || r.Approved != nil):
		return effect.Result{Refusal: err.Error()}, nil
	}
	var asked time.Duration
	if busy, ok := errors.AsType[*web.Busy](err); ok {
		// A wait of days is a quota that is spent.
		asked = busy.RetryAfter
		if asked > time.Hour {
			return effect.Result{Fault: &effect.Fault{Kind: "tool", Message: err.Error()}}, nil
		}
	}
	delay := retryDelay(attempt, asked)
	if own, ok := errors.AsType[passingError](err); ok {
		delay = own.delay
	}
	if r.Approved == nil && attempt < api.ToolAttempts {
		r.Observer.Retrying(effect.ToolKind, "tool")
		r.report(ctx, r.Step, event.Event{Type: event.Retry, ToolName: r.Call.Name, Content: err.Error(), DelayMs: delay.Milliseconds()})
	}
	options := temporal.ApplicationErrorOptions{NextRetryDelay: delay}
	if outage, ok := errors.AsType[*blob.UnavailableError](err); ok {
		options.Cause = outage
	}
	return effect.Result{}, temporal.NewApplicationErrorWithOptions(err.Error(), "tool", options)
}
