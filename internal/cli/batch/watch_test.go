package batch

import (
	"strings"
	"testing"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/streams"
	"github.com/durableclause/durableclause/internal/cli/terminal"
)

func TestTheStatusLineKeepsTheTimeLeft(t *testing.T) {
	state := durableclause.BatchState{Rows: api.RowCounts{Total: 5000, Completed: 2500, Failed: 12}, Usage: api.Tally{Tokens: 1_200_000, Cost: 3.5}}
	for columns, want := range map[int]string{
		100: "█████░░░░░ 2500/5000 done · 12 failed · 0 waiting · 1.2M tokens · cost 3.50 · 31m left",
		80:  "2500/5000 done · 12 failed · 0 waiting · 1.2M tokens · cost 3.50 · 31m left",
		70:  "2500/5000 done · 12 failed · 0 waiting · cost 3.50 · 31m left",
		50:  "2500/5000 done · 12 failed · 0 waiting · 31m left",
	} {
		if got := statusLine(state, " · 31m left", columns); got != want {
			t.Errorf("in %d columns: %s", columns, got)
		}
	}
}

func TestAWaveGetsALineWhenItIsHeldUpOrSent(t *testing.T) {
	var shown strings.Builder
	v := view{Factory: &factory.Factory{Streams: &streams.Streams{Screen: terminal.NewScreen(&shown, false, false)}}}
	for _, wave := range []api.OpenWave{{}, {Trouble: "no key"}, {Trouble: "no key"}, {Jobs: []string{"job"}}, {Jobs: []string{"job"}, Done: 1}} {
		deferred := &api.DeferredState{Waves: []api.OpenWave{wave}}
		v.showWaves(deferred)
		v.last.Deferred = deferred
	}
	lines := strings.Split(strings.TrimSpace(shown.String()), "\n")
	if len(lines) != 2 || !strings.Contains(lines[0], "held up: no key") || !strings.Contains(lines[1], "from job") {
		t.Errorf("it showed %q", lines)
	}
}

func TestTheAdviceNamesTheBudgetThatIsSpent(t *testing.T) {
	settings := durableclause.BatchSettings{Budget: api.Tally{Calls: 10, Tokens: 500}}
	for final, want := range map[durableclause.BatchState]string{
		{Status: event.Failed, Usage: api.Tally{Calls: 3, Tokens: 600}}: "dcctl batch retry q1 --budget-tokens MORE",
		{Status: event.Failed, Usage: api.Tally{Calls: 3}}:              "dcctl batch retry q1",
		{Status: event.Cancelled, Usage: api.Tally{Calls: 10}}:          "dcctl batch retry q1",
	} {
		if got := retryLine("q1", settings, final); got != want {
			t.Errorf("%+v gave %s", final, got)
		}
	}
}

func TestAFailedRowsLineKeepsTheReason(t *testing.T) {
	const place = "the skill failed at s.dml:4, in agent_main/2"
	for failure, want := range map[string]string{
		place + ":\n  task(\"Find the latest annual revenue, in millions of euros.\")\nbecause the model gave up": place + `: task("Find the latest annual revenue, in…, because the model gave up`,
		place + ":\n  exec(url_fetch(u),_)\nbecause the run's rules deny this":                                    place + ": exec(url_fetch(u),_), because the run's rules deny this",
		"unhandled exception: closed": "unhandled exception: closed",
	} {
		if got := describeRowError(failure); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
