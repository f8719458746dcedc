package activities

import (
	"context"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/storage/segments"
	"github.com/durableclause/durableclause/journal"
)

// SealJournal is the local activity that stores a segment, then publishes events, and returns the segment's hash.
// If no call is in flight, Temporal has the result of each, and their records can go.
func (a *Activities) SealJournal(ctx context.Context, segment journal.Segment, events api.PendingEvents, hasNoCalls bool) (string, error) {
	hash, err := segments.Write(ctx, a.blobs(ctx), segment)
	if err == nil && hasNoCalls {
		a.clearCalls(ctx)
	}
	if err == nil {
		_, err = a.Publish(ctx, api.Step{Events: events})
	}
	return hash, err
}
