package provider

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/effect"
)

var errCutStream = errors.New("the reply broke off before its end")

func unreadable(err error) error {
	return fmt.Errorf("the provider sent a frame that cannot be read: %w", err)
}

const finishedAtLimit = "length"

// partialReply is a reply as far as it has come.
type partialReply struct {
	onText func(string)

	content, refusal            strings.Builder
	reasoningContent, reasoning strings.Builder
	details                     []detail
	echo                        echo
	calls                       []*partialCall
	model                       string
	usage                       effect.Usage
	// received is about how many bytes the model has written, whether or not they are kept.
	received int
	// finish is the provider's reason for ending, in lower case. Without one, the stream was cut.
	finish string
}

func (p *partialReply) addText(text string) {
	p.content.WriteString(text)
	if text != "" {
		p.onText(text)
	}
}

func (p *partialReply) isBlank() bool { return p.content.Len() == 0 && len(p.calls) == 0 }

// read takes a stream's frames to their end.
func (p *partialReply) read(frames *frameReader, add func(frame []byte) error) error {
	for {
		frame, err := frames.next()
		switch {
		case err != nil && p.finish != "":
			// At most the usage is lost, and the reply has been paid for.
			return nil
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			return errCutStream
		case err != nil:
			return err
		case isAPIError(frame):
			err = readAPIError(0, frame)
		default:
			err = add(frame)
		}
		if apiErr, ok := errors.AsType[*apiError](err); ok {
			apiErr.midReply = !p.isBlank()
		}
		if err != nil {
			return err
		}
	}
}

func (p *partialReply) reply(to route, request Request) (*effect.Reply, error) {
	switch {
	case p.refusal.Len() > 0:
		return nil, &Failure{Kind: Refused, Message: "the model refused: " + p.refusal.String()}
	case mentions(p.finish, "content_filter", "refusal", "safety", "recitation", "prohibited", "blocklist", "sensitive"):
		return nil, &Failure{Kind: Refused, Message: "the provider's content filter stopped the reply (" + p.finish + ")"}
	case mentions(p.finish, "error", "abort", "insufficient_system_resource"):
		return nil, fmt.Errorf("%w (%s)", errCutStream, p.finish)
	case mentions(p.finish, "malformed"):
		// The task then asks again, a few times, where a retry would go on for an hour.
		p.calls = nil
	}
	reply := &effect.Reply{
		Content: p.content.String(),
		Model:   cmp.Or(p.model, to.model),
		CutOff:  mentions(p.finish, finishedAtLimit, "max_tokens", "max_output_tokens", "context_window"),
	}
	p.finishCalls(reply)
	reply.Echo = p.finishEcho(to, reply.Calls)
	reply.Usage = p.finishUsage(request, reply)
	return reply, nil
}

func (p *partialReply) finishCalls(reply *effect.Reply) {
	seen := map[string]bool{"": true}
	for _, call := range p.calls {
		if call.name == "" && len(call.arguments) == 0 {
			continue
		}
		if seen[call.id] {
			call.id = "call_" + rand.Text()
		}
		seen[call.id] = true
		if call.extra != nil {
			if p.echo.CallExtras == nil {
				p.echo.CallExtras = map[int]json.RawMessage{}
			}
			p.echo.CallExtras[len(reply.Calls)] = call.extra
		}
		reply.Calls = append(reply.Calls, effect.Call{ID: call.id, Name: call.name, Arguments: string(call.arguments)})
	}
	// Arguments that were cut off can look whole: they may not have begun, and some servers close the JSON. They must not be run.
	if last := len(reply.Calls) - 1; reply.CutOff && last >= 0 {
		reply.Calls[last].Arguments = cmp.Or(strings.TrimRight(reply.Calls[last].Arguments, "} \t\r\n"), "{")
	}
}

func (p *partialReply) finishEcho(to route, calls []effect.Call) json.RawMessage {
	e := p.echo
	e.From = to.String()
	e.ReasoningContent = p.reasoningContent.String()
	for _, detail := range p.details {
		e.Details = append(e.Details, detail.whole())
	}
	// Beside either of the others, it is only a copy.
	if e.Details == nil && e.ReasoningContent == "" {
		e.Reasoning = p.reasoning.String()
	}
	if e.isEmpty() && !slices.ContainsFunc(calls, func(call effect.Call) bool { return !plainID.MatchString(call.ID) }) {
		return nil
	}
	return encode(e)
}
