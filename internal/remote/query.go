package remote

import (
	"context"
	"errors"
	"reflect"

	"go.temporal.io/api/serviceerror"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/journal"
)

// Query asks a worker about the workflow.
func Query[T api.State | api.BatchState | api.BatchInput](ctx context.Context, w Workflow, name string, into *T) error {
	return Explain(w.ID, ask(ctx, w, name, into))
}

// unknownQueryWords are in the SDK's message for a query that a workflow does not have.
const unknownQueryWords = "unknown queryType"

// ask asks again if the replay for the query was overtaken: a workflow task ended between Temporal's note of how far
// the history had come and the reading of that history. The SDK then fails the query, though nothing is wrong with the run.
func ask[T any](ctx context.Context, w Workflow, name string, into *T, args ...any) error {
	const mostTries = 5
	history := ""
	for try := 1; ; try++ {
		answer, err := w.service.Temporal.QueryWorkflow(ctx, w.ID, history, name, args...)
		if err == nil {
			return answer.Get(into)
		}
		// A duplicate takes no queries.
		if history == "" && queryFailedWith(err, unknownQueryWords) {
			history, _ = w.NewestHistory(ctx) // Without it, the query fails as before.
			if history != "" {
				continue
			}
		}
		mayPass := queryFailedWith(err, replayMismatchCode) || try == 1 && w.waitedForLostTask(ctx, err)
		if try >= mostTries || !mayPass {
			return err
		}
	}
}

// waitedForLostTask reports whether a query has timed out behind a workflow task that a worker had taken. If that
// worker died, Temporal holds queries back until the task has timed out too, which takes as long as a query may.
func (w Workflow) waitedForLostTask(ctx context.Context, queryErr error) bool {
	_, isLate := errors.AsType[*serviceerror.DeadlineExceeded](queryErr)
	if ctx.Err() != nil || !isLate && !errors.Is(queryErr, context.DeadlineExceeded) {
		return false
	}
	description, _ := w.describe(ctx) // Without it, the query's own error stands.
	task := description.GetPendingWorkflowTask()
	return task.GetStartedTime() != nil || task.GetAttempt() > 1
}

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

// AskState returns the state of an open run.
func (w Workflow) AskState(ctx context.Context) (api.State, error) {
	return askUntilConfirmed(func() (state api.State, err error) {
		err = Query(ctx, w, api.StateQuery, &state)
		return state, err
	}, confirmState)
}

// confirmState wants a second answer only if the run seems to be ending. The rest of a state may be a moment early, and no more.
func confirmState(earlier *api.State, later api.State) (api.State, bool) {
	seemsToEnd := !later.Status.Final() && (later.Error != "" || later.Answer != nil)
	return later, !seemsToEnd || earlier != nil
}

// AskJournal returns the unsealed end of a run's journal.
func (w Workflow) AskJournal(ctx context.Context) (journal.Segment, error) {
	return askUntilConfirmed(func() (segment journal.Segment, err error) {
		err = ask(ctx, w, api.JournalQuery, &segment)
		return segment, Explain(w.ID, err)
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

func startsWith[T any](list, start []T) bool {
	return len(list) >= len(start) && reflect.DeepEqual(list[:len(start)], start)
}
