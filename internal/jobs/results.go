package jobs

import (
	"iter"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
)

// Pending is the status of a row that has no run yet, is about to be retried, or has had its answer and waits for a free slot.
const Pending event.Status = "pending"

// ResultsOfRows returns how the rows from first to last stand, given a batch's snapshot and its results, newest first.
// Ended need not have those of other rows.
func ResultsOfRows(batch string, snapshot api.BatchInput, ended iter.Seq[api.RowResult], first, last int) []api.RowResult {
	results := make([]api.RowResult, last-first+1)
	for i := range results {
		results[i] = api.RowResult{Row: first + i, Status: Pending}
	}
	var unwanted api.RowResult
	resultOf := func(row int) *api.RowResult {
		if row < first || row > last {
			return &unwanted
		}
		return &results[row-first]
	}
	for result := range ended {
		if newest := resultOf(result.Row); newest.Status == Pending {
			*newest = result
		} else {
			newest.Usage = larger(newest.Usage, result.Usage)
			newest.Reused = larger(newest.Reused, result.Reused)
		}
	}
	progress := snapshot.Progress
	for status, attempts := range map[event.Status][]api.RowAttempt{
		event.Running: progress.Running,
		event.Waiting: progress.Waiting,
		Pending:       progress.Again,
	} {
		for _, attempt := range attempts {
			result := resultOf(attempt.Row)
			*result = api.RowResult{
				Row:    attempt.Row,
				Run:    api.RowRunID(batch, attempt.Row, attempt.Try),
				Status: status,
				Usage:  larger(result.Usage, attempt.PaidSoFar()),
				Reused: result.Reused,
			}
		}
	}
	for _, row := range progress.Queue {
		resultOf(row).Status = Pending
	}
	return results
}

// larger picks the one that includes the other. Both are a row's usage up to some moment, though a run that could not start may tell none.
func larger(preferred, other api.Spending) api.Spending {
	if other.Calls > preferred.Calls {
		return other
	}
	return preferred
}
