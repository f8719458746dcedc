package api

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine/effect"
)

func TestABudgetIsSpentOnReachingALimit(t *testing.T) {
	used := Usage{Spending: Spending{Usage: effect.Usage{TotalTokens: 100}, Calls: 2, Cost: 0.5}, TurnedAway: 1}
	for _, c := range []struct {
		budget Budget
		want   BudgetKind
	}{
		{budget: Budget{}},
		{budget: Budget{Calls: 4, Tokens: 101, Cost: 0.51}},
		{budget: Budget{Calls: 3}, want: CallsBudget},
		{budget: Budget{Tokens: 100}, want: TokensBudget},
		{budget: Budget{Cost: 0.5}, want: CostBudget},
	} {
		var got BudgetKind
		if spent := c.budget.Spent(used); spent != nil {
			got = spent.Kind
		}
		if got != c.want {
			t.Errorf("of %+v, %q is spent; want %q", c.budget, got, c.want)
		}
	}
}

func TestOnlyARunHasALimitOnCallsByDefault(t *testing.T) {
	used := Usage{Spending: Spending{Calls: DefaultBudgetCalls}}
	if (Budget{}).Spent(used) == nil || (BatchSettings{}).SpentBy(used.Tally()) != nil {
		t.Error("want the run's budget spent, and not the batch's")
	}
}

func TestOnlyTheReportOfABudgetNamesAFlag(t *testing.T) {
	spent := &BudgetError{Kind: TokensBudget, Limit: 25_000_000, OfBatch: true, Place: "s.dml:3"}
	if want := "for the whole batch, the budget of 25000000 tokens is spent\n  at s.dml:3"; spent.Error() != want {
		t.Errorf("the error is %q", spent.Error())
	}
	want := "for the whole batch, the budget of 25000000 tokens is spent; --budget-tokens raises it\n  at s.dml:3"
	if got := ErrorText(fmt.Errorf("%w", spent)); got != want {
		t.Errorf("the report is %q", got)
	}
}

func TestBudgetsThatNoRunCouldUse(t *testing.T) {
	priced := map[string]Price{"m": {Input: 1}}
	for _, c := range []struct {
		budget Budget
		want   string
	}{
		{budget: Budget{Cost: 1, Prices: priced}, want: "<nil>"},
		{budget: Budget{Cost: 1}, want: "needs the model's price"},
		{budget: Budget{Calls: -1}, want: "negative"},
		{budget: Budget{Cost: math.NaN(), Prices: priced}, want: "negative"},
		{budget: Budget{Prices: map[string]Price{"other": {CachedInput: -1}}}, want: "negative"},
		{budget: Budget{TimeoutSeconds: math.Inf(1)}, want: "ten years"},
	} {
		if err := (Input{Model: Model{Name: "m"}, Budget: c.budget}).Check(); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: got %v, want %q", c.budget, err, c.want)
		}
	}
	if (BatchSettings{Run: Input{Model: Model{Name: "m"}}, Budget: Tally{Cost: 1}}).Check() == nil {
		t.Error("a batch may have a budget of cost without a price")
	}
}

func TestWhatTokensCost(t *testing.T) {
	const million = TokensPerPrice
	for name, c := range map[string]struct {
		price Price
		used  effect.Usage
		want  float64
	}{
		"cached input":           {price: Price{Input: 4, CachedInput: 1}, used: effect.Usage{InputTokens: 3 * million, CacheReadTokens: million}, want: 9},
		"no price for the cache": {price: Price{Input: 4}, used: effect.Usage{InputTokens: 3 * million, CacheReadTokens: million}, want: 12},
		"more cached than sent":  {price: Price{Input: 4, CachedInput: 1}, used: effect.Usage{InputTokens: million, CacheReadTokens: 2 * million}, want: 1},
		"reasoning in the total": {price: Price{Output: 2}, used: effect.Usage{InputTokens: million, OutputTokens: million, TotalTokens: 5 * million}, want: 8},
	} {
		if got := c.price.OfUsage(c.used); got != c.want {
			t.Errorf("%s: got %g, want %g", name, got, c.want)
		}
	}
}

func TestATallyComparesOnlyTheLimitsThatItHas(t *testing.T) {
	used := Tally{Calls: 5, Tokens: 50, Cost: 0.5}
	for budget, want := range map[Tally]bool{
		{}:                     true,
		{Tokens: 51}:           true,
		{Calls: 5}:             false,
		{Calls: 6, Tokens: 50}: false,
		{Calls: 6, Cost: 0.5}:  false,
	} {
		if budget.Exceeds(used) != want || (budget.SpentBy(used) == nil) != want {
			t.Errorf("%+v exceeds %+v: %t, and is spent: %v", budget, used, budget.Exceeds(used), budget.SpentBy(used))
		}
	}
	if left := (Tally{Tokens: 70}).Minus(used).Over(2); left != (Tally{Tokens: 10}) {
		t.Errorf("a half of what is left is %+v", left)
	}
}

func TestAGrantAllowsForRoundingAndNoMore(t *testing.T) {
	grant := Grant{Budget: Tally{Cost: 1}, Ceiling: Tally{Cost: 0.3}}
	if !grant.Covers(Tally{Calls: 9, Cost: 0.1}.Plus(Tally{Cost: 0.2})) || grant.Covers(Tally{Cost: 0.3001}) {
		t.Error("want 0.1 + 0.2 covered by 0.3, and 0.3001 not")
	}
}

func TestAnEstimateFollowsTheLargestCallOfItsLine(t *testing.T) {
	var sizes CallSizes
	sizes.Note("long", CallSize{Input: 500, Output: 10_000})
	sizes.Merge(CallSizes{"long": {Input: 900, Output: 1}, "short": {Input: 1, Output: 1}})
	for plan, want := range map[CallPlan]int64{
		{Line: "new", InputTokens: 100}:                100 + LongReply,
		{Line: "new", InputTokens: 100, MaxTokens: 50}: 150,
		{Line: "short", InputTokens: 100}:              100 + leastReply,
		{Line: "long", InputTokens: 100}:               900 + 20_000,
		// A provider may not count reasoning towards the limit.
		{Line: "long", MaxTokens: 50}: 900 + 10_000,
	} {
		if got := sizes.Estimate(plan); got != (Tally{Calls: 1, Tokens: want}) {
			t.Errorf("%+v is estimated at %+v, want %d tokens", plan, got, want)
		}
	}
}
