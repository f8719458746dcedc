package api

import (
	"testing"

	"github.com/durableclause/durableclause/event"
)

func TestErrorsThatDifferInDetailsHaveOneCause(t *testing.T) {
	cause := func(message string) string { return ResultOf(1, "", State{Status: event.Failed, Error: message}).Cause }
	first := cause("HTTP 401: bad key (req_8f3a)\n  at a.dml:3")
	second := cause("HTTP 401: bad key (req_77c1)\n  at a.dml:9")
	if first != second || first == cause("HTTP 400: too long") {
		t.Errorf("the causes are %q and %q", first, second)
	}
}

func TestARowsOwnLimitOnCallsHasAFlagOfItsOwn(t *testing.T) {
	for want, spent := range map[string]*BudgetError{
		"the budget of 5 model calls is spent; --row-calls raises it\n  at s.dml:1":           {Kind: CallsBudget, Limit: 5, Place: "s.dml:1"},
		"for the whole batch, the budget of 5 model calls is spent; --budget-calls raises it": {Kind: CallsBudget, Limit: 5, OfBatch: true},
		"the time budget of 5s is spent; --timeout raises it":                                 {Kind: TimeBudget, Limit: 5},
	} {
		if got := ResultOf(1, "b@1", State{Status: event.Failed, Error: spent.Report(), SpentBudget: spent}).Error; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestARowsIDNamesItsBatch(t *testing.T) {
	const scheduled = "daily@2030-01-01T00:00:00Z"
	for _, try := range []int{1, 2} {
		if batch, ok := BatchOf(RowRunID(scheduled, 12, try)); !ok || batch != scheduled {
			t.Errorf("try %d is of %q", try, batch)
		}
	}
	if batch, ok := BatchOf(scheduled); ok {
		t.Errorf("a scheduled run is a row of %q", batch)
	}
}
