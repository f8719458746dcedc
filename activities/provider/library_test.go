package provider_test

import (
	"encoding/json"
	"slices"
	"testing"

	openai "github.com/sashabaranov/go-openai"

	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// A release of go-openai that reads all of these could take the place of frameReader.
func TestWhichStreamsTheLibraryReadsByItself(t *testing.T) {
	var read []string
	for name, body := range oddStreams() {
		config := openai.DefaultConfig(key)
		config.BaseURL = newRig(t, plain("text/event-stream", body)).server.URL
		stream, err := openai.NewClientWithConfig(config).CreateChatCompletionStream(t.Context(), openai.ChatCompletionRequest{Model: "small"})
		if err != nil {
			t.Fatal(err)
		}
		var text string
		var finished bool
		for chunk, err := stream.Recv(); err == nil; chunk, err = stream.Recv() {
			for _, choice := range chunk.Choices {
				text += choice.Delta.Content
				finished = finished || choice.FinishReason != ""
			}
		}
		stream.Close()
		if text == "hi" && finished {
			read = append(read, name)
		}
	}
	slices.Sort(read)
	if want := []string{"cut after its end", "said again, whole"}; !slices.Equal(read, want) {
		t.Errorf("go-openai reads %q, want %q", read, want)
	}
}

func TestWhatTheLibraryWouldRefuseOrRoundIsSentAsGiven(t *testing.T) {
	r := newRig(t, sayInEitherAPI)
	for _, c := range []struct {
		name, model string
		temperature float64
		want        string
	}{
		{"gpt-5.1", `"gpt-5.1"`, 0.7, `{"max_completion_tokens":99,"temperature":0.7}`},
		{"ollama:o1lama", `"o1lama"`, 1, `{"max_tokens":99,"temperature":1}`},
		{"small", `"small"`, 0.123456789, `{"max_tokens":99,"temperature":0.123456789}`},
		{"azure:gpt-5.4", `"gpt-5.4"`, 0.123456789, `{"max_output_tokens":99,"temperature":0.123456789}`},
	} {
		r.mustAsk(provider.Request{Settings: api.Model{Name: c.name, Temperature: &c.temperature, MaxTokens: 99}})
		if model := string(r.sent()["model"]); model != c.model || r.parameters() != c.want {
			t.Errorf("%s: sent %s to %s, want %s", c.name, r.parameters(), model, c.want)
		}
	}
}

func TestAMemberOfAnotherTypeMattersOnlyInTheReply(t *testing.T) {
	const (
		hi        = `"choices":[{"index":"0","logprobs":[],"delta":{"content":"hi"},"finish_reason":"stop"}]`
		hiEvent   = `{"type":"response.output_text.delta","sequence_number":"1","delta":"hi"}`
		completed = `{"type":"response.completed","response":{"created_at":1.5,"model":"m"}}`
	)
	for _, c := range []struct {
		model  string
		frames []string
		isRead bool
	}{
		{"small", []string{`{"id":7,"created":1.5,` + hi + `,"model":"m"}`}, true},
		{"small", []string{`{"choices":[{"delta":{"tool_calls":{"function":{"name":"f"}}}}]}`, `{` + hi + `}`}, false},
		{"small", []string{`{"id":7,"created":1.5,"choices":[{"delta":{"tool_calls":{"function":{"name":"f"}}}}]}`, `{` + hi + `}`}, false},
		{"azure:gpt-6-sol", []string{hiEvent, completed}, true},
		{"azure:gpt-6-sol", []string{`{"type":"response.output_item.done","output_index":"0","item":{"type":"function_call","arguments":{}}}`, completed}, false},
		{"azure:gpt-6-sol", []string{`{"type":"response.output_item.done","item":{"type":"function_call","arguments":{}}}`, completed}, false},
	} {
		reply, err := newRig(t, modeltest.Frames(c.frames...)).ask(provider.Request{Settings: api.Model{Name: c.model}})
		if c.isRead && (err != nil || reply.Content != "hi" || reply.Model != "m") || !c.isRead && kindOf(err) != provider.Unavailable {
			t.Errorf("%s: got %+v, %v", c.frames, reply, err)
		}
	}
}

func TestImagesAndOptionsGoThroughBothAPIs(t *testing.T) {
	r := newRig(t, sayInEitherAPI)
	for _, c := range []struct{ model, member, want string }{
		{"small", "messages", `[{"role":"user","content":[{"type":"text","text":"See"},` +
			`{"type":"image_url","image_url":{"url":"data:image/png;base64,cG5n"}},{"type":"text","text":"<svg/>"}]}]`},
		{"azure:gpt-6-sol", "input", `[{"type":"message","role":"user","content":[{"type":"input_text","text":"See"},` +
			`{"type":"input_image","image_url":"data:image/png;base64,cG5n"},{"type":"input_text","text":"<svg/>"}]}]`},
	} {
		images := []effect.Image{{Mime: "image/png", Blob: "a"}, {Mime: "image/svg+xml", Blob: "b"}}
		r.mustAsk(provider.Request{
			Settings: api.Model{Name: c.model, Options: json.RawMessage(`{"seed":9007199254740993}`)},
			Messages: []effect.Message{{Role: effect.User, Content: "See", Images: images}},
			Images:   map[string][]byte{"a": []byte("png"), "b": []byte("<svg/>")},
		})
		if !sameJSON(t, string(r.sent()[c.member]), c.want) || r.parameters() != `{"seed":9007199254740993}` {
			t.Errorf("%s got %s", c.model, r.last().Body)
		}
	}
}
