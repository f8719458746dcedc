// Package peer is the agent that a team would write by hand on Temporal, for the benchmarks to compare with:
// one activity for each model call, to which the workflow passes its messages. It reports no progress.
package peer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	openai "github.com/sashabaranov/go-openai"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

const (
	// TaskQueue is the peer's own.
	TaskQueue = "peer"
	// GoOnSignal ends a Job that Waits.
	GoOnSignal = "go-on"
	// WaitingQuery says whether it has come to that.
	WaitingQuery = "waiting"
)

// Job is a number of typed tasks.
type Job struct {
	Tasks int
	// Remembers says that each task sees the earlier ones and their results.
	Remembers bool
	Waits     bool
}

// Start starts a worker with the pollers that ours has.
func Start(temporal client.Client, modelURL string) (worker.Worker, error) {
	config := openai.DefaultConfig("")
	config.BaseURL = modelURL
	w := worker.New(temporal, TaskQueue, worker.Options{MaxConcurrentWorkflowTaskPollers: 8, MaxConcurrentActivityTaskPollers: 4})
	w.RegisterWorkflow(Agent)
	w.RegisterWorkflow(Parent)
	w.RegisterWorkflow(ReadParts)
	w.RegisterActivity(&model{client: openai.NewClientWithConfig(config)})
	return w, w.Start()
}

// Agent is the workflow. It returns the last task's result.
func Agent(ctx workflow.Context, job Job) (result string, err error) {
	isWaiting := false
	if err := workflow.SetQueryHandler(ctx, WaitingQuery, func() (bool, error) { return isWaiting, nil }); err != nil {
		return "", err
	}
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: time.Hour})
	var messages []openai.ChatCompletionMessage
	for i := 1; i <= job.Tasks; i++ {
		if !job.Remembers {
			messages = nil
		}
		messages = append(messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleUser, Content: fmt.Sprintf("Item %d, in R.", i)})
		if err := workflow.ExecuteActivity(ctx, "Ask", messages).Get(ctx, &result); err != nil {
			return "", err
		}
		messages = append(messages, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleAssistant, Content: result})
	}
	isWaiting = job.Waits
	if isWaiting {
		workflow.GetSignalChannel(ctx, GoOnSignal).Receive(ctx, nil)
	}
	return result, nil
}

type model struct{ client *openai.Client }

var finish = openai.Tool{Type: openai.ToolTypeFunction, Function: &openai.FunctionDefinition{
	Name: "finish", Parameters: json.RawMessage(`{"type":"object","properties":{"R":{"type":"string"}},"required":["R"]}`),
}}

// Ask returns the R of the model's call of finish.
func (m *model) Ask(ctx context.Context, messages []openai.ChatCompletionMessage) (string, error) {
	stream, err := m.client.CreateChatCompletionStream(ctx, openai.ChatCompletionRequest{Model: "scripted", Messages: messages, Tools: []openai.Tool{finish}})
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
