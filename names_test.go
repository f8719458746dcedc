package durableclause_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/durableclause/durableclause"
)

// The client of another build reads what this one sends. TestPinnedNames in package worker has the names that workers use.
func TestTheClientSendsPinnedNames(t *testing.T) {
	p := newProgram(t, true)
	requireAll := func(what string, got []string, want ...string) {
		for _, name := range want {
			if !slices.Contains(got, name) {
				p.Errorf("%s lack %s: %q", what, name, got)
			}
		}
	}

	run := p.submit(`agent_main.`, durableclause.RunOptions{Labels: []string{"pinned"}})
	info := must(p.client.Temporal().DescribeWorkflowExecution(p.ctx, run.ID, "")).GetWorkflowExecutionInfo()
	equal(p, "the workflow", info.GetType().GetName(), "Run")
	requireAll("the memo's keys", slices.Collect(maps.Keys(info.GetMemo().GetFields())), "input")
	requireAll("the search attributes", slices.Collect(maps.Keys(info.GetSearchAttributes().GetIndexedFields())), "DmlSkill", "DmlStatus", "DmlModel", "DmlLabels")
	p.must(p.client.Temporal().TerminateWorkflow(p.ctx, run.ID, "", ""))

	settings := durableclause.ScheduleSettings{Timing: durableclause.Timing{Cron: "0 7 1 6 *", TimeZone: "Europe/Oslo"}}
	settings.Job.Run = must(p.client.NewInput(durableclause.Source(`agent_main.`), durableclause.RunOptions{}))
	schedule := p.client.Schedule("pinned")
	p.must(schedule.Create(p.ctx, settings, true))
	request := &workflowservice.DescribeScheduleRequest{Namespace: client.DefaultNamespace, ScheduleId: "pinned"}
	action := must(p.client.Temporal().WorkflowService().DescribeSchedule(p.ctx, request)).GetSchedule().GetAction().GetStartWorkflow()
	equal(p, "what a schedule starts", action.GetWorkflowType().GetName()+" "+action.GetWorkflowId(), "Fire schedule:pinned")
	var firing map[string]json.RawMessage
	p.must(json.Unmarshal(action.GetInput().GetPayloads()[0].GetData(), &firing))
	requireAll("the keys of a firing", slices.Collect(maps.Keys(firing)), "schedule", "job", "timeZone", "cron")
	p.must(schedule.Delete(p.ctx))
}
