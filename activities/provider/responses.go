package provider

import (
	"cmp"
	"encoding/json"

	openai "github.com/sashabaranov/go-openai"

	"github.com/durableclause/durableclause/engine/effect"
)

// item is a message, a call or a result in the Responses API, going in or coming out.
type item struct {
	Type string      `json:"type"`
	Role effect.Role `json:"role,omitempty"`
	// Content is a string or a list of itemParts.
	Content   json.RawMessage `json:"content,omitempty"`
	Phase     string          `json:"phase,omitempty"`
	CallID    string          `json:"call_id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Arguments string          `json:"arguments,omitempty"`
	Output    string          `json:"output,omitempty"`
}

type itemPart struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	ImageURL string `json:"image_url,omitempty"`
}

type responsesTool struct {
	Type openai.ToolType `json:"type"`
	effect.Tool
	// Strict is on unless it is sent, and would make optional outputs required.
	Strict bool `json:"strict"`
}

// responsesFields returns a request for the Responses API that leaves nothing stored there.
func responsesFields(how manner, request Request, h history) fields {
	f := fields{
		"input":   encode(responsesInput(request, h)),
		"store":   encode(false),
		"include": encode([]openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent}),
	}
	var tools []responsesTool
	for _, tool := range request.Tools {
		tools = append(tools, responsesTool{Type: openai.ToolTypeFunction, Tool: tool})
	}
	if tools != nil {
		f["tools"] = encode(tools)
	}
	if temperature := request.Settings.Temperature; temperature != nil && !how.noTemperature {
		f["temperature"] = encode(*temperature)
	}
	if limit := request.Settings.MaxTokens; limit > 0 {
		const leastTaken = 16
		f["max_output_tokens"] = encode(max(limit, leastTaken))
	}
	if how.effort != "" {
		f["reasoning"] = encode(reasoning{how.effort})
	}
	return f
}

func responsesInput(request Request, h history) (input []json.RawMessage) {
	if h.system != "" {
		input = append(input, encode(item{Type: "message", Role: effect.System, Content: encode(h.system)}))
	}
	for _, past := range h.dialogue {
		for _, earlier := range past.echo.Thoughts {
			input = append(input, encode(earlier))
		}
		if past.Role == effect.ToolOutput {
			input = append(input, encode(item{Type: "function_call_output", CallID: past.CallID, Output: past.Content}))
		} else if past.Content != "" {
			input = append(input, encode(item{Type: "message", Role: past.Role, Content: itemContent(past.Message, request.Images), Phase: past.echo.Phase}))
		}
		for _, call := range past.Calls {
			input = append(input, encode(item{Type: "function_call", CallID: call.ID, Name: call.Name, Arguments: call.Arguments}))
		}
	}
	return input
}

func itemContent(message effect.Message, images map[string][]byte) json.RawMessage {
	if len(message.Images) == 0 {
		return encode(message.Content)
	}
	parts := []itemPart{{Type: "input_text", Text: message.Content}}
	for _, image := range message.Images {
		part := itemPart{Type: "input_text"}
		part.ImageURL, part.Text = attachment(image, images)
		if part.ImageURL != "" {
			part.Type = "input_image"
		}
		parts = append(parts, part)
	}
	return encode(parts)
}

type responseEvent struct {
	Type     openai.ResponseStreamEventType `json:"type"`
	Delta    json.RawMessage                `json:"delta"`
	Item     json.RawMessage                `json:"item"`
	Response struct {
		Model      string                  `json:"model"`
		Usage      *usageForm              `json:"usage"`
		Error      json.RawMessage         `json:"error"`
		Incomplete struct{ Reason string } `json:"incomplete_details"`
	} `json:"response"`
}

func (d *draft) addResponseEvent(data []byte) error {
	var event responseEvent
	if err := json.Unmarshal(data, &event); err != nil {
		return unreadable(err)
	}
	d.model = cmp.Or(event.Response.Model, d.model)
	d.count(event.Response.Usage)
	d.received += len(stringOf(event.Delta))
	switch event.Type {
	case openai.ResponseStreamEventOutputTextDelta:
		d.addText(stringOf(event.Delta))
	case openai.ResponseStreamEventRefusalDelta:
		d.refusal.WriteString(stringOf(event.Delta))
	case openai.ResponseStreamEventOutputItemDone:
		return d.addItem(event.Item)
	case openai.ResponseStreamEventCompleted:
		d.finish = "stop"
	case openai.ResponseStreamEventIncomplete:
		d.finish = cmp.Or(event.Response.Incomplete.Reason, finishedAtLimit)
	case openai.ResponseStreamEventFailed:
		return readComplaint(0, event.Response.Error)
	}
	return nil
}

// addItem takes a finished item. A message's text has already come in pieces.
func (d *draft) addItem(data json.RawMessage) error {
	var (
		done   item
		reason thought
	)
	if err := cmp.Or(json.Unmarshal(data, &done), json.Unmarshal(data, &reason)); err != nil {
		return unreadable(err)
	}
	switch {
	case done.Type == "message":
		d.echo.Phase = done.Phase
	case done.Type == "function_call":
		d.calls = append(d.calls, &partialCall{id: done.CallID, name: done.Name, arguments: []byte(done.Arguments)})
	case done.Type == "reasoning" && reason.Encrypted != "":
		// The summary must go back as a list, even an empty one.
		reason.Summary = append([]json.RawMessage{}, reason.Summary...)
		d.echo.Thoughts = append(d.echo.Thoughts, reason)
	}
	return nil
}
