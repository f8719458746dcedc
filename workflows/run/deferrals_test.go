package run

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
	"github.com/durableclause/durableclause/journal"
)

// waveTime is how long a wave of the world takes.
const waveTime = 10 * time.Minute

// deferredWorld is a world whose run defers its calls. A token costs 1 live.
type deferredWorld struct {
	*world
	// end says what a wave makes of a call with this text. For an empty one, the wave reports nothing by itself.
	end func(text string) api.CallEnd
}

func newDeferredWorld(t *testing.T, source string) *deferredWorld {
	w := &deferredWorld{world: newWorld(t, source), end: func(string) api.CallEnd { return api.CallAnswered }}
	w.input.DeferredSeconds = (24 * time.Hour).Seconds()
	w.input.Budget.Prices = map[string]api.Price{"m": {Input: api.TokensPerPrice, Output: api.TokensPerPrice}}
	workflowtest.On(w.Env, api.TakeReplyName, func(_ workflow.Context, hash string) (api.ModelOutcome, error) {
		outcome, err := repeatMessage(w.stored(hash))
		outcome.StepOutcome = w.stored(hash).Outcome()
		return outcome, err
	})
	workflowtest.On(w.Env, api.DeferCallName, func(_ workflow.Context, in api.ModelTurnInput) (api.StoredCall, error) {
		return api.StoredCall{Request: fmt.Sprint(in.Number)}, nil
	})
	workflowtest.On(w.Env, api.WaveName, func(_ workflow.Context, in api.WaveInput) (bool, error) {
		report := api.WaveReport{Wave: in.Number, Outcomes: w.outcomesOf(in.Calls)}
		if report.Outcomes[0].End != "" {
			w.At(w.Elapsed()+waveTime, func() { w.SignalWorkflow(api.WaveReportSignal, report) })
		}
		return true, nil
	})
	w.Accept(api.CheckSignal, api.HurrySignal, workflowtest.Cancel)
	return w
}

func (w *deferredWorld) stored(hash string) api.ModelTurnInput {
	calls := workflowtest.Inputs[api.ModelTurnInput](w.Env, api.DeferCallName)
	return calls[slices.IndexFunc(calls, func(in api.ModelTurnInput) bool { return fmt.Sprint(in.Number) == hash })]
}

func (w *deferredWorld) outcomesOf(calls []api.DeferredCall) (outcomes []api.CallOutcome) {
	for _, call := range calls {
		outcomes = append(outcomes, api.CallOutcome{Run: call.Run, Step: call.Step, End: w.end(lastMessage(w.stored(call.Request))), Reply: call.Request})
	}
	return outcomes
}

func (w *deferredWorld) wantWaves(liveCalls int, sizes ...int) {
	w.T.Helper()
	var got []int
	for _, wave := range workflowtest.Inputs[api.WaveInput](w.Env, api.WaveName) {
		got = append(got, len(wave.Calls))
	}
	if !slices.Equal(got, sizes) || len(w.modelCalls()) != liveCalls {
		w.T.Errorf("the waves had %v calls and %d were live, want %v and %d", got, len(w.modelCalls()), sizes, liveCalls)
	}
}

func neverEnds(string) api.CallEnd { return "" }

const (
	oneSaying     = `agent_main :- say("a", A), answer(A).`
	twoSayings    = `agent_main :- say("a", A), say("b", B), string_concat(A, B, C), answer(C).`
	threeBranches = `twice(X, Z) :- say(X, Y), say(Y, Z).
		agent_main :- pmap(twice, ["a", "b", "c"], L), atomic_list_concat(L, A), answer(A).`
	oneBranchLate = `work(a, A) :- sleep(60), say("a", A).
		work(b, B) :- say("b", B).
		agent_main :- pmap(work, [a, b], _).`
)

func TestBranchesShareWavesAtHalfThePrice(t *testing.T) {
	for _, stepsPerHistory := range []int{0, 1, 2} {
		w := newDeferredWorld(t, threeBranches)
		w.input.StepsPerHistory = stepsPerHistory
		if cost := w.wantAnswer("abc").Usage.Cost; cost != 6*callTokens/2 {
			t.Errorf("the cost is %v", cost)
		}
		w.wantWaves(0, 3, 3)
	}
}

