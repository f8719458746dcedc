package durableclause

import (
	"context"
	"errors"
	"reflect"
	"strings"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/converter"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/journal"
)

// query asks again if the replay for it was overtaken: a workflow task ended between Temporal's note of how far
// the history had come and the reading of that history. The SDK then fails the query, though nothing is wrong with the run.
func (h handle) query(ctx context.Context, name string, args ...any) (answer converter.EncodedValue, err error) {
	const mostTries = 5
	for range mostTries {
		answer, err = h.client.temporal.QueryWorkflow(ctx, h.ID, "", name, args...)
		failure, failed := errors.AsType[*serviceerror.QueryFailed](err)
		if !failed || !strings.Contains(failure.Message, replayMismatchCode) {
			break
		}
	}
	return answer, err
}

// replayMismatchCode is in the SDK's message for any history that does not fit its replay.
const replayMismatchCode = "TMPRL1100"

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

func confirmStory(earlier *api.Story, later api.Story) (api.Story, bool) {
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

// askState asks twice only if the run seems to be ending. The rest of a state may be a moment early, and no more.
func (r *Run) askState(ctx context.Context) (State, error) {
	return askUntilConfirmed(func() (state State, err error) {
		err = query(ctx, r.handle, api.StateQuery, &state)
		return state, err
	}, func(earlier *State, later State) (State, bool) {
		seemsToEnd := !later.Status.Final() && (later.Error != "" || later.Answer != nil)
		return later, !seemsToEnd || earlier != nil
	})
}

// askJournal returns the unsealed end of an open run's journal.
func (r *Run) askJournal(ctx context.Context) (journal.Segment, error) {
	return askUntilConfirmed(func() (segment journal.Segment, err error) {
		answer, err := r.query(ctx, api.JournalQuery)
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
