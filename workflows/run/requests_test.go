package run

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
)

const (
	oneCommand  = `agent_main :- sh("rm x", R), answer(R).`
	twoCommands = `agent_main :- sh("rm x", A), sh("rm y", B), answer([A, B]).`
	oneQuestion = `agent_main :- ( input("Who?", Name) -> answer(Name) ; answer(declined) ).`
)

func TestAnApprovedCallRunsWhatWasShown(t *testing.T) {
	w := newWorld(t, oneCommand)
	w.wantPendingAt(time.Minute, "req-1")
	w.SignalAt(time.Hour, api.ApprovalSignal, `{"id": "req-1", "approved": true, "by": "Ann", "reason": "fine", "nonce": "n"}`)
	w.wantPendingAt(time.Hour + time.Millisecond)
	state := w.wantAnswer("ran")

	want := api.Settlement{
		ID:      "req-1",
		Kind:    api.ApprovalRequest,
		Command: `"rm x"`,
		Granted: true,
		By:      "Ann",
		At:      workflowtest.Start.Add(time.Hour),
		Reason:  "fine",
		Nonce:   "n",
	}
	if len(state.Settled) != 1 || state.Settled[0] != want {
		t.Errorf("settled %+v, want %+v", state.Settled, want)
	}
	shown := w.eventsOf(event.ApprovalRequired)[0].ToolSummary
	if calls := w.toolCalls(); len(calls) != 2 || calls[1].Approved.Command != shown || calls[1].IdempotencyKey != calls[0].IdempotencyKey {
		t.Errorf("%s was shown, and the calls are %+v", shown, calls)
	}
	options := w.Commands(api.RunToolName)[1].Activity
	if attempts := options.RetryPolicy.MaximumAttempts; attempts != 1 {
		t.Errorf("Temporal may start the approved call %d times", attempts)
	}
	if !options.WaitForCancellation {
		t.Error("a run would count as cancelled while its command goes on")
	}
	if waited := w.spansOf(api.StepSpan)[0].Waited; waited != time.Hour-time.Second {
		t.Errorf("the step waited %s for a person", waited)
	}
}

func TestADeniedCallFailsWithoutAStart(t *testing.T) {
	w := newWorld(t, oneCommand)
	w.SignalAt(time.Minute, api.ApprovalSignal, `{"id": "req-1", "approved": false, "by": "Ann", "reason": "not today"}`)
	w.wantAnswer("refused")
	if refusal := w.entries[0].Result.Refusal; refusal != "it was denied by Ann: not today" || w.approvedStarts() != 0 {
		t.Errorf("the refusal is %q, after %d starts", refusal, w.approvedStarts())
	}
}

func TestSignalsThatSettleNothing(t *testing.T) {
	for name, c := range map[string]struct{ skill, signal, value, why string }{
		"another id":                {skill: oneCommand, signal: api.ApprovalSignal, value: `{"id": "req-2", "approved": true}`, why: `no request "req-2" was open; the run was waiting for req-1`},
		"no id":                     {skill: oneCommand, signal: api.ApprovalSignal, value: `{"approved": true}`, why: `it lacks the "id"`},
		"no decision":               {skill: oneCommand, signal: api.ApprovalSignal, value: `{"id": "req-1"}`, why: `it lacks "approved"`},
		"a decision in words":       {skill: oneCommand, signal: api.ApprovalSignal, value: `{"id": "req-1", "approved": "true"}`, why: `"approved" must be true or false, not text`},
		"no object":                 {skill: oneCommand, signal: api.ApprovalSignal, value: `"req-1"`, why: "its data must be an object in { }, not text"},
		"null":                      {skill: oneCommand, signal: api.ApprovalSignal, value: `null`, why: "click beside the data box"},
		"a reply to an approval":    {skill: oneCommand, signal: api.InputSignal, value: `{"id": "req-1", "text": "yes"}`, why: "req-1 is a command"},
		"an approval of a question": {skill: oneQuestion, signal: api.ApprovalSignal, value: `{"id": "req-1", "approved": true}`, why: "req-1 is a question"},
		"no text":                   {skill: oneQuestion, signal: api.InputSignal, value: `{"id": "req-1"}`, why: `it lacks "text"`},
		"a number as text":          {skill: oneQuestion, signal: api.InputSignal, value: `{"id": "req-1", "text": 5}`, why: `"text" must be text in quotes, not a number`},
		"another name":              {skill: oneCommand, signal: "approve", value: `{"id": "req-1", "approved": true}`, why: "`approve`: the name must be `approval` or `input`"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.skill)
			w.SignalAt(time.Minute, c.signal, c.value)
			w.wantPendingAt(2*time.Minute, "req-1")
			w.WantDetailsAt(2*time.Minute, "**Ignored**", c.why, "**Waiting for")
			w.SignalAt(time.Hour, api.ApprovalSignal, `{"id": "req-1", "approved": false, "by": "Ann"}`)
			if state := w.run(); len(state.Settled) != 1 || state.Settled[0].By != "Ann" {
				t.Errorf("settled %+v", state.Settled)
			}
		})
	}
}

