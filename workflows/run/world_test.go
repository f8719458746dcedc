package run

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
	"github.com/durableclause/durableclause/journal"
)

// helpers are predicates that every skill of these tests has.
const helpers = `
say(Text, Reply) :- llm([_{role: user, content: Text}], Reply).
sh(Command, Result) :- ( exec(bash(command: Command), _) -> Result = ran ; Result = refused ).
`

const console = "https://console.example"

// callTokens is what a call of the world's model uses.
const callTokens = 1000

// world is a worker for one run, with the real engine. Its model repeats the last message, and its
// tools all need approval. Each call takes a second. A test replaces the handlers that it is about.
type world struct {
	*workflowtest.Env
	input api.Input

	// entries and events are those that have been sealed.
	entries []journal.Entry
	events  []event.Event
	spans   []api.Span
	// forBatch is that of the run's result.
	forBatch *api.RowDetails
}

func newWorld(t *testing.T, source string) *world {
	w := &world{Env: workflowtest.New(t, "r")}
	w.input.Skill = engine.Skill{Name: "s.dml", Files: map[string]string{"s.dml": source + helpers}}
	w.input.Model.Name = "m"
	workflowtest.On(w.Env, api.AdvanceName, w.advance)
	workflowtest.On(w.Env, api.SealJournalName, w.seal)
	workflowtest.On(w.Env, api.PublishName, func(_ workflow.Context, in api.Step) (api.StepOutcome, error) { return in.Outcome(), nil })
	workflowtest.On(w.Env, api.UseFileName, appendToRoot)
	workflowtest.On(w.Env, api.MergeFilesName, mergeRoots)
	w.onModel(repeatMessage)
	w.onTool(runIfApproved)
	w.Accept(api.NotifyName, api.ReportSignal, api.BilledUsageName, api.TryToolLocallyName)
	return w
}

// run returns the final state, wherever Temporal would hold it.
func (w *world) run() api.State {
	w.T.Helper()
	state, err := w.execute()
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok && failure.Type() == api.FailureType {
		err = failure.Details(&state)
	} else if cancelled, ok := errors.AsType[*temporal.CanceledError](err); ok {
		err = cancelled.Details(&state)
	}
	if err != nil {
		w.T.Fatalf("the run has no final state: %v", err)
	}
	return state
}

func (w *world) execute() (api.State, error) {
	w.T.Helper()
	machines := replay.NewPool(1<<30, 1)
	worker := &Workflow{NewLease: func() Lease { return machines.Lease("") }, Roles: api.Roles, Observer: w, Console: console}
	result, err := workflowtest.Execute(w.Env, worker.Start, api.SentInput{Input: w.input})
	w.forBatch = result.ForBatch
	return result.State, err
}

func (w *world) wantAnswer(want string) api.State {
	w.T.Helper()
	state := w.run()
	if state.Status != event.Completed || state.Answer == nil || *state.Answer != want {
		w.T.Fatalf("the run is %s with the answer %q and the error %q; want the answer %q", state.Status, *cmp.Or(state.Answer, new("")), state.Error, want)
	}
	return state
}

func (w *world) wantFailure(start string) api.State {
	w.T.Helper()
	state := w.run()
	if state.Status != event.Failed || !strings.HasPrefix(state.Error, start) {
		w.T.Fatalf("the run is %s with the error %q; want it failed with %q", state.Status, state.Error, start)
	}
	return state
}

func (w *world) state() api.State { return workflowtest.Query[api.State](w.Env, api.StateQuery) }

// wantPendingAt checks which requests are open at a time.
func (w *world) wantPendingAt(at time.Duration, want ...string) {
	w.At(at, func() {
		state := w.state()
		var ids []string
		for _, request := range state.Pending {
			ids = append(ids, request.ID)
		}
		if !slices.Equal(ids, want) || (state.Status == event.Waiting) != (len(want) > 0) {
			w.T.Errorf("at %s the run is %s with the requests %q, want %q", at, state.Status, ids, want)
		}
	})
}

func (w *world) approveAt(at time.Duration, id string) {
	w.SignalAt(at, api.ApprovalSignal, fmt.Sprintf(`{"id": %q, "approved": true}`, id))
}

func (w *world) replyAt(at time.Duration, id, text string) {
	w.SignalAt(at, api.InputSignal, fmt.Sprintf(`{"id": %q, "text": %q}`, id, text))
}

func (w *world) eventsOf(kind event.Type) []event.Event {
	return slices.DeleteFunc(slices.Clone(w.events), func(e event.Event) bool { return e.Type != kind })
}

func (w *world) spansOf(kind api.SpanKind) []api.Span {
	return slices.DeleteFunc(slices.Clone(w.spans), func(span api.Span) bool { return span.Kind != kind })
}

func (w *world) modelCalls() []api.ModelTurnInput {
	return workflowtest.Inputs[api.ModelTurnInput](w.Env, api.ModelTurnName)
}

func (w *world) toolCalls() []api.RunToolInput {
	return workflowtest.Inputs[api.RunToolInput](w.Env, api.RunToolName)
}

// approvedStarts counts the tool calls that a worker was allowed to start.
func (w *world) approvedStarts() int {
	return len(slices.DeleteFunc(w.toolCalls(), func(in api.RunToolInput) bool { return in.Approved == nil }))
}

