package durableclause

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/durableclause/durableclause/event"
)

const (
	// The journal is consulted after this long without news from NATS, or at this interval without NATS.
	quietWithNATS    = 3 * time.Second
	quietWithoutNATS = 250 * time.Millisecond
	// quietAfterEnd lets the stream deliver what only it has, such as retries, of a run that has ended.
	quietAfterEnd = 200 * time.Millisecond
)

// Events yields every numbered event of the run once and in order, from the first to
// event.Finished, whatever becomes of NATS. Between them come those from inside
// activities, as far as NATS has them. An error is the last thing yielded.
func (r *Run) Events(ctx context.Context) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		w := &watcher{Run: r, yield: yield, inFlight: map[int]bool{}}
		if err := w.watch(ctx); err != nil {
			yield(event.Event{}, err)
		}
	}
}

// watcher merges the live stream, which is quick but may have holes, with the journal.
type watcher struct {
	*Run
	yield func(event.Event, error) bool
	live  <-chan event.Event
	seq   int64
	// step is the newest, and inFlight holds the calls that have not ended, which in a fan-out may be older.
	step     int
	inFlight map[int]bool
	done     bool
	// endedAt is when it learned of the run's end.
	endedAt time.Time
}

func (w *watcher) watch(ctx context.Context) error {
	if _, err := w.IsOpen(ctx); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() {
		_, err := w.Wait(ctx)
		ended <- err
	}()
	w.subscribe(ctx)
	// The first look at the journal comes early, in case the stream has lost the run's past.
	for quiet := quietWithoutNATS; !w.done; {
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
		case w.live == nil || !w.client.liveBus().Connected():
			quiet = quietWithoutNATS
		default:
			quiet = quietWithNATS
		}
	}
	return nil
}

func (w *watcher) subscribe(ctx context.Context) {
	if bus := w.client.liveBus(); bus != nil && w.live == nil && !w.done {
		w.live, _ = bus.Subscribe(ctx, w.ID) // It is tried again after each look at the journal.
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
	return nil
}

// catchUp emits what the journal has. While the run is open, Wait decides how long an outage may last.
func (w *watcher) catchUp(ctx context.Context, hasEnded bool) error {
	events, err := w.Story(ctx, w.seq)
	if errors.Is(err, ErrUnreachable) && (!hasEnded || time.Since(w.endedAt) < OutageTolerance) {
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
	if !w.done {
		w.seq = max(w.seq, e.Seq)
		w.step = max(w.step, e.Step)
		w.done = !w.yield(e, nil) || e.Type == event.Finished
	}
}
