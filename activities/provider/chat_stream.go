package provider

import (
	"cmp"
	"encoding/json"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// chatChunk is one frame of a stream, or a whole reply from a server that does not stream.
// It and its parts are go-openai's types, with the members that those lack or type too narrowly.
type chatChunk struct {
	openai.ChatCompletionStreamResponse
	Choices []chatChoice   `json:"choices"`
	Usage   *reportedUsage `json:"usage"`
}

type chatChoice struct {
	openai.ChatCompletionStreamChoice
	Delta   *chatDelta      `json:"delta"`
	Message *chatDelta      `json:"message"`
	Error   json.RawMessage `json:"error"`
}

type chatDelta struct {
	openai.ChatCompletionStreamChoiceDelta
	// Content is a string or a list of parts.
	Content   json.RawMessage `json:"content"`
	ToolCalls []chatCall      `json:"tool_calls"`
	Reasoning json.RawMessage `json:"reasoning"`
	Details   []fields        `json:"reasoning_details"`
	Extra     json.RawMessage `json:"extra_content"`
}

type chatCall struct {
	openai.ToolCall
	// ID is a string or a number.
	ID       json.RawMessage `json:"id"`
	Function struct {
		openai.FunctionCall
		// Arguments is a piece of text, or from some servers the object itself.
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content"`
}

func (p *partialReply) addChatChunk(frame []byte) error {
	chunk, err := decodeFrame[chatChunk](frame)
	if err != nil {
		return err
	}
	p.model = cmp.Or(chunk.Model, p.model)
	p.count(chunk.Usage)
	// Only one choice is ever asked for, so all are parts of it, however they are numbered.
	for _, choice := range chunk.Choices {
		if isSet(choice.Error) {
			return readAPIError(0, choice.Error)
		}
		if choice.Delta != nil {
			p.addDelta(choice.Delta, false)
		} else if choice.Message != nil && p.isBlank() {
			p.addDelta(choice.Message, true)
		}
		// A last "stop" must not hide an earlier "length".
		reason := strings.ToLower(string(choice.FinishReason))
		if reason != "" && reason != "null" && (p.finish == "" || reason != "stop") {
			p.finish = reason
		}
	}
	return nil
}

func (p *partialReply) addDelta(delta *chatDelta, whole bool) {
	text := textOf(delta.Content)
	reasoning := textOf(delta.Reasoning)
	p.addText(text)
	p.refusal.WriteString(delta.Refusal)
	p.reasoningContent.WriteString(delta.ReasoningContent)
	p.reasoning.WriteString(reasoning)
	detailed := 0
	for _, members := range delta.Details {
		if members != nil {
			p.details = addDetail(p.details, members)
			detailed += len(members["text"]) + len(members["summary"])
		}
	}
	// The forms of reasoning may be copies of each other.
	p.received += len(text) + len(delta.Refusal) + cmp.Or(len(delta.ReasoningContent), len(reasoning), detailed)
	if isSet(delta.Extra) {
		p.echo.Extra = delta.Extra
	}
	for at, call := range delta.ToolCalls {
		piece := partialCall{
			index:     orZero(call.Index),
			id:        stringOf(call.ID),
			name:      call.Function.Name,
			arguments: []byte(stringOf(call.Function.Arguments)),
		}
		if isSet(call.Extra) {
			piece.extra = call.Extra
		}
		if whole {
			piece.index = at
		}
		p.received += len(piece.name) + len(piece.arguments)
		p.calls = addToCalls(p.calls, piece)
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
