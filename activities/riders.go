package activities

import (
	"context"
	"slices"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/durableclause/durableclause/event"
)

// Riders are events in an activity's input. To keep histories small, they lack their run, and a time that is that of the one before.
type Riders []event.Event

// Pack returns one run's events as Riders.
func Pack(events []event.Event) Riders {
	riders := slices.Clone(events)
	for i := range riders {
		riders[i].Run = ""
		if i > 0 && events[i].Time.Equal(events[i-1].Time) {
			riders[i].Time = time.Time{}
		}
	}
	return riders
}

func (r Riders) unpack(ctx context.Context) []event.Event {
	events := slices.Clone(r)
	run := activity.GetInfo(ctx).WorkflowExecution.ID
	for i := range events {
		events[i].Run = run
		if i > 0 && events[i].Time.IsZero() {
			events[i].Time = events[i-1].Time
		}
	}
	return events
}
