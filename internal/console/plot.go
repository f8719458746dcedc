package console

import (
	"fmt"
	"strings"
	"time"

	"github.com/durableclause/durableclause/api"
)

// plot is a batch's spending over time, in a square of 100 by 100 whose origin is at the top.
type plot struct {
	// Spent and Budget are amounts in Unit. Budget is empty if there is none.
	Spent, Budget, Unit string
	Percent             int
	// Line and Area are lists of points, or empty if the times are not known. BudgetY is the height of the budget's line.
	Line, Area, BudgetY string
	Start               time.Time
	Span                time.Duration
}

// measure is one of the things that a budget limits.
type measure struct {
	unit   string
	amount func(api.Tally) float64
	text   func(api.Tally) string
}

var (
	byCost   = measure{unit: "cost", amount: func(t api.Tally) float64 { return t.Cost }, text: cost}
	byTokens = measure{
		unit:   "tokens",
		amount: func(t api.Tally) float64 { return float64(t.Tokens) },
		text:   func(t api.Tally) string { return count(t.Tokens) },
	}
	byCalls = measure{
		unit:   "model calls",
		amount: func(t api.Tally) float64 { return float64(t.Calls) },
		text:   func(t api.Tally) string { return count(t.Calls) },
	}
)

// measureOf picks the limit that is nearest to being reached. Without one it is the cost, if that is known.
func measureOf(spent, budget api.Tally) measure {
	chosen := byTokens
	if spent.Pricing() == api.Priced && spent.Cost > 0 {
		chosen = byCost
	}
	nearest := -1.0
	for _, m := range []measure{byCost, byTokens, byCalls} {
		if limit := m.amount(budget); limit > 0 && m.amount(spent)/limit > nearest {
			nearest = m.amount(spent) / limit
			chosen = m
		}
	}
	return chosen
}

// plotOf returns nil for a batch that has called no model, and has no budget.
func plotOf(history api.SpendingHistory, spent, budget api.Tally) *plot {
	m := measureOf(spent, budget)
	limit := m.amount(budget)
	if spent.Calls == 0 && limit == 0 {
		return nil
	}
	p := &plot{Spent: m.text(spent), Unit: m.unit}
	if p.Spent == "" {
		p.Spent = "0"
	}
	// The room above keeps the highest line off the edge.
	top := max(m.amount(spent), limit, 1e-9) * 1.08
	y := func(amount float64) string { return decimal(100 - 100*amount/top) }
	if limit > 0 {
		p.Budget = m.text(budget)
		p.BudgetY = y(limit)
		p.Percent = int(100 * m.amount(spent) / limit)
	}
	if len(history) < 2 {
		return p
	}
	p.Start = history[0].At
	p.Span = history[len(history)-1].At.Sub(p.Start)
	points := make([]string, len(history))
	for i, point := range history {
		x := 100 * float64(point.At.Sub(p.Start)) / float64(max(p.Span, 1))
		points[i] = fmt.Sprintf("%s,%s", decimal(x), y(m.amount(point.Spent)))
	}
	p.Line = strings.Join(points, " ")
	p.Area = "0,100 " + p.Line + " 100,100"
	return p
}
