package durableclause

import (
	"context"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/remote"
	"github.com/durableclause/durableclause/internal/timeline"
)

type (
	// Step is one line of a run's timeline. Its Number is the journal's, which 'dcctl steps' and ForkOptions.At use.
	Step = api.TimelineStep
	// StepPage is a stretch of a run's timeline.
	StepPage = timeline.Page
	// StepDetail is a Step with all that was asked and answered in it.
	StepDetail = timeline.Detail
)

// Timeline returns up to count of the run's steps after the first offset. A negative offset counts from the end,
// where the steps in progress are. It does not run the skill. For an open run it needs a worker.
func (r *Run) Timeline(ctx context.Context, offset, count int) (StepPage, error) {
	end, err := r.workflow().TimelineEnd(ctx)
	if err != nil {
		return StepPage{}, err
	}
	return r.readPage(ctx, end, offset, count)
}

// StateAndTimeline is State and Timeline with one question to a worker, which may have to replay an open run's history for each.
func (r *Run) StateAndTimeline(ctx context.Context, offset, count int) (State, StepPage, error) {
	end, err := r.workflow().TimelineEnd(ctx)
	if err != nil {
		return State{}, StepPage{}, err
	}
	page, err := r.readPage(ctx, end, offset, count)
	if err != nil {
		return State{}, page, err
	}
	if end.State != nil && !end.State.Status.Final() {
		return *end.State, page, nil
	}
	state, err := r.State(ctx)
	return state, page, err
}

func (r *Run) readPage(ctx context.Context, end api.TimelineEnd, offset, count int) (StepPage, error) {
	page, err := timeline.ReadPage(ctx, r.blobs(), end, offset, count)
	if err != nil {
		return page, r.workflow().UnlessDeleted(ctx, remote.Explain(r.ID, err))
	}
	return page, nil
}

// Step returns the step of a number in full, or an ErrRefused if the run has none. It runs the
// skill on its journal up to there, so the engine's own words in a prompt are those of this build.
func (r *Run) Step(ctx context.Context, number int) (StepDetail, error) {
	page, err := r.Timeline(ctx, max(number, 1)-1, 1)
	if err != nil {
		return StepDetail{}, err
	}
	if number < 1 || len(page.Steps) == 0 {
		return StepDetail{}, refuse.Errorf("run %s has no step %d", r.ID, number)
	}
	input, err := r.workflow().StoredInput(ctx)
	if err != nil {
		return StepDetail{}, r.workflow().UnlessDeleted(ctx, err)
	}
	recorded := timeline.Journal{Input: input, Entries: r.Steps(ctx), Finished: page.Total - page.InProgress}
	detail, err := recorded.ReadDetail(ctx, page.Steps[0])
	if err != nil {
		return detail, r.workflow().UnlessDeleted(ctx, remote.Explain(r.ID, err))
	}
	return detail, nil
}
