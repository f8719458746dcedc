package run

import (
	"slices"
	"testing"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
)

func TestServedToolsAreDescribedByTheirProgramsUnderTheWorkersRules(t *testing.T) {
	env := workflowtest.New(t, "tools")
	workflowtest.On(env, api.ListToolsName, func(ctx workflow.Context, _ struct{}) (api.Catalogue, error) {
		switch queue := workflowtest.Current(ctx).Activity.TaskQueue; {
		case len(env.Commands(api.ListToolsName)) == 1 || queue == "dml/tools/away":
			return api.Catalogue{}, temporal.NewTimeoutError(enums.TIMEOUT_TYPE_SCHEDULE_TO_START, nil)
		case queue == "dml/tools/weather":
			return api.Catalogue{Tools: []api.ToolDescription{{Name: "weather", Description: "Tells it.", Access: api.AccessRuns}}}, nil
		}
		return api.Catalogue{Tools: []api.ToolDescription{
			{Name: "weather", Access: "asks", IsServed: true},
			{Name: "away", Access: api.AccessRuns, IsServed: true},
			{Name: "banned", Access: api.AccessDenied, IsServed: true},
		}}, nil
	})
	catalogue, err := workflowtest.Execute(env, func(ctx workflow.Context, roles []api.Role) (api.Catalogue, error) {
		return (&Workflow{Roles: roles}).ListTools(ctx)
	}, api.Roles)

	var got []string
	for _, tool := range catalogue.Tools {
		got = append(got, tool.Description+tool.Access)
	}
	if want := []string{"Tells it.asks", api.AccessNotServed, api.AccessDenied}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q (%v)", got, err)
	}
	if asked := len(env.Commands(api.ListToolsName)); asked != 4 {
		t.Errorf("%d questions, want two to the worker and one to each program that may be used", asked)
	}
}
