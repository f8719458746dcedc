package workflows

import (
	"cmp"
	"math"
)

// Tally is an amount of model calls, in the terms of a budget. In a budget, a field that is zero is no limit.
type Tally struct {
	Calls  int     `json:"calls"`
	Tokens int64   `json:"totalTokens"`
	Cost   float64 `json:"cost,omitempty"`
}

// Tally returns the spending without its details.
func (s Spending) Tally() Tally { return Tally{s.Calls, s.TotalTokens, s.Cost} }

// Allows returns an error if a budget of this amount allows no further model call.
func (t Tally) Allows(spent Tally) error {
	used := Usage{Spending: Spending{Calls: spent.Calls, Cost: spent.Cost}}
	used.TotalTokens = spent.Tokens
	return Budget{Calls: cmp.Or(t.Calls, math.MaxInt), Tokens: t.Tokens, Cost: t.Cost}.Spent(used)
}

// exceeds reports whether a budget of this amount is more than another in each of its limits.
func (t Tally) exceeds(other Tally) bool {
	return (t.Calls == 0 || t.Calls > other.Calls) && (t.Tokens == 0 || t.Tokens > other.Tokens) && (t.Cost == 0 || t.Cost > other.Cost)
}

func (t Tally) plus(other Tally) Tally {
	return Tally{t.Calls + other.Calls, t.Tokens + other.Tokens, t.Cost + other.Cost}
}

// minus gives no field less than zero.
func (t Tally) minus(other Tally) Tally {
	return Tally{max(t.Calls-other.Calls, 0), max(t.Tokens-other.Tokens, 0), max(t.Cost-other.Cost, 0)}
}

func (t Tally) over(parts int) Tally {
	return Tally{t.Calls / parts, t.Tokens / int64(parts), t.Cost / float64(parts)}
}
