package worker

import (
	"context"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/live"
)

// connectEvents returns Events that go to NATS, if the client has that.
// Nothing that is wrong with NATS keeps the worker from running skills.
func (w *Worker) connectEvents(ctx context.Context) attempt.Events {
	connection := w.client.Options()
	if connection.NATSURL == "" {
		return attempt.Events{}
	}
	bus, err := live.Dial(live.Options{URL: connection.NATSURL, Access: connection.NATS, Keys: connection.EncryptionKeys, OnError: func(err error) {
		w.options.Log.Warn("NATS cannot be used; runs go on, and their events follow when it can", "error", err)
	}})
	if err != nil {
		w.options.Log.Error("the settings for NATS are wrong; runs go on, with no live events", "error", err)
		return attempt.Events{}
	}
	w.bus = bus
	if _, err := w.bus.EnsureStream(ctx); err != nil && w.bus.Connected() {
		w.options.Log.Warn("NATS is not ready; runs go on, and their events follow when it is", "error", err)
	}
	w.publisher = live.NewPublisher(w.bus, func(ctx context.Context, run string, after int64) ([]event.Event, error) {
		return w.client.Run(run).Story(ctx, after)
	}, w.options.Log)
	return attempt.Events{Publisher: w.publisher}
}
