package batch

import (
	"testing"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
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
