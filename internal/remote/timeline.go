package remote

import (
	"context"
	"slices"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/storage/segments"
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
			sealed, err := segments.Count(ctx, w.Blobs(), final.Journal)
			return api.TimelineEnd{Journal: final.Journal, Sealed: sealed}, Explain(w.ID, err)
		}
	}
	err = ask(ctx, w, api.TimelineQuery, &end)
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
