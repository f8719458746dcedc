package run

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
	"github.com/durableclause/durableclause/journal"
)

// callEach runs goals side by side, and answers with their results.
func callEach(goals string) string {
	return `agent_main :- pmap([Goal, R]>>call(Goal, R), [` + goals + `], Rs), atomic_list_concat(Rs, ' ', All), answer(All).
nap(Seconds, woke) :- Ms is Seconds * 1000, sleep(Ms).`
}

func (w *world) checkpoints() (all []api.Checkpoint) {
	w.T.Helper()
	for _, input := range workflowtest.Inputs[api.Input](w.Env, workflowtest.Rollover) {
		all = append(all, *input.Checkpoint)
	}
	if len(all) == 0 {
		w.T.Fatal("the run did not roll over")
	}
	return all
}

// everythingSkill has each kind of step, a task with a tool of the skill, and a fan-out that asks, sleeps and writes.
// No step ends during a call of another branch, since a rollover would wait for that call and so change the times.
const everythingSkill = `
tool(check(Path, Result), "Check a path") :- output(checking), sh(Path, Result).
item(1, R) :- input("Who?", R), write_file("a.txt", "A").
item(2, woke) :- write_file("b.txt", "B"), sleep(30000), output(woke).
item(3, R) :- sleep(10000), say("3s", _), say("5s", R).
agent_main :-
    output(start), random_between(1, 1000000, N), output(N),
    with_tools([check], task("Count. Store it in Sum.", number(Sum))),
    pmap(item, [1, 2, 3], Rs),
    get_time(T), say("last", _),
    answer([Sum, Rs, T]).`

func runEverything(t *testing.T, stepsPerHistory int) (*world, api.State) {
	w := newWorld(t, everythingSkill)
	w.input.StepsPerHistory = stepsPerHistory
	w.input.Budget = api.Budget{Tokens: 1_000_000, TimeoutSeconds: 86400, Prices: map[string]api.Price{"m": {Input: 1, Output: 2}}}
	w.input.Job.Notify = "https://hooks.invalid/"
	w.input.Workspace.Root = "base:"
	w.onModel(func(in api.ModelTurnInput) (api.ModelOutcome, error) {
		switch {
		case len(in.Tools) == 0:
			return repeatMessage(in)
		case slices.ContainsFunc(in.New, func(message effect.Message) bool { return message.Role == effect.ToolOutput }):
			return callOf("finish", `{"success":true,"Sum":12}`), nil
		}
		return callOf("check", `{"Path":"x"}`), nil
	})
	w.approveAt(time.Minute, "req-1")
	w.replyAt(time.Hour, "req-2", "Ann")
	return w, w.wantAnswer(`[12,["Ann","woke","5s"],1893459600.0]`)
}

func wantSame[T any](t *testing.T, what string, got, want []T) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%d %s, want %d", len(got), what, len(want))
	}
	for i := range want {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("number %d of the %s is\n%+v, want\n%+v", i+1, what, got[i], want[i])
		}
	}
}

// describeSpans leaves out the zones of times, which a checkpoint does not keep.
func describeSpans(spans []api.Span) (lines []string) {
	for _, span := range spans {
		lines = append(lines, fmt.Sprintln(span.Kind, span.Key, "in", span.Parent, span.Name, span.Since.UTC(), span.Until.UTC(), span.Waited, span.Outcome))
	}
	return lines
}

func TestRollingOverChangesNothingThatARunShows(t *testing.T) {
	plain, want := runEverything(t, 0)
	for _, every := range []int{1, 2, 3} {
		t.Run(fmt.Sprint("every ", every), func(t *testing.T) {
			w, state := runEverything(t, every)
			if rollovers := len(w.checkpoints()); rollovers != len(plain.entries)/every {
				t.Errorf("%d rollovers in %d steps", rollovers, len(plain.entries))
			}
			wantSame(t, "states", []api.State{state}, []api.State{want})
			wantSame(t, "entries", w.entries, plain.entries)
			wantSame(t, "events", w.events, plain.events)
			wantSame(t, "spans", describeSpans(w.spans), describeSpans(plain.spans))
			wantSame(t, "keys", []string{w.toolCalls()[1].IdempotencyKey}, []string{plain.toolCalls()[1].IdempotencyKey})
			wantSame(t, "notices", w.Commands(api.NotifyName), plain.Commands(api.NotifyName))
		})
	}
}

// fill gives every field within a value something other than zero.
func fill(value reflect.Value) {
	switch {
	case value.Type() == reflect.TypeFor[time.Time]():
		value.Set(reflect.ValueOf(workflowtest.Start))
	case value.Type() == reflect.TypeFor[json.RawMessage]():
		value.SetBytes([]byte("1"))
	case value.Kind() == reflect.Struct:
		for _, field := range value.Fields() {
			if field.CanSet() {
				fill(field)
			}
		}
	case value.Kind() == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem())
	case value.Kind() == reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(value.Index(0))
	case value.Kind() == reflect.Map:
		element := reflect.New(value.Type().Elem()).Elem()
		fill(element)
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(reflect.ValueOf("x"), element)
	case value.Kind() == reflect.String:
		value.SetString("x")
	case value.Kind() == reflect.Bool:
		value.SetBool(true)
	default:
		value.Set(reflect.ValueOf(1).Convert(value.Type()))
	}
}

