package schedule

import (
	"testing"
	"time"

	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
)

func TestAFiringShowsItsRunsAnswerAndHandsItToNoOther(t *testing.T) {
	env := newFiring(t, &api.BatchInput{})
	workflowtest.Script(env, api.RunName, workflowtest.Step[api.State]{Out: api.State{Answer: new("high *tide*")}})
	env.WantDetailsAt(2500*time.Millisecond, "(https://console.example/run?id=daily%402029", "**running**")
	result, err := fireForResult(env)
	if want := (api.FiringResult{Started: firedID, Status: event.Completed}); err != nil || result != want {
		t.Errorf("got %+v, %v", result, err)
	}
	env.WantDetails("**completed**", "> `high *tide*`")
}

func TestAFiringShowsWhyItsBatchFailed(t *testing.T) {
	env := newFiring(t, &api.BatchInput{Table: "rows"})
	final := api.BatchState{Status: event.Failed, Error: "2 of 3 rows failed", Rows: api.RowCounts{Total: 3, Completed: 1, Failed: 2}}
	failure := temporal.NewApplicationError(final.Error, api.BatchFailureType, final)
	// As it comes from Temporal, with its details encoded.
	converter := temporal.GetDefaultFailureConverter()
	workflowtest.Script(env, api.BatchName, workflowtest.Step[api.BatchState]{Err: converter.FailureToError(converter.ErrorToFailure(failure))})
	if err := fire(env); err == nil || temporal.IsCanceledError(err) {
		t.Errorf("got %v", err)
	}
	env.WantDetails("(https://console.example/batch?id=", "**failed**", "with 1 of 3 rows completed", "> `2 of 3 rows failed`")
}

func TestAFiringIsCancelledWithItsRunUnlessItIsOlder(t *testing.T) {
	for _, predates := range [][]string{nil, {"cancel-with-run"}} {
		env := newFiring(t, &api.BatchInput{})
		env.Predates = predates
		workflowtest.Script(env, api.RunName, workflowtest.Step[api.State]{Err: temporal.NewCanceledError()})
		if err := fire(env); err == nil || temporal.IsCanceledError(err) != (predates == nil) {
			t.Errorf("without %q: %v", predates, err)
		}
		env.WantDetails("**cancelled**")
	}
}

func TestAFiringThatIsLeftOutSaysWhy(t *testing.T) {
	env := newFiring(t, &api.BatchInput{})
	workflowtest.Script(env, api.ConfirmFiringName, workflowtest.Step[api.Confirmation]{Out: api.Confirmation{LeftOut: "too late"}})
	if result, err := fireForResult(env); err != nil || result != (api.FiringResult{LeftOut: "too late"}) {
		t.Errorf("got %+v, %v", result, err)
	}
	env.WantDetails("Nothing was started", "too late")
}
