package worker

import (
	"context"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/live"
)

// connectEvents gives the worker a publisher, if its client has NATS.
func (w *Worker) connectEvents(ctx context.Context) (err error) {
	url := w.client.Options().NATSURL
	if url == "" {
		return nil
	}
	if w.bus, err = live.Connect(url); err != nil {
		return err
	}
	if _, err := w.bus.EnsureStream(ctx); err != nil {
		w.options.Log.Warn("NATS is not ready; runs go on, and their events follow when it is", "error", err)
	}
	w.publisher = live.NewPublisher(w.bus, func(ctx context.Context, run string, after int64) ([]event.Event, error) {
		return w.client.Run(run).Story(ctx, after)
	}, w.options.Log)
	w.world.Publisher = w.publisher
	return nil
}
