package workflows

import (
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/ordered"
)

// What a call costs is known only when it ends. So a run sets an estimate aside before each call, and starts no
// other while those estimates fill what is left of the budget. Near the end of a budget, calls go one at a time.

// The tokens of output that are set aside for a call with no limit on output.
const (
	// longReply is for a line of the skill that has had no reply yet.
	longReply = 32_000
	// leastReply holds after that. Short replies come back first, and say little of those still in flight.
	leastReply = 8_000
)

// CallPlan is what is known of a model call before it is made.
type CallPlan struct {
	// Line is the place in the skill. Calls from one line tend to be alike.
	Line        string `json:"line"`
	InputTokens int64  `json:"inputTokens"`
	// MaxTokens is the limit on output, or zero.
	MaxTokens int64 `json:"maxTokens,omitempty"`
	Price     Price `json:"price,omitzero"`
}

// CallSizes has, by line, the most tokens that a call has used.
type CallSizes map[string]callSize

type callSize struct {
	Input  int64 `json:"input"`
	Output int64 `json:"output"`
}

func (s *CallSizes) note(line string, size callSize) {
	if *s == nil {
		*s = CallSizes{}
	}
	seen := (*s)[line]
	(*s)[line] = callSize{Input: max(seen.Input, size.Input), Output: max(seen.Output, size.Output)}
}

func (s *CallSizes) merge(others CallSizes) {
	for _, line := range ordered.Keys(others) {
		s.note(line, others[line])
	}
}

// output returns the tokens to set aside for a call's reply.
func (s CallSizes) output(plan CallPlan) int64 {
	seen, isKnown := s[plan.Line]
	switch {
	case plan.MaxTokens > 0:
		return max(plan.MaxTokens, seen.Output)
	case isKnown:
		return max(leastReply, 2*seen.Output)
	}
	return longReply
}

// estimate returns what to set aside for a call.
func (s CallSizes) estimate(plan CallPlan) Tally {
	usage := effect.Usage{InputTokens: max(plan.InputTokens, s[plan.Line].Input), OutputTokens: s.output(plan)}
	return Tally{Calls: 1, Tokens: usage.InputTokens + usage.OutputTokens, Cost: plan.Price.OfUsage(usage)}
}
