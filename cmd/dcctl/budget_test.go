package main

import (
	"net/http"
	"strings"
	"testing"

	"go.temporal.io/api/enums/v1"

	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// dearReply uses 20,000 tokens.
func dearReply(modeltest.Request) http.HandlerFunc {
	return modeltest.Frames(
		modeltest.Delta(`{"tool_calls":[{"index":0,"id":"1","function":{"name":"finish","arguments":"{\"success\":true,\"N\":1}"}}]}`),
		`{"choices":[{"index":0,"delta":{},"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":100,"completion_tokens":19900}}`,
	)
}

func (w *world) awaitSignal(id, name string) {
	history := w.client().Temporal().GetWorkflowHistory(w.Context(), id, "", true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for history.HasNext() {
		e, err := history.Next()
		w.must(err)
		if e.GetWorkflowExecutionSignaledEventAttributes().GetSignalName() == name {
			return
		}
	}
	w.Fatalf("run %s ended without the signal %s", id, name)
}

func TestBudgetsCountAllThatMayBeBilled(t *testing.T) {
	w := newWorld(t)
	const (
		one   = `agent_main :- prompt("Count, in N.", integer(N)), answer(N).`
		swarm = `item(I, N) :- prompt("Count {I}, in N.", integer(N)).
			agent_main :- numlist(1, 30, L), swarm(item, L, _, 30), answer(done).`
	)
	broken := modeltest.Frames(modeltest.Delta(`{"content":"` + strings.Repeat("four", 10_000) + `"}`))

	w.run("a stream that broke off is shown", func(w *world) {
		w.model.Use(modeltest.InTurn(broken, modeltest.Finish(`"N":1`)))
		w.dcctl("submit", w.skill(one), "--id=broken").prints("1")
		usage := w.show("broken").Usage
		equal(w, "calls", usage.Calls, 2)
		equal(w, "output tokens", usage.OutputTokens, 10_010)
		equal(w, "show says so", strings.Contains(w.dcctl("show", "broken").stdout, "1 call gave no reply"), true)
		w.dcctl("fork", "broken", "--id=forked").prints("1")
		equal(w, "the usage of its fork", w.show("forked").Usage.Spending, usage.Spending)
	})

	w.run("and spends the budget", func(w *world) {
		w.model.Use(modeltest.Always(broken))
		w.dcctl("submit", w.skill(one), "--budget-tokens=15000", "--id=spent").exits(1, "budget of 15000 tokens")
		w.dcctl("retry", "spent").exits(1, "budget of 15000 tokens")
		equal(w, "calls", len(w.model.Requests("")), 2)
	})

	w.run("a cancelled call counts", func(w *world) {
		w.model.Use(modeltest.Always(modeltest.Hang))
		id := w.start(one)
		w.until("the call", func() bool { return len(w.model.Requests("")) == 1 })
		w.dcctl("cancel", id).exits(0)
		w.dcctl("result", id).exits(3)
		equal(w, "calls without a reply", w.show(id).Usage.Unanswered, 1)
	})

	w.run("a fan-out keeps to its budget", func(w *world) {
		w.model.Use(dearReply)
		w.dcctl("submit", w.skill(swarm), "--budget-tokens=90000").exits(1, "budget of 90000 tokens")
		equal(w, "calls", len(w.model.Requests("")), 5)
	})

	w.run("and so does a batch of them", func(w *world) {
		w.model.Use(dearReply)
		rows := w.file("rows.csv", "n\n"+strings.Repeat("1\n", 8))
		w.dcctl("batch", "submit", w.skill(swarm), "--input", rows, "--budget-tokens=190000").exits(1, "budget of 190000 tokens")
		equal(w, "calls", len(w.model.Requests("")), 10)
	})

	w.run("a budget binds the rows that are already open", func(w *world) {
		release := make(chan struct{})
		w.model.Use(func(r modeltest.Request) http.HandlerFunc { return modeltest.Once(release, dearReply(r)) })
		loop := w.skill(`agent_main :- forall(between(1, 20, I), prompt("Count {I}, in N.", integer(_N))), answer(done).`)
		w.dcctl("batch", "submit", loop, "--input", w.file("two.csv", "n\n1\n2\n"), "--id=open", "--detach").exits(0)
		w.untilCalls(2)
		w.dcctl("batch", "retry", "open", "--budget-calls=6", "--detach").exits(0)
		w.awaitSignal("open@1", "grant")
		w.awaitSignal("open@2", "grant")
		close(release)
		w.dcctl("batch", "watch", "open").exits(1, "budget of 6 model calls")
		// One row may use up the budget before the other's first call has ended.
		if calls := len(w.model.Requests("")); calls != 6 && calls != 7 {
			w.Errorf("%d calls were made", calls)
		}
	})
}
