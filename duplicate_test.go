package durableclause_test

import (
	"errors"
	"strings"
	"testing"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
)

const asksName = `agent_main :- input("Who?", Name), answer(Name).`

// startByHand starts a workflow as a cluster's Temporal UI does, and returns its failure.
func startByHand[T api.Input | api.BatchInput](p *program, id, workflowType string, input T) error {
	options := client.StartWorkflowOptions{ID: id, TaskQueue: "dml", WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE}
	return must(p.client.Temporal().ExecuteWorkflow(p.ctx, options, workflowType, input)).Get(p.ctx, nil)
}

func (p *program) reply(run *durableclause.Run, text string) {
	p.eventually("the question", func() bool { return len(must(run.State(p.ctx)).Pending) == 1 })
	must(run.Reply(p.ctx, "", text))
}

// untilIndexed waits until Temporal's index has so many closed histories of an id.
func (p *program) untilIndexed(id string, count int64) {
	request := &workflowservice.CountWorkflowExecutionsRequest{Query: "WorkflowId = '" + id + "' AND ExecutionStatus != 'Running'"}
	p.eventually("the index", func() bool { return must(p.client.Temporal().CountWorkflow(p.ctx, request)).GetCount() == count })
}

func TestADuplicateDoesNotShadowItsOriginal(t *testing.T) {
	p := newProgram(t, false)
	labels := []string{t.Name()}
	run := p.submit(asksName, durableclause.RunOptions{Labels: labels})
	p.reply(run, "Ada")
	equal(p, "the answer", must(run.Result(p.ctx)), "Ada")
	p.untilIndexed(run.ID, 1)
	other := must(p.client.NewInput(durableclause.Source(`agent_main :- answer(copy).`), durableclause.RunOptions{}))
	for range 2 {
		p.says(startByHand(p, run.ID, api.RunName, other), "give this one another Workflow ID")
	}
	p.untilIndexed(run.ID, 3)

	equal(p, "the answer after the copies", must(run.Result(p.ctx)), "Ada")
	equal(p, "the skill", strings.Contains(must(run.Input(p.ctx)).Skill.Files[other.Skill.Name], "Who?"), true)
	p.answers(run, followOptions{}, "Ada")
	var statuses []event.Status
	for summary, err := range p.client.List(p.ctx, durableclause.Filter{}) {
		p.must(err)
		if summary.ID == run.ID {
			statuses = append(statuses, summary.Status)
		}
	}
	equal(p, "it is listed once, as completed", len(statuses) == 1 && statuses[0] == event.Completed, true)
	p.must(run.Delete(p.ctx))
	p.untilIndexed(run.ID, 0)
}

func TestATerminatedRunAnswersFromBehindADuplicate(t *testing.T) {
	p := newProgram(t, false)
	run := p.submit(`agent_main :- input("Who?", _), input("Why?", _).`, durableclause.RunOptions{})
	p.reply(run, "Ada")
	p.must(p.client.Temporal().TerminateWorkflow(p.ctx, run.ID, "", ""))
	p.untilIndexed(run.ID, 1)
	p.says(startByHand(p, run.ID, api.RunName, api.Input{}), "give this one another Workflow ID")
	state := must(run.State(p.ctx))
	equal(p, "the status", state.Status, event.Cancelled)
	equal(p, "the settled requests", len(state.Settled), 1)
}

func TestACopyThatLacksItsBlobsSaysSo(t *testing.T) {
	p := newProgram(t, false)
	hash := strings.Repeat("0", 64)
	input := must(p.client.NewInput(durableclause.Source(asksName), durableclause.RunOptions{}))
	p.says(startByHand(p, "copied-batch", api.BatchName, api.BatchInput{BatchSettings: api.BatchSettings{Run: input}, Table: hash, Rows: 1}), "'dcctl batch fork'")
	input.Workspace.Root = hash
	p.says(startByHand(p, "copied-files", api.RunName, input), "copy that run with 'dcctl fork'")
}

func TestAResetRunIsListedOnceAndTellsItsOwnEvents(t *testing.T) {
	p := newProgram(t, false)
	labels := []string{t.Name()}
	input := must(p.client.NewInput(durableclause.Source(asksName), durableclause.RunOptions{Labels: labels}))
	// One that was started by hand is checked again, and must not be taken for a duplicate of itself.
	first := must(p.client.Temporal().ExecuteWorkflow(p.ctx, client.StartWorkflowOptions{TaskQueue: "dml"}, api.RunName, input))
	run := p.client.Run(first.GetID())
	p.reply(run, "Ada")
	p.answers(run, followOptions{}, "Ada")
	p.untilIndexed(run.ID, 1)

	const endOfFirstTask = 4
	must(p.client.Temporal().ResetWorkflowExecution(p.ctx, &workflowservice.ResetWorkflowExecutionRequest{
		Namespace:                 client.DefaultNamespace,
		WorkflowExecution:         &commonpb.WorkflowExecution{WorkflowId: run.ID},
		WorkflowTaskFinishEventId: endOfFirstTask,
		ResetReapplyExcludeTypes:  []enums.ResetReapplyExcludeType{enums.RESET_REAPPLY_EXCLUDE_TYPE_SIGNAL},
	}))
	p.eventually("the index", func() bool { return len(p.idsFor(durableclause.Filter{Labels: labels, Status: event.Waiting})) == 1 })
	equal(p, "runs listed as completed", len(p.idsFor(durableclause.Filter{Labels: labels, Status: event.Completed})), 0)
	p.reply(run, "Bo")
	var answers []string
	for e, err := range run.Events(p.ctx) {
		p.must(err)
		if e.Type == event.Answer {
			answers = append(answers, e.Content)
		}
	}
	equal(p, "the answers among its events", strings.Join(answers, " "), "Bo")
	p.untilIndexed(run.ID, 2)
	equal(p, "runs listed", len(p.idsFor(durableclause.Filter{Labels: labels})), 1)

	p.must(run.Delete(p.ctx))
	p.untilIndexed(run.ID, 0)
	_, err := run.State(p.ctx)
	equal(p, "it is gone", errors.Is(err, durableclause.ErrNotFound), true)
}
