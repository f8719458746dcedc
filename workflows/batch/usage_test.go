package batch

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
)

func spendingOf(calls int) api.Spending {
	n := int64(calls)
	return api.RowUsage{Calls: calls, InputTokens: 10 * n, OutputTokens: n, TotalTokens: 11 * n, Cost: float64(calls) / 4}.Spending()
}

// scriptedTry is one run of a row. Its counts of calls include those that it has inherited.
type scriptedTry struct {
	cannotStart bool
	// reported is what it has used when it waits for a person, and final what its end tells.
	inherited, reported, final int
	status                     event.Status
}

// Row 1 has a try each minute, while row 2 keeps the batch open.
func TestTheRowsUsageAddsUpToTheBatchs(t *testing.T) {
	failed := scriptedTry{reported: 1, final: 3}
	for name, test := range map[string]struct {
		tries []scriptedTry
		want  int
	}{
		"retried":                 {[]scriptedTry{failed, {inherited: 3, reported: 4, final: 5}}, 5},
		"cancelled":               {[]scriptedTry{{reported: 1, final: 2, status: event.Cancelled}}, 2},
		"a retry cannot start":    {[]scriptedTry{failed, {cannotStart: true}, {inherited: 3, final: 4}}, 4},
		"terminated":              {[]scriptedTry{{reported: 2, status: event.Cancelled}}, 2},
		"terminated and retried":  {[]scriptedTry{{reported: 3, status: event.Cancelled}, {inherited: 2, reported: 3, final: 4}}, 5},
		"terminated unreported":   {[]scriptedTry{{status: event.Cancelled}, {inherited: 2, final: 3}}, 3},
		"a retry is lost":         {[]scriptedTry{failed, {inherited: 3}}, 3},
		"retried outside":         {[]scriptedTry{failed, {inherited: 7, reported: 7, final: 8}}, 8},
		"started afresh":          {[]scriptedTry{failed, {reported: 1, final: 2}}, 5},
		"afresh and then outside": {[]scriptedTry{failed, {final: 2}, {inherited: 3, final: 4}}, 7},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, 2)
			w.outcome = silent
			w.onPrepare(func(attempt api.RowAttempt) (start api.RowStart) {
				if try := test.tries[attempt.Try-1]; try.cannotStart {
					start.Error = "it cannot start"
				} else if try.inherited > 0 {
					start.Checkpoint = &api.Checkpoint{Usage: api.Usage{Spending: spendingOf(try.inherited)}}
				}
				return start
			})
			for i, try := range test.tries {
				at := time.Duration(i) * time.Minute
				if i > 0 {
					w.controlAt(at, api.Control{Action: api.RetryAction})
				}
				w.reportUsageAt(at+10*time.Second, i+1, api.RowWaits, event.Waiting, try.reported)
				w.reportUsageAt(at+20*time.Second, i+1, api.RowEnded, try.status, try.final)
				for _, after := range []time.Duration{5 * time.Second, 15 * time.Second, 25 * time.Second} {
					w.At(at+after, func() { w.wantEqualSums(workflowtest.Query[api.BatchInput](w.Env, api.SnapshotQuery)) })
				}
			}
			w.reportAt(10*time.Minute, 2, api.RowEnded, event.Completed)
			ending := "failed"
			if test.tries[len(test.tries)-1].status == event.Cancelled {
				ending = "was cancelled"
			}
			if got := w.wantEnd(event.Failed, "1 of 2 rows "+ending).Usage; got != spendingOf(test.want).Tally() {
				t.Errorf("the batch has used %+v, want %d calls", got, test.want)
			}
		})
	}
}

func TestARowThatIsAboutToBeRetriedKeepsItsUsage(t *testing.T) {
	w := newWorld(t, 1, 1)
	b := &batch{id: "b", rows: 1}
	b.takeReport(api.RowReport{Kind: api.RowEnded, RowResult: api.RowResult{Row: 1, Run: b.runID(b.admit(1)[0]), Status: event.Failed, Usage: spendingOf(2)}})
	b.takeControl(api.Control{Action: api.RetryAction})
	w.wantEqualSums(b.snapshot())
	// The first version kept no usage with such a row.
	b.Again[0].Paid = nil
	w.wantEqualSums(b.snapshot())
}

func (w *world) reportUsageAt(at time.Duration, try int, kind api.ReportKind, status event.Status, calls int) {
	result := api.RowResult{Row: 1, Run: api.RowRunID("b", 1, try), Status: cmp.Or(status, event.Failed), Usage: spendingOf(calls)}
	w.At(at, func() { w.SignalWorkflow(api.ReportSignal, api.RowReport{Kind: kind, RowResult: result}) })
}

func (w *world) wantEqualSums(snapshot api.BatchInput) {
	w.T.Helper()
	ended, _ := jobs.AllResults(w.T.Context(), nil, snapshot.Progress.Results) // No page has been stored.
	spent := snapshot.Progress.Spent
	if got := jobs.ResultsOfRows("b", snapshot, slices.Values(ended), 1, 1)[0].Usage; got != spendingOf(spent.Calls) || got.Tally() != spent {
		w.T.Errorf("the row has used %+v, and the batch %+v", got, spent)
	}
}
