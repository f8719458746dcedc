package provider

import (
	"cmp"

	"github.com/durableclause/durableclause/engine/effect"
)

// usageForm has the names of chat completions, of the Responses API and of DeepSeek.
type usageForm struct {
	Prompt            int64        `json:"prompt_tokens"`
	Completion        int64        `json:"completion_tokens"`
	Input             int64        `json:"input_tokens"`
	Output            int64        `json:"output_tokens"`
	Total             int64        `json:"total_tokens"`
	CacheHit          int64        `json:"prompt_cache_hit_tokens"`
	PromptDetails     usageDetails `json:"prompt_tokens_details"`
	CompletionDetails usageDetails `json:"completion_tokens_details"`
	InputDetails      usageDetails `json:"input_tokens_details"`
	OutputDetails     usageDetails `json:"output_tokens_details"`
}

type usageDetails struct {
	Cached    int64 `json:"cached_tokens"`
	Reasoning int64 `json:"reasoning_tokens"`
}

// count keeps the highest of each figure, since providers report running totals, or parts in different frames, or pad with zeros.
func (d *draft) count(form *usageForm) {
	if form == nil {
		return
	}
	// No figure may be so large that a budget's sum wraps around.
	const most = 1 << 40
	u := &d.usage
	u.InputTokens = min(most, max(u.InputTokens, form.Prompt, form.Input))
	u.OutputTokens = min(most, max(u.OutputTokens, form.Completion, form.Output))
	u.TotalTokens = min(most, max(u.TotalTokens, form.Total))
	u.CacheReadTokens = max(u.CacheReadTokens, form.CacheHit, form.PromptDetails.Cached, form.InputDetails.Cached)
	u.ReasoningTokens = min(most, max(u.ReasoningTokens, form.CompletionDetails.Reasoning, form.OutputDetails.Reasoning))
}

// settleUsage estimates what the provider has not reported, so that budgets still hold.
func (d *draft) settleUsage(request Request, reply *effect.Reply) effect.Usage {
	u := d.usage
	// Gemini has its thinking, which is paid for as output, only in the total.
	if hidden := u.TotalTokens - u.InputTokens - u.OutputTokens; hidden > 0 && u.InputTokens > 0 {
		u.OutputTokens = u.OutputTokens + hidden
		u.ReasoningTokens = cmp.Or(u.ReasoningTokens, hidden)
	}
	if u.OutputTokens == 0 {
		u.OutputTokens = estimateTokens(reply.Content+cmp.Or(d.reasoningContent.String(), d.reasoning.String()), reply.Calls)
	}
	if u.InputTokens == 0 {
		u.InputTokens = max(u.TotalTokens-u.OutputTokens, 0)
	}
	if u.InputTokens == 0 {
		u.InputTokens = estimateInput(request)
	}
	u.TotalTokens = u.InputTokens + u.OutputTokens
	u.CacheReadTokens = min(u.CacheReadTokens, u.InputTokens)
	return u
}

func estimateInput(request Request) int64 {
	tokens := estimateTokens(request.Instructions, nil)
	for _, message := range request.Messages {
		tokens += estimateTokens(message.Content, message.Calls)
	}
	for _, tool := range request.Tools {
		tokens += estimateTokens(tool.Description+string(tool.Parameters), nil)
	}
	return tokens
}

func estimateTokens(content string, calls []effect.Call) int64 {
	const bytesPerToken = 4
	size := len(content)
	for _, call := range calls {
		size += len(call.Name) + len(call.Arguments)
	}
	return int64(1 + size/bytesPerToken)
}
