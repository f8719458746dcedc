package batch

import (
	"testing"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
)

// completeWithoutReports has each run complete after rowTime, as a watched one does.
func (w *world) completeWithoutReports() {
	workflowtest.On(w.Env, api.RunName, func(ctx workflow.Context, input api.Input) (api.RunResult, error) {
		if !input.Job.IsWatched {
			w.T.Errorf("row %d is not watched", input.Job.Row)
		}
		details := &api.RowDetails{Journal: &api.RowJournal{Hash: "journal"}}
		return api.RunResult{State: *completes(""), ForBatch: details}, workflow.Sleep(ctx, rowTime)
	})
}

// stayOpen has each run go on beyond the history that started it.
func (w *world) stayOpen() {
	workflowtest.On(w.Env, api.RunName, func(ctx workflow.Context, _ api.Input) (api.RunResult, error) {
		return api.RunResult{}, workflow.Sleep(ctx, time.Hour)
	})
}

func TestARowThatCompletesNeedsNoReport(t *testing.T) {
	w := newWorld(t, 3, 2)
	w.completeWithoutReports()
	state := w.wantEnd(event.Completed, "")
	w.wantSent(api.RunName, "b@1 0s, b@2 0s, b@3 10s")
	results := workflowtest.Inputs[api.BatchInput](w.Env, api.StoreSnapshotName)[0].Progress.Results.Rows
	if state.Usage.Calls != 3 || len(results) != 3 || results[2].Run != "b@3" || results[2].Journal.Hash != "journal" {
		t.Errorf("the usage is %+v, and the results are %+v", state.Usage, results)
	}
}

func TestARolloverAsksTheRowsThatHaveNotReported(t *testing.T) {
	w := newWorld(t, 2, 2)
	w.stayOpen()
	w.Accept(api.ReportEndSignal)
	w.At(time.Second, func() { w.SetContinueAsNewSuggested(true) })
	w.reportAt(2*time.Second, 1, api.RowWaits, event.Waiting)
	w.reportAt(5*time.Second, 1, api.RowEnded, event.Completed)
	w.reportAt(6*time.Second, 2, api.RowEnded, event.Completed)
	w.wantEnd(event.Completed, "")
	w.wantSent(api.ReportEndSignal, "b@2 2s")
	w.wantSent(workflowtest.Rollover, " 2s")
}

func TestARolloverWaitsToHearOfARowThatItCannotReach(t *testing.T) {
	isGone := workflowtest.Step[bool]{Err: &temporal.UnknownExternalWorkflowExecutionError{}}
	rollOver := func(w *world) {
		workflowtest.Script(w.Env, api.ReportEndSignal, isGone)
		w.At(time.Second, func() { w.SetContinueAsNewSuggested(true) })
		w.controlAt(2*time.Second, api.Control{Action: api.ResumeAction})
	}
	t.Run("its result comes", func(t *testing.T) {
		w := newWorld(t, 1, 1)
		w.completeWithoutReports()
		rollOver(w)
		w.wantEnd(event.Completed, "")
		w.wantSent(workflowtest.Rollover, " 10s")
	})
	t.Run("nothing comes", func(t *testing.T) {
		w := newWorld(t, 1, 1)
		w.stayOpen()
		rollOver(w)
		w.reportAt(20*time.Second, 1, api.RowEnded, event.Completed)
		w.wantEnd(event.Completed, "")
		w.wantSent(workflowtest.Rollover, " 13s")
	})
}

func TestASearchLeavesACompletedRowToItsResultOnce(t *testing.T) {
	w := newWorld(t, 1, 1)
	w.stayOpen()
	workflowtest.On(w.Env, api.FindEndedRowsName, func(workflow.Context, []api.RowAttempt) ([]api.RowResult, error) {
		return []api.RowResult{api.ResultOf(1, "b@1", *completes(""))}, nil
	})
	w.wantEnd(event.Completed, "")
	if searches := len(w.Commands(api.FindEndedRowsName)); searches != 2 {
		t.Errorf("it took %d searches", searches)
	}
}

func TestOnlySoManyRowsAreWatched(t *testing.T) {
	for _, c := range []struct {
		predates []string
		want     int
	}{{want: mostWatched}, {predates: []string{"watch-rows"}}} {
		w := newWorld(t, mostWatched+5, mostWatched+5)
		w.Predates = c.predates
		workflowtest.On(w.Env, api.RunName, func(ctx workflow.Context, input api.Input) (api.State, error) {
			w.reportAt(rowTime, input.Job.Row, api.RowEnded, event.Completed)
			return api.State{}, workflow.Sleep(ctx, rowTime)
		})
		w.wantEnd(event.Completed, "")
		watched := 0
		for _, input := range workflowtest.Inputs[api.Input](w.Env, api.RunName) {
			if input.Job.IsWatched {
				watched++
			}
		}
		if watched != c.want {
			t.Errorf("%d rows are watched in a history without %q, want %d", watched, c.predates, c.want)
		}
	}
}
