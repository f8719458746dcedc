package run

import (
	"fmt"
	"testing"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
	"github.com/durableclause/durableclause/journal"
)

func TestSealingBesideACallInFlightLosesNothingOfIt(t *testing.T) {
	w := newWorld(t, callEach(`say("2s"), fill`)+fmt.Sprintf(` fill(full) :- forall(between(1, %d, _), get_time(_)).`, journal.SegmentEntries))
	workflowtest.On(w.Env, api.SealJournalName, func(ctx workflow.Context, segment journal.Segment) (string, error) {
		_ = workflow.Sleep(ctx, time.Minute)
		return w.seal(ctx, segment)
	})
	w.wantAnswer("2s full")
	for i, e := range w.events {
		if e.Seq != int64(i+1) || e.Run != "r" {
			t.Fatalf("event %d is %+v", i+1, e)
		}
	}
	if hasNoCalls := workflowtest.Arg[bool](w.Commands(api.SealJournalName)[0], 2); hasNoCalls {
		t.Error("the record of the call would be deleted")
	}
}

// A local activity runs before its workflow task is recorded, and a task that is done again reads another time.
func TestALocalActivityPublishesNoEventThatMayYetChange(t *testing.T) {
	for goal, isSure := range map[string]bool{
		`output(a)`:                            true,
		`get_time(T), output(T)`:               false,
		`get_time(T), say("hi", _), output(T)`: true,
		`pmap([X, X]>>output(X), [a], _)`:      false,
	} {
		w := newWorld(t, "agent_main :- "+goal+`, write_file("a", "A").`)
		w.run()
		pending := workflowtest.Inputs[api.FileInput](w.Env, api.UseFileName)[0].Events
		if last := pending[len(pending)-1]; last.IsReminder() == isSure || last.Seq != w.eventsOf(event.Output)[0].Seq {
			t.Errorf("after %s, the activity gets %+v", goal, pending)
		}
	}
}

func TestAStoryStartsAfterTheEventThatIsAskedFor(t *testing.T) {
	w := newWorld(t, `agent_main :- output(a), get_time(_), output(b), output(c), sleep(60000).`)
	w.input.StepsPerHistory = 1
	w.At(time.Second, func() {
		for after, want := range map[int64]string{0: "bc", 2: "c", 9: ""} {
			story := workflowtest.Query[api.Story](w.Env, api.StoryQuery, after)
			got := ""
			for _, e := range story.Events {
				got += e.Content
			}
			if got != want || story.Sealed != 1 || story.Journal != "journal-1" {
				t.Errorf("after %d: %+v", after, story)
			}
		}
	})
	w.run()
}

func TestStepsLieInTheSpansOfTheirTaskAndTool(t *testing.T) {
	w, _ := runEverything(t, 0)
	task := w.spansOf(api.TaskSpan)[0]
	tool := w.spansOf(api.SkillToolSpan)[0]
	steps := w.spansOf(api.StepSpan)
	if tool.Parent != task.Key || steps[0].Parent != task.Key || steps[1].Parent != tool.Key || steps[3].Parent != api.RunKey {
		t.Errorf("the spans are:\n%s", describeSpans(w.spans))
	}
	if !task.Until.Equal(steps[2].Until) || w.spansOf(api.RequestSpan)[0].Parent != steps[1].Key {
		t.Errorf("the spans are:\n%s", describeSpans(w.spans))
	}
}
