package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	openai "github.com/sashabaranov/go-openai"
)

// agent makes one step of each model call. It reports no progress.
type agent struct{ client *openai.Client }

func newAgent(modelURL string) *agent {
	config := openai.DefaultConfig("")
	config.BaseURL = modelURL
	return &agent{client: openai.NewClientWithConfig(config)}
}

// run is the workflow. Each task sees the earlier ones and their results, and the last one's result is returned.
func (a *agent) run(ctx dbos.Context, tasks int) (result string, err error) {
	var messages []openai.ChatCompletionMessage
	for i := 1; i <= tasks; i++ {
		messages = append(messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleUser, Content: fmt.Sprintf("Item %d, in R.", i)})
		result, err = dbos.RunAsStep(ctx, func(ctx context.Context) (string, error) { return a.ask(ctx, messages) }, dbos.WithStepName("ask"))
		if err != nil {
			return "", err
		}
		messages = append(messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleAssistant, Content: result})
	}
	return result, nil
}

var finish = openai.Tool{Type: openai.ToolTypeFunction, Function: &openai.FunctionDefinition{
	Name: "finish", Parameters: json.RawMessage(`{"type":"object","properties":{"R":{"type":"string"}},"required":["R"]}`),
}}

// ask returns the R of the model's call of finish.
func (a *agent) ask(ctx context.Context, messages []openai.ChatCompletionMessage) (string, error) {
	stream, err := a.client.CreateChatCompletionStream(ctx, openai.ChatCompletionRequest{Model: "scripted", Messages: messages, Tools: []openai.Tool{finish}})
	if err != nil {
		return "", err
	}
	defer stream.Close()
	var arguments []byte
	for {
		frame, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			var outputs struct{ R string }
			err = json.Unmarshal(arguments, &outputs)
			return outputs.R, err
		} else if err != nil {
			return "", err
		}
		for _, choice := range frame.Choices {
			for _, call := range choice.Delta.ToolCalls {
				arguments = append(arguments, call.Function.Arguments...)
			}
		}
	}
}
