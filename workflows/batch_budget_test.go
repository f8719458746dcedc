package workflows

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
)

const (
	swarmRows, swarmWidth = 40, 10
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
	run
	Attempt
	waiting []CallPlan
}

type swarmCall struct {
	row *swarmRow
	admittedCall
}

func planOf(line string) CallPlan {
	return CallPlan{Line: line, InputTokens: 100, Price: Price{Input: 1, Output: 1}}
}

func (s *swarmBatch) report(row *swarmRow, kind reportKind, request *grantRequest) {
	result := RowResult{Row: row.Row, Run: s.runID(row.Attempt), Status: event.Completed, Usage: row.Usage.Spending}
	s.hear(report{Kind: kind, RowResult: result, Request: request, Sizes: row.Sizes})
}

// act starts the calls that the row's grant covers, and tells the batch what is due.
func (s *swarmBatch) act(row *swarmRow) {
	budget := &row.rowBudget
	if budget.refusal != "" {
		row.waiting = nil
	}
	for len(row.waiting) > 0 && row.input.Job.Grant.covers(row.committed().plus(row.Sizes.estimate(row.waiting[0]))) {
		call := admittedCall{row.waiting[0], row.Sizes.estimate(row.waiting[0])}
		row.waiting = row.waiting[1:]
		row.inFlight = row.inFlight.plus(call.estimate)
		s.inFlight = append(s.inFlight, swarmCall{row, call})
	}
	keep := func(kind reportKind) {
		budget.kept = row.committed()
		row.giveUpGrant()
		s.report(row, kind, &grantRequest{Keeps: budget.kept, Plans: row.waiting})
	}
	switch {
	case len(row.waiting)+row.inFlight.Calls == 0:
		s.report(row, rowEnded, nil)
	case len(row.waiting) > 0 && !budget.hasAsked:
		budget.hasAsked = true
		budget.isQueued = false
		s.requests++
		keep(rowWantsGrant)
	case budget.hasAsked && row.hasUnused():
		keep(rowKeeps)
	}
}

func (s *swarmBatch) deliverAnswer() {
	answer := s.Outbox[0]
	s.Outbox = s.Outbox[1:]
	row := s.byID[answer.Run]
	row.takeGrant(*answer.Grant)
	s.act(row)
}

func (s *swarmBatch) endACall() {
	s.peak = max(s.peak, len(s.inFlight))
	at := s.chance.IntN(len(s.inFlight))
	call := s.inFlight[at]
	s.inFlight = slices.Delete(s.inFlight, at, at+1)
	used := effect.Usage{InputTokens: 100, OutputTokens: 50}
	if call.Line == "cheap" {
		call.row.waiting = slices.Repeat([]CallPlan{planOf("dear")}, swarmWidth)
	} else if s.chance.IntN(4) == 0 {
		used = effect.Usage{InputTokens: 100, OutputTokens: s.chance.Int64N(leastReply)}
	}
	used.TotalTokens = used.InputTokens + used.OutputTokens
	call.row.Usage.Spending.add(Spending{Usage: used, Calls: 1, Cost: call.Price.OfUsage(used)})
	call.row.endCall(call.admittedCall, used)
	s.act(call.row)
}

func runSwarms(t *testing.T, seed uint64, budget Tally) *swarmBatch {
	s := &swarmBatch{
		batch:  &batch{id: "b", rows: swarmRows, BatchSettings: BatchSettings{Concurrency: swarmRows, Budget: budget}},
		chance: rand.New(rand.NewPCG(seed, 0)), byID: map[string]*swarmRow{},
	}
	for _, attempt := range s.admit(swarmRows) {
		row := &swarmRow{Attempt: attempt, waiting: []CallPlan{planOf("cheap")}}
		row.input.Job.Grant = s.grant(s.openAttempt(attempt.Row), nil)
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
		for _, budget := range []Tally{{Tokens: tokens}, {Cost: float64(tokens) / tokensPerPrice}} {
			if spent := runSwarms(t, seed, budget).Spent.Tokens; spent < tokens || spent > tokens+dearestCall {
				t.Errorf("seed %d: %d tokens were spent of %+v", seed, spent, budget)
			}
		}
		calls := 1 + 14*int(seed)
		if made := runSwarms(t, seed, Tally{Calls: calls}).Spent.Calls; made != calls {
			t.Errorf("seed %d: %d calls were made of %d", seed, made, calls)
		}
	}
}

func TestAnAmpleBudgetCostsNoRequest(t *testing.T) {
	ample := runSwarms(t, 1, Tally{Calls: 100_000, Tokens: 100_000_000})
	unlimited := runSwarms(t, 1, Tally{})
	if ample.requests != 0 || ample.peak != unlimited.peak || ample.Spent.Calls != swarmRows*(1+swarmWidth) {
		t.Errorf("%d requests, and %d of %d calls at once; without a budget, %d", ample.requests, ample.peak, ample.Spent.Calls, unlimited.peak)
	}
}

func TestRepliesThatRunOnShareWhatIsLeft(t *testing.T) {
	for _, c := range []struct {
		budget Budget
		width  int
		want   int64
	}{
		{Budget{}, 10, 0},
		{Budget{Tokens: 1_000_000}, 1, 1_000_000},
		{Budget{Tokens: 1_000_000}, 10, 100_000},
		{Budget{Cost: 1}, 10, 100_000},
		{Budget{Tokens: 1000}, 10, longReply},
	} {
		r := &run{input: Input{Budget: c.budget}}
		r.Open = make([]*openStep, c.width)
		if got := r.affordable(planOf("line")); got != c.want {
			t.Errorf("%+v over %d calls affords %d tokens each, want %d", c.budget, c.width, got, c.want)
		}
	}
}
