package run

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/version"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/journal"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// journalWriter gathers the run's entries, and seals them with its events into segments in the blob store.
type journalWriter struct {
	events *eventLog
	engine version.Number

	// sealed is the hash of the newest segment, and steps counts all entries.
	sealed string
	steps  int
	// unsealed has the entries since that segment, and unsealedBytes about their size.
	unsealed      []journal.Entry
	unsealedBytes int
	// recent is the unsealed entries, or just after a seal the last entry.
	recent []journal.Entry
}

func (j *journalWriter) add(entry journal.Entry) {
	j.steps++
	entry.Step = j.steps
	j.unsealed = append(j.unsealed, entry)
	j.unsealedBytes += entry.Bytes()
	j.recent = j.unsealed
}

// isFull counts only entries, so that what a skill prints has no bearing on its history.
func (j *journalWriter) isFull() bool {
	return len(j.unsealed) >= journal.SegmentEntries || j.unsealedBytes >= journal.SegmentBytes
}

// seal stores a segment, and publishes the pending events. With no call in flight, the records of the run's calls go too.
func (j *journalWriter) seal(ctx workflow.Context, hasNoCalls bool) error {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	segment := journal.Segment{Engine: j.engine, Previous: j.sealed, Entries: j.unsealed, Events: j.events.unsealed}
	sealing := workflow.ExecuteLocalActivity(execute.Local(ctx, "store the journal"), api.SealJournalName, segment, j.events.takeForLocal(ctx), hasNoCalls)
	var hash string
	if err := sealing.Get(ctx, &hash); err != nil {
		return err
	}
	j.sealed = hash
	j.unsealed = nil
	j.unsealedBytes = 0
	j.recent = j.recent[max(len(j.recent)-1, 0):]
	// Steps in flight may have added events meanwhile.
	j.events.unsealed = slices.Clone(j.events.unsealed[len(segment.Events):])
	return nil
}

func (j *journalWriter) queryStory(after int64) (api.Story, error) {
	unsealed := j.events.unsealed
	story := api.Story{Journal: j.sealed, Sealed: j.events.seq - int64(len(unsealed))}
	skip := min(max(after-story.Sealed, 0), int64(len(unsealed)))
	story.Events = append([]event.Event{}, unsealed[skip:]...)
	return story, nil
}

func (j *journalWriter) queryEntries() (journal.Segment, error) {
	return journal.Segment{Previous: j.sealed, Entries: j.unsealed}, nil
}
