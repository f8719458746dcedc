// Package attempt has what the activities share: which attempt at which step this is, its heartbeats, and the record of its call.
package attempt

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// Info identifies one attempt at a step, for traces.
type Info struct {
	Run string
	// Step and Number count from 1.
	Step, Number int
	// Traceparent names the span that it lies in, and is empty if the run is not traced.
	Traceparent string
}

// InfoOf returns that of an activity.
func InfoOf(ctx context.Context, step api.Step) Info {
	return Info{Run: WorkflowID(ctx), Step: step.Number, Number: Number(ctx, step), Traceparent: step.Traceparent}
}

// Number counts the attempts at a step from 1, those of its earlier activities included.
func Number(ctx context.Context, step api.Step) int {
	return step.EarlierAttempts + int(activity.GetInfo(ctx).Attempt)
}

// WorkflowID returns the id of the run or batch that an activity belongs to.
func WorkflowID(ctx context.Context) string { return activity.GetInfo(ctx).WorkflowExecution.ID }

// GiveUpIfLost keeps Temporal from retrying after a blob is found missing or damaged.
func GiveUpIfLost(err error) error {
	if errors.Is(err, blob.ErrLost) {
		return temporal.NewNonRetryableApplicationError(err.Error(), api.LostType, nil)
	}
	return err
}

const (
	firstBackoff   = time.Second
	longestBackoff = time.Minute
)

// RetryDelay doubles with each attempt, is never less than the service asked for, and varies so that runs do not return together.
func RetryDelay(attempt int, asked time.Duration) time.Duration {
	backoff := min(firstBackoff<<min(attempt-1, 16), longestBackoff)
	return max(asked, backoff/2) + rand.N(backoff/2)
}