// A new field of Checkpoint must be taken by a part in newRun and saved in checkpoint, or else be listed here.
func TestEveryFieldOfACheckpointIsCarried(t *testing.T) {
	neverChange := []string{"Origin", "Reusable", "ReusedSettings", "Lineage"}

	var from api.Checkpoint
	fill(reflect.ValueOf(&from).Elem())
	var whole, ofParts api.Checkpoint
	newWorld(t, "").withParts(func(ctx workflow.Context, _ *run) {
		r := newRun(ctx, &Workflow{NewLease: func() Lease { return nil }}, api.Input{Checkpoint: &from})
		whole = *r.checkpoint()
		r.from = api.Checkpoint{}
		ofParts = *r.checkpoint()
	})
	for field, want := range reflect.ValueOf(from).Fields() {
		saved := ofParts
		if slices.Contains(neverChange, field.Name) {
			saved = whole
		}
		if got := reflect.ValueOf(saved).FieldByName(field.Name); !reflect.DeepEqual(got.Interface(), want.Interface()) {
			t.Errorf("%s is %+v in the next history, want %+v", field.Name, got, want)
		}
	}
}

func TestARequestStaysOpenWithItsIDAndItsTimeout(t *testing.T) {
	w := newWorld(t, callEach(`sh("rm x"), say("10s")`))
	w.input.StepsPerHistory = 1
	w.input.ApprovalTimeoutSeconds = 60
	w.wantPendingAt(30*time.Second, "req-1")
	w.wantAnswer("refused 10s")
	if open := w.checkpoints()[0].Open; len(open) != 1 || open[0].Request.ID != "req-1" || w.Elapsed() != 61*time.Second {
		t.Errorf("the run ended after %s, and carried %+v", w.Elapsed(), open)
	}
	if asked := len(w.eventsOf(event.ApprovalRequired)); asked != 1 || len(w.toolCalls()) != 1 {
		t.Errorf("%d requests, and %d calls", asked, len(w.toolCalls()))
	}
}

func TestASleepGoesOnWithTheTimeThatIsLeft(t *testing.T) {
	w := newWorld(t, callEach(`nap(60), say("10s")`))
	w.input.StepsPerHistory = 1
	w.wantAnswer("woke 10s")
	if len(w.checkpoints()[0].Open) != 1 || w.Elapsed() != time.Minute {
		t.Errorf("the run ended after %s, and carried %+v", w.Elapsed(), w.checkpoints()[0].Open)
	}
}

func TestARolloverWaitsForCallsInFlightAndCarriesTheirResults(t *testing.T) {
	w := newWorld(t, callEach(`say("1s"), say("20s"), say("10s")`))
	w.input.StepsPerHistory = 1
	w.wantAnswer("1s 20s 10s")
	first := w.checkpoints()[0]
	if len(first.Finished) != 2 || first.Finished[0].Result.Reply.Content != "10s" || first.Usage.Calls != 3 || len(w.modelCalls()) != 3 {
		t.Errorf("after %d calls: %+v", len(w.modelCalls()), first)
	}
	if hasNoCalls := workflowtest.Arg[bool](w.Commands(api.SealJournalName)[0], 2); !hasNoCalls {
		t.Error("the records of the calls stay")
	}
}

// duringHandOver has something happen while the first rollover stores the journal.
func (w *world) duringHandOver(do func()) {
	w.input.StepsPerHistory = 1
	workflowtest.On(w.Env, api.SealJournalName, func(ctx workflow.Context, segment journal.Segment) (string, error) {
		if len(w.Commands(api.SealJournalName)) == 1 {
			do()
			_ = workflow.Sleep(ctx, 5*time.Second)
		}
		return w.seal(ctx, segment)
	})
}

func TestAnswersThatComeDuringTheHandOverGoAlong(t *testing.T) {
	w := newWorld(t, callEach(`input("Who?"), sh("rm x"), nap(12), say("10s")`))
	w.duringHandOver(func() {
		w.SignalWorkflow(api.InputSignal, api.Reply{ID: "req-1", Text: new("Ann")})
		w.SignalWorkflow(api.ApprovalSignal, api.Approval{ID: "req-2", Approved: new(true)})
	})
	w.wantAnswer("Ann ran woke 10s")
	if open := w.checkpoints()[0].Open; len(open) != 3 || w.approvedStarts() != 1 || w.timesOf(api.RunToolName)[1] != 15*time.Second {
		t.Errorf("the tool was called at %v, and the run carried %+v", w.timesOf(api.RunToolName), open)
	}
}