func TestAMalformedSignalLendsNothingToTheNext(t *testing.T) {
	w := newWorld(t, twoCommands)
	w.At(time.Minute, func() {
		w.SignalWorkflowSkippingWorkflowTask(api.ApprovalSignal, json.RawMessage(`{"id": "req-9", "approved": true, "by": 7}`))
		w.SignalWorkflow(api.ApprovalSignal, json.RawMessage(`{"id": "req-1"}`))
	})
	w.wantPendingAt(2*time.Minute, "req-1")
	w.At(time.Hour, func() { w.CancelWorkflow() })
	w.run()
}

func TestAnApprovalSentBeforeItsRequestIsIgnored(t *testing.T) {
	w := newWorld(t, oneCommand)
	w.input.ApprovalTimeoutSeconds = 60
	w.approveAt(time.Millisecond, "req-1")
	w.wantAnswer("refused")
}

func TestASignalThatIsStillUnreadWhenARequestOpensIsIgnored(t *testing.T) {
	w := newWorld(t, oneCommand)
	w.approveAt(time.Second, "req-1")
	w.withParts(func(ctx workflow.Context, r *run) {
		_ = workflow.Sleep(ctx, time.Minute)
		s := r.steps.add(api.OpenStep{})
		s.spec = &api.StepSpec{}
		err := r.requests.ask(ctx, s, api.Request{Kind: api.ApprovalRequest})
		r.requests.takeSignals(ctx)
		if err != nil || s.Request.ID != "req-1" || s.Decision != nil {
			t.Errorf("%+v is settled as %+v (%v)", s.Request, s.Decision, err)
		}
	})
}

func TestARunThatIsEndingTakesNoApproval(t *testing.T) {
	newWorld(t, oneCommand).withParts(func(ctx workflow.Context, r *run) {
		s := r.steps.add(api.OpenStep{Request: &api.Request{ID: "req-1", Kind: api.ApprovalRequest}})
		r.steps.isEnding = true
		r.requests.takeApproval(ctx, api.Approval{ID: "req-1", Approved: new(true)})
		if s.Decision != nil {
			t.Errorf("its sender would be told %+v", s.Decision)
		}
	})
}

func TestARunThatIsEndingAsksNobody(t *testing.T) {
	w := newWorld(t, callEach(`sh("rm x"), say("a"), say("b")`))
	w.input.Budget.Calls = 1
	w.wantFailure("the budget of 1 model calls")
	if asked := w.eventsOf(event.ApprovalRequired); len(asked) > 0 || len(w.toolCalls()) != 1 {
		t.Errorf("after %d calls it asked %+v", len(w.toolCalls()), asked)
	}
}

func TestTheFirstDecisionStands(t *testing.T) {
	w := newWorld(t, oneCommand)
	w.At(time.Minute, func() {
		w.SignalWorkflowSkippingWorkflowTask(api.ApprovalSignal, api.Approval{ID: "req-1", Approved: new(false)})
		w.SignalWorkflow(api.ApprovalSignal, api.Approval{ID: "req-1", Approved: new(true)})
	})
	if state := w.wantAnswer("refused"); len(state.Settled) != 1 {
		t.Errorf("settled %+v", state.Settled)
	}
}

func TestARepeatedApprovalDoesNotCoverTheNextCall(t *testing.T) {
	w := newWorld(t, twoCommands)
	w.input.ApprovalTimeoutSeconds = 3600
	w.approveAt(time.Minute, "req-1")
	w.approveAt(2*time.Minute, "req-1")
	w.wantPendingAt(3*time.Minute, "req-2")
	w.wantAnswer(`["ran","refused"]`)
}

