package console

import (
	"fmt"
	"testing"
	"time"

	"github.com/durableclause/durableclause/api"
)

func TestThePlotShowsTheLimitThatIsNearest(t *testing.T) {
	priced := api.Tally{Calls: 10, Tokens: 5000, Cost: 2}
	for want, test := range map[string]struct{ spent, budget api.Tally }{
		"2.00 of  cost, 0%":           {spent: priced},
		"5,000 of  tokens, 0%":        {spent: api.Tally{Calls: 10, Tokens: 5000}},
		"2.00 of 8.00 cost, 25%":      {spent: priced, budget: api.Tally{Calls: 100, Cost: 8}},
		"10 of 20 model calls, 50%":   {spent: priced, budget: api.Tally{Calls: 20, Cost: 8}},
		"5,000 of 4,000 tokens, 125%": {spent: priced, budget: api.Tally{Tokens: 4000}},
		"0 of 0.50 cost, 0%":          {budget: api.Tally{Cost: 0.5}},
	} {
		p := plotOf(nil, test.spent, test.budget)
		if got := fmt.Sprintf("%s of %s %s, %d%%", p.Spent, p.Budget, p.Unit, p.Percent); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestThePlotsLineMeetsTheBudgetsWhenThatIsSpent(t *testing.T) {
	history := api.SpendingHistory{
		{At: time.Unix(0, 0)},
		{At: time.Unix(10, 0), Spent: api.Tally{Calls: 27}},
		{At: time.Unix(40, 0), Spent: api.Tally{Calls: 50}},
	}
	p := plotOf(history, api.Tally{Calls: 50}, api.Tally{Calls: 50})
	if want := "0.00,100.00 25.00,50.00 100.00," + p.BudgetY; p.Line != want {
		t.Errorf("the line is %q, want %q", p.Line, want)
	}
}
