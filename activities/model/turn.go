package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/calls"
)

// ModelTurn calls the model, unless the call has to wait in its queue or an earlier attempt has made it. Its error is that of a call
// which cost nothing, and has the type of a provider.Kind, LostType or NoKeyType.
// A provider.ContextTooLong has one detail: the window in tokens as an int64, zero if the provider named none.
func (a *Activities) ModelTurn(ctx context.Context, in api.ModelTurnInput) (outcome api.ModelOutcome, err error) {
	a.Events.SendPending(ctx, in.Events)
	ctx, end := a.Attempts.Begin(ctx)
	defer end(&err)
	call, earlier, err := a.Attempts.HoldCall(ctx, in.Step, in.ID(), false)
	switch {
	case err != nil:
		return outcome, err
	case earlier.State == calls.Done:
		return attempt.OutcomeOf[api.ModelOutcome](earlier)
	case earlier.State == calls.Running:
		return a.cutOff(ctx, in.Step, earlier.Usage, "the worker that had the call died or was out of reach"), nil
	}
	defer func() {
		switch {
		case outcome.Reply != nil || outcome.Failed != nil:
			attempt.EndCall(call, outcome)
		case outcome.Queued != nil || attempt.IsSuperseded(err):
			call.Release()
		default:
			call.End(nil)
		}
	}()
	return a.takeTurn(ctx, in, call)
}

func (a *Activities) takeTurn(ctx context.Context, in api.ModelTurnInput, call *calls.Call) (api.ModelOutcome, error) {
	reach := a.Provider.Reach()
	if reach.IsEmpty() {
		return api.ModelOutcome{}, a.waitForKey(ctx, in.Step)
	}
	model, err := reach.Find(in.Model.Name)
	if err != nil {
		return api.ModelOutcome{}, temporal.NewNonRetryableApplicationError(err.Error(), string(provider.NotConfigured), nil)
	}
	// A model's limit holds however its name is written.
	permit, redirect, err := a.Queues.Enter(ctx, reach.Among(a.Queues.Limited(), in.Model.Name))
	if err != nil {
		return api.ModelOutcome{}, err
	}
	if redirect != nil {
		return a.sendToQueue(ctx, in, redirect), nil
	}
	defer permit.End()
	observed := Attempt{Info: attempt.InfoOf(ctx, in.Step), Model: model}
	if permit.Waited() {
		observed.QueuedSince = activity.GetInfo(ctx).ScheduledTime
		a.Events.Report(ctx, in.Step, event.Event{Type: event.Queued, Model: in.Model.Name, Done: true})
	}
	observed.Request, err = a.requestOf(ctx, in)
	if err != nil {
		return api.ModelOutcome{}, attempt.GiveUpIfLost(err)
	}
	if err := attempt.ConfirmHeld(ctx); err != nil {
		return api.ModelOutcome{}, err
	}
	call.Claim(observed.Request.LeastUsage())
	prefix := make(chan api.StoredPrefix, 1)
	go func() {
		stored, _ := a.Conversations.StoreTurn(ctx, observed.Run, in.Turn) // What could not be stored stays inline.
		prefix <- stored
	}()
	text := &textStream{publish: func(e event.Event) { a.Events.Report(ctx, in.Step, e) }}
	calling, ended := a.Observer.ModelCall(ctx, observed)
	reply, err := a.Provider.Complete(calling, observed.Request, text.add)
	ended(reply, err)
	text.flush(err == nil)
	if err != nil {
		return a.settleFailure(ctx, in.Step, permit, err)
	}
	return api.ModelOutcome{StepOutcome: in.Outcome(), Reply: reply, StoredPrefix: <-prefix}, nil
}

func (a *Activities) requestOf(ctx context.Context, in api.ModelTurnInput) (provider.Request, error) {
	run := attempt.WorkflowID(ctx)
	messages, toolset, err := a.Conversations.load(ctx, run, in.Turn)
	if err != nil {
		return provider.Request{}, err
	}
	request := provider.Request{
		Settings:     in.Model,
		Messages:     slices.DeleteFunc(messages, func(m effect.Message) bool { return in.WithoutSystem && m.Role == effect.System }),
		Instructions: toolset.Instructions,
		Tools:        toolset.Tools,
		Affordable:   in.Affordable,
		Label:        fmt.Sprintf("%.100s-%d", run, in.Number),
	}
	request.Settings.MaxTokens = cmp.Or(in.MaxTokens, in.Model.MaxTokens)
	request.Images, err = a.Conversations.loadImages(ctx, run, request.Messages)
	return request, err
}
