package run

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
	"github.com/durableclause/durableclause/journal"
)

// goalOfKind has a goal that makes one request of each kind.
var goalOfKind = map[effect.Kind]string{
	effect.ModelKind: `say("hi", _)`,
	effect.ToolKind:  `sh("ls", _)`,
	effect.FileKind:  `write_file("a.txt", "A")`,
	effect.ClockKind: `get_time(_)`,
	effect.SleepKind: `sleep(1000)`,
}

func newWorldOfKind(t *testing.T, kind effect.Kind) *world {
	goal := goalOfKind[kind]
	if goal == "" {
		t.Fatalf("give perform a case for the kind %q, and goalOfKind a goal", kind)
	}
	w := newWorld(t, "agent_main :- "+goal+", answer(done).")
	w.onTool(runAtOnce)
	return w
}

func TestEveryKindOfEffectIsPerformed(t *testing.T) {
	for _, kind := range effect.Kinds {
		t.Run(string(kind), func(t *testing.T) {
			w := newWorldOfKind(t, kind)
			w.wantAnswer("done")
			if len(w.entries) != 1 || w.entries[0].Kind != kind {
				t.Errorf("the journal is %+v", w.entries)
			}
		})
	}
}

func TestEveryKindOfLocalEffectEndsALongWorkflowTask(t *testing.T) {
	// A step that is not local ends the task itself, with its activity or timer.
	isLocal := map[effect.Kind]bool{
		effect.ModelKind: false,
		effect.ToolKind:  false,
		effect.FileKind:  true,
		effect.ClockKind: true,
		effect.SleepKind: false,
	}
	for _, kind := range effect.Kinds {
		want, isListed := isLocal[kind]
		if !isListed {
			t.Errorf("see that isLocal in takeSteps suits the kind %q, and add it here", kind)
			continue
		}
		w := newWorld(t, fmt.Sprintf("agent_main :- forall(between(1, %d, _), %s), answer(done).", localStepsInARow, goalOfKind[kind]))
		w.onTool(runAtOnce)
		w.wantAnswer("done")
		yielded := slices.ContainsFunc(w.Commands(api.PublishName), func(c workflowtest.Command) bool { return c.Activity.Summary == "still working" })
		if yielded != want {
			t.Errorf("%s: the run yielded its task: %t, want %t", kind, yielded, want)
		}
	}
}

func TestAnUnknownEffectIsAnError(t *testing.T) {
	s := &step{spec: &api.StepSpec{Kind: "teleport"}}
	if result, err := new(run).perform(nil, s); err == nil || !strings.Contains(err.Error(), "teleport") {
		t.Errorf("got %+v and %v", result, err)
	}
}

func TestTheOutcomeOfAnotherRequestStopsTheTaskAndNotTheRun(t *testing.T) {
	for kind, activity := range map[effect.Kind]string{
		effect.ModelKind: api.ModelTurnName,
		effect.ToolKind:  api.RunToolName,
		effect.FileKind:  api.UseFileName,
		effect.SleepKind: api.PublishName,
	} {
		w := newWorldOfKind(t, kind)
		workflowtest.Script(w.Env, activity, workflowtest.Step[api.StepOutcome]{Out: api.StepOutcome{Fingerprint: "another"}})
		if _, err := w.execute(); err == nil || !strings.Contains(err.Error(), "is not what its history answers") || len(w.events) > 0 {
			t.Errorf("%s: got %v, and %d events were sealed", kind, err, len(w.events))
		}
	}
}

func TestTheJournalIsInTheOrderThatStepsFinish(t *testing.T) {
	w := newWorld(t, callEach(`say("3s"), say("1s"), say("2s")`))
	w.wantAnswer("3s 1s 2s")
	var order []string
	for _, entry := range w.entries {
		order = append(order, fmt.Sprint(entry.Step, ":", entry.Result.Reply.Content))
	}
	if !slices.Equal(order, []string{"1:1s", "2:2s", "3:3s"}) {
		t.Errorf("the journal is %q", order)
	}
}

func TestARunOfLocalStepsYieldsAndSealsAsItGoes(t *testing.T) {
	w := newWorld(t, fmt.Sprintf(`agent_main :- forall(between(1, %d, _), get_time(_)), answer(done).`, journal.SegmentEntries+1))
	w.wantAnswer("done")
	if yields := len(w.Commands(api.PublishName)); yields != 1 {
		t.Errorf("the workflow task ended %d times", yields)
	}
	segments := workflowtest.Inputs[journal.Segment](w.Env, api.SealJournalName)
	if len(segments) != 2 || len(segments[1].Entries) != 1 || segments[1].Previous != fmt.Sprint("journal-", journal.SegmentEntries) {
		t.Errorf("%d segments, and the last is %+v", len(segments), segments[len(segments)-1])
	}
}

func TestAWorkerThatCannotFollowTheJournalStopsTheTaskAndNotTheRun(t *testing.T) {
	w := newWorld(t, oneCall)
	w.input.Checkpoint = &api.Checkpoint{}
	workflowtest.Script(w.Env, api.AdvanceName, workflowtest.Step[api.Progress]{Err: errorOfType(api.DivergedType)})
	if _, err := w.execute(); err == nil || !strings.Contains(err.Error(), "this worker cannot continue the run") || len(w.events) > 0 {
		t.Errorf("got %v, and %d events were sealed", err, len(w.events))
	}
}

func TestARetryNumbersItsStepsAfterThoseThatItTook(t *testing.T) {
	const source = `agent_main :- say("a", _), say("b", R), answer(R).`
	old := newWorld(t, source)
	old.wantAnswer("b")
	w := newWorld(t, source)
	w.entries = old.entries[:1]
	w.input.Checkpoint = &api.Checkpoint{Origin: "old", Steps: 1}
	w.wantAnswer("b")
	if calls := w.modelCalls(); len(calls) != 1 || calls[0].Number != 2 || w.events[0].Content != "The first 1 steps are those of run old." {
		t.Errorf("the calls are %+v, after %+v", calls, w.events[0])
	}
}

func TestARetryTakesAKeptResultWithoutACall(t *testing.T) {
	w := newWorld(t, oneCommand)
	w.input.Checkpoint = &api.Checkpoint{Origin: "old", Reusable: "list"}
	workflowtest.On(w.Env, api.AdvanceName, func(ctx workflow.Context, in api.AdvanceInput) (api.Progress, error) {
		progress, err := w.advance(ctx, in)
		if progress.Main != nil && in.Reusable.List == "list" {
			progress.Main.Reused = &api.ReusedResult{Number: 2, Run: "old", Step: 5, Value: []byte(`{}`), Workspace: "kept"}
		}
		return progress, err
	})
	state := w.wantAnswer("ran")
	if len(w.toolCalls()) > 0 || w.entries[0].Reused != 2 || state.Workspace.Root != "kept" || state.Origin != "old" {
		t.Errorf("after %d calls, with %+v: %+v", len(w.toolCalls()), w.entries, state)
	}
	if said := w.events[1].Content; !strings.HasPrefix(said, "Kept the result of step 5 of run old") {
		t.Errorf("the run says %q", said)
	}
}
