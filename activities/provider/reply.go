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

// draft is a reply as far as it has come.
type draft struct {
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

func (d *draft) addText(text string) {
	d.content.WriteString(text)
	if text != "" {
		d.onText(text)
	}
}

func (d *draft) isBlank() bool { return d.content.Len() == 0 && len(d.calls) == 0 }

// read takes a stream's frames to their end.
func (d *draft) read(next func() ([]byte, error), add func(frame []byte) error) error {
	for {
		frame, err := next()
		switch {
		case err != nil && d.finish != "":
			// At most the usage is lost, and the reply has been paid for.
			return nil
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			return errCutStream
		case err != nil:
			return err
		case isComplaint(frame):
			err = readComplaint(0, frame)
		default:
			err = add(frame)
		}
		if refusal, ok := errors.AsType[*complaint](err); ok {
			refusal.midReply = !d.isBlank()
		}
		if err != nil {
			return err
		}
	}
}

func (d *draft) reply(to route, request Request) (*effect.Reply, error) {
	switch {
	case d.refusal.Len() > 0:
		return nil, &Failure{Kind: Refused, Message: "the model refused: " + d.refusal.String()}
	case mentions(d.finish, "content_filter", "refusal", "safety", "recitation", "prohibited", "blocklist", "sensitive"):
		return nil, &Failure{Kind: Refused, Message: "the provider's content filter stopped the reply (" + d.finish + ")"}
	case mentions(d.finish, "error", "abort", "insufficient_system_resource"):
		return nil, fmt.Errorf("%w (%s)", errCutStream, d.finish)
	case mentions(d.finish, "malformed"):
		// The task then asks again, a few times, where a retry would go on for an hour.
		d.calls = nil
	}
	reply := &effect.Reply{
		Content: d.content.String(), Model: cmp.Or(d.model, to.model),
		CutOff: mentions(d.finish, finishedAtLimit, "max_tokens", "max_output_tokens", "context_window"),
	}
	d.settleCalls(reply)
	reply.Echo = d.settleEcho(to, reply.Calls)
	reply.Usage = d.settleUsage(request, reply)
	return reply, nil
}

func (d *draft) settleCalls(reply *effect.Reply) {
	seen := map[string]bool{"": true}
	for _, call := range d.calls {
		if call.name == "" && len(call.arguments) == 0 {
			continue
		}
		if seen[call.id] {
			call.id = "call_" + rand.Text()
		}
		seen[call.id] = true
		if call.extra != nil {
			if d.echo.CallExtras == nil {
				d.echo.CallExtras = map[int]json.RawMessage{}
			}
			d.echo.CallExtras[len(reply.Calls)] = call.extra
		}
		reply.Calls = append(reply.Calls, effect.Call{ID: call.id, Name: call.name, Arguments: string(call.arguments)})
	}
	// Arguments that were cut off can look whole: they may not have begun, and some servers close the JSON. They must not be run.
	if last := len(reply.Calls) - 1; reply.CutOff && last >= 0 {
		reply.Calls[last].Arguments = cmp.Or(strings.TrimRight(reply.Calls[last].Arguments, "} \t\r\n"), "{")
	}
}

func (d *draft) settleEcho(to route, calls []effect.Call) json.RawMessage {
	e := d.echo
	e.From = to.String()
	e.ReasoningContent = d.reasoningContent.String()
	for _, detail := range d.details {
		e.Details = append(e.Details, detail.whole())
	}
	// Beside either of the others, it is only a copy.
	if e.Details == nil && e.ReasoningContent == "" {
		e.Reasoning = d.reasoning.String()
	}
	if e.isEmpty() && !slices.ContainsFunc(calls, func(call effect.Call) bool { return !plainID.MatchString(call.ID) }) {
		return nil
	}
	return encode(e)
}
