package temporalui

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/browser"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

const (
	reply = "The tide is in.\nIt turns at noon."
	// asksTwice has a model's reply when it waits for a person's.
	asksTwice = `agent_main :- task("Say it, in R.", string(R)), input("Who?", Name), answer([R, Name]).`
)

func TestTheTemporalUI(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Model.Use(modeltest.Always(modeltest.Finish(`"R":` + modeltest.Quote(reply))))
	tab := browser.Start(w)
	w.Must(chromedp.Do(tab.Ctx, chromedp.EmulateViewport(1024, 900)))
	tab.Open(strings.TrimSpace(w.Dcctl("ui").Exits(0).Stdout))
	tab.Shows("Workflows")
	for _, test := range []struct {
		name string
		run  func(page)
	}{
		{name: "a turn", run: readTurn},
		{name: "an approval", run: readApproval},
		{name: "a terminated run", run: terminateRun},
		{name: "a copy", run: copyRun},
		{name: "the start form", run: startByHand},
		{name: "a batch", run: readBatch},
		{name: "a firing", run: readFiring},
	} {
		w.Subtest(test.name, func(w *e2e.World) {
			test.run(page{Tab: &browser.Tab{World: w, Ctx: tab.Ctx}})
		})
	}
}

func (p page) console() api.Console { return p.Client().Options().Console }

func readTurn(p page) {
	prompt := "It starts here. " + strings.Repeat("Tide ", 220) + "and ends here."
	p.Dcctl("submit", "--id", "turn", p.Skill(fmt.Sprintf(`agent_main :- task("%s Put it in R.", string(R)), answer(done).`, prompt))).Exits(0)
	p.openWorkflow("turn")
	p.click("Event History")
	p.clickOn("tr", "Activity Task Scheduled")
	// The UI draws only the boxes that are in view.
	p.until("the step's boxes", `[...document.querySelectorAll('table .cm-content')].filter(box => (box.scrollIntoView(), true)).length == 2`)
	p.Shows(prompt, `"R": "`+reply)
}

func readApproval(p page) {
	command := "cp -r ./reports ./backup/reports-2027-01 && rm -rf ./old_reports && echo '{runId}  <img src=x> [a](b) ```' " + strings.Repeat("W", 3000) + " the end"
	id := p.Start(fmt.Sprintf(`agent_main :- exec(bash(%s), _).`, modeltest.Quote(command)))
	p.Pending(id, "req-1")

	p.openWorkflow(id)
	p.click("More Actions")
	p.click("Send a Signal")
	p.clickOn("dialog[open] [data-testid=signal-select-button]", "")
	p.clickOn("dialog[open] [role=option]", api.ApprovalSignal)
	p.fill("dialog[open] .cm-content", `{"id": "req-1", "approved": "yes"}`)
	p.confirm("Submit")
	p.Shows("Workflow signaled")

	p.showsDetails(id, command, "Ignored the signal approval", `"approved" must be true or false, not text`)
	p.linksTo(p.console().Run(id))
	for _, width := range []int64{390, 1440, 1024} {
		p.Must(chromedp.Do(p.Ctx, chromedp.EmulateViewport(width, 900)))
		p.until(fmt.Sprint("all details to be in view at ", width), `(frame => [...frame.querySelectorAll('main *')].every(element =>
			[...element.getClientRects()].every(box => box.right <= frame.defaultView.innerWidth && box.bottom <= frame.defaultView.innerHeight)))(`+detailsFrame+`)`)
	}
}

// untilListed waits until the list and the count that the UI asks for have just these ids.
func (p page) untilListed(query string, want ...string) {
	p.Helper()
	temporal := p.Client().Temporal()
	p.Until(fmt.Sprintf("%s to list %q", query, want), func() bool {
		listed, err := temporal.ListWorkflow(p.Context(), &workflowservice.ListWorkflowExecutionsRequest{Query: query})
		p.Must(err)
		counted, err := temporal.CountWorkflow(p.Context(), &workflowservice.CountWorkflowExecutionsRequest{Query: query + " GROUP BY ExecutionStatus"})
		p.Must(err)
		var ids []string
		for _, info := range listed.GetExecutions() {
			ids = append(ids, info.GetExecution().GetWorkflowId())
		}
		return strings.Join(ids, " ") == strings.Join(want, " ") && counted.GetCount() == int64(len(want))
	})
}

