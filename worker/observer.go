package worker

import (
	"context"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/activities/model"
	"github.com/durableclause/durableclause/activities/tools"
	"github.com/durableclause/durableclause/engine/effect"
)

type observer interface {
	model.Observer
	tools.Observer
}

func (w *Worker) observer() observer {
	if w.options.Telemetry == nil {
		return noObserver{}
	}
	return w.options.Telemetry
}

// noObserver is that of a worker without telemetry.
type noObserver struct{}

func (noObserver) ModelCall(ctx context.Context, _ model.Attempt) (context.Context, func(*effect.Reply, error)) {
	return ctx, func(*effect.Reply, error) {}
}

func (noObserver) ToolCall(ctx context.Context, _ attempt.Info, _ string) (context.Context, func(error)) {
	return ctx, func(error) {}
}

func (noObserver) Retrying(effect.Kind, string) {}
