// Package provider calls models through OpenAI-compatible APIs, and evens out how providers differ.
package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http/httptrace"
	"sync/atomic"
	"time"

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
	// Affordable is how many tokens the reply may have before it is cut. Zero is no limit.
	Affordable int64
	// Label goes into the names of the turn's files in the dump.
	Label string
}

// Client calls models. It is safe for concurrent use.
type Client struct {
	Access
	lessons lessons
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
	usual := usualManner(to, request.Settings)
	asked := occasion{to.String(), string(request.Settings.Options), len(request.Tools) > 0, request.Settings.MaxTokens, usual}
	how, worthKeeping := c.lessons.recall(asked), true
	for {
		reply, billed, err := c.call(ctx, to, how, request, onText)
		if err == nil {
			if worthKeeping && how != usual {
				c.lessons.keep(asked, how)
			}
			return reply, nil
		}
		if ctx.Err() != nil {
			return nil, withUsage(ctx.Err(), billed)
		}
		failure := classify(err, request.Settings.MaxTokens)
		if refusal, ok := errors.AsType[*complaint](err); ok && !refusal.midReply && billed.TotalTokens == 0 && failure.Kind == BadRequest {
			if mended, lasting := how.mend(refusal.text()); mended != how {
				how = mended
				worthKeeping = worthKeeping && lasting
				continue
			}
		}
		failure.Message = c.Redact(failure.Message)
		return nil, withUsage(failure, billed)
	}
}

// call makes one HTTP request. With an error, it returns what the provider may bill.
func (c *Client) call(ctx context.Context, to route, how manner, request Request, onText func(string)) (*effect.Reply, effect.Usage, error) {
	var isWritten atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		WroteRequest: func(info httptrace.WroteRequestInfo) { isWritten.Store(info.Err == nil) },
	})
	heard := &draft{onText: onText}
	reply, err := c.stream(ctx, to, how, request, heard)
	if err != nil && (isWritten.Load() || heard.received > 0) && heard.mayBeBilled(err) {
		return nil, heard.unansweredUsage(request), err
	}
	return reply, effect.Usage{}, err
}

func (c *Client) stream(ctx context.Context, to route, how manner, request Request, heard *draft) (*effect.Reply, error) {
	ctx, whole := awake.WithLimit(ctx, longestStream, endless("after "+longestStream.String()))
	defer whole.Stop()
	ctx, silence := awake.WithLimit(ctx, longestSilence, errors.New("the provider went silent"))
	defer silence.Stop()

	guard := lengthGuard{limit: request.lengthLimit()}
	onLine := func() error {
		silence.Restart()
		return guard.check(heard.received)
	}
	wire := &exchange{onLine: onLine, dump: c.newDump(request.Label)}
	defer wire.dump.close()
	config := openai.DefaultConfig(to.key)
	config.BaseURL = to.address
	config.HTTPClient = wire
	client := openai.NewClientWithConfig(config)
	history := prepareHistory(to, how, request)

	// go-openai gets only the model's name: its own checks of the rest would refuse some of what providers take.
	var err error
	if how.responses {
		wire.fields = responsesFields(how, request, history).overriddenBy(request.options())
		var stream *openai.ResponseStream
		stream, err = client.CreateResponseStream(ctx, openai.CreateResponseRequest{Model: to.model})
		if err == nil {
			defer stream.Close()
			err = heard.read(stream.RecvRaw, heard.addResponseEvent)
		}
	} else {
		wire.fields = chatFields(to, how, request, history).overriddenBy(request.options())
		var stream *openai.ChatCompletionStream
		stream, err = client.CreateChatCompletionStream(ctx, openai.ChatCompletionRequest{Model: to.model})
		if err == nil {
			defer stream.Close()
			err = heard.read(stream.RecvRaw, heard.addChatFrame)
		}
	}
	if refusal, ok := errors.AsType[*complaint](err); ok && refusal.isCutOff() {
		err = nil
		heard.finish = finishedAtLimit
	}
	switch {
	case err == nil:
		return heard.reply(to, request)
	case !wire.sent:
		return nil, &Failure{Kind: NotConfigured, Message: err.Error()}
	case errors.Is(err, errNotAStream):
		return nil, &Failure{Kind: NotConfigured, Message: "is " + to.provider.AddressVariable + " right? " + err.Error()}
	}
	return nil, cmp.Or(context.Cause(ctx), err)
}

// fields are members of a request's JSON. Their encoding is sorted by name, and so always the same.
type fields map[string]json.RawMessage

// overriddenBy adds options that have passed Settings.Check.
func (f fields) overriddenBy(options json.RawMessage) fields {
	var more fields
	_ = json.Unmarshal(options, &more) // Empty options add nothing.
	for name, value := range more {
		f[name] = value
	}
	return f
}

func encode[T any](value T) json.RawMessage {
	data, _ := json.Marshal(value) // Only plain data and checked JSON come here.
	return data
}

// options leaves out of a request without tools what providers take only with them.
func (r Request) options() json.RawMessage {
	var members map[string]json.RawMessage
	if len(r.Tools) > 0 || json.Unmarshal(r.Settings.Options, &members) != nil {
		return r.Settings.Options
	}
	delete(members, "tool_choice")
	delete(members, "parallel_tool_calls")
	options, _ := json.Marshal(members) // They were JSON a moment ago.
	return options
}
