package provider

import (
	"cmp"
	"encoding/json"
	"strings"
)

// chatFrame is one frame of a stream, or a whole reply from a server that does not stream.
type chatFrame struct {
	Model   string     `json:"model"`
	Usage   *usageForm `json:"usage"`
	Choices []struct {
		Delta   *chatDelta      `json:"delta"`
		Message *chatDelta      `json:"message"`
		Finish  string          `json:"finish_reason"`
		Error   json.RawMessage `json:"error"`
	} `json:"choices"`
}

type chatDelta struct {
	// Content is a string or a list of parts.
	Content          json.RawMessage `json:"content"`
	Refusal          string          `json:"refusal"`
	ReasoningContent string          `json:"reasoning_content"`
	Reasoning        json.RawMessage `json:"reasoning"`
	Details          []fields        `json:"reasoning_details"`
	Extra            json.RawMessage `json:"extra_content"`
	Calls            []struct {
		Index    int             `json:"index"`
		ID       json.RawMessage `json:"id"`
		Extra    json.RawMessage `json:"extra_content"`
		Function struct {
			Name string `json:"name"`
			// Arguments is a piece of text, or from some servers the object itself.
			Arguments json.RawMessage `json:"arguments"`
		} `json:"function"`
	} `json:"tool_calls"`
}

func (d *draft) addChatFrame(data []byte) error {
	var frame chatFrame
	if err := json.Unmarshal(data, &frame); err != nil {
		return unreadable(err)
	}
	d.model = cmp.Or(frame.Model, d.model)
	d.count(frame.Usage)
	// Only one choice is ever asked for, so all are parts of it, however they are numbered.
	for _, choice := range frame.Choices {
		if isGiven(choice.Error) {
			return readComplaint(0, choice.Error)
		}
		if choice.Delta != nil {
			d.addDelta(choice.Delta, false)
		} else if choice.Message != nil && d.isBlank() {
			d.addDelta(choice.Message, true)
		}
		// A last "stop" must not hide an earlier "length".
		if reason := strings.ToLower(choice.Finish); reason != "" && reason != "null" && (d.finish == "" || reason != "stop") {
			d.finish = reason
		}
	}
	return nil
}

func (d *draft) addDelta(delta *chatDelta, whole bool) {
	text := textOf(delta.Content)
	reasoning := textOf(delta.Reasoning)
	d.addText(text)
	d.refusal.WriteString(delta.Refusal)
	d.reasoningContent.WriteString(delta.ReasoningContent)
	d.reasoning.WriteString(reasoning)
	detailed := 0
	for _, members := range delta.Details {
		if members != nil {
			d.details = addDetail(d.details, members)
			detailed += len(members["text"]) + len(members["summary"])
		}
	}
	// The forms of reasoning may be copies of each other.
	d.received += len(text) + len(delta.Refusal) + cmp.Or(len(delta.ReasoningContent), len(reasoning), detailed)
	if isGiven(delta.Extra) {
		d.echo.Extra = delta.Extra
	}
	for at, call := range delta.Calls {
		piece := partialCall{index: call.Index, id: stringOf(call.ID), name: call.Function.Name, arguments: []byte(stringOf(call.Function.Arguments))}
		if isGiven(call.Extra) {
			piece.extra = call.Extra
		}
		if whole {
			piece.index = at
		}
		d.received += len(piece.name) + len(piece.arguments)
		d.calls = addToCalls(d.calls, piece)
	}
}

// textOf returns a string, or the text parts of a list.
func textOf(content json.RawMessage) string {
	var (
		text  string
		parts []struct{ Type, Text string }
	)
	if len(content) > 0 && json.Unmarshal(content, &text) != nil && json.Unmarshal(content, &parts) == nil {
		for _, part := range parts {
			if part.Type == "text" {
				text += part.Text
			}
		}
	}
	return text
}

func isGiven(value json.RawMessage) bool {
	switch string(value) {
	case "", "null", "false", `""`, "{}":
		return false
	}
	return true
}
