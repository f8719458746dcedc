package budget

import (
	"slices"
	"testing"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
)

func grantOf(tokens int64) *api.Grant {
	return &api.Grant{Budget: api.Tally{Tokens: 1_000_000}, Ceiling: api.Tally{Tokens: tokens}}
}

func newGrants(tokens int64) *Grants {
	return &Grants{Meter: &Meter{Job: &api.Job{Grant: grantOf(tokens)}}}
}

func TestAGrantCoversUsageAndEstimates(t *testing.T) {
	g := newGrants(2000)
	first := g.Meter.Start(smallCall)
	if !g.Covers(smallCall) {
		t.Error("2,000 tokens do not cover two calls of 1,000")
	}
	finish(g.Meter, first, effect.Usage{TotalTokens: 1001})
	if g.Covers(smallCall) {
		t.Error("999 tokens cover a call of 1,000")
	}
}

func TestAskingGivesBackTheRestOfTheGrant(t *testing.T) {
	g := newGrants(5000)
	g.Meter.Start(smallCall)
	request := g.Ask(slices.Repeat([]api.CallPlan{smallCall}, mostPlans+1))
	if request.Keeps.Tokens != 1000 || len(request.Plans) != mostPlans || !g.HasAsked() || g.Covers(smallCall) {
		t.Errorf("the row keeps %+v, asks for %d calls, and has %+v", request.Keeps, len(request.Plans), g.Meter.Job.Grant)
	}
	next := grantOf(3000)
	next.Sizes = api.CallSizes{"line": {Input: 5}}
	g.Take(api.GrantAnswer{Grant: next})
	if g.HasAsked() || !g.Covers(smallCall) || g.Meter.Sizes["line"].Input != 5 {
		t.Errorf("after the answer: %+v and %+v", g, g.Meter)
	}
}

func TestAQueuedRowHasSomethingToGiveBackOnceItsCallsHaveEnded(t *testing.T) {
	g := newGrants(2000)
	calls := []Call{g.Meter.Start(smallCall), g.Meter.Start(smallCall)}
	g.Ask(nil)
	g.Take(api.GrantAnswer{IsQueued: true})
	for _, call := range calls {
		if g.HasUnused() || !g.HasAsked() {
			t.Errorf("with a call in flight: %+v", g)
		}
		finish(g.Meter, call, effect.Usage{TotalTokens: 10})
	}
	if !g.HasUnused() || g.KeepOnlyCommitted().Keeps.Tokens != 20 || g.HasUnused() {
		t.Errorf("want all but 20 tokens given back, once: %+v", g)
	}
}

func TestANewBudgetTakesTheGrantAway(t *testing.T) {
	g := newGrants(5000)
	g.Take(api.GrantAnswer{NewBudget: &api.Tally{Cost: 1}})
	if g.Covers(smallCall) || g.Meter.Allows("unpriced", "") == nil {
		t.Errorf("the job is %+v", g.Meter.Job)
	}
	wasOwed := g.TakeOwedUsage()
	if !wasOwed || g.TakeOwedUsage() {
		t.Error("want the usage owed once")
	}
}

func TestARefusalFromAnEarlierBuildHasOnlyItsText(t *testing.T) {
	g := newGrants(0)
	g.Ask(nil)
	g.Take(api.GrantAnswer{Refusal: "no more"})
	if err := g.Refusal(); err == nil || api.ErrorText(err) != "no more" || g.HasAsked() {
		t.Errorf("got %+v", g)
	}
}
