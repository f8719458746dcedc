package durableclause_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
)

// awaitRequests returns once the run has made so many.
func (p *program) awaitRequests(run *durableclause.Run, count int) {
	p.Helper()
	for e, err := range run.Events(p.ctx) {
		p.must(err)
		if e.Type == event.ApprovalRequired || e.Type == event.InputRequired {
			count--
		}
		if count == 0 {
			return
		}
	}
	p.Fatal("the run ended first")
}

// outline has a word for each step: its number and kind, and r if it is reused, ! if it failed, … if it is in progress.
func (p *program) outline(run *durableclause.Run) string {
	p.Helper()
	state, page, err := run.StateAndTimeline(p.ctx, 0, 100)
	p.must(err)
	equal(p, "the state", fmt.Sprint(state.Status, len(state.Pending)), fmt.Sprint(must(run.State(p.ctx)).Status, page.InProgress))
	equal(p, "the total", page.Total, len(page.Steps))
	var words []string
	for _, step := range page.Steps {
		word := fmt.Sprint(step.Number, step.Kind)
		if step.Reused {
			word += "r"
		}
		if step.Error != "" {
			word += "!"
		}
		if step.InProgress {
			word += "…"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestATimelineFollowsARunThroughAnApproval(t *testing.T) {
	p := newProgram(t, false)
	run := p.submit(`agent_main :-
		system("Be brief."),
		task("Greet. Store it in Text.", string(Text)),
		exec(bash("echo '<hi>' && exit 3"), _),
		answer(Text).`, durableclause.RunOptions{})
	p.awaitRequests(run, 1)
	equal(p, "the steps", p.outline(run), "1model 2tool…")
	waiting := must(run.Step(p.ctx, 2))
	equal(p, "the request", waiting.Request, "req-1")
	equal(p, "the summary", waiting.Summary, "echo '<hi>' && exit 3")
	var arguments struct{ Command string }
	p.must(json.Unmarshal(waiting.Args, &arguments))
	equal(p, "the arguments", arguments.Command, waiting.Summary)

	must(run.Approve(p.ctx, "", "Ada", "harmless"))
	must(run.Result(p.ctx))
	equal(p, "the steps", p.outline(run), "1model 2tool!")

	asked := must(run.Step(p.ctx, 1))
	equal(p, "the line", strings.TrimSpace(asked.SourceLine), `task("Greet. Store it in Text.", string(Text)),`)
	equal(p, "the first message", asked.Prompt[0].Content, "Be brief.")
	equal(p, "the task is in the prompt", slices.ContainsFunc(asked.Prompt, func(m durableclause.Message) bool {
		return m.Role == effect.User && strings.Contains(m.Content, "Greet.")
	}), true)
	equal(p, "the model's call", asked.Calls[0].Name, "finish")
	equal(p, "the price of a scripted model", asked.Usage.Tally().Pricing(), api.Unpriced)

	ran := must(run.Step(p.ctx, 2))
	equal(p, "it started when it asked", ran.Started.Equal(waiting.Started) && ran.Started.After(asked.Started), true)
	equal(p, "the error", ran.Error, "it exited with 3")
	equal(p, "the result has the output", strings.Contains(ran.Result, `"stdout": "<hi>\n"`), true)
	equal(p, "the decision", ran.Settlement.String(), "approved by Ada: harmless")
	equal(p, "what was approved", ran.Settlement.Command, waiting.Summary)

	for _, number := range []int{-1, 0, 3} {
		_, err := run.Step(p.ctx, number)
		p.refuses(err, "has no step")
	}
}

func TestATimelineOfAFanOutThatIsTerminated(t *testing.T) {
	p := newProgram(t, false)
	run := p.submit(`agent_main :- get_time(_), pmap(input, ["one?", "two?"], _).`, durableclause.RunOptions{})
	p.awaitRequests(run, 2)
	equal(p, "the steps", p.outline(run), "1clock 2tool… 3tool…")
	second := must(run.Step(p.ctx, 3))
	equal(p, "the branch", second.Branch, "1.2")
	equal(p, "its question", string(second.Args), `{"prompt":"two?"}`)

	p.must(p.client.Temporal().TerminateWorkflow(p.ctx, run.ID, "", ""))
	equal(p, "the steps", p.outline(run), "1clock")
}

func TestATimelineMarksWhatRetriesAndForksReuse(t *testing.T) {
	p := newRetries(t, `"a"`)
	run := p.failed(`agent_main :- ask(_), ask(R), visit(check), answer(R).`, durableclause.RunOptions{})
	equal(p.program, "the failed run", p.outline(run), "1model 2model 3tool!")

	p.bringUp()
	retry := p.retry(run)
	must(retry.Result(p.ctx))
	equal(p.program, "the retry", p.outline(retry), "1modelr 2model 3tool")

	fork := must(retry.ForkWith(p.ctx, "", must(retry.Input(p.ctx)), durableclause.ForkOptions{At: 2}))
	must(fork.Result(p.ctx))
	equal(p.program, "the fork", p.outline(fork), "1modelr 2model 3tool")
	first := must(fork.Step(p.ctx, 1))
	equal(p.program, "the calls that the fork paid for", first.Usage.Calls, 0)
	equal(p.program, "the calls that it reused", first.Usage.Reused.Calls, 1)
	equal(p.program, "it has the prompt", len(first.Prompt) > 0, true)
}

func TestATimelineOfARowThatHasNoWorkflow(t *testing.T) {
	p := newProgram(t, false)
	fork := p.forkOf(p.batchOf("", `agent_main(N) :- task("Row {N}. Store it in Text.", string(Text)), answer(Text).`))
	row := p.client.Run(api.RowRunID(fork.ID, 2, 1))
	equal(p, "the steps", p.outline(row), "1modelr")
	prompt := must(row.Step(p.ctx, 1)).Prompt
	equal(p, "the prompt is the row's", strings.Contains(prompt[len(prompt)-1].Content, "Row two."), true)
}

func TestPagesOfATimelineSpanSegments(t *testing.T) {
	p := newProgram(t, false)
	run := p.submit(`agent_main :- forall(between(1, 300, _), get_time(_)), input("more?", _).`, durableclause.RunOptions{})
	p.awaitRequests(run, 1)
	check := func() {
		p.Helper()
		for _, c := range []struct{ offset, count, first, last int }{{0, 100, 1, 100}, {120, 150, 121, 270}, {-50, 100, 252, 301}, {-999, 1, 1, 1}} {
			page := must(run.Timeline(p.ctx, c.offset, c.count))
			got := fmt.Sprint(page.Total, len(page.Steps), page.Steps[0].Number, page.Steps[len(page.Steps)-1].Number)
			equal(p, fmt.Sprint("the page at ", c.offset), got, fmt.Sprint(301, c.last-c.first+1, c.first, c.last))
		}
	}
	check()
	must(run.Reply(p.ctx, "", "no"))
	must(run.Result(p.ctx))
	check()
	equal(p, "the decision", must(run.Step(p.ctx, 301)).Settlement.String(), "answered")
}
