package tools

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/calls"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// Activities are RunTool, TryToolLocally, CollectCall, ListTools and DescribeSandbox.
type Activities struct {
	Toolbox *Toolbox
	Vault   blob.Vault
	// WorkDir holds the working copies of runs' files. Losing it loses nothing.
	WorkDir  string
	Attempts *attempt.Tracker
	Events   attempt.Events
	Observer Observer
}

// Observer hears of each attempt at a tool call, for traces and metrics.
type Observer interface {
	// ToolCall returns the context for the attempt, and what to call when it has ended.
	ToolCall(ctx context.Context, info attempt.Info, tool string) (_ context.Context, end func(error))
	// Retrying says that an attempt has failed, and that there will be another.
	Retrying(kind effect.Kind, errorType string)
}

// RunTool runs a host tool, unless an earlier attempt has. What the tool itself reports, such as a non-zero exit, is a result and is not retried.
func (a *Activities) RunTool(ctx context.Context, input api.RunToolInput) (outcome api.ToolOutcome, err error) {
	a.Events.SendPending(ctx, input.Events)
	ctx, end := a.Attempts.Begin(ctx)
	defer end(&err)
	call := a.newCall(ctx, input)
	if a.Toolbox.isServedElsewhere(input.Call.Name) {
		return call.refer(), nil
	}
	held, earlier, err := a.Attempts.HoldCall(ctx, input.Step, input.ID(), true)
	if err != nil {
		return api.ToolOutcome{}, err
	}
	if held == nil {
		return attempt.OutcomeOf[api.ToolOutcome](earlier)
	}
	defer func() {
		switch {
		case outcome.Proposal != nil || attempt.IsSuperseded(err) && !input.StartsOnce():
			held.Release()
		case outcome.Fingerprint != "" && err == nil:
			attempt.EndCall(held, outcome)
		default:
			held.End(nil)
		}
	}()
	return a.makeCall(ctx, call, held)
}

func (a *Activities) newCall(ctx context.Context, input api.RunToolInput) *Call {
	run := attempt.WorkflowID(ctx)
	return &Call{
		Toolbox: a.Toolbox,
		Input:   input,
		Run:     run,
		Try:     int(activity.GetInfo(ctx).Attempt),
		Blobs:   a.Vault.For(run),
		WorkDir: a.WorkDir,
		Now:     time.Now,
		Report:  func(e event.Event) { a.Events.Report(ctx, input.Step, e) },
	}
}

func (a *Activities) makeCall(ctx context.Context, call *Call, held *calls.Call) (api.ToolOutcome, error) {
	name := call.Input.Call.Name
	called, err := a.Toolbox.Find(ctx, name)
	if err != nil {
		return a.settle(ctx, call, err)
	}
	proposal, err := call.Admit(called)
	if err != nil {
		return a.settle(ctx, call, err)
	}
	if proposal != nil {
		outcome := call.emptyOutcome()
		outcome.Proposal = proposal
		return outcome, nil
	}

	if err := attempt.ConfirmHeld(ctx); err != nil {
		return api.ToolOutcome{}, err
	}
	held.Claim(effect.Usage{})
	calling, ended := a.Observer.ToolCall(ctx, attempt.InfoOf(ctx, call.Input.Step), name)
	outcome, err := call.Perform(calling)
	if isWaitForTurn(err) {
		ended(nil)
	} else {
		ended(err)
	}
	switch {
	case attempt.IsSuperseded(err):
		// A command confirms the attempt again once its files are ready, so it has not begun.
		held.Withdraw()
	case err != nil:
		return a.settle(ctx, call, err)
	}
	return outcome, err
}

// settle also tells watchers of the retry that Temporal will make.
func (a *Activities) settle(ctx context.Context, call *Call, cause error) (api.ToolOutcome, error) {
	outcome, err := call.Settle(ctx, cause)
	if outcome.Wait != nil && !isWaitForTurn(cause) {
		a.Observer.Retrying(effect.ToolKind, api.ToolErrorType)
	}
	retry, ok := errors.AsType[*temporal.ApplicationError](err)
	if ok && retry.Type() == api.ToolErrorType && call.Input.Approved == nil && call.Try < api.ToolAttempts {
		a.Observer.Retrying(effect.ToolKind, api.ToolErrorType)
		call.Report(event.Event{
			Type:     event.Retry,
			ToolName: call.Input.Call.Name,
			Content:  cause.Error(),
			DelayMs:  retry.NextRetryDelay().Milliseconds(),
		})
	}
	return outcome, err
}

// CollectCall waits for a call that may start only once, and whose attempt Temporal has lost. It never makes the call.
func (a *Activities) CollectCall(ctx context.Context, id api.CallID) (_ api.Collected, err error) {
	ctx, end := a.Attempts.Begin(ctx)
	defer end(&err)
	record, err := a.Attempts.AwaitCall(ctx, id)
	if err != nil || record.State != calls.Done {
		return api.Collected{NotStarted: record.State == calls.NotStarted}, err
	}
	outcome, err := attempt.OutcomeOf[api.ToolOutcome](record)
	return api.Collected{Outcome: &outcome}, err
}
