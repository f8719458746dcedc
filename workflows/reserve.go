package workflows

import (
	"slices"

	"github.com/durableclause/durableclause/engine/effect"
)

// What a call costs is known only when it ends. So a run or a batch sets an estimate aside before each call, and starts
// no other while those estimates fill what is left of its budget. Near the end of a budget, calls go one at a time.

// longReply is the output, in tokens, that is set aside for a call of which nothing is known.
const longReply = 32_000

// CallPlan is what is known of a model call before it is made.
type CallPlan struct {
	// ID is unique within a history of the run.
	ID int `json:"id"`
	// Line is the place in the skill. Calls from one line tend to be alike.
	Line        string `json:"line"`
	InputTokens int64  `json:"inputTokens"`
	// MaxTokens is the limit on output, or zero.
	MaxTokens int64 `json:"maxTokens,omitempty"`
	Price     Price `json:"price,omitzero"`
}

// CallEnd says what a planned call has used.
type CallEnd struct {
	ID    int          `json:"id"`
	Line  string       `json:"line"`
	Usage effect.Usage `json:"usage,omitzero"`
}

// Reservations are the estimates for the calls in flight, and what they are based on.
type Reservations struct {
	Held []reservation `json:"held,omitempty"`
	// Sizes are by line.
	Sizes map[string]callSize `json:"sizes,omitempty"`
}

type reservation struct {
	// Row is zero for a run's own.
	Row    int     `json:"r,omitempty"`
	Call   int     `json:"id"`
	Tokens int64   `json:"t"`
	Cost   float64 `json:"c,omitempty"`
}

// callSize has the most tokens that any of some calls has used.
type callSize struct {
	Calls  int64 `json:"calls"`
	Input  int64 `json:"input"`
	Output int64 `json:"output"`
}

// hasRoom reports whether a budget's tokens and cost would be unspent if each call in flight used its estimate.
func (rs *Reservations) hasRoom(budget, spent Tally) bool {
	for _, held := range rs.Held {
		spent.Tokens += held.Tokens
		spent.Cost += held.Cost
	}
	return (budget.Tokens == 0 || spent.Tokens < budget.Tokens) && (budget.Cost == 0 || spent.Cost < budget.Cost)
}

func (rs *Reservations) hold(row int, plan CallPlan) {
	seen := rs.Sizes[plan.Line]
	// Short replies come back first, so the first few say little of the rest.
	unseen := longReply / (1 + seen.Calls)
	if plan.MaxTokens > 0 {
		unseen = min(unseen, plan.MaxTokens)
	}
	estimate := effect.Usage{InputTokens: max(plan.InputTokens, seen.Input), OutputTokens: max(unseen, seen.Output)}
	rs.Held = append(rs.Held, reservation{
		Row: row, Call: plan.ID, Tokens: estimate.InputTokens + estimate.OutputTokens, Cost: plan.Price.OfUsage(estimate),
	})
}

// release frees a call's estimate, and learns from what it used.
func (rs *Reservations) release(row int, end CallEnd) {
	at := slices.IndexFunc(rs.Held, func(held reservation) bool { return held.Row == row && held.Call == end.ID })
	if at < 0 {
		// A batch's answers name no call, so one branch of a row may have used another's.
		at = slices.IndexFunc(rs.Held, func(held reservation) bool { return held.Row == row })
	}
	if at >= 0 {
		rs.Held = slices.Delete(rs.Held, at, at+1)
	}
	if end.Usage.TotalTokens == 0 {
		return
	}
	if rs.Sizes == nil {
		rs.Sizes = map[string]callSize{}
	}
	seen := rs.Sizes[end.Line]
	rs.Sizes[end.Line] = callSize{
		Calls: seen.Calls + 1, Input: max(seen.Input, end.Usage.InputTokens), Output: max(seen.Output, end.Usage.OutputTokens),
	}
}

func (rs *Reservations) releaseRow(row int) {
	rs.Held = slices.DeleteFunc(rs.Held, func(held reservation) bool { return held.Row == row })
}
