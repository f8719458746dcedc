package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

func TestACrashCostsOnlyTheCallsInFlight(t *testing.T) {
	w := newWorld(t)
	w.model.Use(func(r modeltest.Request) http.HandlerFunc {
		if strings.Contains(r.Task, "step 3") && len(w.model.Requests("step 3")) == 1 {
			return modeltest.Hang
		}
		return modeltest.Finish(`"N":1`)
	})
	var visits atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if visits.Add(1) == 1 {
			modeltest.Hang(out, r)
		}
		fmt.Fprint(out, "paid")
	}))
	defer site.Close()
	defer site.CloseClientConnections()

	calling := w.start(`agent_main :-
		random_between(1, 1000000000, Lucky), output(Lucky),
		findall(N, (between(1, 5, I), output("at {I}"), task("Do step {I}, in N.", integer(N))), Ns),
		sum_list(Ns, Sum), get_memory(Memory), answer("{Sum} {Memory} {Lucky}").`)
	waiting := w.start(`agent_main :- input("Name?", Name), answer(Name).`)
	paying := w.start(`agent_main(Url) :- exec(pi_bash(curl, ["-s", Url]), R), answer(R.stdout).`, site.URL)
	w.pending(waiting, "req-1")
	w.pending(paying, "req-1")
	w.dcctl("approve", paying).exits(0)
	w.until("the calls to be in flight", func() bool { return len(w.model.Requests("step 3")) == 1 && visits.Load() == 1 })

	w.crash()

	events := w.events(calling)
	lucky, steps, _ := strings.Cut(contents(events, event.Output), "|")
	equal(w, "outputs", steps, "at 1|at 2|at 3|at 4|at 5")
	w.dcctl("result", calling).prints("5 [] " + lucky)
	for step, want := range []int{1, 1, 2, 1, 1} {
		equal(w, fmt.Sprint("calls for step ", step+1), len(w.model.Requests(fmt.Sprint("step ", step+1))), want)
	}
	w.requireWhole(w.published(w.stack().NATS, calling))

	w.dcctl("reply", waiting, "still here").exits(0)
	w.dcctl("result", waiting).prints("still here")

	equal(w, "the second request warns", strings.Contains(w.pending(paying, "req-2").Prompt, "cut off"), true)
	equal(w, "visits before the second approval", visits.Load(), 1)
	w.dcctl("approve", paying).exits(0)
	w.dcctl("result", paying).prints("paid")
}

func TestALongRunGoesOnInANewHistory(t *testing.T) {
	w := newWorld(t)
	w.model.Use(modeltest.Always(modeltest.Finish(`"N":2`)))
	firstHistory := func(id string) bool {
		description, err := w.client().Temporal().DescribeWorkflowExecution(w.Context(), id, "")
		w.must(err)
		info := description.GetWorkflowExecutionInfo()
		return info.GetFirstRunId() == info.GetExecution().GetRunId()
	}

	w.run("after many steps", func(w *world) {
		id := w.start(`agent_main :- member(Try, [first, second]), output(Try),
			(   Try == first
			->  forall(between(1, 700, I), (prompt("Item {I}, in N.", integer(N)), assertz(seen(N)))), fail
			;   aggregate_all(sum(N), seen(N), Sum), answer(Sum)
			).`)
		w.dcctl("result", id).prints("1400")
		equal(w, "model calls", len(w.model.Requests("Item")), 700)
		equal(w, "outputs", contents(w.events(id), event.Output), "first|second")
		equal(w, "still in its first history", firstHistory(id), false)
	})

	w.run("after much computing", func(w *world) {
		id := w.start(`agent_main :- output(before), task("Heavy, in N.", integer(N)), output(between),
			forall(between(1, 12000000, _), true), input("More?", More), answer("{N} {More}").`)
		w.pending(id, "req-1")
		w.dcctl("reply", id, "no").exits(0)
		w.dcctl("result", id).prints("2 no")
		equal(w, "model calls", len(w.model.Requests("Heavy")), 1)
		equal(w, "outputs", contents(w.events(id), event.Output), "before|between")
		equal(w, "still in its first history", firstHistory(id), false)
	})
}
