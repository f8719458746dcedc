package durableclause

import (
	"context"

	"github.com/durableclause/durableclause/internal/live"
)

// Changes signals, until ctx ends, when a request opens or is settled and when a run ends. Signals that are not taken become one.
// It tells only of what comes through NATS, so look again now and then without a signal.
func (c *Client) Changes(ctx context.Context) <-chan struct{} {
	return c.changes(ctx, live.Interest{})
}

// Changes is Client.Changes for the batch's rows.
func (b *Batch) Changes(ctx context.Context) <-chan struct{} {
	return b.client.changes(ctx, live.Interest{Batch: b.ID})
}

// Changes is Client.Changes for each of the run's events.
func (r *Run) Changes(ctx context.Context) <-chan struct{} {
	return r.client.changes(ctx, live.Interest{Run: r.ID})
}

func (c *Client) changes(ctx context.Context, interest live.Interest) <-chan struct{} {
	if bus := c.liveBus(); bus != nil {
		return bus.Changes(ctx, interest)
	}
	return nil
}
