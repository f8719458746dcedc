// Package provider calls models through Anthropic's Messages API and OpenAI-compatible APIs, and evens out how providers differ.
package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	openai "github.com/sashabaranov/go-openai"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/awake"
)

// Request is one turn.
type Request struct {
	Settings api.Model
	Messages []effect.Message
	// Images holds the bytes of the messages' images, by their Blob.
	Images map[string][]byte
	// Instructions follow the conversation's system messages.
	Instructions string
	Tools        []effect.Tool
	Caching      effect.Caching
	// Affordable is how many tokens the reply may have before it is cut. Zero is no limit.
	Affordable int64
	// IsDeferred says that it goes through a Batch API. Gap is then how long the wave before took, or zero if there was none.
	IsDeferred bool
	Gap        time.Duration
	// Label goes into the names of the turn's files in the dump.
	Label string
}

// Client calls models. It is safe for concurrent use.
type Client struct {
	Access

	stylesOnce sync.Once
	styles     *lru.Cache[styleKey, requestStyle]
	thinkers   thinkers
	lastTurns  lastTurns
}

// longestSilence is how long a provider may send nothing before the connection counts as dropped.
const longestSilence = 10 * time.Minute

// Complete asks the model, passing its text to onText as it comes. Unless ctx ends, its error holds a *Failure.
// Billed tells what a call that ends in an error has cost.
func (c *Client) Complete(ctx context.Context, request Request, onText func(string)) (*effect.Reply, error) {
	to, err := c.route(request.Settings.Name)
	if err != nil {
		return nil, &Failure{Kind: NotConfigured, Message: err.Error()}
	}
	if err := request.Settings.Check(); err != nil {
		return nil, &Failure{Kind: BadRequest, Message: err.Error()}
	}
	request = c.lastTurns.forecast(request)
	style, key := c.styleFor(to, request)
	worthKeeping := true
	for {
		reply, billed, err := c.call(ctx, to, style, request, onText)
		if err == nil {
			if worthKeeping && style != key.initial {
				c.learnedStyles().Add(key, style)
			}
			c.lastTurns.note(request, reply)
			return reply, nil
		}
		if ctx.Err() != nil {
			return nil, withUsage(ctx.Err(), billed)
		}
		failure := classify(err, request.Settings.MaxTokens)
		if apiErr, ok := errors.AsType[*apiError](err); ok && !apiErr.midReply && billed.TotalTokens == 0 && failure.Kind == BadRequest {
			if adjusted, reusable := style.adjustedFor(apiErr.text()); adjusted != style {
				style = adjusted
				worthKeeping = worthKeeping && reusable
				continue
			}
		}
		failure.Message = c.Redact(failure.Message) + noteOnRetirement(request.Settings.Name, err)
		return nil, withUsage(failure, billed)
	}
}

// call makes one HTTP request. With an error, it returns what the provider may bill.
func (c *Client) call(ctx context.Context, to route, style requestStyle, request Request, onText func(string)) (*effect.Reply, effect.Usage, error) {
	var isWritten atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		WroteRequest: func(info httptrace.WroteRequestInfo) { isWritten.Store(info.Err == nil) },
	})
	partial := c.newPartialReply(to, request, onText)
	reply, err := c.stream(ctx, to, style, request, partial)
	if err != nil && (isWritten.Load() || partial.received > 0) && partial.mayBeBilled(err) {
		return nil, partial.unansweredUsage(request), err
	}
	return reply, effect.Usage{}, err
}

func (c *Client) stream(ctx context.Context, to route, style requestStyle, request Request, partial *partialReply) (*effect.Reply, error) {
	ctx, whole := awake.WithLimit(ctx, longestStream, replyTooLong("after "+longestStream.String()))
	defer whole.Stop()
	ctx, silence := awake.WithLimit(ctx, longestSilence, errors.New("the provider went silent"))
	defer silence.Stop()

	guard := lengthGuard{limit: request.lengthLimit()}
	onLine := func() error {
		silence.Restart()
		return guard.check(partial.received)
	}
	wire := &exchange{onLine: onLine, dump: c.newDump(request.Label)}
	defer wire.dump.close()
	err := partial.acceptCutOff(send(ctx, wire, to, style, request, partial))
	switch {
	case err == nil:
		return partial.reply(to, request)
	case !wire.sent:
		return nil, &Failure{Kind: NotConfigured, Message: err.Error()}
	case errors.Is(err, errNotAStream):
		return nil, &Failure{Kind: NotConfigured, Message: "is " + to.provider.AddressVariable + " right? " + err.Error()}
	}
	return nil, cmp.Or(context.Cause(ctx), err)
}

// send makes the request in the API that the style chooses, and reads the reply into partial.
func send(ctx context.Context, wire *exchange, to route, style requestStyle, request Request, partial *partialReply) error {
	if to.dialect == Anthropic {
		return sendToClaude(ctx, wire, to, style, request, partial)
	}
	config := openai.DefaultConfig(to.key)
	config.BaseURL = to.address
	config.HTTPClient = wire
	client := openai.NewClientWithConfig(config)
	history := prepareHistory(to, style, request)
	wire.options = request.options()

	if style.responses {
		stream, err := client.CreateResponseStream(ctx, responsesRequest(to, style, request, history, &wire.patch))
		if err != nil {
			return err
		}
		defer stream.Close()
		return partial.read(wire.frames, partial.addResponseEvent)
	}
	stream, err := client.CreateChatCompletionStream(ctx, chatRequest(to, style, request, history, &wire.patch))
	if err != nil {
		return err
	}
	defer stream.Close()
	return partial.read(wire.frames, partial.addChatChunk)
}

// options returns the user's own members for the request. Without tools, it leaves out what providers take only with them.
func (r Request) options() fields {
	var members fields
	_ = json.Unmarshal(r.Settings.Options, &members) // They have been checked, and empty ones add nothing.
	if len(r.Tools) == 0 {
		delete(members, "tool_choice")
		delete(members, "parallel_tool_calls")
	}
	return members
}
