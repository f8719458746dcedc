package gate

import (
	"fmt"
	"slices"
	"testing"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
)

func TestACallGoesWhereWorkersSendIt(t *testing.T) {
	type step = workflowtest.Step[api.ModelOutcome]
	queued := func(attempts int) step {
		return step{Out: api.ModelOutcome{Queued: &api.Queued{Queue: "waiting", Attempts: attempts}}}
	}
	var (
		reply     = step{Out: api.ModelOutcome{Reply: &effect.Reply{}}}
		wrongRole = step{Err: temporal.NewApplicationError("", api.WrongRoleType, 2)}
		gateGone  = step{Err: temporal.NewTimeoutError(enums.TIMEOUT_TYPE_SCHEDULE_TO_START, nil)}
	)
	// Each activity is given as its queue, its earlier attempts and its number of events.
	for name, c := range map[string]struct {
		steps []step
		want  []string
	}{
		"at once":          {steps: []step{reply}, want: []string{"dml 0 1"}},
		"through the gate": {steps: []step{queued(3), reply}, want: []string{"dml 0 1", "waiting 3 0"}},
		"the gate is gone": {steps: []step{queued(0), gateGone, reply}, want: []string{"dml 0 1", "waiting 0 0", "dml 1 0"}},
		"another role":     {steps: []step{wrongRole, queued(2), reply}, want: []string{"dml 0 1", "dml/model 2 1", "waiting 2 0"}},
	} {
		env := workflowtest.New(t, "r")
		workflowtest.Script(env, api.ModelTurnName, c.steps...)
		outcome, err := workflowtest.Execute(env, func(ctx workflow.Context, in api.ModelTurnInput) (api.ModelOutcome, error) {
			return Call(workflow.WithTaskQueue(ctx, workflowtest.TaskQueue), api.Roles, in)
		}, api.ModelTurnInput{Step: api.Step{Events: api.PendingEvents{{Seq: 1}}}})

		var got []string
		for _, command := range env.Commands(api.ModelTurnName) {
			in := workflowtest.Arg[api.ModelTurnInput](command, 0)
			got = append(got, fmt.Sprint(command.Activity.TaskQueue, " ", in.EarlierAttempts, len(in.Events)))
		}
		if err != nil || outcome.Reply == nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %+v (%v) from %q, want %q", name, outcome, err, got, c.want)
		}
	}
}
