package gate

import (
	"testing"
	"time"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// serve runs a gate whose queue is idle after a second, and returns the pause in its memo.
func serve(env *workflowtest.Env, countsCalls bool) time.Time {
	workflowtest.Script(env, api.ServeLineName, workflowtest.Step[bool]{})
	pause, err := workflowtest.Execute(env, func(ctx workflow.Context, model string) (pause time.Time, err error) {
		err = Workflow{HeartbeatTimeout: time.Minute}.Gate(ctx, model, countsCalls)
		if memo := workflow.GetInfo(ctx).Memo.GetFields()[api.PauseMemo]; memo != nil && err == nil {
			err = converter.GetDefaultDataConverter().FromPayload(memo, &pause)
		}
		return pause, err
	}, "m")
	if err != nil {
		env.T.Fatal(err)
	}
	return pause
}

func TestAGateShowsThePauseThatEndsLast(t *testing.T) {
	env := workflowtest.New(t, "gate")
	for i, until := range []string{`"2030-01-01T00:01:00Z"`, `"2030-01-01T00:05:00Z"`, `"2030-01-01T00:02:00Z"`, `"soon"`} {
		env.SignalAt(time.Duration(i+1)*time.Millisecond, api.PauseSignal, until)
	}
	if pause := serve(env, false); !pause.Equal(workflowtest.Start.Add(5 * time.Minute)) {
		t.Errorf("the pause ends at %s", pause)
	}
}

func TestAGateThatCountsCallsIsGivenUpNoSoonerThanThey(t *testing.T) {
	for countsCalls, want := range map[bool]time.Duration{true: time.Minute, false: execute.QuickHeartbeat} {
		env := workflowtest.New(t, "gate")
		serve(env, countsCalls)
		if options := env.Commands(api.ServeLineName)[0].Activity; options.HeartbeatTimeout != want || options.TaskQueue != "dml/model" {
			t.Errorf("counting %t: %+v", countsCalls, options)
		}
	}
}
