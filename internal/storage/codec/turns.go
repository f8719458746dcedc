package codec

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/conversation"
)

// This file puts the text of a model's turn at the start of its payloads. A history has only the hash of what is stored of
// a prompt, and a reply's outputs are JSON within a string. The payload keeps all its own fields, so a decoded history still replays.

// mostTextBytes bounds what is read for one request. Each turn repeats the conversation, so a history's prompts grow with its square.
const mostTextBytes = 32 << 20

var errTooLong = errors.New("the conversation is too long to show here; the console has all of it")

// turnReader is a converter.PayloadCodec for one request.
type turnReader struct {
	ctx       context.Context
	vault     blob.Vault
	readBytes int
}

func (*turnReader) Encode(payloads []*commonpb.Payload) ([]*commonpb.Payload, error) {
	return payloads, nil
}

func (r *turnReader) Decode(payloads []*commonpb.Payload) ([]*commonpb.Payload, error) {
	for _, payload := range payloads {
		r.addText(r.ctx, payload)
	}
	return payloads, nil
}

// turnPayload is an api.ModelTurnInput, an api.StoredCall or an api.ModelOutcome.
type turnPayload struct {
	api.ModelTurnInput
	Request string        `json:"deferredRequest"`
	Reply   *effect.Reply `json:"reply"`
}

// turnText is what a person reads first.
type turnText struct {
	Prompt []shownMessage `json:"prompt,omitempty"`
	// StoredTools are those that the payload has only the hash of.
	StoredTools []effect.Tool `json:"storedTools,omitempty"`
	Response    *shownMessage `json:"response,omitempty"`
}

type shownMessage struct {
	From   string      `json:"from,omitempty"`
	Text   string      `json:"text,omitempty"`
	Calls  []shownCall `json:"calls,omitempty"`
	Images []string    `json:"images,omitempty"`
	// Missing comes in place of the messages that could not be read, and says why.
	Missing string `json:"missing,omitempty"`
}

type shownCall struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
}

// addText leaves a payload as it is unless that belongs to a model's turn.
func (r *turnReader) addText(ctx context.Context, payload *commonpb.Payload) {
	isJSON := string(payload.GetMetadata()[converter.MetadataEncoding]) == converter.MetadataEncodingJSON
	fields, isObject := bytes.CutPrefix(payload.GetData(), []byte("{"))
	var turn turnPayload
	if !isJSON || !isObject || json.Unmarshal(payload.GetData(), &turn) != nil {
		return
	}
	text, isTurn := r.textOf(ctx, turn)
	if !isTurn {
		return
	}
	if added, err := json.Marshal(text); err == nil {
		payload.Data = slices.Concat(bytes.TrimSuffix(added, []byte("}")), []byte(","), fields)
	}
}

func (r *turnReader) textOf(ctx context.Context, turn turnPayload) (_ turnText, isTurn bool) {
	get := r.getterFor(turn.Run)
	isStored := turn.StoredPrefix != api.StoredPrefix{}
	switch {
	case turn.Reply != nil && turn.Fingerprint != "":
		return turnText{Response: &shownMessage{Text: turn.Reply.Content, Calls: showCalls(turn.Reply.Calls)}}, true
	case turn.Request != "" && turn.Run != "":
		call, err := conversation.Call(ctx, get, turn.Request)
		if err != nil {
			return turnText{Prompt: []shownMessage{{Missing: err.Error()}}}, true
		}
		text := promptOf(ctx, get, call.Turn)
		text.StoredTools = append(text.StoredTools, call.Tools...)
		return text, len(text.Prompt) > 0
	case turn.Fingerprint != "" && turn.Number > 0 && (isStored && turn.Run != "" || !isStored && len(turn.New) > 0):
		text := promptOf(ctx, get, turn.Turn)
		return text, len(text.Prompt) > 0
	}
	return turnText{}, false
}

func (r *turnReader) getterFor(run string) conversation.Getter {
	return func(ctx context.Context, hash string) ([]byte, error) {
		if r.readBytes > mostTextBytes {
			return nil, errTooLong
		}
		data, err := r.vault.For(run).Get(ctx, hash)
		r.readBytes += len(data)
		return data, err
	}
}

// promptOf returns what the model was sent, as far as that can be read.
func promptOf(ctx context.Context, get conversation.Getter, turn api.Turn) (text turnText) {
	toolset, toolsetErr := conversation.Toolset(ctx, get, turn)
	if turn.StoredToolset != "" {
		text.StoredTools = toolset.Tools
	}
	messages, err := conversation.Messages(ctx, get, turn)
	if err := cmp.Or(err, toolsetErr); err != nil {
		text.Prompt = append(text.Prompt, shownMessage{Missing: err.Error()})
	}
	if toolset.Instructions != "" {
		text.Prompt = append(text.Prompt, shownMessage{From: "instructions", Text: toolset.Instructions})
	}
	for _, message := range messages {
		if turn.WithoutSystem && message.Role == effect.System {
			continue
		}
		shown := shownMessage{From: string(message.Role), Text: message.Shown(), Calls: showCalls(message.Calls)}
		for _, image := range message.Images {
			shown.Images = append(shown.Images, image.Path)
		}
		text.Prompt = append(text.Prompt, shown)
	}
	return text
}

func showCalls(calls []effect.Call) (shown []shownCall) {
	for _, call := range calls {
		arguments := json.RawMessage(call.Arguments)
		if !json.Valid(arguments) {
			arguments, _ = json.Marshal(call.Arguments) // Any string encodes.
		}
		shown = append(shown, shownCall{Tool: call.Name, Arguments: arguments})
	}
	return shown
}
