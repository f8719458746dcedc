package durableclause

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/storage/segments"
)

// storyTimeout bounds each wait for Temporal or a worker, which may be busy or away.
// A query of a run that only computes may wait for two slices of three seconds.
const storyTimeout = 10 * time.Second

// Story returns the run's numbered events so far that come after a seq. They are read from the journal, not from NATS.
func (r *Run) Story(ctx context.Context, after int64) ([]event.Event, error) {
	limited, cancel := context.WithTimeout(ctx, storyTimeout)
	defer cancel()
	open, err := r.IsOpen(limited)
	if err != nil {
		return nil, err
	}
	if open {
		return r.askStory(ctx, after)
	}
	state, err := r.Wait(limited)
	if err != nil {
		return nil, err
	}
	if state.Journal != "" {
		return r.readStory(ctx, api.Story{Journal: state.Journal, Sealed: math.MaxInt64}, after)
	}
	return r.storyOfTerminated(ctx, state, after)
}

func (r *Run) askStory(ctx context.Context, after int64) ([]event.Event, error) {
	story, err := askUntilConfirmed(func() (story api.Story, err error) {
		ctx, cancel := context.WithTimeout(ctx, storyTimeout)
		defer cancel()
		answer, err := r.query(ctx, api.StoryQuery, after)
		if err == nil {
			err = answer.Get(&story)
		}
		return story, err
	}, confirmStory)
	if err != nil {
		return nil, explain(r.ID, err)
	}
	return r.readStory(ctx, story, after)
}

func (r *Run) readStory(ctx context.Context, story api.Story, after int64) ([]event.Event, error) {
	ctx, cancel := context.WithTimeout(ctx, storyTimeout)
	defer cancel()
	parts := [][]event.Event{story.Events}
	for hash, unread := story.Journal, story.Sealed; hash != "" && unread > after; {
		segment, err := segments.Read(ctx, r.blobs(), hash)
		if err != nil {
			return nil, explain(r.ID, err)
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

// storyOfTerminated gives an ending to a run that Temporal stopped before it could write one.
func (r *Run) storyOfTerminated(ctx context.Context, state State, after int64) ([]event.Event, error) {
	events, err := r.askStory(ctx, 0)
	if err != nil && isOutage(err) {
		return nil, err
	}
	// Any other error is that of a run that no worker can replay, which is a common reason to terminate one.
	last := event.Event{Seq: after, Time: time.Now().UTC()}
	if len(events) > 0 {
		last = events[len(events)-1]
	}
	events = append(events,
		event.Event{Run: r.ID, Type: event.Error, Time: last.Time, Seq: last.Seq + 1, Content: state.Error},
		event.Event{Run: r.ID, Type: event.Finished, Time: last.Time, Seq: last.Seq + 2, Status: state.Status})
	return slices.DeleteFunc(events, func(e event.Event) bool { return e.Seq <= after }), nil
}