func terminateRun(p page) {
	id := p.Start(asksTwice, "--label", "ended")
	p.Pending(id, "req-1")
	p.untilListed("`DmlStatus`=\"waiting\" AND DmlLabels = 'ended'", id)
	p.openWorkflow(id)
	p.click("More Actions")
	p.click("Terminate")
	p.confirm("Terminate")

	p.untilListed("DmlLabels = 'ended' AND ExecutionStatus = 'Terminated'", id)
	p.untilListed("`DmlStatus`=\"waiting\" AND DmlLabels = 'ended'")
	p.goTo("?query=" + url.QueryEscape("`DmlStatus`=\"cancelled\""))
	p.click(id)
	p.click("Search Attributes")
	p.Shows("DmlStatus", "cancelled")
	if state := p.Show(id); state.Status != event.Cancelled || state.Usage.Calls != 1 || state.Usage.TotalTokens == 0 {
		p.Errorf("dcctl shows %+v", state)
	}
}

func copyRun(p page) {
	p.Start(asksTwice, "--id", "original", "--label", "copied")
	p.Pending("original", "req-1")
	p.Dcctl("reply", "original", "Ada").Exits(0)
	p.Dcctl("result", "original").Prints("[" + strconv.Quote(reply) + `,"Ada"]`)
	p.untilListed("DmlLabels = 'copied' AND DmlStatus = 'completed'", "original")

	p.openCopy("original")
	p.submitStart()
	p.Shows("a run or batch with the id original exists; give this one another Workflow ID")
	p.fill("#workflowId", "copy")
	p.submitStart()
	p.Shows("Workflow started successfully")
	p.untilListed("DmlLabels = 'copied' AND DmlStatus = 'waiting'", "copy")
	p.Dcctl("result", "original").Prints("[" + strconv.Quote(reply) + `,"Ada"]`)
}

func startByHand(p page) {
	p.start("typed", `{"skill": "agent_main :- task(\"Say it, in R.\", string(R)), answer(R)."}`)
	p.Dcctl("result", "typed").Prints(reply)
	e2e.Equal(p.World, "the model", p.Show("typed").Usage.ByModel[0].Name, "scripted")
	// A fork replays it with the model that it took, and so calls none.
	calls := p.ModelCalls()
	p.With("DCCTL_MODEL=another").Dcctl("fork", "typed").Prints(reply)
	e2e.Equal(p.World, "calls", p.ModelCalls(), calls)

	p.start("mistyped", `{"skill": "agent_main.", "model": "scripted"}`)
	const why = `"model" must be an object in { }, not text. An input looks like`
	p.Dcctl("result", "mistyped").Exits(1, why)
	p.openWorkflow("mistyped")
	p.Shows("must be an object in { }, not text")
	p.Dcctl("delete", "mistyped").Exits(0)
}

func readBatch(p page) {
	const skill = `agent_main(City) :- ( City == "Oslo" -> true ; City == "Atlantis" -> throw(no_map_of(City)) ; input("Who?", _) ).`
	p.Batch("cities", skill, "City\nOslo\nAtlantis\nRome\nRiga", "--detach").Exits(0)
	p.UntilBatch("cities", func(state durableclause.BatchState) bool { return state.Rows.Ended() == 2 && state.Rows.Waiting == 2 })
	p.Dcctl("batch", "cancel", "cities").Exits(0)
	p.UntilBatch("cities", func(state durableclause.BatchState) bool { return state.Status.Final() })

	p.showsDetails("cities", "1 of 4 completed, 1 failed, 2 cancelled.", "Row 2 failed:", `no_map_of("Atlantis")`)
	p.linksTo(p.console().Batch("cities"))
	p.linksTo(p.console().Run("cities@2"))
	p.RequireMentions("batch show", p.Dcctl("batch", "show", "cities").Exits(0).Stdout, "1 failed, 2 cancelled", "Failures\n  1 row:", "Cancelled\n  2 rows:")
}

func readFiring(p page) {
	p.Dcctl("schedule", "create", "tides", p.Skill(asksTwice), "--every", "8760h").Exits(0)
	run := strings.TrimSpace(p.Dcctl("schedule", "trigger", "tides").Exits(0).Stdout)
	firing, _ := api.FiringOf(run)
	p.Pending(run, "req-1")
	p.Dcctl("cancel", run).Exits(0)
	p.untilListed("WorkflowType = 'Fire' AND ExecutionStatus = 'Canceled'", firing)

	p.Dcctl("schedule", "create", "news", p.Skill(e2e.AskOnce), "--every", "8760h").Exits(0)
	run = p.Fire("news")
	firing, _ = api.FiringOf(run)
	p.showsDetails(firing, "completed: the run "+run, reply)
	p.linksTo(p.console().Run(run))
}
