package budget

import (
	"testing"

	"github.com/durableclause/durableclause/api"
)

func TestRepliesThatRunOnShareWhatIsLeft(t *testing.T) {
	for _, c := range []struct {
		budget api.Budget
		width  int
		want   int64
	}{
		{api.Budget{}, 10, 0},
		{api.Budget{Tokens: 1_000_000}, 1, 1_000_000},
		{api.Budget{Tokens: 1_000_000}, 10, 100_000},
		{api.Budget{Cost: 1}, 10, 100_000},
		{api.Budget{Tokens: 1000}, 10, api.LongReply},
	} {
		m := &Meter{Budget: c.budget, Job: &api.Job{}}
		plan := api.CallPlan{Line: "line", InputTokens: 100, Price: api.Price{Input: 1, Output: 1}}
		if got := m.Affordable(plan, c.width); got != c.want {
			t.Errorf("%+v over %d calls affords %d tokens each, want %d", c.budget, c.width, got, c.want)
		}
	}
}
