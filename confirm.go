package durableclause

import (
	"context"
	"reflect"

	"github.com/durableclause/durableclause/journal"
	"github.com/durableclause/durableclause/workflows"
)

// A worker that replays a run for a query also runs it on the history's newest events, such as a timer that has just
// fired, before Temporal has recorded a workflow task for them. It does so with an old time, so the end of its answer
// may be something that never happens. Temporal holds the next query back until that task is recorded.
// What two answers in a row have in common has therefore happened.

// askUntilConfirmed repeats a query until confirm can tell, from two answers in a row, what has happened.
// The first time, confirm is given no earlier answer.
func askUntilConfirmed[T any](ask func() (T, error), confirm func(earlier *T, later T) (T, bool)) (T, error) {
	var earlier *T
	for {
		later, err := ask()
		if err != nil {
			return later, err
		}
		if confirmed, ok := confirm(earlier, later); ok {
			return confirmed, nil
		}
		earlier = &later
	}
}

func confirmStory(earlier *workflows.Story, later workflows.Story) (workflows.Story, bool) {
	switch {
	case len(later.Events) == 0:
		return later, true
	case earlier == nil:
		return later, false
	case earlier.Journal != later.Journal:
		// A query seals nothing, and the new segment has all that had happened before.
		later.Events = nil
		return later, true
	}
	return *earlier, startsWith(later.Events, earlier.Events)
}

// askJournal returns the unsealed end of an open run's journal.
func (r *Run) askJournal(ctx context.Context) (journal.Segment, error) {
	return askUntilConfirmed(func() (segment journal.Segment, err error) {
		answer, err := r.client.temporal.QueryWorkflow(ctx, r.ID, "", workflows.JournalQuery)
		if err == nil {
			err = answer.Get(&segment)
		}
		return segment, err
	}, confirmSegment)
}

func confirmSegment(earlier *journal.Segment, later journal.Segment) (journal.Segment, bool) {
	switch {
	case len(later.Entries) == 0:
		return later, true
	case earlier == nil:
		return later, false
	case earlier.Previous != later.Previous:
		later.Entries = nil
		return later, true
	}
	return *earlier, startsWith(later.Entries, earlier.Entries)
}

func startsWith[T any](list, start []T) bool {
	return len(list) >= len(start) && reflect.DeepEqual(list[:len(start)], start)
}
