package watch

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/remote"
)

// endedRun has ended, and its journal is away for some time.
type endedRun struct {
	live   []event.Event
	backAt time.Time
}

var recorded = []event.Event{
	{Seq: 1, Step: 1, Type: event.Output, Content: "one"},
	{Seq: 2, Step: 2, Type: event.Output, Content: "two"},
	{Seq: 3, Step: 2, Type: event.Finished, Content: "end"},
}

func (endedRun) AwaitEnd(context.Context) error { return nil }

func (endedRun) IsConnected() bool { return true }

func (r endedRun) Recorded(_ context.Context, after int64) ([]event.Event, error) {
	if time.Now().Before(r.backAt) {
		return nil, remote.ErrUnreachable
	}
	return recorded[after:], nil
}

func (r endedRun) Subscribe(context.Context) <-chan event.Event {
	if r.live == nil {
		return nil
	}
	events := make(chan event.Event, len(r.live))
	for _, e := range r.live {
		events <- e
	}
	return events
}

func TestEveryNumberedEventComesOnceAndInOrder(t *testing.T) {
	text := func(step int) event.Event { return event.Event{Step: step, Type: event.Stream, Content: "text"} }
	for name, c := range map[string]struct {
		live   []event.Event
		outage time.Duration
		want   string
		err    error
	}{
		"no stream":           {want: "one two end"},
		"a hole":              {live: []event.Event{recorded[0], recorded[2]}, want: "one two end"},
		"a repeat":            {live: []event.Event{recorded[0], recorded[0], recorded[1]}, want: "one two end"},
		"a truncated one":     {live: []event.Event{{Seq: 1, Content: "o", Truncated: true}}, want: "one two end"},
		"text of a new step":  {live: []event.Event{recorded[0], text(2), recorded[1]}, want: "one text two end"},
		"text of an old step": {live: []event.Event{recorded[0], recorded[1], text(1)}, want: "one two end"},
		"a short outage":      {outage: remote.OutageTolerance / 2, want: "one two end"},
		"a long outage":       {outage: remote.OutageTolerance * 2, err: remote.ErrUnreachable},
	} {
		synctest.Test(t, func(t *testing.T) {
			var seen []string
			err := Events(t.Context(), endedRun{live: c.live, backAt: time.Now().Add(c.outage)}, func(e event.Event) bool {
				seen = append(seen, e.Content)
				return true
			})
			if got := strings.Join(seen, " "); got != c.want || !errors.Is(err, c.err) {
				t.Errorf("%s: got %q, %v; want %q, %v", name, got, err, c.want, c.err)
			}
		})
	}
}
