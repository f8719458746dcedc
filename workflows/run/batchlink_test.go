package run

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
)

func newRow(t *testing.T, source string) *world {
	w := newWorld(t, source)
	w.input.Job = api.Job{Batch: "b", Row: 7}
	return w
}

// grantOf returns a grant of so many of a batch's 100 calls.
func grantOf(calls int) *api.Grant {
	return &api.Grant{Budget: api.Tally{Calls: 100}, Ceiling: api.Tally{Calls: calls}}
}

func (w *world) grantAt(at time.Duration, answer api.GrantAnswer) {
	w.At(at, func() { w.SignalWorkflow(api.GrantSignal, answer) })
}

func (w *world) wantReports(want ...api.ReportKind) []api.RowReport {
	w.T.Helper()
	reports := workflowtest.Inputs[api.RowReport](w.Env, api.ReportSignal)
	var kinds []api.ReportKind
	for _, report := range reports {
		kinds = append(kinds, report.Kind)
	}
	if !slices.Equal(kinds, want) {
		w.T.Fatalf("the row reported %q, want %q", kinds, want)
	}
	return reports
}

func TestARowWithinItsGrantReportsOnlyItsEnd(t *testing.T) {
	w := newRow(t, tenAtOnce)
	w.input.Job.Grant = grantOf(10)
	w.wantAnswer("done")
	end := w.wantReports(api.RowEnded)[0]
	if end.Row != 7 || end.Run != "r" || *end.Answer != "done" || end.Usage.Calls != 10 || end.Sizes["s.dml:2"].Output != callTokens/2 {
		t.Errorf("got %+v", end)
	}
}

func TestBranchesAskForAGrantTogether(t *testing.T) {
	w := newRow(t, tenAtOnce)
	w.input.Job.Grant = grantOf(3)
	w.grantAt(time.Minute, api.GrantAnswer{Grant: grantOf(10)})
	w.wantAnswer("done")
	if request := w.wantReports(api.RowWantsGrant, api.RowEnded)[0].Request; len(request.Plans) != 7 || request.Keeps.Calls != 3 {
		t.Errorf("the row keeps %+v, and asks for %d calls", request.Keeps, len(request.Plans))
	}
	if times := w.timesOf(api.ModelTurnName); times[2] != 0 || times[3] != time.Minute {
		t.Errorf("the calls began at %v", times)
	}
}

func TestAQueuedRowGivesBackWhatItsCallsLeftUnused(t *testing.T) {
	w := newRow(t, tenAtOnce)
	w.input.Job.Grant = grantOf(3)
	w.grantAt(time.Millisecond, api.GrantAnswer{IsQueued: true})
	w.grantAt(time.Minute, api.GrantAnswer{Grant: grantOf(10)})
	w.wantAnswer("done")
	if keeps := w.wantReports(api.RowWantsGrant, api.RowKeeps, api.RowEnded)[1].Request.Keeps; keeps != (api.Tally{Calls: 3, Tokens: 3 * callTokens}) {
		t.Errorf("the row keeps %+v", keeps)
	}
}

func TestARowEndsWhenItsBatchRefusesAGrant(t *testing.T) {
	w := newRow(t, endlessCalls)
	w.input.Job.Grant = grantOf(2)
	spent := &api.BudgetError{Kind: api.CallsBudget, Limit: 100, OfBatch: true}
	w.grantAt(time.Minute, api.GrantAnswer{Spent: spent, Refusal: spent.Report()})
	state := w.wantFailure("for the whole batch, the budget of 100 model calls is spent; --budget-calls raises it")
	if end := w.wantReports(api.RowWantsGrant, api.RowEnded)[1]; *state.SpentBudget != *spent || end.Error != state.Error || end.Usage.Calls != 2 {
		t.Errorf("%+v was reported as %+v", state, end)
	}
}

func TestANewBudgetHasARowReportItsUsageAndAsk(t *testing.T) {
	w := newRow(t, `agent_main :- say("a", _), sleep(60000), say("b", R), answer(R).`)
	w.grantAt(30*time.Second, api.GrantAnswer{NewBudget: &api.Tally{Calls: 100}})
	w.grantAt(time.Hour, api.GrantAnswer{Grant: grantOf(2)})
	w.wantAnswer("b")
	if used := w.wantReports(api.RowKeeps, api.RowWantsGrant, api.RowEnded)[0].Usage; used.Calls != 1 {
		t.Errorf("the row reported %+v", used)
	}
}

func TestARowWithoutAGrantAsksBeforeEachCall(t *testing.T) {
	w := newRow(t, endlessCalls)
	w.input.Job.Metered = true
	w.SignalAt(time.Minute, string(api.RowWantsCall), `""`)
	w.SignalAt(time.Hour, string(api.RowWantsCall), `"no more"`)
	w.wantFailure("no more")
	w.wantReports(api.RowWantsCall, api.RowWantsCall, api.RowEnded)
}