func TestAWaveIsAwaitedInANewHistory(t *testing.T) {
	w := newDeferredWorld(t, oneSaying)
	w.SignalAt(time.Second, api.WaveReportSignal, `{"wave": 1, "jobs": ["job-1"]}`)
	w.At(time.Minute, func() { w.SetContinueAsNewSuggested(true) })
	w.At(2*time.Minute, func() {
		want := "wave 1 awaits 1 model call from job-1, until 2030-01-01 21:36 UTC at most"
		if got := w.state().Deferred.Describe(); got != want {
			t.Errorf("the run says %q, want %q", got, want)
		}
	})
	w.wantAnswer("a")
	w.wantWaves(0, 1)
	if len(w.Commands(workflowtest.Rollover)) != 1 {
		t.Error("it did not roll over once")
	}
}

func TestACallWithoutAReplyIsMadeLiveAtTheFullPrice(t *testing.T) {
	w := newDeferredWorld(t, twoSayings)
	w.end = func(text string) api.CallEnd {
		if text == "a" {
			return api.CallUnanswered
		}
		return api.CallAnswered
	}
	if usage := w.wantAnswer("ab").Usage; usage.Cost != 1.5*callTokens || usage.Calls != 2 {
		t.Errorf("the usage is %+v", usage)
	}
	w.wantWaves(1, 1, 1)
	if calls := w.eventsOf(event.ModelCall); len(calls) != 2 {
		t.Errorf("%d calls were announced", len(calls))
	}
}

func TestCallsAreLiveOnceTheDeadlineHasNoRoom(t *testing.T) {
	w := newDeferredWorld(t, twoSayings)
	w.input.DeferredSeconds = (waveTime + time.Minute).Seconds()
	w.wantAnswer("ab")
	w.wantWaves(1, 1)
}

func TestDeferredCallsKeepToTheRunsBudget(t *testing.T) {
	w := newDeferredWorld(t, threeBranches)
	w.input.Budget.Tokens = 2.5 * callTokens
	if state := w.wantFailure("the budget of"); state.Usage.Calls != 3 {
		t.Errorf("it made %d calls", state.Usage.Calls)
	}
	w.wantWaves(0, 1, 1, 1)
}

func TestACallThatWaitsStaysInTheBudgetOfANewHistory(t *testing.T) {
	w := newDeferredWorld(t, oneBranchLate)
	w.input.StepsPerHistory = 1
	w.input.Budget.Calls = 1
	if state := w.wantFailure("the budget of"); state.Usage.Calls != 1 {
		t.Errorf("it made %d calls", state.Usage.Calls)
	}
	w.wantWaves(0, 1)
}

func TestACancelledRunKeepsTheReplyThatItsWaveHad(t *testing.T) {
	w := newDeferredWorld(t, twoSayings)
	w.At(waveTime-time.Second, func() { w.CancelWorkflow() })
	if state := w.run(); state.Status != event.Cancelled || len(w.entries) != 1 || state.Usage.Cost != callTokens/2 {
		t.Errorf("the run is %s with %d entries and %+v", state.Status, len(w.entries), state.Usage)
	}
	if cancelled := w.Commands(workflowtest.Cancel); len(cancelled) != 1 || cancelled[0].Target != "wave:r:1" {
		t.Errorf("it cancelled %+v", cancelled)
	}
}

func TestACancellationDuringARolloverEndsTheRun(t *testing.T) {
	w := newDeferredWorld(t, oneSaying)
	workflowtest.On(w.Env, api.SealJournalName, func(ctx workflow.Context, in journal.Segment) (string, error) {
		ctx, _ = workflow.NewDisconnectedContext(ctx)
		_ = workflow.Sleep(ctx, time.Minute)
		return w.seal(ctx, in)
	})
	w.At(time.Minute, func() { w.SetContinueAsNewSuggested(true) })
	w.At(time.Minute+time.Second, func() { w.CancelWorkflow() })
	if state := w.run(); state.Status != event.Cancelled || len(w.entries) != 1 {
		t.Errorf("the run is %s with %d entries", state.Status, len(w.entries))
	}
}

