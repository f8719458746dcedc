package api

import (
	"errors"
)

// GrantSignal takes a GrantAnswer, from a batch to a row.
const GrantSignal = "grant"

// Grant is what a row may spend of its batch's budget. The row calls models without asking the batch for as long as its
// grant lasts, and then asks for another. So an ample budget costs no signal, and a tight one costs a request for each call.
//
// A row has one request open at most, and the batch answers it at once: two workflows that signal each other at the
// same moment hold each other up for seconds in Temporal.
type Grant struct {
	// Budget is the batch's, and says which limits there are.
	Budget Tally `json:"budget"`
	// Ceiling is the most that the row's usage and its estimates for calls in flight may add up to.
	Ceiling Tally `json:"ceiling"`
	// Share is the row's part of all that was left of the budget, if every row took as much.
	Share Tally     `json:"share"`
	Sizes CallSizes `json:"sizes,omitempty"`
}

// Covers reports whether the row may come to an amount.
func (g Grant) Covers(amount Tally) bool {
	// The row and the batch add the same costs in another order.
	const rounding = 1e-9
	return (g.Budget.Calls == 0 || amount.Calls <= g.Ceiling.Calls) &&
		(g.Budget.Tokens == 0 || amount.Tokens <= g.Ceiling.Tokens) &&
		(g.Budget.Cost == 0 || amount.Cost <= g.Ceiling.Cost*(1+rounding))
}

// GrantRequest gives back all of a row's grant but what it Keeps, and names the calls that wait for more.
type GrantRequest struct {
	Row   int        `json:"row,omitempty"`
	Keeps Tally      `json:"keeps"`
	Plans []CallPlan `json:"plans,omitempty"`
}

// GrantAnswer is the GrantSignal. It is of one of four kinds.
type GrantAnswer struct {
	Grant *Grant `json:"grant,omitempty"`
	// IsQueued says that the budget has no room until other calls have ended, and that another answer follows.
	IsQueued bool `json:"isQueued,omitempty"`
	// Spent says that the budget allows no more, and Refusal is its text.
	Spent   *BudgetError `json:"spent,omitempty"`
	Refusal string       `json:"refusal,omitempty"`
	// NewBudget answers no request. It takes the row's grant away, since the batch's budget has changed.
	NewBudget *Tally `json:"newBudget,omitempty"`
}

// Err returns the refusal, or nil.
func (a GrantAnswer) Err() error {
	switch {
	case a.Spent != nil:
		return a.Spent
	case a.Refusal != "":
		// An answer from an earlier build's history has only the text.
		return errors.New(a.Refusal)
	}
	return nil
}
