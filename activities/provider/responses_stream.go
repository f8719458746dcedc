package provider

import (
	"cmp"
	"encoding/json"

	openai "github.com/sashabaranov/go-openai"
)

// libraryEvent is go-openai's event without its UnmarshalJSON, which would keep the members beside it from being read.
type libraryEvent openai.ResponseStreamEvent

// responseEvent is one frame of the Responses API: go-openai's types, with the members that those lack or type too narrowly.
type responseEvent struct {
	libraryEvent
	// Delta is not text in every kind of event.
	Delta    json.RawMessage `json:"delta"`
	Item     outputItem      `json:"item"`
	Response struct {
		openai.CreateResponseResponse
		Usage *reportedUsage  `json:"usage"`
		Error json.RawMessage `json:"error"`
	} `json:"response"`
}

type outputItem struct {
	openai.ResponseOutputItem
	Phase     string `json:"phase"`
	Encrypted string `json:"encrypted_content"`
	// Summary goes back as it came.
	Summary []json.RawMessage `json:"summary"`
}

func (p *partialReply) addResponseEvent(frame []byte) error {
	event, err := decodeFrame[responseEvent](frame)
	if err != nil {
		return err
	}
	p.model = cmp.Or(event.Response.Model, p.model)
	p.count(event.Response.Usage)
	delta := stringOf(event.Delta)
	p.received += len(delta)
	// The API has many more kinds of event, which add nothing to a reply.
	switch event.Type {
	case openai.ResponseStreamEventOutputTextDelta:
		p.addText(delta)
	case openai.ResponseStreamEventRefusalDelta:
		p.refusal.WriteString(delta)
	case openai.ResponseStreamEventOutputItemDone:
		p.addItem(event.Item)
	case openai.ResponseStreamEventCompleted:
		p.finish = "stop"
	case openai.ResponseStreamEventIncomplete:
		p.finish = cmp.Or(orZero(event.Response.IncompleteDetails).Reason, finishedAtLimit)
	case openai.ResponseStreamEventFailed:
		return readAPIError(0, event.Response.Error)
	}
	return nil
}

// addItem takes a finished item. A message's text has already come in pieces.
func (p *partialReply) addItem(item outputItem) {
	switch {
	case item.Type == "message":
		p.echo.Phase = item.Phase
	case item.Type == "function_call":
		p.calls = append(p.calls, &partialCall{id: item.CallID, name: item.Name, arguments: []byte(item.Arguments)})
	case item.Type == "reasoning" && item.Encrypted != "":
		// The summary must go back as a list, even an empty one.
		summary := append([]json.RawMessage{}, item.Summary...)
		p.echo.ReasoningItems = append(p.echo.ReasoningItems, reasoningItem{Type: item.Type, Summary: summary, Encrypted: item.Encrypted})
	}
}
