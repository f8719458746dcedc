package schedule

import (
	"errors"
	"testing"
	"time"

	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
)

const firedID = "daily@2029-12-31T23:00:00Z"

var due = workflowtest.Start.Add(-time.Hour)

// newFiring returns the world of a firing that is confirmed, and whose job takes a second.
func newFiring(t *testing.T, job *api.BatchInput) *workflowtest.Env {
	env := workflowtest.New(t, api.FiringID("daily", due))
	env.Attributes = temporal.NewSearchAttributes(scheduledTime.ValueSet(due))
	workflowtest.Script(env, api.ConfirmFiringName, workflowtest.Step[api.Confirmation]{Out: api.Confirmation{TimeZone: "Europe/Oslo"}})
	workflowtest.Script(env, api.PrepareFiringName, workflowtest.Step[*api.BatchInput]{Out: job})
	workflowtest.Script(env, api.RunName, workflowtest.Step[api.State]{})
	workflowtest.Script(env, api.BatchName, workflowtest.Step[api.BatchState]{})
	env.Accept(api.RememberAnswersName)
	return env
}

func fireForResult(env *workflowtest.Env) (api.FiringResult, error) {
	return workflowtest.Execute(env, Workflow{Console: "https://console.example"}.Fire, api.Firing{Schedule: "daily", TimeZone: "UTC"})
}

func fire(env *workflowtest.Env) error {
	_, err := fireForResult(env)
	return err
}

func TestAFiringLastsAsLongAsItsRunOrBatch(t *testing.T) {
	for child, table := range map[string]string{api.RunName: "", api.BatchName: "rows"} {
		env := newFiring(t, &api.BatchInput{Table: table})
		if err := fire(env); err != nil {
			t.Fatal(err)
		}
		started := env.Commands(child)
		remembered := env.Commands(api.RememberAnswersName)
		if len(started) != 1 || started[0].Target != firedID || len(remembered) != 1 || remembered[0].At != started[0].At+time.Second {
			t.Errorf("%s: started %+v, and then %+v", child, started, remembered)
		}
		if got := workflowtest.Inputs[api.Occasion](env, api.PrepareFiringName)[0]; !got.Time.Equal(due) || got.TimeZone != "Europe/Oslo" {
			t.Errorf("%s: the occasion is %+v", child, got)
		}
	}
}

func TestAFiringThatIsLeftOutOrHasHadItsRunStartsNothing(t *testing.T) {
	leftOut := newFiring(t, &api.BatchInput{})
	workflowtest.Script(leftOut, api.ConfirmFiringName, workflowtest.Step[api.Confirmation]{Out: api.Confirmation{LeftOut: "too late"}})
	for name, env := range map[string]*workflowtest.Env{"left out": leftOut, "no job": newFiring(t, nil)} {
		if err := fire(env); err != nil || len(env.Commands(api.RunName))+len(env.Commands(api.RememberAnswersName)) > 0 {
			t.Errorf("%s: %v, and the runs %+v", name, err, env.Commands(api.RunName))
		}
	}
}

func TestAFailedJobKeepsItsAnswersAndHandsOnNoneOfItsError(t *testing.T) {
	env := newFiring(t, &api.BatchInput{Table: "rows"})
	workflowtest.Script(env, api.BatchName, workflowtest.Step[api.BatchState]{Err: errors.New("2 of 3 rows failed")})
	if err := fire(env); err == nil || err.Error() != firedID+" failed; User Metadata says why" || len(env.Commands(api.RememberAnswersName)) != 1 {
		t.Errorf("got %v, and %+v", err, env.Commands(api.RememberAnswersName))
	}
}

func TestAFiringThatCannotStartSaysWhy(t *testing.T) {
	env := newFiring(t, nil)
	refused := &api.PreparedFiring{Refusal: "rows.csv is missing"}
	refused.Run.Job.Notify = "https://hook.example/"
	workflowtest.Script(env, api.PrepareFiringName, workflowtest.Step[*api.PreparedFiring]{Out: refused})
	workflowtest.Script(env, api.NotifyName, workflowtest.Step[bool]{})
	err := fire(env)
	sent := workflowtest.Inputs[api.Webhook](env, api.NotifyName)
	if err == nil || err.Error() != refused.Refusal || len(sent) != 1 || sent[0].Notice.Error != refused.Refusal || len(env.Commands(api.RunName)) > 0 {
		t.Errorf("got %v, and the notices %+v", err, sent)
	}
}

func TestACancelledFiringKeepsNoAnswers(t *testing.T) {
	env := newFiring(t, &api.BatchInput{})
	env.At(2500*time.Millisecond, func() { env.CancelWorkflow() })
	if err := fire(env); !temporal.IsCanceledError(err) || len(env.Commands(api.RememberAnswersName)) > 0 {
		t.Errorf("got %v, and %+v", err, env.Commands(api.RememberAnswersName))
	}
}

func TestAnOlderFiringIsNotConfirmed(t *testing.T) {
	env := newFiring(t, &api.BatchInput{})
	env.Predates = []string{"confirm-firing"}
	if err := fire(env); err != nil || len(env.Commands(api.ConfirmFiringName)) > 0 || len(env.Commands(api.RunName)) != 1 {
		t.Errorf("got %v, and %+v", err, env.Commands(api.ConfirmFiringName))
	}
}
