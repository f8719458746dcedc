package provider

import openai "github.com/sashabaranov/go-openai"

const (
	// leastThinking is the smallest budget that Anthropic takes.
	leastThinking = 1024
	// roomToAnswer is what is left beyond the budget where the run sets no limit on output. Both fit in 32,000.
	roomToAnswer = 8000
)

var thinkingBudgets = map[string]int{"minimal": leastThinking, "low": 2048, "medium": 8192, "high": 16384, "xhigh": 20000, "max": 24000}

type thinking struct {
	Type   string `json:"type"`
	Budget int    `json:"budget_tokens,omitempty"`
}

// setEffort asks for a reasoning level in a provider's own words.
func setEffort(chat *openai.ChatCompletionRequest, extra *patch, dialect Name, effort string, limit int) {
	switch off := effort == "none"; {
	case dialect == OpenRouter:
		extra.set("reasoning", encode(openai.ResponseReasoning{Effort: effort}))
	case off && (dialect == Anthropic || dialect == DeepSeek):
		extra.set("thinking", encode(thinking{Type: "disabled"}))
	case dialect == Anthropic:
		// It ignores reasoning_effort, and wants a budget below the limit on output.
		budget := thinkingBudgets[effort]
		if limit > 0 {
			budget = min(budget, limit/2)
		} else {
			chat.MaxTokens = budget + roomToAnswer //nolint:staticcheck // Only OpenAI has deprecated it.
		}
		extra.set("thinking", encode(thinking{Type: "enabled", Budget: budget}))
	case dialect == DeepSeek:
		extra.set("thinking", encode(thinking{Type: "enabled"}))
		chat.ReasoningEffort = effort
	case off && (dialect == VLLM || dialect == LlamaCpp):
		chat.ChatTemplateKwargs = map[string]any{"enable_thinking": false}
	default:
		chat.ReasoningEffort = effort
	}
}
