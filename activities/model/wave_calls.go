package model

import (
	"context"
	"errors"

	"go.temporal.io/sdk/activity"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// DeferCall is the local activity that stores a call for a wave, and publishes its pending events.
func (a *Activities) DeferCall(ctx context.Context, in api.ModelTurnInput) (api.StoredCall, error) {
	a.Events.SendPending(ctx, in.Events)
	in.Events = nil
	run := attempt.WorkflowID(ctx)
	hash, err := a.Conversations.put(ctx, run, in)
	return api.StoredCall{Run: run, Request: hash}, err
}

// TakeReply is the local activity that reads what CollectJob has stored for a run.
func (a *Activities) TakeReply(ctx context.Context, reply string) (outcome api.ModelOutcome, err error) {
	err = a.Conversations.get(ctx, attempt.WorkflowID(ctx), reply, &outcome)
	return outcome, attempt.GiveUpIfLost(err)
}

// loaderOf reads calls from their runs. One run that is deleted or damaged does not hold up the others.
func (a *Activities) loaderOf(wave api.WaveCalls) provider.Loader {
	return func(ctx context.Context, position int) (*provider.Request, error) {
		call := wave.Calls[position]
		var (
			in      api.ModelTurnInput
			request provider.Request
		)
		err := a.Conversations.get(ctx, call.Run, call.Request, &in)
		if err == nil {
			request, err = a.requestOf(ctx, call.Run, in)
		}
		if errors.Is(err, blob.ErrLost) {
			return nil, nil
		}
		request.IsDeferred = true
		request.Gap = wave.Gap
		return &request, err
	}
}

// CollectJob stores each answer of a job in its run's blobs, and returns what has become of each call.
func (a *Activities) CollectJob(ctx context.Context, in api.CollectJobInput) (_ []api.CallOutcome, err error) {
	ctx, end := a.Attempts.Begin(ctx)
	defer end(&err)
	calls := in.Order.Calls
	outcomes := make([]api.CallOutcome, len(calls))
	used := make([]provider.Answer, len(calls))
	ends, err := a.Provider.CollectJob(ctx, provider.Collection{
		Job:       in.Job,
		Count:     len(calls),
		Load:      a.loaderOf(in.Order.WaveCalls),
		IsLastTry: activity.GetInfo(ctx).Attempt >= api.CollectAttempts,
		Keep: func(ctx context.Context, position int, answer provider.Answer) (err error) {
			used[position] = provider.Answer{Model: answer.Model, Usage: answer.Usage}
			outcomes[position].Reply, err = a.storeAnswer(ctx, calls[position], answer)
			return err
		},
	})
	if err != nil {
		return nil, retryJob(ctx, err)
	}
	for position, call := range calls {
		outcomes[position].Run = call.Run
		outcomes[position].Step = call.Step
		outcomes[position].End = ends[position]
		// Only now, so that an attempt which breaks off counts nothing twice.
		if ends[position] == api.CallAnswered {
			a.Observer.DeferredCall(used[position].Model, used[position].Usage)
		}
	}
	return outcomes, nil
}

// storeAnswer returns the hash of the call's api.ModelOutcome.
func (a *Activities) storeAnswer(ctx context.Context, call api.DeferredCall, answer provider.Answer) (string, error) {
	var in api.ModelTurnInput
	if err := a.Conversations.get(ctx, call.Run, call.Request, &in); err != nil {
		return "", err
	}
	if answer.Failure != nil {
		failed := api.FailedCall{Fault: faultOf(answer.Failure), Usage: answer.Usage, Attempts: in.EarlierAttempts + 1}
		// A passing failure is an answer only if it was billed, which the budget must learn.
		if answer.Failure.Transient() && failed.Attempts < api.ModelAttempts {
			failed.RetryAfter = api.AtOnce
		}
		return a.Conversations.put(ctx, call.Run, api.ModelOutcome{Failed: &failed})
	}
	prefix, _ := a.Conversations.StoreTurn(ctx, call.Run, in.Turn) // What could not be stored stays inline.
	return a.Conversations.put(ctx, call.Run, api.ModelOutcome{StepOutcome: in.Outcome(), Reply: answer.Reply, StoredPrefix: prefix})
}
