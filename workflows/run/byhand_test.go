package run

import (
	"errors"
	"testing"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
)

func startedByHand(t *testing.T, verdict api.StartVerdict) *world {
	w := newWorld(t, `agent_main :- say("hello", Reply), answer(Reply).`)
	w.IsByHand = true
	workflowtest.Script(w.Env, api.CheckStartName, workflowtest.Step[api.StartVerdict]{Out: verdict})
	return w
}

func TestACopyStartsAnewUnderItsOwnAttributes(t *testing.T) {
	w := startedByHand(t, api.StartVerdict{Defaults: api.Defaults{Model: api.Model{Name: "usual"}}})
	w.input.Model.Name = ""
	w.input.Job = api.Job{Batch: "b", Row: 3, Metered: true}
	w.input.Checkpoint = &api.Checkpoint{Journal: "another's", Steps: 7}
	w.Attributes = temporal.NewSearchAttributes(api.SkillAttribute.ValueSet("old.dml"), api.StatusAttribute.ValueSet("failed"), api.BatchAttribute.ValueSet("b"))
	var attributes temporal.SearchAttributes
	workflowtest.On(w.Env, api.ModelTurnName, func(ctx workflow.Context, in api.ModelTurnInput) (api.ModelOutcome, error) {
		attributes = workflow.GetTypedSearchAttributes(ctx)
		outcome, err := repeatMessage(in)
		outcome.StepOutcome = in.Outcome()
		return outcome, err
	})
	if state := w.wantAnswer("hello"); state.Steps != 1 || w.modelCalls()[0].Model.Name != "usual" || len(w.Commands(api.ReportSignal)) > 0 {
		t.Errorf("%d steps, the calls %+v and the reports %+v", state.Steps, w.modelCalls(), w.Commands(api.ReportSignal))
	}
	for key, want := range map[temporal.SearchAttributeKeyKeyword]string{
		api.SkillAttribute: "s.dml", api.StatusAttribute: "running", api.ModelAttribute: "usual", api.BatchAttribute: "",
	} {
		if got, _ := attributes.GetKeyword(key); got != want {
			t.Errorf("%s is %q, want %q", key.GetName(), got, want)
		}
	}
}

func TestARefusedRunFailsAsAnyOther(t *testing.T) {
	w := startedByHand(t, api.StartVerdict{Refusal: "it is all wrong"})
	if state := w.wantFailure("it is all wrong"); state.Journal == "" || len(w.modelCalls()) > 0 {
		t.Errorf("the state is %+v, after %d calls", state, len(w.modelCalls()))
	}
}

func TestADuplicateTouchesNothingOfItsOriginal(t *testing.T) {
	w := startedByHand(t, api.StartVerdict{IsDuplicate: true})
	w.input.Job.Notify = "https://hooks.invalid/"
	_, err := w.execute()
	failure, ok := errors.AsType[*temporal.ApplicationError](err)
	if !ok || failure.Type() != api.DuplicateType || len(w.events) > 0 || len(w.Commands(api.NotifyName)) > 0 || w.Elapsed() != time.Second {
		t.Errorf("got %v, with the events %+v", err, w.events)
	}
}

func TestOnlyANewRunThatWasStartedByHandIsChecked(t *testing.T) {
	older := startedByHand(t, api.StartVerdict{IsDuplicate: true})
	older.Predates = []string{"check-start"}
	submitted := startedByHand(t, api.StartVerdict{IsDuplicate: true})
	submitted.IsByHand = false
	older.wantAnswer("hello")
	submitted.wantAnswer("hello")
}
