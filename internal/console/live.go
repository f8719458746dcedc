package console

import (
	"context"
	"io"
	"net/http"
	"time"
)

const (
	// settleTime lets a burst of events become one signal, and Temporal's index catch up with them.
	settleTime = 400 * time.Millisecond
	// quietTime is how often a page is loaded again without an event. Not every change has one, and NATS may be away.
	quietTime = 10 * time.Second
	// streamTime ends a stream, so that the browser shows again that it may have one.
	streamTime = 5 * time.Minute
)

// serveLive sends an empty server-sent event whenever a page may have changed.
func serveLive(v *visit) error {
	ctx, cancel := context.WithTimeout(v.r.Context(), streamTime)
	defer cancel()
	changes, err := v.changes(ctx)
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/event-stream")
	v.w.Header().Set("X-Accel-Buffering", "no")
	send := func(text string) {
		// A failure ends the request's context.
		_, _ = io.WriteString(v.w, text)
		_ = http.NewResponseController(v.w).Flush()
	}
	send("retry: 2000\n\n")
	// The first signal is for what has happened since the page was made.
	next := time.NewTimer(settleTime)
	defer next.Stop()
	isDue := true
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-changes:
			if !isDue {
				next.Reset(settleTime)
			}
			isDue = true
		case <-next.C:
			send("data:\n\n")
			if isDue {
				// An event comes a moment before the state that it tells of.
				next.Reset(4 * settleTime)
			} else {
				next.Reset(quietTime)
			}
			isDue = false
		}
	}
}

func (v *visit) changes(ctx context.Context) (<-chan struct{}, error) {
	switch run, batch := v.param("run"), v.param("batch"); {
	case run != "":
		return v.Client.Run(run).Changes(ctx), v.mayOpen(ctx, run)
	case batch != "":
		return v.Client.Batch(batch).Changes(ctx), v.mayOpen(ctx, batch)
	case v.link != nil:
		return nil, v.errNotShared()
	}
	return v.Client.Changes(ctx), nil
}
