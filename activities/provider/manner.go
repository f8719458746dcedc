package provider

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
)

// manner is how a request is put so that one model takes it.
type manner struct {
	// responses chooses OpenAI's Responses API over chat completions.
	responses bool
	// effort is the reasoning level to send, or empty for none.
	effort string
	// newLimit chooses max_completion_tokens over max_tokens, and limitSettled says that the other has been refused.
	newLimit, limitSettled bool

	noTemperature, noStreamOptions bool
	// noReasoningText leaves out the model's earlier reasoning, and noEchoes all that it asked to have back.
	noReasoningText, noEchoes bool
	// alwaysReasoning and alwaysSigned fill in what a model demands even of turns that it did not write.
	alwaysReasoning, alwaysSigned bool
}

// usualManner is what is known of a model from its provider and its name.
func usualManner(to route, s api.Model) manner {
	name := strings.TrimPrefix(strings.ToLower(path.Base(to.model)), "ft:")
	version, isGPT := gptVersion(name)
	var (
		reasoner = oSeries.MatchString(name) || strings.HasPrefix(name, "codex-") || version >= 500 && !strings.Contains(name, "-chat")
		gemini   = strings.HasPrefix(name, "gemini-")
		atOpenAI = to.dialect == OpenAI || to.dialect == Azure
		how      = manner{effort: s.Reasoning}
	)
	// A model that thinks unasked would spend a lone token on that.
	if s.MaxTokens == 1 && how.effort == "" && (reasoner || gemini || to.dialect == DeepSeek) {
		how.effort = "none"
	}
	how.alwaysReasoning = to.dialect == DeepSeek || strings.HasPrefix(name, "deepseek-v4")
	switch {
	case to.dialect == OpenRouter:
		// It fits the parameters to each model by itself.
	case reasoner:
		how.newLimit = true
		how.effort = nearest(how.effort, gptLevels(version))
		// From 5.4 on, chat completions take no tools from a model that reasons.
		how.responses = atOpenAI && (version >= 504 || strings.Contains(name, "codex") || strings.Contains(name, "-pro"))
		offByDefault := version >= 501 && version <= 504
		how.noTemperature = how.effort != "none" && (how.effort != "" || !offByDefault)
	case isGPT:
		how.newLimit = to.dialect == OpenAI || version >= 500
		how.effort = ""
	case gemini:
		how.alwaysSigned = true
		if how.effort != "none" || !strings.HasPrefix(name, "gemini-2.5-flash") {
			how.effort = nearest(how.effort, "minimal low medium high")
		}
	case to.dialect == Anthropic:
		if s.MaxTokens > 0 && s.MaxTokens < 2*leastThinking && how.effort != "none" {
			how.effort = ""
		}
		how.noTemperature = how.effort != "" && how.effort != "none"
	case to.dialect == DeepSeek:
		how.effort = nearest(how.effort, "none low high max")
	case to.dialect == Ollama:
		how.effort = nearest(how.effort, "none low medium high max")
	}
	return how
}

var (
	oSeries = regexp.MustCompile(`^o\d(-|:|$)`)
	gptName = regexp.MustCompile(`^(?:chat)?gpt-(\d)(?:\.(\d\d?))?`)
)

// gptVersion returns 504 for gpt-5.4.
func gptVersion(name string) (version int, isGPT bool) {
	match := gptName.FindStringSubmatch(name)
	if match == nil {
		return 0, false
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	return 100*major + minor, true
}

func gptLevels(version int) string {
	switch {
	case version >= 600:
		return "none low medium high xhigh max"
	case version >= 502:
		return "none low medium high xhigh"
	case version == 501:
		return "none low medium high"
	case version == 500:
		return "minimal low medium high"
	}
	return "low medium high"
}

func rank(level string) int { return slices.Index(effect.ReasoningLevels, level) }

// nearest returns the first of the levels that is at least the one wanted, or else the last.
func nearest(wanted, levels string) (found string) {
	if wanted == "" {
		return ""
	}
	for found = range strings.FieldsSeq(levels) {
		if rank(found) >= rank(wanted) {
			break
		}
	}
	return found
}
