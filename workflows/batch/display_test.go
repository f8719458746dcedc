package batch

import (
	"strings"
	"testing"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
)

func TestCancelledRowsAreNotCalledFailed(t *testing.T) {
	w := newWorld(t, 3, 3)
	w.outcome = func(run string) *api.State {
		switch run {
		case "b@1":
			return failure("no *map*\n  at s.dml:1")
		case "b@2":
			return &api.State{Status: event.Cancelled, Error: "the run was cancelled"}
		}
		return completes(run)
	}
	state := w.wantEnd(event.Failed, "1 of 3 rows failed, and 1 was cancelled")
	if want := (api.RowCounts{Total: 3, Completed: 1, Failed: 1, Cancelled: 1}); state.Rows != want {
		t.Errorf("the rows are %+v", state.Rows)
	}
	w.WantDetails("(https://console.example/batch?id=b)", "completed, 1 failed, 1 cancelled.", "**[Row 1](https://console.example/run?id=b%401)** failed: `no *map*`")
	if strings.Contains(w.Details(), "Row 2") {
		t.Errorf("the details are:\n%s", w.Details())
	}
}

func TestARetryClearsFailuresAndCancellations(t *testing.T) {
	w := newWorld(t, 3, 3)
	w.outcome = func(run string) *api.State {
		return map[string]*api.State{"b@1": failure("broke"), "b@2": {Status: event.Cancelled}, "b@1.2": completes(run), "b@2.2": completes(run)}[run]
	}
	w.WantDetailsAt(time.Minute, "1 failed, 1 cancelled, 1 running", "`broke`")
	w.controlAt(2*time.Minute, api.Control{Action: api.RetryAction})
	w.wantRowsAt(2*time.Minute+time.Second, event.Running, api.RowCounts{Running: 3})
	w.reportAt(time.Hour, 3, api.RowEnded, event.Completed)
	w.wantEnd(event.Completed, "")
	if strings.Contains(w.Details(), "failed") {
		t.Errorf("the details are:\n%s", w.Details())
	}
}

func TestOnlyTheFirstFailuresAreKept(t *testing.T) {
	w := newWorld(t, 25, 25)
	w.outcome = func(string) *api.State { return failure(strings.Repeat("x", 5000)) }
	w.wantEnd(event.Failed, "25 of 25 rows failed")
	w.WantDetails("not listed here: 5.")
	if size := len(w.Details()); size > 10_000 || strings.Count(w.Details(), "[Row ") != mostFailuresKept {
		t.Errorf("the details have %d bytes", size)
	}
}

func TestABatchSaysWhyItIgnoredASignal(t *testing.T) {
	for _, c := range []struct{ name, value, why string }{
		{name: api.ControlSignal, value: `{"action": "continue"}`, why: `"action" must be "pause", "resume" or "retry", not "continue"`},
		{name: api.ControlSignal, value: `"resume"`, why: "its data must be an object"},
		{name: api.ControlSignal, value: `{}`, why: `it has no "action"`},
		{name: "resume", value: `{}`, why: "`resume`: the name must be `control`"},
	} {
		w := newWorld(t, 1, 1)
		w.SignalAt(time.Second, c.name, c.value)
		w.WantDetailsAt(2*time.Second, c.why, "1 running")
		w.wantEnd(event.Completed, "")
	}
}
