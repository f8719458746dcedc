package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/durableclause/durableclause/bench/sample"
	"github.com/durableclause/durableclause/internal/testkit/billing"
)

const longTaskTurns = 30

// tenTasks each have their own outputs. The script knows a task by its question.
var tenTasks = []struct{ question, outputs, values string }{
	{"Summarise the file in Summary.", "string(Summary)", fmt.Sprintf(`"Summary":%q`, sample.Prose("summary", 1200))},
	{"Count its contracts in Contracts.", "integer(Contracts)", `"Contracts":14`},
	{"List its risks in Risks.", "list(string(Risks))", fmt.Sprintf(`"Risks":[%q,%q,%q]`, sample.Prose("risk 1", 160), sample.Prose("risk 2", 160), sample.Prose("risk 3", 160))},
	{"Say in Solvent whether the firm is solvent, and in Why why.", "boolean(Solvent), string(Why)", fmt.Sprintf(`"Solvent":true,"Why":%q`, sample.Prose("why", 400))},
	{"Give the margin in Margin.", "number(Margin)", `"Margin":0.125`},
	{"Give the day of the last filing in Filed.", "date(Filed)", `"Filed":"2026-06-30"`},
	{"Give the stage of the firm in Stage.", "enum([seed, growth, mature], Stage)", `"Stage":"growth"`},
	{"Describe the owner in Owner.", "schema(person, Owner)", `"Owner":{"name":"Ada Berg","share":60}`},
	{"Give the sales of each region in Sales.", "object(Sales)", `"Sales":{"north":120,"south":80}`},
	{"Write a title in Title and a verdict in Verdict, and rate the firm in Score.", "string(Title), string(Verdict), integer(Score)",
		fmt.Sprintf(`"Title":"A sound firm","Verdict":%q,"Score":8`, sample.Prose("verdict", 800))},
}

// runSkill panics unless the skill answers "done" after so many calls, since any other run is not the one to be measured.
func (b *billBed) runSkill(model, skill string, calls int, script billing.Script) billing.Ledger {
	b.server.Use(script)
	id := b.dcctl("submit", b.file("skill.dml", skill), "--model", model, "--detach").output
	answer := b.dcctl("result", id).output
	ledger := b.settle("show", id)
	if billed := len(ledger.With(billing.Billed)); answer != "done" || billed != calls {
		panic(fmt.Sprintf("%s answered %q after %d calls, and not after %d", model, answer, billed, calls))
	}
	return ledger
}

func (b *billBed) runLongTask(model string) billing.Ledger {
	skill := pageTool("search", 40) + fmt.Sprintf(`agent_main :- system(%q),
		task("Study the market, and report in Report.", string(Report)), answer(done).`, sample.Prose("rules", 4000))
	return b.runSkill(model, skill, longTaskTurns, func(c billing.Conversation) billing.Reply {
		if turn := len(c.Texts(billing.Result)) + 1; turn < longTaskTurns {
			return lookUp("search", fmt.Sprint("topic", turn))
		}
		return conclude("market", fmt.Sprintf(`"Report":%q`, sample.Prose("report", 2000)))
	})
}

// runTenTasks has every other task call one of the skill's two tools, if it has tools.
func (b *billBed) runTenTasks(model string, hasTools bool) billing.Ledger {
	skill := "schema(person, [field(name, string, required), field(share, integer, optional)]).\n"
	calls := len(tenTasks)
	if hasTools {
		skill += pageTool("search", 20) + pageTool("registry", 20)
		calls += len(tenTasks) / 2
	}
	skill += fmt.Sprintf("agent_main :- system(%q), user(%q),\n", sample.Prose("rules", 4000), sample.Prose("file", 46_000))
	for _, task := range tenTasks {
		skill += fmt.Sprintf("task(%q, %s),\n", task.question, task.outputs)
	}
	return b.runSkill(model, skill+"answer(done).", calls, func(c billing.Conversation) billing.Reply {
		asked := strings.Join(c.Texts(billing.User), "\n")
		for i, task := range slices.Backward(tenTasks) {
			if !strings.Contains(asked, task.question) {
				continue
			}
			topic := fmt.Sprint("task", i)
			if hasTools && i%2 == 0 && len(c.Results()) == 0 {
				return lookUp([]string{"search", "registry"}[i/2%2], topic)
			}
			return conclude(topic, task.values)
		}
		panic("no task was asked")
	})
}

func (b *billBed) runPrompt(model string) billing.Ledger {
	skill := fmt.Sprintf(`agent_main :- prompt("Summarise this in Summary. %s", string(Summary)), answer(done).`, sample.Prose("file", 20_000))
	return b.runSkill(model, skill, 1, billing.Always(conclude("file", tenTasks[0].values)))
}

var firmPattern = regexp.MustCompile(`firm\d{5}`)

func firmOf(c billing.Conversation) string {
	return firmPattern.FindString(strings.Join(c.Texts(billing.User), "\n"))
}

// runSharedSystem has a model that takes time, so that the first rows all ask before any has written to the cache.
func (b *billBed) runSharedSystem(model string, count int) billing.Ledger {
	b.server.Use(func(c billing.Conversation) billing.Reply {
		time.Sleep(500 * time.Millisecond)
		return conclude(firmOf(c), fmt.Sprintf(`"Verdict":%q`, sample.Prose(firmOf(c), 400)))
	})
	skill := fmt.Sprintf(`agent_main(Name) :- system(%q), task("Judge {Name} by the rules, in Verdict.", string(Verdict)), answer(Verdict).`, sample.Prose("rules", 20_000))
	id := b.submitBatch(model, skill, count)
	b.dcctl("batch", "watch", id)
	return b.settle("batch", "show", id)
}

// overLeast also says what the same requests would cost with no cache, which shows how much there was to gain.
func overLeast(what string, limit float64, run func(model string) billing.Ledger) row {
	ledgers := forEachModel(run)
	uncached := each(ledgers, func(l billing.Ledger) float64 { return l.Uncached() / l.Least() })
	what = fmt.Sprintf("%s: the bill over a perfect cache's (%s with no cache)", what, both("%.1f ×", uncached))
	return ratios(what, each(ledgers, func(l billing.Ledger) float64 { return l.Cost() / l.Least() }), limit)
}

func measureCaching(r *testbed) []row {
	const target = 1.2
	b := newBillBed(r)
	defer b.server.Close()
	count := max(r.width.rows/5, 1)
	rows := []row{
		overLeast("A task of 30 turns, with Claude and with GPT", target, b.runLongTask),
		overLeast("10 different tasks on 50 KB of memory, with two tools", target, func(model string) billing.Ledger { return b.runTenTasks(model, true) }),
		overLeast("The same with no tools", target, func(model string) billing.Ledger { return b.runTenTasks(model, false) }),
		overLeast(fmt.Sprintf("%d rows that share a system text of 20 KB", count), 0, func(model string) billing.Ledger { return b.runSharedSystem(model, count) }),
		none("Tokens that a single prompt of 20 KB writes to the cache", forEachModel(func(model string) int {
			usage := b.runPrompt(model).Usage()
			return usage.Written + usage.WrittenForHour
		})),
	}
	return append(rows, b.checks()...)
}