func TestASignalInAHistorysLastTaskGoesAlong(t *testing.T) {
	w := newWorld(t, oneQuestion)
	w.input.Checkpoint = &api.Checkpoint{Open: []api.OpenStep{{Request: &api.Request{ID: "req-1", Kind: api.InputRequest}}}}
	w.duringHandOver(func() { w.SignalWorkflow(api.InputSignal, api.Reply{ID: "req-1", Text: new("Ann")}) })
	w.withParts(func(ctx workflow.Context, r *run) {
		if err := r.rollOver(ctx); !workflow.IsContinueAsNewError(err) || r.checkpoint().Open[0].Reply != "Ann" {
			t.Errorf("got %v, with %+v", err, r.checkpoint().Open)
		}
	})
}

func TestARunCanBeCancelledBeforeItsCarriedStepsGoOn(t *testing.T) {
	w := newWorld(t, callEach(`input("Who?"), say("10s")`))
	w.input.StepsPerHistory = 1
	workflowtest.Script(w.Env, api.AdvanceName, workflowtest.Step[api.Progress]{})
	w.At(10*time.Second+time.Millisecond, func() { w.CancelWorkflow() })
	if state := w.run(); state.Status != event.Cancelled || len(state.Pending) > 0 || len(w.checkpoints()[0].Open) != 1 {
		t.Errorf("got %+v", state)
	}
}

func TestACancellationDuringTheHandOverIsNotLost(t *testing.T) {
	w := newWorld(t, endlessCalls)
	w.input.Budget.Calls = 3
	w.duringHandOver(func() { w.CancelWorkflow() })
	if state := w.run(); state.Status != event.Cancelled || len(w.Commands(workflowtest.Rollover)) > 0 {
		t.Errorf("got %+v", state)
	}
}

func TestBudgetsHoldAcrossHistories(t *testing.T) {
	for want, budget := range map[string]api.Budget{
		"the budget of 3 model calls": {Calls: 3},
		"the time budget of 3.5s":     {Calls: 10, TimeoutSeconds: 3.5},
	} {
		w := newWorld(t, endlessCalls)
		w.input.StepsPerHistory = 1
		w.input.Budget = budget
		if calls := w.wantFailure(want).Usage.Calls; calls != 3 {
			t.Errorf("%s allowed %d calls", want, calls)
		}
	}
}

func TestAGrantOutlastsARollover(t *testing.T) {
	w := newRow(t, `agent_main :- say("a", _), say("b", _), say("c", R), answer(R).`)
	w.input.StepsPerHistory = 1
	w.input.Job.Grant = grantOf(0)
	w.grantAt(time.Minute, api.GrantAnswer{Grant: grantOf(3)})
	w.wantAnswer("c")
	w.wantReports(api.RowWantsGrant, api.RowEnded)
}

func TestTheSeedThatARunChoseIsCarried(t *testing.T) {
	w := newWorld(t, oneCall)
	w.input.StepsPerHistory = 1
	w.wantAnswer("hi")
	if seed := workflowtest.Inputs[api.Input](w.Env, workflowtest.Rollover)[0].Seed; seed == 0 {
		t.Error("every run would draw the same numbers")
	}
}

func TestEventsBetweenTwoStepsAreReportedOnce(t *testing.T) {
	for isSuggested, wantRollovers := range map[bool]int{false: 0, true: 1} {
		w := newWorld(t, `agent_main :- output(a), output(b), answer(done).`)
		w.input.StepsPerHistory = 1
		w.input.Checkpoint = &api.Checkpoint{}
		// The machine's time is up after the first event.
		workflowtest.On(w.Env, api.AdvanceName, func(ctx workflow.Context, in api.AdvanceInput) (api.Progress, error) {
			progress, err := w.advance(ctx, in)
			if len(w.Commands(api.AdvanceName)) == 1 {
				w.SetContinueAsNewSuggested(isSuggested)
				return api.Progress{Events: progress.Events[:1]}, err
			}
			return progress, err
		})
		w.wantAnswer("done")
		if rollovers := len(w.Commands(workflowtest.Rollover)); rollovers != wantRollovers || len(w.eventsOf(event.Output)) != 2 {
			t.Errorf("%d rollovers, want %d; the run printed %+v", rollovers, wantRollovers, w.eventsOf(event.Output))
		}
	}
}

func TestARunRollsOverWhenTemporalSuggestsIt(t *testing.T) {
	w := newWorld(t, `agent_main :- say("10s", _), say("10s", _), say("10s", R), answer(R).`)
	w.At(15*time.Second, func() { w.SetContinueAsNewSuggested(true) })
	w.wantAnswer("10s")
	if all := w.checkpoints(); len(all) != 1 || all[0].Steps != 2 {
		t.Errorf("got %+v", all)
	}
}

func TestAHeavyRunGoesOnOutsideTheWorkflowAndPrintsNothingTwice(t *testing.T) {
	w := newWorld(t, fmt.Sprintf(`agent_main :- output(a), say("hi", _), output(b), ( between(1, %d, _), fail ; answer(done) ).`, heavyGas))
	w.wantAnswer("done")
	var printed []string
	for _, e := range w.eventsOf(event.Output) {
		printed = append(printed, e.Content)
	}
	if strings.Join(printed, "") != "ab" || len(w.checkpoints()) != 1 {
		t.Errorf("the run printed %q, with %d rollovers", printed, len(w.checkpoints()))
	}
}
