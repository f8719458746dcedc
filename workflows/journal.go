package workflows

import (
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/journal"
)

// untilItWorks is for steps that fail only while the blob store does.
var untilItWorks = &temporal.RetryPolicy{MaximumInterval: time.Minute}

// local prepares ctx for a local activity.
func local(ctx workflow.Context, summary string) workflow.Context {
	return workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		StartToCloseTimeout:    20 * time.Minute,
		ScheduleToCloseTimeout: 365 * 24 * time.Hour,
		RetryPolicy:            untilItWorks,
		Summary:                summary,
	})
}

// recordNext moves the first finished step to the journal.
func (r *run) recordNext(ctx workflow.Context) error {
	entry := r.Finished[0].Entry
	r.lastKept = r.Finished[0].kept
	r.Finished = r.Finished[1:]
	r.Steps++
	r.Told = 0
	entry.Step = r.Steps
	r.TakeFiles(entry)
	r.segment.Entries = append(r.segment.Entries, entry)
	r.recent = r.segment.Entries
	// Only entries count here, so that what a skill prints has no bearing on its history.
	r.segmentBytes += entry.Bytes()
	if len(r.segment.Entries) < journal.SegmentEntries && r.segmentBytes < journal.SegmentBytes {
		return nil
	}
	return r.seal(ctx)
}

// seal stores the open segment, and publishes the events that are waiting.
func (r *run) seal(ctx workflow.Context) error {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	r.segment.Previous = r.Journal
	var hash string
	sealed := len(r.segment.Events)
	hasNoCalls := len(r.Open) == 0 || r.isHandingOver
	err := workflow.ExecuteLocalActivity(local(ctx, "store the journal"), activities.SealJournalName, r.segment, r.takeForLocal(ctx), hasNoCalls).Get(ctx, &hash)
	if err == nil {
		// Steps in flight may have added events meanwhile.
		rest := journal.Segment{Events: slices.Clone(r.segment.Events[sealed:])}
		r.Journal = hash
		r.segment = rest
		r.segmentBytes = 0
		r.recent = r.recent[max(len(r.recent)-1, 0):]
	}
	return err
}

// wantsNewHistory reports whether this history has grown long, or holds many events.
func (r *run) wantsNewHistory(ctx workflow.Context) bool {
	every := r.input.StepsPerHistory
	return workflow.GetInfo(ctx).GetContinueAsNewSuggested() || every > 0 && r.Steps%every == 0 && r.Told == 0
}

// rollOver goes on in a new history, once no activity is in flight. Steps that wait for a person or the clock go along.
func (r *run) rollOver(ctx workflow.Context) error {
	awaitEvenIfCancelled(ctx, func() bool {
		return r.stepError != nil || !slices.ContainsFunc(r.Open, func(step *openStep) bool { return step.ask != nil && !step.isParked })
	})
	if r.stepError != nil {
		return r.stepError
	}
	r.isHandingOver = true
	if err := r.seal(ctx); err != nil {
		return err
	}
	// A cancellation does not carry over into a new history.
	if err := ctx.Err(); err != nil {
		return err
	}
	// Nothing may block from here on. Temporal refuses to end a history that has a signal which this task has not seen.
	r.takeSignals(ctx)
	next := r.input
	next.Checkpoint = &r.Checkpoint
	return workflow.NewContinueAsNewError(ctx, RunName, next)
}

func (r *run) queryStory(after int64) (Story, error) {
	story := Story{Journal: r.Journal, Sealed: r.Seq - int64(len(r.segment.Events))}
	skip := min(max(after-story.Sealed, 0), int64(len(r.segment.Events)))
	story.Events = append([]event.Event{}, r.segment.Events[skip:]...)
	return story, nil
}

func (r *run) queryJournal() (journal.Segment, error) {
	return journal.Segment{Previous: r.Journal, Entries: r.segment.Entries}, nil
}
