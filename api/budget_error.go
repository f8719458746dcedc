package api

import (
	"errors"
	"fmt"
)

// BudgetKind says what a budget limits.
type BudgetKind string

// The kinds of budget.
const (
	CallsBudget  BudgetKind = "calls"
	TokensBudget BudgetKind = "tokens"
	CostBudget   BudgetKind = "cost"
	TimeBudget   BudgetKind = "time"
)

// BudgetError says that a budget is spent.
type BudgetError struct {
	Kind BudgetKind `json:"kind"`
	// Limit is in calls, tokens, the prices' currency or seconds.
	Limit float64 `json:"limit"`
	// OfBatch says that the budget is that of all a batch's rows together.
	OfBatch bool `json:"ofBatch,omitempty"`
	// Place is where the skill asked for more, if that is known.
	Place string `json:"place,omitempty"`
}

func (e *BudgetError) Error() string { return e.describe("") }

// Report returns the text for a state, an event or a row of results. People read those wherever
// they are shown, also in the Temporal UI and in webhooks, so it says how dcctl raises the budget.
func (e *BudgetError) Report() string {
	if e.Kind == TimeBudget {
		return e.reportWith("--timeout")
	}
	return e.reportWith("--budget-" + string(e.Kind))
}

func (e *BudgetError) reportWith(flag string) string { return e.describe("; " + flag + " raises it") }

func (e *BudgetError) describe(advice string) string {
	var text string
	switch e.Kind {
	case CallsBudget:
		text = fmt.Sprintf("the budget of %.0f model calls", e.Limit)
	case TokensBudget:
		text = fmt.Sprintf("the budget of %.0f tokens", e.Limit)
	case CostBudget:
		text = fmt.Sprintf("the budget of %g in cost", e.Limit)
	case TimeBudget:
		text = fmt.Sprintf("the time budget of %s", Seconds(e.Limit))
	default:
		text = fmt.Sprintf("the budget of %g %s", e.Limit, e.Kind)
	}
	text += " is spent" + advice
	if e.OfBatch {
		text = "for the whole batch, " + text
	}
	if e.Place != "" {
		text += "\n  at " + e.Place
	}
	return text
}

// ErrorText returns what a state says of the error that ended a run.
func ErrorText(err error) string {
	if spent, ok := errors.AsType[*BudgetError](err); ok {
		return spent.Report()
	}
	return err.Error()
}
