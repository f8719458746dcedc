package remote

import (
	"context"
	"slices"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/storage/segments"
	"github.com/durableclause/durableclause/journal"
)

// TimelineEnd returns where a run's sealed journal ends, and its steps after that.
// Only a worker has those of a run that is open or was terminated.
func (w Workflow) TimelineEnd(ctx context.Context) (end api.TimelineEnd, err error) {
	isOpen, err := w.IsOpen(ctx)
	if err != nil {
		return end, err
	}
	if !isOpen {
		final, err := w.AwaitRun(ctx)
		if err != nil {
			return end, err
		}
		if final.Journal != "" {
			return w.timelineEndOf(ctx, journal.Segment{Previous: final.Journal})
		}
	}
	err = ask(ctx, w, api.TimelineQuery, &end)
	if queryFailedWith(err, unknownQueryWords) {
		// A worker of an earlier build does not tell of steps in progress.
		unsealed, err := w.AskJournal(ctx)
		if err != nil {
			return end, err
		}
		return w.timelineEndOf(ctx, unsealed)
	}
	if !isOpen {
		end.Steps = slices.DeleteFunc(end.Steps, func(step api.TimelineStep) bool { return step.InProgress })
	}
	if end.State != nil {
		if _, isConfirmed := confirmState(nil, *end.State); !isConfirmed || !isOpen {
			end.State = nil
		}
	}
	return end, Explain(w.ID, err)
}

// unknownQueryWords are in the SDK's message for a query that a workflow does not have.
const unknownQueryWords = "unknown queryType"

func (w Workflow) timelineEndOf(ctx context.Context, unsealed journal.Segment) (end api.TimelineEnd, err error) {
	end.Journal = unsealed.Previous
	for _, entry := range unsealed.Entries {
		end.Steps = append(end.Steps, replay.TimelineStepOf(entry))
	}
	end.Sealed, err = segments.Count(ctx, w.Blobs(), end.Journal)
	return end, Explain(w.ID, err)
}
