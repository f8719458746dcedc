// Package model has the activities that call a model for a run, and that store its conversations.
package model

import (
	"context"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/activities/events"
	"github.com/durableclause/durableclause/activities/model/limits"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/calls"
)

// Activities are ModelTurn, ServeLine, StoreMessages and BilledUsage.
type Activities struct {
	Provider      *provider.Client
	Queues        *limits.Queues
	Conversations *Conversations
	Attempts      *attempt.Tracker
	Events        events.Sender
	Observer      Observer
}

// StoreMessages is the local activity that keeps long messages out of history, and with them the pending events.
func (a *Activities) StoreMessages(ctx context.Context, stored string, messages []effect.Message, pending api.PendingEvents) (string, error) {
	a.Events.SendPending(ctx, pending)
	return a.Conversations.storeMessages(ctx, attempt.WorkflowID(ctx), stored, messages)
}

// BilledUsage is the local activity that tells what a cancelled model call has cost. That is zero if it was never sent.
func (a *Activities) BilledUsage(ctx context.Context, id api.CallID) (effect.Usage, error) {
	record, err := a.Attempts.PeekCall(ctx, id)
	if err != nil || record.State != calls.Done {
		return record.Usage, err
	}
	outcome, err := attempt.OutcomeOf[api.ModelOutcome](record)
	switch {
	case err != nil:
		return effect.Usage{}, err
	case outcome.Failed != nil:
		return outcome.Failed.Usage, nil
	}
	return outcome.Reply.Usage, nil
}
