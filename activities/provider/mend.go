package provider

import (
	"strings"
	"sync"
)

// milder is the next effort to try after one is refused. Low, medium and high are refused only by a model that takes none.
var milder = map[string]string{"none": "minimal", "minimal": "low", "max": "xhigh", "xhigh": "high"}

// mend returns a manner that avoids what a provider has complained of, or the same if there is none. No change is ever
// undone, so mending comes to an end. It is lasting if the complaint was of the parameters, and not of this conversation.
func (m manner) mend(complaint string) (_ manner, lasting bool) {
	about := func(phrases ...string) bool { return mentions(complaint, phrases...) }
	missing := about("missing", "must be passed back")
	switch {
	case about("v1/responses", "responses api") && !m.responses:
		m.responses = true
	case about("signature") && missing && !m.alwaysSigned:
		m.alwaysSigned = true
	case about("reasoning_content") && missing && !m.alwaysReasoning:
		m.alwaysReasoning = true
	case about("signature", "encrypted", "reasoning_details", "extra_content", "type 'reasoning'") && !m.noEchoes:
		m.noEchoes = true
		return m, false
	case about("reasoning_content", "property 'reasoning'", ".reasoning'") && !m.noReasoningText:
		m.noReasoningText = true
	case about("redacted_thinking") && m.effort != "":
		// Anthropic wants thinking blocks back that its compatible endpoint never gave out.
		m.effort = ""
		return m, false
	case about("temperature") && !m.noTemperature:
		m.noTemperature = true
	case about("max_completion_tokens") && about("unsupported", "not supported", "unrecognized", "unknown", "not permitted") && !m.limitSettled:
		m.newLimit = !m.newLimit
		m.limitSettled = true
	case about("stream_options", "include_usage") && !m.noStreamOptions:
		m.noStreamOptions = true
	case m.effort != "" && about("reasoning", "think", "effort", "'"+m.effort+"'"):
		m.effort = milder[m.effort]
	}
	return m, true
}

func mentions(text string, phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}

// occasion holds all that may have led to a complaint, so that one run's odd options teach nothing about another's calls.
type occasion struct {
	model, options string
	hasTools       bool
	maxTokens      int
	usual          manner
}

// lessons are the manners that worked after mending, which spares later calls the refusals.
type lessons struct {
	mutex sync.Mutex
	known map[occasion]manner
}

const mostLessons = 512

func (l *lessons) recall(asked occasion) manner {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if how, ok := l.known[asked]; ok {
		return how
	}
	return asked.usual
}

func (l *lessons) keep(asked occasion, how manner) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.known == nil || len(l.known) >= mostLessons {
		l.known = map[occasion]manner{}
	}
	l.known[asked] = how
}
