package console

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

func TestRunsAndSchedules(t *testing.T) {
	w := e2e.NewWorld(t)
	p := signedIn(w)
	p.press("Schedules")
	p.Shows("No schedules yet")
	p.press("Runs")
	p.Shows("No runs yet")

	w.Start(asks, "Well?", "--id", "asking")
	w.Start(`agent_main :- sleep(3600000).`, "--id", "asleep")
	w.Dcctl("submit", w.WriteFile("broken.dml", "agent_main :- fail."), "--id", "broken").Exits(1)
	w.Batch("rows", `agent_main(City) :- answer(City).`, e2e.Cities(2)).Exits(0)
	p.reads(".runs .status, .runs a", "waiting|asking|running|asleep|failed|broken|completed|rows")
	p.fill("#search", "broken"+kb.Enter)
	p.reads(".runs a", "broken")
	p.press("broken")
	p.Shows("Why it failed", "broken.dml:1")

	w.Dcctl("schedule", "create", "news", w.Skill(`agent_main :- answer("All is **calm**.").`), "--cron", "0 7 1 1 *").Exits(0)
	w.Until("the schedule to be listed", func() bool { return strings.Contains(w.Dcctl("schedule", "list").Stdout, "news") })
	p.press("Schedules")
	p.Shows("0 7 1 1 *", "It has not fired yet")
	p.holds(`document.querySelectorAll("[data-exact] time").length === 3`)
	p.press("Pause")
	p.Shows("news is paused.", "Paused by "+stack.UserName())
	w.RequireMentions("the schedule", w.Dcctl("schedule", "show", "news").Stdout, "Paused:")
	p.press("Resume")
	p.reads("h2 .status", "active")
	p.press("Run now")
	p.Shows("news has started this.")
	p.reads("h1 .status", "completed")
	p.press("Schedules")
	p.reads(".last-answer strong", "calm")
	p.press("All its runs")
	p.Shows("Runs of news", "news@")

	// One row of this fails, and its last step waits.
	w.Dcctl("schedule", "create", "a-sheet", w.Skill(`agent_main(City) :- City \== "2", answer(City).`), "--input", w.WriteFile("rows.csv", e2e.Cities(2)),
		"--then", w.WriteFile("then.dml", `agent_main :- exec(ask_user("Send it?"), _), answer("It was sent.").`), "--cron", "0 7 1 1 *").Exits(0)
	w.Until("the schedule to be listed", func() bool { return strings.Contains(w.Dcctl("schedule", "list").Stdout, "a-sheet") })
	p.press("Schedules")
	p.click("#schedule-a-sheet button", "Run now")
	p.Shows("Review what it asks")
	firing := p.id()
	p.press("Schedules")
	p.click("#schedule-a-sheet button", "Run now")
	p.Shows("last run is still open")
	w.Dcctl("reply", firing+"@then", "yes").Exits(0)
	p.Shows("It was sent.", "Open its 1 completed row")
}
