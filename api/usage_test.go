package api

import (
	"testing"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/journal"
)

func TestUsageCountsEachCallThatMayBeBilled(t *testing.T) {
	tokens := func(count int64) effect.Usage { return effect.Usage{TotalTokens: count} }
	two := journal.Calls{Count: 2, Usage: tokens(30), Cost: 3}
	reply := effect.Result{Reply: &effect.Reply{Usage: tokens(10)}}
	fault := func(kind string) effect.Result { return effect.Result{Fault: &effect.Fault{Kind: kind}} }
	for name, c := range map[string]struct {
		entry journal.Entry
		want  Spending
	}{
		"a reply":                {entry: journal.Entry{Result: reply, Cost: 1}, want: Spending{Usage: tokens(10), Calls: 1, Cost: 1}},
		"after two that did not": {entry: journal.Entry{Result: reply, Cost: 1, Unanswered: two}, want: Spending{Usage: tokens(40), Calls: 3, Unanswered: 2, Cost: 4}},
		"a refusal":              {entry: journal.Entry{Result: fault("refused"), Unanswered: two}, want: Spending{Usage: tokens(30), Calls: 2, Unanswered: 2, Cost: 3}},
		"a bad request":          {entry: journal.Entry{Result: fault("bad_request")}, want: Spending{Calls: 1}},
		"a bad key":              {entry: journal.Entry{Result: fault("authentication")}, want: Spending{}},
	} {
		var usage Usage
		c.entry.Kind = effect.ModelKind
		usage.Count(c.entry)
		if usage.Spending != c.want || c.want.Calls > 0 && (usage.ByModel[0].Spending != c.want || usage.ByLine[0].Spending != c.want) {
			t.Errorf("%s: got %+v, want %+v", name, usage, c.want)
		}
	}
}