func TestAnApprovalTimesOut(t *testing.T) {
	w := newWorld(t, oneCommand)
	w.input.ApprovalTimeoutSeconds = 90
	// No worker takes the run's task until the time is up, and then the timeout wins.
	w.At(90*time.Second, func() {
		w.SignalWorkflowSkippingWorkflowTask(api.ApprovalSignal, api.Approval{ID: "req-1", Approved: new(true)})
	})
	settled := w.wantAnswer("refused").Settled[0]
	if !settled.TimedOut || settled.Reason != "nobody answered within 1m30s" || w.Elapsed() != 91*time.Second {
		t.Errorf("after %s: %+v", w.Elapsed(), settled)
	}
	if outcome := w.spansOf(api.RequestSpan)[0].Outcome; outcome != "timed_out" {
		t.Errorf("the span's outcome is %q", outcome)
	}
}

func TestAQuestionOutlastsTheApprovalTimeout(t *testing.T) {
	w := newWorld(t, oneQuestion)
	w.input.ApprovalTimeoutSeconds = 1
	w.replyAt(1000*time.Hour, "req-1", `Ann "A" Lee`)
	w.wantAnswer(`Ann "A" Lee`)
	if len(w.toolCalls()) > 0 {
		t.Error("a question went to a worker")
	}
}

func TestDenyingAQuestionDeclinesIt(t *testing.T) {
	w := newWorld(t, oneQuestion)
	w.SignalAt(time.Minute, api.ApprovalSignal, `{"id": "req-1", "approved": false}`)
	w.wantAnswer("declined")
}

func TestEachBranchGetsItsOwnReply(t *testing.T) {
	w := newWorld(t, `agent_main :- pmap(input, ["a", "b", "c"], Replies), atomic_list_concat(Replies, All), answer(All).`)
	w.wantPendingAt(time.Second, "req-1", "req-2", "req-3")
	w.replyAt(time.Minute, "req-3", "C")
	w.replyAt(2*time.Minute, "req-1", "A")
	w.wantPendingAt(3*time.Minute, "req-2")
	w.replyAt(4*time.Minute, "req-2", "B")
	w.wantAnswer("ABC")
}

func TestPendingRequestsAreInTheOrderOfTheirNumbers(t *testing.T) {
	all := &steps{}
	for _, id := range []string{"req-10", "req-9", "req-11"} {
		all.add(api.OpenStep{Request: &api.Request{ID: id}})
	}
	all.open[2].Decision = &api.Settlement{}
	if pending := all.pendingRequests(); len(pending) != 2 || pending[0].ID != "req-9" {
		t.Errorf("got %+v", pending)
	}
}

func TestCancellingWithdrawsARequest(t *testing.T) {
	w := newWorld(t, oneCommand)
	w.At(time.Minute, func() {
		w.SignalWorkflowSkippingWorkflowTask(api.ApprovalSignal, api.Approval{ID: "req-1", Approved: new(true)})
		w.CancelWorkflow()
	})
	state := w.run()
	if state.Status != event.Cancelled || len(state.Pending)+len(state.Settled) > 0 || w.approvedStarts() > 0 {
		t.Errorf("after %d starts: %+v", w.approvedStarts(), state)
	}
	if outcome := w.spansOf(api.RequestSpan)[0].Outcome; outcome != "withdrawn" {
		t.Errorf("the span's outcome is %q", outcome)
	}
}

func TestAStateKeepsItsSettlementsSmall(t *testing.T) {
	const asked = recentSettlements + 2
	w := newWorld(t, fmt.Sprintf(`agent_main :- forall(between(1, %d, _), sh("ls", _)), answer(done).`, asked))
	for n := 1; n <= asked; n++ {
		value := fmt.Sprintf(`{"id": "req-%d", "approved": false, "reason": %q}`, n, strings.Repeat("x", 2*longestNote))
		w.SignalAt(time.Duration(n)*time.Minute, api.ApprovalSignal, value)
	}
	settled := w.wantAnswer("done").Settled
	if len(settled) != recentSettlements || settled[0].ID != "req-3" || len(settled[0].Reason) > longestNote+len("…") {
		t.Errorf("%d settlements, from %s, with a reason of %d bytes", len(settled), settled[0].ID, len(settled[0].Reason))
	}
	if events := w.eventsOf(event.RequestSettled); len(events) != asked {
		t.Errorf("%d events tell of them", len(events))
	}
}
