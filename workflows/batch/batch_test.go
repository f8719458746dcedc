package batch

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
)

// rowTime is how long a row of the world takes.
const rowTime = 10 * time.Second

// world stands in for a batch's worker and for the runs of its rows.
type world struct {
	*workflowtest.Env
	input api.BatchInput
	// outcome says how a run ends after rowTime. For nil, the run reports nothing by itself.
	outcome func(run string) *api.State
}

func completes(string) *api.State {
	return &api.State{Status: event.Completed, Usage: api.Usage{Spending: api.Spending{Calls: 1}}}
}

func failure(text string) *api.State { return &api.State{Status: event.Failed, Error: text} }

func silent(string) *api.State { return nil }

func newWorld(t *testing.T, rows, concurrency int) *world {
	w := &world{Env: workflowtest.New(t, "b"), outcome: completes}
	w.input.Rows = rows
	w.input.Concurrency = concurrency
	w.input.Run.Job.Notify = "https://hooks.invalid/"
	w.onPrepare(func(api.RowAttempt) api.RowStart { return api.RowStart{} })
	workflowtest.On(w.Env, api.RunName, w.runRow)
	workflowtest.On(w.Env, api.StoreResultsName, func(workflow.Context, api.ResultPage) (string, error) {
		return fmt.Sprint("page-", len(w.Commands(api.StoreResultsName))), nil
	})
	w.Accept(api.FindEndedRowsName, api.StoreSnapshotName, api.NotifyName, api.GrantSignal, string(api.RowWantsSlot), workflowtest.Cancel)
	return w
}

func (w *world) onPrepare(prepare func(api.RowAttempt) api.RowStart) {
	workflowtest.On(w.Env, api.PrepareRowsName, func(_ workflow.Context, in api.PrepareRowsInput) (starts []api.RowStart, _ error) {
		for _, attempt := range in.Attempts {
			starts = append(starts, prepare(attempt))
		}
		return starts, nil
	})
}

// runRow has the row report at a time of the world's, since a row outlives the history that started it.
func (w *world) runRow(ctx workflow.Context, input api.Input) (api.State, error) {
	run := workflowtest.Current(ctx).Target
	if state := w.outcome(run); state != nil {
		report := api.RowReport{Kind: api.RowEnded, RowResult: api.ResultOf(input.Job.Row, run, *state)}
		w.At(w.Elapsed()+rowTime, func() { w.SignalWorkflow(api.ReportSignal, report) })
	}
	return api.State{}, nil
}

// reportAt sends a report of the first run of a row.
func (w *world) reportAt(at time.Duration, row int, kind api.ReportKind, status event.Status) {
	report := api.RowReport{Kind: kind, RowResult: api.RowResult{Row: row, Run: api.RowRunID("b", row, 1), Status: status}}
	w.At(at, func() { w.SignalWorkflow(api.ReportSignal, report) })
}

func (w *world) controlAt(at time.Duration, control api.Control) {
	w.At(at, func() { w.SignalWorkflow(api.ControlSignal, control) })
}

func (w *world) wantRowsAt(at time.Duration, status event.Status, want api.RowCounts) {
	want.Total = w.input.Rows
	w.At(at, func() {
		if state := workflowtest.Query[api.BatchState](w.Env, api.StateQuery); state.Status != status || state.Rows != want {
			w.T.Errorf("at %s the batch is %s with %+v, want %s with %+v", at, state.Status, state.Rows, status, want)
		}
	})
}

// wantEnd runs the batch, and checks its final state wherever Temporal would hold it.
func (w *world) wantEnd(status event.Status, text string) api.BatchState {
	w.T.Helper()
	state, err := workflowtest.Execute(w.Env, Workflow{Console: "https://console.example"}.Batch, w.input)
	if failed, ok := errors.AsType[*temporal.ApplicationError](err); ok && status == event.Failed && failed.Type() == api.BatchFailureType {
		err = failed.Details(&state)
	} else if cancelled, ok := errors.AsType[*temporal.CanceledError](err); ok && status == event.Cancelled {
		err = cancelled.Details(&state)
	}
	if err != nil || state.Status != status || state.Error != text {
		w.T.Fatalf("the batch ended as %+v (%v), want %s with %q", state, err, status, text)
	}
	return state
}

// wantSent checks the targets and times of the commands of a name.
func (w *world) wantSent(name, want string) {
	w.T.Helper()
	var sent []string
	for _, command := range w.Commands(name) {
		sent = append(sent, fmt.Sprint(command.Target, " ", command.At))
	}
	if got := strings.Join(sent, ", "); got != want {
		w.T.Errorf("%s went to %s, want %s", name, got, want)
	}
}

