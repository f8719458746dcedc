package execute

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
)

func TestDrainKeepsNothingOfAMalformedSignal(t *testing.T) {
	env := workflowtest.New(t, "w")
	env.At(time.Second, func() {
		for _, value := range []string{`{"id": "1"}`, `{"by": "Ann", "id": 2}`, `{"id": "3"}`, `[]`} {
			env.SignalWorkflow("s", json.RawMessage(value))
		}
	})
	taken, err := workflowtest.Execute(env, func(ctx workflow.Context, name string) (taken []api.Approval, _ error) {
		err := workflow.Sleep(ctx, time.Minute)
		Drain(workflow.GetSignalChannel(ctx, name), func(approval api.Approval) { taken = append(taken, approval) })
		return taken, err
	}, "s")
	if err != nil || !slices.Equal(taken, []api.Approval{{ID: "1"}, {ID: "3"}}) {
		t.Errorf("got %+v (%v)", taken, err)
	}
}

func TestAnActivityFindsAWorkerOfItsRole(t *testing.T) {
	wrongRole := workflowtest.Step[bool]{Err: temporal.NewApplicationError("", api.WrongRoleType, 2)}
	ownError := workflowtest.Step[bool]{Err: temporal.NewApplicationError("", api.ToolErrorType, 5)}
	for own, first := range map[api.Role]string{api.ToolsRole: "dml", api.ModelRole: "dml/tools"} {
		env := workflowtest.New(t, "w")
		workflowtest.Script(env, "Work", wrongRole, wrongRole, ownError)
		failed, err := workflowtest.Execute(env, func(ctx workflow.Context, own api.Role) (int, error) {
			start := func(ctx workflow.Context, failed int) workflow.Future {
				return workflow.ExecuteActivity(ctx, "Work", failed)
			}
			ended, failed := AsRole(workflow.WithTaskQueue(ctx, workflowtest.TaskQueue), []api.Role{own}, api.ToolsRole, start)
			return failed, ended.Get(ctx, nil)
		}, own)

		var queues []string
		for _, command := range env.Commands("Work") {
			queues = append(queues, command.Activity.TaskQueue)
		}
		if !slices.Equal(queues, []string{first, "dml/tools", "dml/tools"}) || FaultOf(err).Kind != api.ToolErrorType {
			t.Errorf("from a %s worker it went to %q, and ended with %v", own, queues, err)
		}
		if sent := workflowtest.Inputs[int](env, "Work"); failed != 4 || !slices.Equal(sent, []int{0, 2, 4}) {
			t.Errorf("%d attempts failed, and the activities were told %v", failed, sent)
		}
	}
}
