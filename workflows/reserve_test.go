package workflows

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/journal"
)

// swarmBatch has rows that each ask for many calls at once, from a cheap line and then from a dear one.
type swarmBatch struct {
	*batch
	chance   *rand.Rand
	price    Price
	rowsByID map[string]*swarmRow
	// inFlight has a row once for each of its calls.
	inFlight  []*swarmRow
	peak      int
	planCount int
}

type swarmRow struct {
	Attempt
	usage        Spending
	waiting, own []CallPlan
}

const dearestCall = 12_000

func (s *swarmBatch) report(row *swarmRow, news report) {
	news.Row = row.Row
	news.Run = s.runID(row.Attempt)
	news.Usage = row.usage
	s.hear(news)
}

func (s *swarmBatch) ask(row *swarmRow, line string, count int) {
	for range count {
		s.planCount++
		plan := CallPlan{ID: s.planCount, Line: line, InputTokens: 100, Price: s.price}
		row.waiting = append(row.waiting, plan)
		s.report(row, report{Kind: rowWantsCall, Plan: &plan})
	}
}

// takeAnswers gives each to any branch that waits, as a row may.
func (s *swarmBatch) takeAnswers() {
	for len(s.Outbox) > 0 {
		answer := s.Outbox[0]
		s.Outbox = s.Outbox[1:]
		row := s.rowsByID[answer.Run]
		at := s.chance.IntN(len(row.waiting))
		if answer.Refusal == "" {
			row.own = append(row.own, row.waiting[at])
			s.inFlight = append(s.inFlight, row)
		}
		row.waiting = slices.Delete(row.waiting, at, at+1)
		s.endIfIdle(row)
	}
	s.peak = max(s.peak, len(s.inFlight))
}

func (s *swarmBatch) endIfIdle(row *swarmRow) {
	if len(row.waiting)+len(row.own) == 0 {
		s.report(row, report{Kind: rowEnded, RowResult: RowResult{Status: event.Completed}})
	}
}

func (s *swarmBatch) endACall() {
	at := s.chance.IntN(len(s.inFlight))
	row := s.inFlight[at]
	s.inFlight = slices.Delete(s.inFlight, at, at+1)
	plan := row.own[0]
	row.own = row.own[1:]
	used := effect.Usage{InputTokens: 100, OutputTokens: 50}
	if plan.Line == "dear" {
		used = effect.Usage{InputTokens: 2000, OutputTokens: 1 + s.chance.Int64N(dearestCall-2000)}
	}
	used.TotalTokens = used.InputTokens + used.OutputTokens
	row.usage.add(Spending{Usage: used, Calls: 1, Cost: s.price.OfUsage(used)})
	s.report(row, report{Kind: rowUsed, EndedCalls: []CallEnd{{ID: plan.ID, Line: plan.Line, Usage: used}}})
	if plan.Line == "cheap" {
		s.ask(row, "dear", 10)
	}
	s.endIfIdle(row)
}

func runSwarms(t *testing.T, seed uint64, budget Tally) *swarmBatch {
	s := &swarmBatch{
		batch:  &batch{id: "b", rows: 40, BatchSettings: BatchSettings{Concurrency: 40, Budget: budget}},
		chance: rand.New(rand.NewPCG(seed, 0)), price: Price{Input: 1, Output: 1}, rowsByID: map[string]*swarmRow{},
	}
	for _, attempt := range s.admit(40) {
		row := &swarmRow{Attempt: attempt}
		s.rowsByID[s.runID(attempt)] = row
		s.ask(row, "cheap", 1)
	}
	for s.takeAnswers(); len(s.inFlight) > 0; s.takeAnswers() {
		s.endACall()
	}
	if !s.isOver() || len(s.Reserved.Held)+len(s.Requests)+s.Granted > 0 {
		t.Fatalf("seed %d: stuck at %+v", seed, s.BatchProgress)
	}
	return s
}

func TestABatchOfSwarmsPassesItsBudgetByOneCallAtMost(t *testing.T) {
	for seed := range uint64(30) {
		tokens := int64(10_000 + 50_000*seed)
		for _, budget := range []Tally{{Tokens: tokens}, {Cost: float64(tokens) / tokensPerPrice}} {
			if spent := runSwarms(t, seed, budget).Spent.Tokens; spent < tokens || spent > tokens+dearestCall {
				t.Errorf("seed %d: %d tokens were spent of %+v", seed, spent, budget)
			}
		}
	}
}

func TestAnAmpleBudgetHoldsNoCallUp(t *testing.T) {
	ample, unlimited := runSwarms(t, 1, Tally{Tokens: 20_000_000}), runSwarms(t, 1, Tally{})
	if ample.peak != unlimited.peak || ample.Spent.Calls != 40*11 {
		t.Errorf("%d of %d calls were in flight at once, and without a budget %d", ample.peak, ample.Spent.Calls, unlimited.peak)
	}
}

func TestUsageCountsEachCallThatMayBeBilled(t *testing.T) {
	tokens := func(count int64) effect.Usage { return effect.Usage{TotalTokens: count} }
	two := journal.Calls{Count: 2, Usage: tokens(30), Cost: 3}
	reply := effect.Result{Reply: &effect.Reply{Usage: tokens(10)}}
	fault := func(kind string) effect.Result { return effect.Result{Fault: &effect.Fault{Kind: kind}} }
	for name, c := range map[string]struct {
		entry journal.Entry
		want  Spending
	}{
		"a reply":                {journal.Entry{Result: reply, Cost: 1}, Spending{Usage: tokens(10), Calls: 1, Cost: 1}},
		"after two that did not": {journal.Entry{Result: reply, Cost: 1, Unanswered: two}, Spending{Usage: tokens(40), Calls: 3, Unanswered: 2, Cost: 4}},
		"a refusal":              {journal.Entry{Result: fault("refused"), Unanswered: two}, Spending{Usage: tokens(30), Calls: 2, Unanswered: 2, Cost: 3}},
		"a bad request":          {journal.Entry{Result: fault("bad_request")}, Spending{Calls: 1}},
		"a bad key":              {journal.Entry{Result: fault("authentication")}, Spending{}},
	} {
		var usage Usage
		c.entry.Kind = effect.ModelKind
		usage.Count(c.entry)
		if usage.Spending != c.want || c.want.Calls > 0 && (usage.ByModel[0].Spending != c.want || usage.ByLine[0].Spending != c.want) {
			t.Errorf("%s: got %+v, want %+v", name, usage, c.want)
		}
	}
}

func TestARowThatAsksTwiceForAPlaceGetsOne(t *testing.T) {
	b := &batch{id: "b", rows: 1}
	result := RowResult{Row: 1, Run: b.runID(b.admit(1)[0])}
	for _, kind := range []reportKind{rowWaits, rowWantsPlace, rowWantsPlace} {
		b.hear(report{Kind: kind, RowResult: result})
	}
	b.readmit()
	if len(b.Outbox) != 1 || len(b.Running) != 1 || len(b.Queue) != 0 {
		t.Errorf("got %+v", b.BatchProgress)
	}
}