func (w *world) wantNotices(want ...string) {
	w.T.Helper()
	var got []string
	for _, webhook := range workflowtest.Inputs[api.Webhook](w.Env, api.NotifyName) {
		got = append(got, webhook.Notice.Type+": "+webhook.Notice.Text)
	}
	if !slices.Equal(got, want) {
		w.T.Errorf("the notices are %q, want %q", got, want)
	}
}

func TestRowsStartInOrderAsSlotsComeFree(t *testing.T) {
	w := newWorld(t, 5, 2)
	w.wantRowsAt(15*time.Second, event.Running, api.RowCounts{Completed: 2, Running: 2, Pending: 1})
	if usage := w.wantEnd(event.Completed, "").Usage; usage.Calls != 5 {
		t.Errorf("the usage is %+v", usage)
	}
	w.wantSent(api.RunName, "b@1 0s, b@2 0s, b@3 10s, b@4 10s, b@5 20s")
	w.wantNotices("batch.completed: b is completed")

	first := w.Commands(api.RunName)[0]
	if job := workflowtest.Arg[api.Input](first, 0).Job; job.Batch != "b" || job.Notify != "" || job.Metered {
		t.Errorf("a row's job is %+v", job)
	}
	if first.Child.ParentClosePolicy != enums.PARENT_CLOSE_POLICY_ABANDON {
		t.Error("a rollover would end the rows")
	}
}

// failFirstTries has the first run of each row fail with an error that differs only in its details.
func failFirstTries(run string) *api.State {
	if strings.Contains(run, ".") {
		return completes(run)
	}
	return failure("HTTP 401 for req_" + run[len("b@"):] + "\n  at s.dml:1")
}

func TestTheSameErrorPausesABatchAndResumingRunsThoseRowsAgain(t *testing.T) {
	w := newWorld(t, 7, 1)
	w.outcome = func(run string) *api.State {
		switch run {
		case "b@1":
			return failure("another error")
		case "b@7":
			return completes(run)
		}
		return failFirstTries(run)
	}
	w.wantRowsAt(time.Hour, event.Waiting, api.RowCounts{Failed: 6, Pending: 1})
	w.controlAt(2*time.Hour, api.Control{Action: api.ResumeAction})
	w.wantEnd(event.Failed, "1 of 7 rows failed")
	w.wantNotices(
		"batch.paused: b is paused: 5 rows in a row failed with the same error: HTTP 401 for req_6",
		"batch.failed: b failed: 1 of 7 rows failed",
	)
}

func TestWhatDoesNotPauseABatch(t *testing.T) {
	for name, c := range map[string]struct {
		rows, failed int
		outcome      func(string) *api.State
	}{
		"no row is left": {rows: 5, failed: 5, outcome: failFirstTries},
		"goals that fail": {rows: 9, failed: 9, outcome: func(string) *api.State {
			return &api.State{Status: event.Failed, Error: "agent_main failed", NoSolution: true}
		}},
		"a success between": {rows: 9, failed: 8, outcome: func(run string) *api.State {
			if run == "b@5" {
				return completes(run)
			}
			return failFirstTries(run)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.rows, 1)
			w.outcome = c.outcome
			text := fmt.Sprintf("%d of %d rows failed", c.failed, c.rows)
			w.wantEnd(event.Failed, text)
			w.wantNotices("batch.failed: b failed: " + text)
		})
	}
}

func TestAPauseLetsRowsEndAndResumingRetriesNone(t *testing.T) {
	w := newWorld(t, 2, 1)
	w.outcome = failFirstTries
	w.controlAt(time.Second, api.Control{Action: api.PauseAction})
	w.SignalAt(time.Minute, api.ControlSignal, `{"action": "dance"}`)
	w.wantRowsAt(2*time.Minute, event.Waiting, api.RowCounts{Failed: 1, Pending: 1})
	w.controlAt(time.Hour, api.Control{Action: api.ResumeAction})
	w.wantEnd(event.Failed, "2 of 2 rows failed")
	w.wantSent(api.RunName, "b@1 0s, b@2 1h0m0s")
}

func TestARetryRunsFailedRowsFirstAndUnderItsSettings(t *testing.T) {
	for name, c := range map[string]struct {
		concurrency int
		want        string
	}{
		"good settings": {concurrency: 3, want: "b@1 0s, b@2 10s, b@1.2 15s, b@3 15s"},
		"bad settings":  {concurrency: -1, want: "b@1 0s, b@2 10s, b@1.2 20s, b@3 30s"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 3, 1)
			w.outcome = func(run string) *api.State {
				if run == "b@1" {
					return failure("oops")
				}
				return completes(run)
			}
			w.controlAt(15*time.Second, api.Control{Action: api.RetryAction, Settings: &api.BatchSettings{Concurrency: c.concurrency}})
			// A late repeat of the first run's report says nothing of the second.
			w.reportAt(22*time.Second, 1, api.RowEnded, event.Failed)
			w.wantEnd(event.Completed, "")
			w.wantSent(api.RunName, c.want)
		})
	}
}

