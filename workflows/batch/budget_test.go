package batch

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/journal"
	"github.com/durableclause/durableclause/workflows/budget"
)

const (
	swarmRows, swarmWidth = 40, 10
	longestReply          = 8_000
	dearestCall           = 10_000
)

// swarmBatch has rows that make a cheap call, and then many dear ones at once.
type swarmBatch struct {
	*batch
	chance *rand.Rand
	byID   map[string]*swarmRow
	// inFlight has each call of each row.
	inFlight       []swarmCall
	peak, requests int
}

// swarmRow takes the part of a row's coroutines, on a real run's accounts.
type swarmRow struct {
	budget.Meter
	grants budget.Grants
	api.RowAttempt
	waiting []api.CallPlan
	calls   int
}

type swarmCall struct {
	row *swarmRow
	budget.Call
}

func planOf(line string) api.CallPlan {
	return api.CallPlan{Line: line, InputTokens: 100, Price: api.Price{Input: 1, Output: 1}}
}

func (s *swarmBatch) report(row *swarmRow, kind api.ReportKind, request *api.GrantRequest) {
	result := api.RowResult{Row: row.Row, Run: s.runID(row.RowAttempt), Status: event.Completed, Usage: row.Usage.Spending}
	s.takeReport(api.RowReport{Kind: kind, RowResult: result, Request: request, Sizes: row.Sizes})
}

// act starts the calls that the row's grant covers, and tells the batch what is due.
func (s *swarmBatch) act(row *swarmRow) {
	if row.grants.Refusal() != nil {
		row.waiting = nil
	}
	for len(row.waiting) > 0 && row.grants.Covers(row.waiting[0]) {
		s.inFlight = append(s.inFlight, swarmCall{row: row, Call: row.Start(row.waiting[0])})
		row.waiting = row.waiting[1:]
		row.calls++
	}
	switch {
	case len(row.waiting)+row.calls == 0:
		s.report(row, api.RowEnded, nil)
	case len(row.waiting) > 0 && !row.grants.HasAsked():
		s.requests++
		s.report(row, api.RowWantsGrant, row.grants.Ask(row.waiting))
	case row.grants.HasAsked() && row.grants.HasUnused():
		s.report(row, api.RowKeeps, row.grants.KeepOnlyCommitted())
	}
}

func (s *swarmBatch) deliverAnswer() {
	answer := s.Outbox[0]
	s.Outbox = s.Outbox[1:]
	row := s.byID[answer.Run]
	row.grants.Take(*answer.Grant)
	s.act(row)
}

func (s *swarmBatch) endACall() {
	s.peak = max(s.peak, len(s.inFlight))
	at := s.chance.IntN(len(s.inFlight))
	call := s.inFlight[at]
	s.inFlight = slices.Delete(s.inFlight, at, at+1)
	used := effect.Usage{InputTokens: 100, OutputTokens: 50}
	if call.Line == "cheap" {
		call.row.waiting = slices.Repeat([]api.CallPlan{planOf("dear")}, swarmWidth)
	} else if s.chance.IntN(4) == 0 {
		used = effect.Usage{InputTokens: 100, OutputTokens: s.chance.Int64N(longestReply)}
	}
	used.TotalTokens = used.InputTokens + used.OutputTokens
	call.row.Usage.CountResult(journal.Entry{Result: effect.Result{Reply: &effect.Reply{Usage: used}}, Cost: call.Price.OfUsage(used)})
	call.row.End(call.Call, used)
	call.row.calls--
	s.act(call.row)
}

func runSwarms(t *testing.T, seed uint64, limits api.Tally) *swarmBatch {
	s := &swarmBatch{
		batch:  &batch{id: "b", rows: swarmRows, BatchSettings: api.BatchSettings{Concurrency: swarmRows, Budget: limits}},
		chance: rand.New(rand.NewPCG(seed, 0)),
		byID:   map[string]*swarmRow{},
	}
	for _, attempt := range s.admit(swarmRows) {
		row := &swarmRow{RowAttempt: attempt, waiting: []api.CallPlan{planOf("cheap")}}
		row.Job = &api.Job{Grant: s.grant(s.openAttempt(attempt.Row), nil)}
		row.grants.Meter = &row.Meter
		s.byID[s.runID(attempt)] = row
		s.act(row)
	}
	for len(s.Outbox)+len(s.inFlight) > 0 {
		// Calls may end while answers are on their way.
		if len(s.Outbox) > 0 && (len(s.inFlight) == 0 || s.chance.IntN(4) > 0) {
			s.deliverAnswer()
		} else {
			s.endACall()
		}
	}
	if !s.isOver() || len(s.Requests) > 0 {
		t.Fatalf("seed %d: stuck at %+v", seed, s.BatchProgress)
	}
	return s
}