func TestARowThatWaitsForAPersonGivesUpItsSlotAndItsGrant(t *testing.T) {
	w := newRow(t, `agent_main :- input("Who?", Name), say(Name, R), answer(R).`)
	w.input.Job.Grant = grantOf(10)
	w.replyAt(time.Minute, "req-1", "Ann")
	w.SignalAt(time.Hour, string(api.RowWantsSlot), `""`)
	w.grantAt(2*time.Hour, api.GrantAnswer{Grant: grantOf(1)})
	w.wantAnswer("Ann")
	w.wantReports(api.RowWaits, api.RowWantsSlot, api.RowWantsGrant, api.RowEnded)
	if asked := w.timesOf(api.ReportSignal)[2]; asked != time.Hour {
		t.Errorf("the row went on after %s", asked)
	}
}

func TestABranchThatWakesNeedsASlotToo(t *testing.T) {
	w := newRow(t, callEach(`input("Who?"), nap(60)`))
	w.SignalAt(time.Hour, string(api.RowWantsSlot), `""`)
	w.At(2*time.Hour, func() { w.CancelWorkflow() })
	w.run()
	w.wantReports(api.RowWaits, api.RowWantsSlot, api.RowWaits, api.RowEnded)
}

func TestCallsThatWaitForAGrantCountTowardsTheRowsOwnBudget(t *testing.T) {
	w := newRow(t, tenAtOnce)
	w.input.Budget.Calls = 4
	w.input.Job.Grant = grantOf(0)
	workflowtest.On(w.Env, api.ReportSignal, func(workflow.Context, api.RowReport) (bool, error) {
		w.SignalWorkflow(api.GrantSignal, api.GrantAnswer{Grant: grantOf(10)})
		return true, nil
	})
	w.wantFailure("the budget of 4 model calls")
}

func TestARowKeepsItsSlotWhileABranchWorks(t *testing.T) {
	w := newRow(t, callEach(`input("Who?"), say("10m")`))
	w.replyAt(time.Minute, "req-1", "Ann")
	w.run()
	w.wantReports(api.RowEnded)
}

func TestARowWaitsOutABatchThatTakesNoSignals(t *testing.T) {
	w := newRow(t, `agent_main :- answer(done).`)
	workflowtest.Script(w.Env, api.ReportSignal, workflowtest.Step[bool]{Err: errors.New("too many signals")}, workflowtest.Step[bool]{})
	w.wantAnswer("done")
	w.wantReports(api.RowEnded, api.RowEnded)
}

func TestARowWhoseBatchIsGoneDoesNotWaitForIt(t *testing.T) {
	w := newRow(t, oneCall)
	w.input.Job.Grant = grantOf(0)
	workflowtest.Script(w.Env, api.ReportSignal, workflowtest.Step[bool]{Err: &temporal.UnknownExternalWorkflowExecutionError{}})
	if state := w.wantFailure("the row cannot go on"); !strings.HasSuffix(state.Error, errBatchGone.Error()) {
		t.Errorf("the error is %q", state.Error)
	}
}

func TestAWatchedRowCompletesWithoutAReport(t *testing.T) {
	w := newRow(t, tenAtOnce)
	w.input.Job.IsWatched = true
	w.input.Job.Grant = grantOf(10)
	state := w.wantAnswer("done")
	w.wantReports()
	if got := w.forBatch; got == nil || got.Journal.Hash != state.Journal || got.Sizes["s.dml:2"].Output != callTokens/2 {
		t.Errorf("its result has %+v", got)
	}
}

func TestAWatchedRowReportsAnEndThatItsBatchMayNotHearOf(t *testing.T) {
	const twoCalls = `agent_main :- say(a, _), say(b, _), answer(done).`
	for name, c := range map[string]struct {
		source  string
		prepare func(w *world)
	}{
		"it has failed":        {source: `agent_main :- fail.`, prepare: func(*world) {}},
		"it was asked to":      {source: twoCalls, prepare: func(w *world) { w.SignalAt(time.Second/2, api.ReportEndSignal, "{}") }},
		"it has rolled over":   {source: twoCalls, prepare: func(w *world) { w.input.StepsPerHistory = 1 }},
		"its history is older": {source: twoCalls, prepare: func(w *world) { w.Predates = []string{"complete-without-report"} }},
		"it has reported before": {source: twoCalls, prepare: func(w *world) {
			w.input.Job.Grant = grantOf(0)
			w.grantAt(time.Second, api.GrantAnswer{Grant: grantOf(2)})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRow(t, c.source)
			w.input.Job.IsWatched = true
			c.prepare(w)
			w.run()
			reports := workflowtest.Inputs[api.RowReport](w.Env, api.ReportSignal)
			if len(reports) == 0 || reports[len(reports)-1].Kind != api.RowEnded || w.forBatch != nil {
				t.Errorf("it reported %+v, and its result has %+v", reports, w.forBatch)
			}
		})
	}
}
