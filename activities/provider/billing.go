package provider

import (
	"errors"

	"github.com/durableclause/durableclause/engine/effect"
)

// billedError is that of a call which gave no reply, and which the provider may bill all the same.
type billedError struct {
	error
	usage effect.Usage
}

func (e billedError) Unwrap() error { return e.error }

// Billed returns what the provider may bill for a call that ended in an error of Complete, or zero. What it has not reported is estimated.
func Billed(err error) effect.Usage {
	billed, _ := errors.AsType[billedError](err)
	return billed.usage
}

func withUsage(err error, usage effect.Usage) error {
	if usage.TotalTokens == 0 {
		return err
	}
	return billedError{error: err, usage: usage}
}

// LeastUsage is about what the request costs before any output.
func (r Request) LeastUsage() effect.Usage {
	tokens := estimateInput(r)
	return effect.Usage{InputTokens: tokens, TotalTokens: tokens}
}

// mayBeBilled reports whether the model may have worked on a request that was sent, and that ended in err.
func (p *partialReply) mayBeBilled(err error) bool {
	if p.received > 0 || p.usage != (effect.Usage{}) {
		return true
	}
	kind := classify(err, 0).Kind
	if _, isAPIError := errors.AsType[*apiError](err); isAPIError {
		// A filter has read the prompt.
		return kind == Refused
	}
	return kind != NotConfigured
}

// unansweredUsage is that of a call which gave no reply. What the provider reported before it broke off may be out of date.
func (p *partialReply) unansweredUsage(request Request) effect.Usage {
	usage := p.finishUsage(request, &effect.Reply{})
	if p.finish == "" || p.usage.OutputTokens == 0 {
		usage.OutputTokens = max(usage.OutputTokens, int64(p.received/effect.BytesPerToken))
		usage.TotalTokens = usage.InputTokens + usage.OutputTokens
	}
	return usage
}