func TestARetryThatComesWhileTheEndIsWrittenIsNotLost(t *testing.T) {
	w := newWorld(t, 1, 1)
	w.outcome = failFirstTries
	workflowtest.Script(w.Env, api.StoreSnapshotName, workflowtest.Step[string]{Out: "first"}, workflowtest.Step[string]{Out: "second"})
	w.controlAt(rowTime+time.Second/2, api.Control{Action: api.RetryAction})
	if snapshot := w.wantEnd(event.Completed, "").Snapshot; snapshot != "second" {
		t.Errorf("the snapshot is the %s", snapshot)
	}
}

func TestCancellingStopsOpenRowsAndWaitsForThem(t *testing.T) {
	w := newWorld(t, 4, 1)
	w.outcome = silent
	w.reportAt(time.Second, 1, api.RowWaits, event.Waiting)
	w.At(time.Minute, func() { w.CancelWorkflow() })
	w.reportAt(2*time.Minute, 2, api.RowEnded, event.Completed)
	w.reportAt(3*time.Minute, 1, api.RowEnded, event.Cancelled)
	if rows := w.wantEnd(event.Cancelled, "the batch was cancelled").Rows; rows != (api.RowCounts{Total: 4, Completed: 1, Cancelled: 1, Pending: 2}) {
		t.Errorf("got %+v", rows)
	}
	w.wantSent(workflowtest.Cancel, "b@2 1m0s, b@1 1m0s")
	if workflowtest.Inputs[api.BatchInput](w.Env, api.StoreSnapshotName)[0].Progress.Cancelling {
		t.Error("a retry would start as cancelled")
	}
}

func TestARowThatHasWaitedGetsTheNextSlot(t *testing.T) {
	w := newWorld(t, 3, 1)
	w.outcome = silent
	w.reportAt(1*time.Second, 1, api.RowWaits, event.Waiting)
	w.wantRowsAt(2*time.Second, event.Waiting, api.RowCounts{Running: 1, Waiting: 1, Pending: 1})
	w.reportAt(3*time.Second, 1, api.RowWantsSlot, event.Running)
	w.wantRowsAt(4*time.Second, event.Running, api.RowCounts{Running: 1, Pending: 2})
	w.reportAt(5*time.Second, 2, api.RowEnded, event.Completed)
	w.reportAt(6*time.Second, 1, api.RowEnded, event.Completed)
	w.reportAt(7*time.Second, 3, api.RowEnded, event.Completed)
	w.wantEnd(event.Completed, "")
	w.wantSent(api.RunName, "b@1 0s, b@2 1s, b@3 6s")
	w.wantSent(string(api.RowWantsSlot), "b@1 5s")
}

func TestRowsThatWaitShareANotice(t *testing.T) {
	w := newWorld(t, 3, 3)
	w.outcome = silent
	for row := 1; row <= 3; row++ {
		w.reportAt(time.Duration(row)*time.Second, row, api.RowWaits, event.Waiting)
		w.reportAt(time.Hour, row, api.RowEnded, event.Completed)
	}
	w.wantEnd(event.Completed, "")
	w.wantNotices(
		"batch.waiting: b has 1 of 3 rows waiting for a person",
		"batch.waiting: b has 3 of 3 rows waiting for a person",
		"batch.completed: b is completed",
	)
	if second := w.Commands(api.NotifyName)[1].At; second < betweenWaitingNotices {
		t.Errorf("the second notice went after %s", second)
	}
}

func TestRowsThatCannotStartOrAreLostFail(t *testing.T) {
	w := newWorld(t, 2, 1)
	w.outcome = silent
	w.onPrepare(func(attempt api.RowAttempt) api.RowStart {
		return api.RowStart{Error: map[int]string{1: "a cell is too long"}[attempt.Row]}
	})
	lost := api.RowResult{Row: 2, Run: "b@2", Status: event.Failed, Error: "terminated"}
	workflowtest.Script(w.Env, api.FindEndedRowsName, workflowtest.Step[[]api.RowResult]{}, workflowtest.Step[[]api.RowResult]{Out: []api.RowResult{lost}})
	w.wantEnd(event.Failed, "2 of 2 rows failed")
	w.wantSent(api.RunName, "b@2 0s")
	results := workflowtest.Inputs[api.BatchInput](w.Env, api.StoreSnapshotName)[0].Progress.Results.Rows
	if len(results) != 2 || results[0].Error != "a cell is too long" || !reflect.DeepEqual(results[1], lost) {
		t.Errorf("the results are %+v", results)
	}
}

