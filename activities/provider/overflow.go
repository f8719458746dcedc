package provider

import (
	"regexp"
	"strconv"
	"strings"
)

// overflow matches, in lower case, how providers say that a conversation does not fit.
var overflow = regexp.MustCompile(strings.Join([]string{
	`context_length_exceeded|exceeds the context window|input tokens exceed the configured limit`, // OpenAI, Azure
	`maximum context length`,                            // also OpenRouter, DeepSeek, vLLM
	`prompt is too long|exceed context limit`,           // Anthropic
	`input token count.*exceeds the maximum`,            // Google
	`exceed_context_size|exceeds the available context`, // llama.cpp
	`maximum model length|context length is only`,       // vLLM
	`exceeded max context length|exceeds the context length|longer than the (model's )?context length`, // Ollama
	`input is too long|maximum prompt length|reduce the length of the messages`,                        // others behind gateways
}, "|"))

var windowSize = regexp.MustCompile(`(?:` + strings.Join([]string{
	`context (?:length|size|window)(?: is| of)?(?: only)? \(?`,
	`tokens > `,
	`context limit: \d+ \+ \d+ > `,
	`tokens allowed \(?`,
	`configured limit of `,
	`maximum (?:model|prompt) length (?:of|is) `,
}, "|") + `)(\d{1,3}(?:,\d{3}){1,2}|\d{3,9})\b`)

// windowIn returns the size of the context that an error names, or zero.
func windowIn(text string) int64 {
	match := windowSize.FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	tokens, _ := strconv.ParseInt(strings.ReplaceAll(match[1], ",", ""), 10, 64)
	return tokens
}

// limitFillsWindow reports whether the fault lies with the limit on output: some providers count it
// against the window, and if it takes three quarters of that, no shorter conversation helps for long.
func limitFillsWindow(limit int, window int64, text string) bool {
	return window > 0 && int64(limit) >= window-window/4 && mentions(text, "completion", "output", "max_tokens")
}
