package provider_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// longPrompt is of 1,000 tokens, and the estimate adds 2.
var longPrompt = provider.Request{Messages: []effect.Message{{Role: effect.User, Content: strings.Repeat("four", 1000)}}}

func TestWhatAFailedCallMayCost(t *testing.T) {
	words := modeltest.Delta(`{"content":"` + strings.Repeat("four", 500) + `"}`)
	for name, c := range map[string]struct {
		response      http.HandlerFunc
		input, output int64
	}{
		"a filtered reply":     {modeltest.Frames(append([]string{words}, modeltest.Ending("content_filter")...)...), 20, 10},
		"a refusal":            {modeltest.Frames(append([]string{modeltest.Delta(`{"refusal":"no"}`)}, modeltest.Ending("stop")...)...), 20, 10},
		"a filtered prompt":    {modeltest.Fail(400, "content_filter", "no"), 1002, 1},
		"a stream that breaks": {modeltest.Frames(words), 1002, 500},
		"one with early usage": {modeltest.Frames(`{"choices":[],"usage":{"prompt_tokens":20,"completion_tokens":1}}`, words), 20, 500},
		"an error after text":  {modeltest.Frames(words, `{"error":{"message":"overloaded"}}`), 1002, 500},
		"a dropped connection": {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, 1002, 1},
		"an error before text": {response: modeltest.Frames(`{"error":{"message":"overloaded"}}`)},
		"a limit":              {response: modeltest.Fail(429, "", "slow down")},
		"an outage":            {response: modeltest.Fail(503, "", "away")},
		"a bad key":            {response: modeltest.Fail(401, "", "bad key")},
		"a web page":           {response: func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }},
	} {
		_, err := newRig(t, c.response).ask(longPrompt)
		want := effect.Usage{InputTokens: c.input, OutputTokens: c.output, TotalTokens: c.input + c.output}
		if got := provider.Billed(err); err == nil || got != want {
			t.Errorf("%s: got %+v with %v, want %+v", name, got, err, want)
		}
	}
}

func TestARequestThatIsNeverSentCostsNothing(t *testing.T) {
	r := newRig(t, modeltest.Hang)
	r.server.Close()
	if _, err := r.ask(longPrompt); err == nil || provider.Billed(err).TotalTokens != 0 {
		t.Errorf("got %+v with %v", provider.Billed(err), err)
	}
}

func TestACallThatIsCutOffCostsWhatItHasWritten(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
		modeltest.Frames(modeltest.Delta(`{"content":"fourfour"}`))(w, request)
		w.(http.Flusher).Flush()
		modeltest.Hang(w, request)
	})
	ctx, cancel := context.WithCancel(t.Context())
	request := longPrompt
	request.Settings.Name = "small"
	_, err := r.client.Complete(ctx, request, func(string) { cancel() })
	if got := provider.Billed(err); !errors.Is(err, context.Canceled) || got.TotalTokens != 1004 {
		t.Errorf("got %+v with %v", got, err)
	}
}

func TestAStreamThatNeverEndsIsCut(t *testing.T) {
	piece := strings.Repeat("four", 1000)
	data := func(frame string) string { return "data: " + frame + "\n\n" }
	text := data(modeltest.Delta(`{"content":"` + piece + `"}`))
	for name, c := range map[string]struct {
		repeated string
		request  provider.Request
		tokens   int64
		says     string
	}{
		"text":      {repeated: text, tokens: 5_000_000, says: "more than any model writes"},
		"reasoning": {data(modeltest.Delta(`{"reasoning_content":"` + piece + `"}`)), provider.Request{Affordable: 50_000}, 50_000, "budget"},
		"arguments": {data(modeltest.Delta(`{"tool_calls":[{"function":{"name":"f","arguments":"` + piece + `"}}]}`)), provider.Request{Affordable: 50_000}, 50_000, "budget"},
		"responses": {data(`{"type":"response.function_call_arguments.delta","delta":"` + piece + `"}`), provider.Request{Settings: api.Model{Name: "azure:gpt-6-luna"}, Affordable: 50_000}, 50_000, "budget"},
		"a limit":   {text, provider.Request{Settings: api.Model{MaxTokens: 1000}}, 4000 + 1<<16, "limit on output"},
		"comments":  {repeated: strings.Repeat(": wait\n", 1000), says: "added nothing"},
	} {
		r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
			for request.Context().Err() == nil {
				fmt.Fprint(w, c.repeated)
			}
		})
		_, err := r.ask(c.request)
		failure, _ := errors.AsType[*provider.Failure](err)
		if failure == nil || failure.Kind != provider.ReplyTooLong || failure.Transient() || !strings.Contains(failure.Message, c.says) {
			t.Errorf("%s: got %v", name, err)
		}
		if got := provider.Billed(err).OutputTokens; got < c.tokens || got > c.tokens+5000 {
			t.Errorf("%s: it was cut at %d tokens, want about %d", name, got, c.tokens)
		}
	}
}