func TestResultsAreStoredInAChainOfPages(t *testing.T) {
	for name, c := range map[string]struct{ rows, answerBytes, perPage int }{
		"many rows":    {rows: 2*resultsPerPage + 1, perPage: resultsPerPage},
		"long answers": {rows: 5, answerBytes: bytesPerPage / 2, perPage: 2},
	} {
		w := newWorld(t, c.rows, 1)
		w.outcome = func(string) *api.State {
			return &api.State{Status: event.Completed, Answer: new(strings.Repeat("x", c.answerBytes))}
		}
		w.wantEnd(event.Completed, "")
		pages := workflowtest.Inputs[api.ResultPage](w.Env, api.StoreResultsName)
		pages = append(pages, workflowtest.Inputs[api.BatchInput](w.Env, api.StoreSnapshotName)[0].Progress.Results)
		var got []string
		for _, page := range pages {
			got = append(got, fmt.Sprintf("%d after %q", len(page.Rows), page.Previous))
		}
		if want := []string{fmt.Sprint(c.perPage, ` after ""`), fmt.Sprint(c.perPage, ` after "page-1"`), `1 after "page-2"`}; !slices.Equal(got, want) {
			t.Errorf("%s: the pages are %q", name, got)
		}
	}
}

func TestABatchGoesOnInANewHistory(t *testing.T) {
	w := newWorld(t, 5, 2)
	w.At(5*time.Second, func() { w.SetContinueAsNewSuggested(true) })
	w.At(18*time.Second, func() { w.SetContinueAsNewSuggested(true) })
	w.outcome = silent
	for row := 1; row <= 5; row++ {
		w.reportAt(time.Duration(row)*rowTime, row, api.RowEnded, event.Completed)
	}
	w.wantEnd(event.Completed, "")
	w.wantSent(api.RunName, "b@1 0s, b@2 0s, b@3 10s, b@4 20s, b@5 30s")
	if rollovers := len(w.Commands(workflowtest.Rollover)); rollovers != 2 {
		t.Errorf("%d rollovers", rollovers)
	}
}

func TestASpentBudgetStartsNoMoreRows(t *testing.T) {
	w := newWorld(t, 5, 1)
	w.input.Budget.Calls = 2
	w.wantEnd(event.Failed, "3 of 5 rows are not completed: for the whole batch, the budget of 2 model calls is spent; --budget-calls raises it")
	if job := workflowtest.Inputs[api.Input](w.Env, api.RunName)[0].Job; !job.Metered || job.Grant.Budget.Calls != 2 {
		t.Errorf("a row's job is %+v", job)
	}
}

func TestWhatARetriedRowUsedBeforeCountsOnce(t *testing.T) {
	w := newWorld(t, 1, 1)
	w.input.Progress = api.BatchProgress{Begun: 1, Again: []api.RowAttempt{{Row: 1, Try: 1}}, Spent: api.Tally{Calls: 3}}
	w.onPrepare(func(api.RowAttempt) api.RowStart {
		return api.RowStart{Checkpoint: &api.Checkpoint{Usage: api.Usage{Spending: api.Spending{Calls: 2}}}}
	})
	w.outcome = func(string) *api.State {
		return &api.State{Status: event.Completed, Usage: api.Usage{Spending: api.Spending{Calls: 6}}}
	}
	if usage := w.wantEnd(event.Completed, "").Usage; usage.Calls != 7 {
		t.Errorf("the usage is %+v", usage)
	}
}

func TestOpenRowsAreToldOfANewBudget(t *testing.T) {
	w := newWorld(t, 2, 2)
	w.controlAt(time.Second, api.Control{Action: api.RetryAction, Settings: &api.BatchSettings{Budget: api.Tally{Calls: 9}}})
	w.controlAt(2*time.Second, api.Control{Action: api.RetryAction, Settings: &api.BatchSettings{Budget: api.Tally{Calls: 9}}})
	w.wantEnd(event.Completed, "")
	w.wantSent(api.GrantSignal, "b@1 1s, b@2 1s")
	if answer := workflowtest.Inputs[api.GrantAnswer](w.Env, api.GrantSignal)[0]; answer.NewBudget.Calls != 9 {
		t.Errorf("got %+v", answer)
	}
}
