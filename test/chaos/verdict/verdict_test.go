package verdict

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/durableclause/durableclause/event"
)

func at(seconds float64) time.Time {
	return time.Unix(1e9, 0).Add(time.Duration(seconds * float64(time.Second)))
}

// validEvidence is a run whose model failed once and was cut off once, and whose command was cut off and approved again.
func validEvidence() Evidence {
	events := []event.Event{
		{Seq: 1, Type: event.Output, Content: "one"}, {Seq: 2, Type: event.Output, Content: "two"}, {Seq: 3, Type: event.Finished},
	}
	return Evidence{
		Runs: []Run{{
			ID: "r", Answer: "yes", Want: Outcome{Answer: "yes", Calls: 2, Outputs: map[string][]string{"": {"one", "two"}}},
			Journal: []string{"n3", "n5"}, History: []Record{{Nonce: "n3", Scheduled: at(0), Completed: at(10)}, {Nonce: "n5", Scheduled: at(20), Completed: at(22)}},
			JournalEvents: events, Watchers: []Watcher{{Name: "first", Events: slices.Insert(slices.Clone(events), 1, event.Event{Type: event.Retry, Step: 1})}},
		}},
		Calls: []Call{
			{Step: "r/ask", Nonce: "n1", Kind: Model, Worker: "a", At: at(1), Ended: at(1), Failed: true},
			{Step: "r/ask", Nonce: "n2", Kind: Model, Worker: "a", At: at(2), Ended: at(3)},
			{Step: "r/ask", Nonce: "n3", Kind: Model, Worker: "b", At: at(9), Ended: at(10)},
			{Step: "r/pay", Nonce: "n4", Kind: Approved, Worker: "b", At: at(12), Ended: at(16)},
			{Step: "r/pay", Nonce: "n5", Kind: Approved, Worker: "c", At: at(21), Ended: at(22)},
		},
		Absences:  []Absence{killed("a", 3), drained("b", 16)},
		Approvals: []Approval{{Step: "r/pay", Request: "req-1", At: at(11)}, {Step: "r/pay", Request: "req-2", At: at(19)}},
	}
}

// askAgain adds a late call by the worker d.
func askAgain(e *Evidence, seconds float64) {
	e.Calls = append(e.Calls, called("d", seconds, seconds))
}

func freezeAndAskAgain(from, to float64, calls ...float64) corruption {
	return func(e *Evidence, _ *Run, _ *Watcher) {
		e.Absences = append(e.Absences, frozen("d", from, to))
		for _, seconds := range calls {
			askAgain(e, seconds)
		}
	}
}

func TestValidEvidencePassesAndIsCounted(t *testing.T) {
	e := validEvidence()
	e.Absences = append(e.Absences, frozen("d", 1, 30))
	e.Calls = append(e.Calls, called("d", 30.5, 31))
	if v := Judge(e); len(v) > 0 {
		t.Errorf("the verdict is %q", v)
	}
	want := Counts{
		Runs: 1, ModelCalls: 4, Commands: 2, FailedCalls: 1, LateCalls: 1, Approvals: 2, ApprovedStarts: 2, Events: 3, Watchers: 1,
		RepeatedModelCalls: map[Cause]int{ProviderFault: 1, Killed: 1, OutOfReach: 1}, RepeatedCommands: map[Cause]int{HandedBack: 1},
	}
	if got := Count(e); !reflect.DeepEqual(got, want) {
		t.Errorf("the counts are %+v, want %+v", got, want)
	}
}

type corruption func(e *Evidence, run *Run, watcher *Watcher)

