package remote

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/storage/segments"
)

// EventsTimeout bounds each wait for Temporal or a worker, which may be busy or away.
// A query of a run that only computes may wait for two slices of three seconds.
const EventsTimeout = 10 * time.Second

// AskEvents returns an open run's numbered events that come after a seq.
func (w Workflow) AskEvents(ctx context.Context, after int64) ([]event.Event, error) {
	story, err := askUntilConfirmed(func() (story api.Story, err error) {
		ctx, cancel := context.WithTimeout(ctx, EventsTimeout)
		defer cancel()
		err = ask(ctx, w, api.StoryQuery, &story, after)
		return story, err
	}, confirmStory)
	if err != nil {
		return nil, Explain(w.ID, err)
	}
	return w.readEvents(ctx, story, after)
}

// FinalEvents is AskEvents for a run that has ended.
func (w Workflow) FinalEvents(ctx context.Context, final api.State, after int64) ([]event.Event, error) {
	if final.Journal == "" {
		return w.eventsOfTerminated(ctx, final, after)
	}
	return w.readEvents(ctx, api.Story{Journal: final.Journal, Sealed: math.MaxInt64}, after)
}

// readEvents puts the sealed events before those of a query's answer.
func (w Workflow) readEvents(ctx context.Context, story api.Story, after int64) ([]event.Event, error) {
	ctx, cancel := context.WithTimeout(ctx, EventsTimeout)
	defer cancel()
	parts := [][]event.Event{story.Events}
	hash := story.Journal
	unread := story.Sealed
	for hash != "" && unread > after {
		segment, err := segments.Read(ctx, w.Blobs(), hash)
		if err != nil {
			return nil, Explain(w.ID, err)
		}
		if len(segment.Events) > 0 {
			unread = segment.Events[0].Seq - 1
		}
		parts = append(parts, segment.Events)
		hash = segment.Previous
	}
	slices.Reverse(parts)
	return slices.DeleteFunc(slices.Concat(parts...), func(e event.Event) bool { return e.Seq <= after }), nil
}

// eventsOfTerminated gives an ending to a run that Temporal stopped before it could write one.
func (w Workflow) eventsOfTerminated(ctx context.Context, state api.State, after int64) ([]event.Event, error) {
	events, err := w.AskEvents(ctx, 0)
	if err != nil && IsOutage(err) {
		return nil, err
	}
	// Any other error is that of a run that no worker can replay, which is a common reason to terminate one.
	last := event.Event{Seq: after, Time: time.Now().UTC()}
	if len(events) > 0 {
		last = events[len(events)-1]
	}
	events = append(events,
		event.Event{Run: w.ID, Type: event.Error, Time: last.Time, Seq: last.Seq + 1, Content: state.Error},
		event.Event{Run: w.ID, Type: event.Finished, Time: last.Time, Seq: last.Seq + 2, Status: state.Status})
	return slices.DeleteFunc(events, func(e event.Event) bool { return e.Seq <= after }), nil
}
