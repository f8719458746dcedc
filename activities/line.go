package activities

import (
	"context"
	"fmt"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"

	"github.com/durableclause/durableclause/activities/model/limits"
	"github.com/durableclause/durableclause/event"
)

// Queued says that the model was not called, and that the turn is to wait in the model's line.
type Queued struct {
	Queue string `json:"queue"`
	// Attempts is how many of the turn's attempts have failed so far.
	Attempts int `json:"attempts,omitempty"`
}

func (a *Activities) sendToLine(ctx context.Context, in ModelTurnInput, detour *limits.Detour) ModelOutcome {
	a.report(ctx, in.Step, event.Event{Type: event.Queued, Model: in.Model.Name, Content: detour.Reason, DelayMs: detour.Pause.Milliseconds()})
	return ModelOutcome{Queued: &Queued{Queue: detour.Queue, Attempts: in.attempt(ctx) - 1}}
}

// ServeLine makes this worker the one that runs the turns in a model's line, until that is idle.
func (a *Activities) ServeLine(ctx context.Context, model string) error {
	if _, err := a.Provider.Reach().Find(model); err != nil {
		return temporal.NewApplicationErrorWithOptions(fmt.Sprint("the line waits for another worker: ", err), NoKeyType,
			temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign})
	}
	options := worker.Options{DisablePayloadErrorLimit: true}
	return a.Lines.Serve(ctx, model, options, func(line worker.ActivityRegistry) {
		line.RegisterActivityWithOptions(a.ModelTurn, activity.RegisterOptions{Name: ModelTurnName})
	})
}