func TestABatchOfSwarmsUsesItsBudgetAndPassesItByOneCallAtMost(t *testing.T) {
	for seed := range uint64(30) {
		tokens := int64(1000 + 10_000*seed)
		for _, budget := range []api.Tally{{Tokens: tokens}, {Cost: float64(tokens) / api.TokensPerPrice}} {
			if spent := runSwarms(t, seed, budget).Spent.Tokens; spent < tokens || spent > tokens+dearestCall {
				t.Errorf("seed %d: %d tokens were spent of %+v", seed, spent, budget)
			}
		}
		calls := 1 + 14*int(seed)
		if made := runSwarms(t, seed, api.Tally{Calls: calls}).Spent.Calls; made != calls {
			t.Errorf("seed %d: %d calls were made of %d", seed, made, calls)
		}
	}
}

func TestAnAmpleBudgetCostsNoRequest(t *testing.T) {
	ample := runSwarms(t, 1, api.Tally{Calls: 100_000, Tokens: 100_000_000})
	unlimited := runSwarms(t, 1, api.Tally{})
	if ample.requests != 0 || ample.peak != unlimited.peak || ample.Spent.Calls != swarmRows*(1+swarmWidth) {
		t.Errorf("%d requests, and %d of %d calls at once; without a budget, %d", ample.requests, ample.peak, ample.Spent.Calls, unlimited.peak)
	}
}

// contended returns a batch whose first row has a grant of the whole budget, and whose second waits for one.
func contended(t *testing.T) *batch {
	b := &batch{id: "b", rows: 2, BatchSettings: api.BatchSettings{Budget: api.Tally{Calls: 2}}}
	b.admit(2)
	plans := []api.CallPlan{planOf("a"), planOf("a")}
	b.takeReport(reportOf(1, api.RowWantsGrant, &api.GrantRequest{Plans: plans}))
	b.takeReport(reportOf(2, api.RowWantsGrant, &api.GrantRequest{Plans: plans}))
	if len(b.Outbox) != 2 || b.Outbox[0].Grant.Grant.Ceiling.Calls != 2 || !b.Outbox[1].Grant.IsQueued {
		t.Fatalf("got %+v", b.BatchProgress)
	}
	b.Outbox = nil
	return b
}

func reportOf(row int, kind api.ReportKind, request *api.GrantRequest) api.RowReport {
	return api.RowReport{Kind: kind, RowResult: api.RowResult{Row: row, Run: api.RowRunID("b", row, 1)}, Request: request}
}

func TestWhatGivesAQueuedRowItsGrant(t *testing.T) {
	raised := api.Control{Action: api.RetryAction, Settings: &api.BatchSettings{Budget: api.Tally{Calls: 4}}}
	for name, c := range map[string]struct {
		happen    func(*batch)
		isGranted bool
	}{
		"the other ends":  {happen: func(b *batch) { b.takeReport(reportOf(1, api.RowEnded, nil)) }, isGranted: true},
		"the other waits": {happen: func(b *batch) { b.takeReport(reportOf(1, api.RowWaits, nil)) }, isGranted: true},
		"a higher budget": {happen: func(b *batch) { b.takeControl(raised) }, isGranted: true},
		// The other row sent this before it had its grant, and goes by the grant.
		"a crossed report": {happen: func(b *batch) { b.takeReport(reportOf(1, api.RowKeeps, &api.GrantRequest{})) }},
	} {
		b := contended(t)
		c.happen(b)
		if isGranted := len(b.Outbox) == 1 && b.Outbox[0].Run == "b@2" && b.Outbox[0].Grant.Grant != nil; isGranted != c.isGranted {
			t.Errorf("%s: got %+v", name, b.BatchProgress)
		}
	}
}

func TestARowThatHasWaitedComesBackWithoutItsGrant(t *testing.T) {
	b := contended(t)
	b.takeReport(reportOf(1, api.RowWaits, nil))
	b.takeReport(reportOf(1, api.RowWantsSlot, nil))
	b.readmit()
	if committed := b.committed(); committed.Calls != b.Budget.Calls {
		t.Errorf("%+v is committed of %+v", committed, b.Budget)
	}
}