func TestEachViolationFailsItsOwnCheck(t *testing.T) {
	for check, violations := range map[Check]map[string]corruption{
		Answers: {
			`answered "no"`:   func(_ *Evidence, run *Run, _ *Watcher) { run.Answer = "no" },
			"failed: broken":  func(_ *Evidence, run *Run, _ *Watcher) { run.Error = "broken" },
			"lost: not found": func(_ *Evidence, run *Run, _ *Watcher) { *run = Run{ID: "r", Lost: "not found"} },
		},
		Steps: {
			"called 1s after": func(e *Evidence, _ *Run, _ *Watcher) { askAgain(e, 11) },
			// The step was scheduled after the freeze began.
			"called 20.1s after": freezeAndAskAgain(-1, 30, 30.1),
			// It was recorded before the freeze began.
			"called 20.2s after": freezeAndAskAgain(11, 30, 30.2),
			// The freeze was too short for the worker to lose its calls.
			"called 2.1s after": freezeAndAskAgain(1, 12, 12.1),
			// Another worker was frozen.
			"called 20.3s after": func(e *Evidence, _ *Run, _ *Watcher) {
				e.Absences = append(e.Absences, frozen("e", 1, 30))
				askAgain(e, 30.3)
			},
			// The call came long after the thaw.
			"called 25s after": freezeAndAskAgain(1, 30, 35),
			"called 21s after": freezeAndAskAgain(1, 30, 30.5, 31),
			"two results": func(_ *Evidence, run *Run, _ *Watcher) {
				run.History = append(run.History, Record{Nonce: "n2", Scheduled: at(0), Completed: at(10)})
				run.Journal = append(run.Journal, "n2")
			},
			"in its journal": func(_ *Evidence, run *Run, _ *Watcher) { run.Journal[0] = "n2" },
			"n1, which no call": func(_ *Evidence, run *Run, _ *Watcher) {
				run.Journal[0] = "n1"
				run.History[0].Nonce = "n1"
			},
			"other, which no call": func(_ *Evidence, run *Run, _ *Watcher) {
				run.Journal[0] = "other"
				run.History[0].Nonce = "other"
			},
			"of 0 calls, not 2": func(_ *Evidence, run *Run, _ *Watcher) {
				run.Journal = nil
				run.History = nil
			},
		},
		Repeats: {
			"r/ask was called by a": func(e *Evidence, _ *Run, _ *Watcher) { e.Absences[0].Worker = "e" },
			"r/pay was called by b": func(e *Evidence, _ *Run, _ *Watcher) { e.Absences = e.Absences[:1] },
		},
		Exits: {
			"with exit status 4": func(e *Evidence, _ *Run, _ *Watcher) { e.Exits = []Exit{{Process: "worker", Status: "exit status 4"}} },
		},
		Approvals: {
			"start 1 after 0": func(e *Evidence, _ *Run, _ *Watcher) { e.Approvals[0].At = at(13) },
			"start 2 after 1": func(e *Evidence, _ *Run, _ *Watcher) { e.Approvals[1].Request = "req-1" },
			"start 2 after 0": func(e *Evidence, _ *Run, _ *Watcher) {
				e.Approvals = []Approval{{Step: "r/other", Request: "req-1", At: at(0)}}
			},
			"though it is refused":   func(e *Evidence, _ *Run, _ *Watcher) { e.Calls = append(e.Calls, Call{Step: "r/x", Kind: Refused}) },
			"though it is forbidden": func(e *Evidence, _ *Run, _ *Watcher) { e.Calls = append(e.Calls, Call{Step: "r/x", Kind: Forbidden}) },
		},
		Events: {
			"gave up":            func(_ *Evidence, _ *Run, w *Watcher) { w.Error = "no server" },
			"event 1 in place 2": func(_ *Evidence, _ *Run, w *Watcher) { w.Events[1] = w.Events[0] },
			"event 2 in place 1": func(_ *Evidence, _ *Run, w *Watcher) { w.Events[0], w.Events[2] = w.Events[2], w.Events[0] },
			"event 3 in place 2": func(_ *Evidence, _ *Run, w *Watcher) { w.Events = slices.Delete(w.Events, 2, 3) },
			"saw 2 events":       func(_ *Evidence, _ *Run, w *Watcher) { w.Events = w.Events[:3] },
			"finished last":      func(_ *Evidence, _ *Run, w *Watcher) { w.Events = append(w.Events, w.Events[1]) },
			"the journal has {":  func(_ *Evidence, _ *Run, w *Watcher) { w.Events[0].Branch = "1.1" },
			"saw the outputs": func(_ *Evidence, run *Run, w *Watcher) {
				run.JournalEvents[1].Content = "one"
				w.Events[2].Content = "one"
			},
		},
	} {
		for words, corrupt := range violations {
			t.Run(words, func(t *testing.T) {
				e := validEvidence()
				corrupt(&e, &e.Runs[0], &e.Runs[0].Watchers[0])
				v := Judge(e)
				// A late call is also a repeat.
				if check == Steps {
					delete(v, Repeats)
				}
				if len(v) != 1 || !strings.Contains(strings.Join(v[check], "\n"), words) {
					t.Errorf("the verdict is %q; want these words, under %q alone", v, check)
				}
			})
		}
	}
}
