package provider

import (
	"fmt"
	"time"

	"github.com/durableclause/durableclause/engine/effect"
)

// A server may ignore the limit on output, or send frames for ever. These bounds cut such a stream.
const (
	// longestReply is in tokens, and is more than any model writes at once.
	longestReply = 5_000_000
	// mostIdleLines is how many lines a stream may have in a row that add nothing to the reply.
	mostIdleLines = 500_000
	// longestStream ends a call before Temporal would time it out and make it again.
	longestStream = 55 * time.Minute
)

func replyTooLong(why string) *Failure {
	return &Failure{Kind: ReplyTooLong, Message: "the reply did not end, and was cut " + why}
}

// lengthLimit is the most that a reply may hold, and what a user is told of that.
type lengthLimit struct {
	tokens int64
	reason string
}

func (r Request) lengthLimit() lengthLimit {
	// The tokens are estimated from bytes, and reasoning may come on top of the limit.
	const slack, reasoning = 4, 1 << 16
	limit := lengthLimit{tokens: longestReply, reason: "more than any model writes"}
	if asked := int64(r.Settings.MaxTokens); asked > 0 && asked < (limit.tokens-reasoning)/slack {
		limit = lengthLimit{tokens: asked*slack + reasoning, reason: "far beyond the limit on output"}
	}
	if r.Affordable > 0 && r.Affordable < limit.tokens {
		limit = lengthLimit{tokens: r.Affordable, reason: "more than its share of what the budget has left"}
	}
	return limit
}

// lengthGuard watches a stream line by line.
type lengthGuard struct {
	limit           lengthLimit
	size, idleLines int
}

// check takes the bytes that the reply has now.
func (g *lengthGuard) check(size int) error {
	g.idleLines++
	if size > g.size {
		g.size = size
		g.idleLines = 0
	}
	switch {
	case int64(size/effect.BytesPerToken) > g.limit.tokens:
		return replyTooLong(fmt.Sprintf("at about %d tokens, %s", g.limit.tokens, g.limit.reason))
	case g.idleLines > mostIdleLines:
		return replyTooLong(fmt.Sprintf("after %d lines that added nothing to it", mostIdleLines))
	}
	return nil
}
