package model

import (
	"context"
	"fmt"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/activities/model/limits"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
)

func (a *Activities) sendToQueue(ctx context.Context, in api.ModelTurnInput, redirect *limits.Redirect) api.ModelOutcome {
	a.Events.Report(ctx, in.Step, event.Event{
		Type:    event.Queued,
		Model:   in.Model.Name,
		Content: redirect.Reason,
		DelayMs: redirect.Pause.Milliseconds(),
	})
	return api.ModelOutcome{Queued: &api.Queued{Queue: redirect.Queue, Attempts: attempt.Number(ctx, in.Step) - 1}}
}

// ServeLine makes this worker the one that runs the turns in a model's queue, until that is idle.
func (a *Activities) ServeLine(ctx context.Context, model string) error {
	if _, err := a.Provider.Reach().Find(model); err != nil {
		return temporal.NewApplicationErrorWithOptions(fmt.Sprint("the line waits for another worker: ", err), api.NoKeyType,
			temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign})
	}
	options := worker.Options{DisablePayloadErrorLimit: true}
	return a.Queues.Serve(ctx, model, options, func(registry worker.ActivityRegistry) {
		registry.RegisterActivityWithOptions(a.ModelTurn, activity.RegisterOptions{Name: api.ModelTurnName})
	})
}
