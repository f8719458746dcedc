package remote

import (
	"context"
	"iter"

	"github.com/durableclause/durableclause/internal/storage/segments"
	"github.com/durableclause/durableclause/journal"
)

// Segments yields the entries of each segment of a run's journal. It reads them anew each time that it is ranged over.
func (w Workflow) Segments(ctx context.Context) iter.Seq2[[]journal.Entry, error] {
	return func(yield func([]journal.Entry, error) bool) {
		newest, err := w.unsealed(ctx)
		if err != nil {
			yield(nil, err)
			return
		}
		w.segmentsUpTo(ctx, newest)(yield)
	}
}

// SegmentsSoFar is Segments for the journal as it is now, which an open run does not add to.
func (w Workflow) SegmentsSoFar(ctx context.Context) (iter.Seq2[[]journal.Entry, error], error) {
	newest, err := w.unsealed(ctx)
	return w.segmentsUpTo(ctx, newest), err
}

func (w Workflow) segmentsUpTo(ctx context.Context, newest journal.Segment) iter.Seq2[[]journal.Entry, error] {
	sealed := segments.Entries(ctx, w.Blobs(), newest.Previous)
	return func(yield func([]journal.Entry, error) bool) {
		for entries, err := range readAhead(sealed) {
			if !yield(entries, err) || err != nil {
				return
			}
		}
		yield(newest.Entries, nil)
	}
}

// readAhead reads the next segment while its caller works on one, as a replay does for about as long.
func readAhead(segments iter.Seq2[[]journal.Entry, error]) iter.Seq2[[]journal.Entry, error] {
	type segment struct {
		entries []journal.Entry
		err     error
	}
	return func(yield func([]journal.Entry, error) bool) {
		read := make(chan segment)
		stopped := make(chan struct{})
		defer close(stopped)
		go func() {
			defer close(read)
			for entries, err := range segments {
				select {
				case read <- segment{entries: entries, err: err}:
				case <-stopped:
					return
				}
			}
		}()
		for next := range read {
			if !yield(next.entries, next.err) {
				return
			}
		}
	}
}

// unsealed returns the end of the journal. Only a worker has that of a run that is open or was terminated.
func (w Workflow) unsealed(ctx context.Context) (segment journal.Segment, err error) {
	open, err := w.IsOpen(ctx)
	if err != nil {
		return segment, err
	}
	if !open {
		if state, err := w.AwaitRun(ctx); err != nil || state.Journal != "" {
			return journal.Segment{Previous: state.Journal}, err
		}
	}
	return w.AskJournal(ctx)
}
