package run

import (
	"errors"
	"testing"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
)

func written(in api.RunToolInput) *api.ToolOutcome {
	return &api.ToolOutcome{StepOutcome: in.Outcome(), Result: effect.Result{Value: []byte(`{"success":true}`)}, Workspace: "written"}
}

func TestACallThatNeedsOnlyBlobsIsLocal(t *testing.T) {
	w := newWorld(t, `agent_main :- forall(between(1, 250, N), exec(write_file(path: "a", content: "{N}"), _)), answer(done).`)
	workflowtest.On(w.Env, api.TryToolLocallyName, func(_ workflow.Context, in api.RunToolInput) (*api.ToolOutcome, error) { return written(in), nil })
	state := w.wantAnswer("done")
	if calls := len(w.Commands(api.RunToolName)); calls != 0 || state.Steps != 250 || state.Workspace.Root != "written" {
		t.Errorf("%d activities for %d steps, and the files are %q", calls, state.Steps, state.Workspace.Root)
	}
	if yields := len(w.Commands(api.PublishName)); yields != 250/localStepsInARow {
		t.Errorf("it ended %d workflow tasks", yields)
	}
}

func TestACallThatIsNotMadeLocallyGetsAnActivity(t *testing.T) {
	for name, c := range map[string]struct {
		err      error
		predates []string
		tries    int
	}{
		"it is declined":       {tries: 1},
		"it fails":             {err: errors.New("it took too long"), tries: 1},
		"its history is older": {predates: []string{"local-tools"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, `agent_main :- exec(write_file(path: "a", content: "b"), _), answer(done).`)
			w.Predates = c.predates
			workflowtest.On(w.Env, api.TryToolLocallyName, func(workflow.Context, api.RunToolInput) (*api.ToolOutcome, error) { return nil, c.err })
			workflowtest.On(w.Env, api.RunToolName, func(_ workflow.Context, in api.RunToolInput) (*api.ToolOutcome, error) { return written(in), nil })
			w.wantAnswer("done")
			if tries, calls := len(w.Commands(api.TryToolLocallyName)), len(w.Commands(api.RunToolName)); tries != c.tries || calls != 1 {
				t.Errorf("%d local tries and %d activities", tries, calls)
			}
		})
	}
}
