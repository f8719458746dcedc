package watch

import (
	"context"
	"errors"
	"reflect"
	"slices"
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

// slowStream is a run whose stream stops after the events that it is given.
type slowStream struct {
	endedRun
	journal []event.Event
}

func (slowStream) AwaitEnd(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func (s slowStream) Recorded(_ context.Context, after int64) ([]event.Event, error) {
	return s.journal[after:], nil
}

func TestALongBurstComesFromTheJournalAndACallKeepsItsText(t *testing.T) {
	var run slowStream
	record := func(count int, e event.Event) {
		for range count {
			e.Seq = int64(len(run.journal) + 1)
			run.journal = append(run.journal, e)
		}
	}
	record(2*longestBurst, event.Event{Type: event.Output})
	record(1, event.Event{Type: event.ModelCall, Step: 1})
	text := event.Event{Type: event.Stream, Step: 1}
	run.live = append(slices.Clone(run.journal), text)
	record(1, event.Event{Type: event.Usage, Step: 1})
	run.live = append(run.live, run.journal[len(run.journal)-1])
	record(longestBurst, event.Event{Type: event.Output, Step: 1})
	record(1, event.Event{Type: event.Finished, Step: 1})
	want := slices.Insert(slices.Clone(run.journal), 2*longestBurst+1, text)

	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		var seen []event.Event
		err := Events(t.Context(), run, func(e event.Event) bool {
			seen = append(seen, e)
			return true
		})
		if err != nil || !reflect.DeepEqual(seen, want) {
			t.Errorf("got %d events and %v; want the %d in order", len(seen), err, len(want))
		}
		// The clock of synctest moves only while the watcher waits.
		if waited := time.Since(began); waited > 0 {
			t.Errorf("it waited %s for the stream", waited)
		}
	})
}