// timesOf returns when the commands of a name were made.
func (w *world) timesOf(name string) (times []time.Duration) {
	for _, command := range w.Commands(name) {
		times = append(times, command.At)
	}
	return times
}

func (w *world) Traceparent(Observed, string) string { return "" }
func (w *world) Began(Observed, api.Span)            {}
func (w *world) Ended(_ Observed, span api.Span)     { w.spans = append(w.spans, span) }

func (w *world) seal(_ workflow.Context, segment journal.Segment) (string, error) {
	w.entries = append(w.entries, segment.Entries...)
	w.events = append(w.events, segment.Events...)
	return fmt.Sprint("journal-", len(w.entries)), nil
}

// advance is that of a worker which never has the machine, and so rebuilds it from the journal.
func (w *world) advance(_ workflow.Context, in api.AdvanceInput) (api.Progress, error) {
	m, err := replay.Load(in.Skill, in.Inputs)
	if err != nil {
		return api.Progress{}, err
	}
	var events []engine.Event
	m.OnEvent = func(e engine.Event) {
		if m.Steps == in.Steps && m.Emitted > in.Emitted {
			events = append(events, e)
		}
	}
	for _, entry := range slices.Concat(w.entries, in.Recent) {
		if entry.Step <= m.Steps {
			continue
		}
		if _, err := m.Feed(w.T.Context(), entry); err != nil {
			return api.Progress{}, err
		}
	}
	err = m.Work(w.T.Context())
	progress := m.Progress(events, in.Busy)
	progress.Problems = m.Problems().ChangesSince(in.Problems)
	return progress, err
}

// appendToRoot stands for any change to the files: the root is all that was written.
func appendToRoot(_ workflow.Context, in api.FileInput) (api.FileOutcome, error) {
	in.Files.Workspace += in.Call.Text
	return api.FileOutcome{StepOutcome: in.Outcome(), Files: in.Files}, nil
}

func (w *world) onModel(answer func(api.ModelTurnInput) (api.ModelOutcome, error)) {
	workflowtest.On(w.Env, api.ModelTurnName, func(ctx workflow.Context, in api.ModelTurnInput) (api.ModelOutcome, error) {
		if err := workflow.Sleep(ctx, durationOf(lastMessage(in))); err != nil {
			return api.ModelOutcome{}, err
		}
		outcome, err := answer(in)
		outcome.StepOutcome = in.Outcome()
		return outcome, err
	})
}

// durationOf lets a skill say how long a call takes, with a message such as "5s".
func durationOf(message string) time.Duration {
	if duration, err := time.ParseDuration(message); err == nil {
		return duration
	}
	return time.Second
}

func lastMessage(in api.ModelTurnInput) string { return in.New[len(in.New)-1].Content }

func usageOf(tokens int64) effect.Usage {
	return effect.Usage{InputTokens: tokens / 2, OutputTokens: tokens / 2, TotalTokens: tokens}
}

func repeatMessage(in api.ModelTurnInput) (api.ModelOutcome, error) {
	return api.ModelOutcome{Reply: &effect.Reply{Content: lastMessage(in), Usage: usageOf(callTokens)}}, nil
}

func callOf(tool, arguments string) api.ModelOutcome {
	calls := []effect.Call{{ID: "c", Name: tool, Arguments: arguments}}
	return api.ModelOutcome{Reply: &effect.Reply{Calls: calls, Usage: usageOf(callTokens)}}
}

func (w *world) onTool(answer func(api.RunToolInput) (api.ToolOutcome, error)) {
	workflowtest.On(w.Env, api.RunToolName, func(ctx workflow.Context, in api.RunToolInput) (api.ToolOutcome, error) {
		if err := workflow.Sleep(ctx, time.Second); err != nil {
			return api.ToolOutcome{}, err
		}
		outcome, err := answer(in)
		outcome.StepOutcome = in.Outcome()
		return outcome, err
	})
}

func runIfApproved(in api.RunToolInput) (api.ToolOutcome, error) {
	if in.Approved == nil {
		return api.ToolOutcome{Proposal: &api.Proposal{Command: string(in.Call.Named["command"]), Args: json.RawMessage(`{}`)}}, nil
	}
	return runAtOnce(in)
}

func runAtOnce(in api.RunToolInput) (api.ToolOutcome, error) {
	return api.ToolOutcome{Result: effect.Result{Value: json.RawMessage(`{"success":true}`)}, Workspace: in.Workspace}, nil
}

func errorOfType(kind string) error { return temporal.NewApplicationError("it broke", kind) }

func mergeRoots(_ workflow.Context, in api.MergeInput) (api.FileOutcome, error) {
	merged := in.Base
	for _, branch := range in.Branches {
		merged.Workspace += strings.TrimPrefix(branch.Workspace, in.Base.Workspace)
	}
	return api.FileOutcome{StepOutcome: in.Outcome(), Files: merged}, nil
}

// withParts runs a test on the parts of a run, without its main loop or the coroutine that takes its signals.
func (w *world) withParts(test func(ctx workflow.Context, r *run)) {
	w.T.Helper()
	_, err := workflowtest.Execute(w.Env, func(ctx workflow.Context, input api.Input) (bool, error) {
		test(ctx, newRun(ctx, &Workflow{NewLease: func() Lease { return nil }}, input))
		return true, nil
	}, w.input)
	if err != nil {
		w.T.Fatal(err)
	}
}
