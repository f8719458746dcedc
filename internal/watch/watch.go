// Package watch merges a run's live events, which come at once but may have holes, with those of its journal.
package watch

import (
	"context"
	"errors"
	"time"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/remote"
)

const (
	// The journal is consulted after this long without news from NATS, or at this interval without NATS.
	quietWithNATS    = 3 * time.Second
	quietWithoutNATS = 250 * time.Millisecond
	// quietAfterEnd lets the stream deliver what only it has, such as retries, of a run that has ended.
	quietAfterEnd = 200 * time.Millisecond
	// longestBurst is how many events in a row, with no call among them, are taken from NATS before the journal is read ahead.
	// The journal gives them many times as quickly, and only a call has events that it lacks.
	longestBurst = 500
)

// Source is where a run's events come from.
type Source interface {
	// AwaitEnd returns when the run has ended, or an outage has lasted too long.
	AwaitEnd(ctx context.Context) error
	// Recorded returns the journal's events that come after a seq.
	Recorded(ctx context.Context, after int64) ([]event.Event, error)
	// Subscribe returns the live events from the first, or nil if there are none to be had now.
	Subscribe(ctx context.Context) <-chan event.Event
	// IsConnected reports whether a subscription still gets events.
	IsConnected() bool
}

// Events gives yield every numbered event once and in order, and between them the live ones that are not out of date.
// It returns after event.Finished, or when yield returns false.
func Events(ctx context.Context, source Source, yield func(event.Event) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w := &watcher{source: source, yield: yield, inFlight: map[int]bool{}}
	return w.watch(ctx)
}

type watcher struct {
	source Source
	yield  func(event.Event) bool
	live   <-chan event.Event
	seq    int64
	// step is the newest, and inFlight holds the calls that have not ended, which in a fan-out may be older.
	step     int
	inFlight map[int]bool
	done     bool
	// burst counts the events since a call was last in flight, and ahead has those of the journal that are yet to be emitted.
	burst int
	ahead []event.Event
	// endedAt is when it learned of the run's end.
	endedAt time.Time
}

func (w *watcher) watch(ctx context.Context) error {
	ended := make(chan error, 1)
	go func() { ended <- w.source.AwaitEnd(ctx) }()
	w.subscribe(ctx)
	// The first look at the journal comes early, in case the stream has lost the run's past.
	quiet := quietWithoutNATS
	for !w.done {
		var err error
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case err = <-ended:
			ended = nil
			w.endedAt = time.Now()
		case e := <-w.live:
			err = w.receive(ctx, e)
		case <-time.After(quiet):
			err = w.catchUp(ctx, ended == nil)
			w.subscribe(ctx)
		}
		if err != nil {
			return err
		}
		switch {
		case ended == nil:
			quiet = quietAfterEnd
		case w.live == nil || !w.source.IsConnected():
			quiet = quietWithoutNATS
		default:
			quiet = quietWithNATS
		}
	}
	return nil
}

// subscribe is tried again after each look at the journal.
func (w *watcher) subscribe(ctx context.Context) {
	if w.live == nil && !w.done {
		w.live = w.source.Subscribe(ctx)
	}
}

func (w *watcher) receive(ctx context.Context, e event.Event) error {
	switch {
	case e.Seq == 0 && (e.Step >= w.step || w.inFlight[e.Step]) && !e.Truncated:
		w.emit(e)
	case e.Seq == w.seq+1 && !e.Truncated:
		w.emit(e)
	case e.Seq > w.seq:
		return w.catchUp(ctx, false)
	}
	w.skipAhead(ctx)
	return nil
}

// skipAhead emits the journal's events up to the next call, once the stream has brought a long burst.
func (w *watcher) skipAhead(ctx context.Context) {
	if w.burst >= longestBurst && len(w.ahead) == 0 && !w.done {
		w.ahead, _ = w.source.Recorded(ctx, w.seq) // Without them, the stream goes on.
		w.burst = 0
	}
	for len(w.ahead) > 0 && len(w.inFlight) == 0 {
		if next := w.ahead[0]; next.Seq > w.seq {
			w.emit(next)
			w.burst = 0
		}
		w.ahead = w.ahead[1:]
	}
}

// catchUp emits what the journal has. While the run is open, AwaitEnd decides how long an outage may last.
func (w *watcher) catchUp(ctx context.Context, hasEnded bool) error {
	events, err := w.source.Recorded(ctx, w.seq)
	if errors.Is(err, remote.ErrUnreachable) && (!hasEnded || time.Since(w.endedAt) < remote.OutageTolerance) {
		return nil
	}
	for _, e := range events {
		w.emit(e)
	}
	if err == nil && hasEnded {
		w.done = true
	}
	return err
}

func (w *watcher) emit(e event.Event) {
	switch {
	case e.Type == event.ModelCall, e.ToolState == event.ToolStarting && e.Step > 0:
		w.inFlight[e.Step] = true
	case e.Type == event.Usage, e.ToolState == event.ToolCompleted, e.ToolState == event.ToolFailed:
		delete(w.inFlight, e.Step)
	}
	w.burst++
	if len(w.inFlight) > 0 {
		w.burst = 0
	}
	if !w.done {
		w.seq = max(w.seq, e.Seq)
		w.step = max(w.step, e.Step)
		w.done = !w.yield(e) || e.Type == event.Finished
	}
}
