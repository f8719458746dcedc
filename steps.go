package durableclause

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/storage/segments"
	"github.com/durableclause/durableclause/journal"
)

// Input returns what the run was given, with the seed that it chose, and apart from any batch or schedule.
func (r *Run) Input(ctx context.Context) (Input, error) {
	input, err := r.storedInput(ctx)
	input.Checkpoint = nil
	if err != nil {
		return input, r.unlessDeleted(ctx, err)
	}
	return input, nil
}

// Replay returns what an engine needs, besides the Steps, to come to where the run stands.
func (r *Run) Replay(ctx context.Context) (engine.Skill, engine.Inputs, error) {
	input, err := r.storedInput(ctx)
	return input.Skill, input.ForEngine(), err
}

// storedInput is Input with a checkpoint that holds only what the run has inherited.
func (r *Run) storedInput(ctx context.Context) (input Input, err error) {
	if _, err := r.IsOpen(ctx); err != nil {
		return input, err
	}
	start, err := r.startOf(ctx, "")
	if err != nil {
		return input, explain(r.ID, err)
	}
	if len(start.GetInput().GetPayloads()) == 0 {
		return input, refusal{fmt.Errorf("run %s was started without an input", r.ID)}
	}
	err = decode(ctx, r.client, start.GetInput().GetPayloads()[0], &input)
	first := start.GetFirstExecutionRunId()
	input.Seed, input.Checkpoint = input.SeedFor(first), &api.Checkpoint{Lineage: input.LineageFor(first), ReusedSettings: input.ForEngine().ReusedSettings}
	input.Job = api.Job{Labels: input.Job.Labels, Notify: input.Job.Notify}
	return input, err
}

// startOf returns the first event of one of the run's histories, or for "" of the newest.
func (r *Run) startOf(ctx context.Context, history string) (*historypb.WorkflowExecutionStartedEventAttributes, error) {
	first, err := r.client.temporal.GetWorkflowHistory(ctx, r.ID, history, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT).Next()
	return first.GetWorkflowExecutionStartedEventAttributes(), err
}

// Steps yields the run's journal so far. An error is the last thing yielded.
func (r *Run) Steps(ctx context.Context) iter.Seq2[journal.Entry, error] {
	return func(yield func(journal.Entry, error) bool) {
		for entries, err := range r.stretches(ctx) {
			if err != nil {
				yield(journal.Entry{}, err)
				return
			}
			if slices.ContainsFunc(entries, func(entry journal.Entry) bool { return !yield(entry, nil) }) {
				return
			}
		}
	}
}

func (r *Run) stretches(ctx context.Context) iter.Seq2[[]journal.Entry, error] {
	return func(yield func([]journal.Entry, error) bool) {
		var hashes []string
		newest, err := r.unsealed(ctx)
		if err == nil {
			hashes, err = segments.List(ctx, r.blobs(), newest.Previous, 0)
		}
		for _, hash := range hashes {
			if segment, err := segments.Read(ctx, r.blobs(), hash); !yield(segment.Entries, err) {
				return
			}
		}
		yield(newest.Entries, err)
	}
}

// unsealed returns the end of the journal. Only a worker has that of a run that is open or was terminated.
func (r *Run) unsealed(ctx context.Context) (segment journal.Segment, err error) {
	open, err := r.IsOpen(ctx)
	if err != nil {
		return segment, err
	}
	if !open {
		if state, err := r.Wait(ctx); err != nil || state.Journal != "" {
			return journal.Segment{Previous: state.Journal}, err
		}
	}
	segment, err = r.askJournal(ctx)
	return segment, explain(r.ID, err)
}