func TestARunThatFailsLetsItsWaveHandOverTheReplies(t *testing.T) {
	w := newDeferredWorld(t, oneBranchLate)
	w.input.Budget.Calls = 1
	w.wantFailure("the budget of")
	if len(w.Commands(api.HurrySignal)) != 1 || len(w.Commands(workflowtest.Cancel)) > 0 || len(w.entries) != 2 {
		t.Errorf("it hurried %+v, cancelled %+v, and has %d entries", w.Commands(api.HurrySignal), w.Commands(workflowtest.Cancel), len(w.entries))
	}
}

func TestAHurriedRunMakesItsFurtherCallsLive(t *testing.T) {
	w := newDeferredWorld(t, twoSayings)
	w.input.StepsPerHistory = 1
	w.SignalAt(time.Minute, api.HurrySignal, "{}")
	w.wantAnswer("ab")
	w.wantWaves(1, 1)
	if hurries := w.timesOf(api.HurrySignal); !slices.Equal(hurries, []time.Duration{time.Minute}) {
		t.Errorf("the wave was hurried after %s", hurries)
	}
}

func TestTheCallsOfATerminatedWaveAreMadeLive(t *testing.T) {
	w := newDeferredWorld(t, oneSaying)
	w.end = neverEnds
	workflowtest.On(w.Env, api.CheckSignal, func(workflow.Context, struct{}) (bool, error) {
		if w.Elapsed() < time.Hour {
			return true, nil
		}
		return false, &temporal.UnknownExternalWorkflowExecutionError{}
	})
	if usage := w.wantAnswer("a").Usage; usage.Unanswered != 1 || w.timesOf(api.ModelTurnName)[0] != time.Hour {
		t.Errorf("the live call came after %s, and the usage is %+v", w.timesOf(api.ModelTurnName), usage)
	}
}

// asRow has a batch answer the row's calls, and give it its slot back with them.
func (w *deferredWorld) asRow(answer api.RowOutcomes) {
	w.input.Job = api.Job{Batch: "b", Row: 1}
	workflowtest.On(w.Env, api.ReportSignal, func(_ workflow.Context, report api.RowReport) (bool, error) {
		if report.Deferral != nil && len(report.Deferral.Calls) > 0 {
			answer.Outcomes = w.outcomesOf(report.Deferral.Calls)
			w.At(w.Elapsed()+waveTime, func() { w.SignalWorkflow(api.OutcomesSignal, answer) })
		}
		return true, nil
	})
}

func (w *deferredWorld) wantReports(want ...api.ReportKind) {
	w.T.Helper()
	var got []api.ReportKind
	for _, report := range workflowtest.Inputs[api.RowReport](w.Env, api.ReportSignal) {
		got = append(got, report.Kind)
	}
	if !slices.Equal(got, want) {
		w.T.Errorf("the row reported %v, want %v", got, want)
	}
}

func TestARowGivesItsSlotUpWithItsCalls(t *testing.T) {
	w := newDeferredWorld(t, threeBranches)
	w.asRow(api.RowOutcomes{HasSlot: true})
	w.wantAnswer("abc")
	w.wantWaves(0)
	w.wantReports(api.RowWaits, api.RowWaits, api.RowEnded)
}

func TestARowGoesLiveWhenItsBatchIsLate(t *testing.T) {
	w := newDeferredWorld(t, twoSayings)
	w.asRow(api.RowOutcomes{HasSlot: true, IsLate: true})
	w.wantAnswer("ab")
	w.wantWaves(1)
	w.wantReports(api.RowWaits, api.RowEnded)
}

func TestARowOfACancelledBatchMakesNoLiveCall(t *testing.T) {
	w := newDeferredWorld(t, oneSaying)
	w.end = func(string) api.CallEnd { return api.CallUnanswered }
	w.asRow(api.RowOutcomes{IsCancelling: true})
	w.At(2*waveTime, func() { w.CancelWorkflow() })
	if state := w.run(); state.Status != event.Cancelled || state.Usage.Calls != 0 {
		t.Errorf("the run is %s with %+v", state.Status, state.Usage)
	}
	w.wantWaves(0)
}
