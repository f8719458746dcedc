package provider_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

func kindOf(err error) provider.Kind {
	if failure, ok := errors.AsType[*provider.Failure](err); ok {
		return failure.Kind
	}
	return ""
}

// oddStreams returns responses that all say "hi".
func oddStreams() map[string]string {
	const (
		hi   = `{"choices":[{"delta":{"content":"hi"}}]}`
		stop = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`
	)
	return map[string]string{
		"keep-alives":         strings.Repeat(": wait\n\n", 1000) + "data:\n\ndata: ping\n\ndata: " + hi + "\n\nevent: ping\ndata: {}\n\ndata: " + stop + "\n\n",
		"no last newline":     "data: " + hi + "\n\ndata: " + stop,
		"no blank lines":      "\ufeffdata:" + hi + "\r\ndata:" + stop + "\r\ndata:[DONE]\r\n",
		"spread over lines":   "data: {\"choices\":\ndata: [{\"delta\":{\"content\":\"hi\"}}]}\n\ndata: " + stop + "\n\n",
		"a null error":        `data: {"error":null,"choices":[{"index":3,"delta":{"content":"hi"},"finish_reason":"STOP"}]}` + "\n\n",
		"content in parts":    `data: {"choices":[{"delta":{"content":[{"type":"thinking"},{"type":"text","text":"hi"}]},"finish_reason":"stop"}]}` + "\n\n",
		"cut after its end":   "data: " + hi + "\n\ndata: " + stop + "\n\ndata: {\"usa",
		"said again, whole":   "data: " + hi + "\n\n" + `data: {"choices":[{"message":{"content":"hi"},"finish_reason":"stop"}]}` + "\n\n",
		"not streamed at all": "{\n \"choices\": [{\"message\": {\"content\": \"hi\"},\n \"finish_reason\": \"stop\"}]\n}\n",
	}
}

func TestStreamsOfEveryShapeAreRead(t *testing.T) {
	for name, body := range oddStreams() {
		if reply, _, err := complete(t, plain("text/event-stream", body), provider.Request{}); err != nil || reply.Content != "hi" {
			t.Errorf("%s: got %+v, %v", name, reply, err)
		}
	}
}

func TestCallsAreToldApartHoweverTheyAreNumbered(t *testing.T) {
	// A piece is index|id|name|arguments, and any may be missing.
	for name, c := range map[string]struct{ pieces, reason, want string }{
		"no index or id":       {`||f|{"a":1} ||f|{"a":2} ||g|{}`, "stop", `f{"a":1} f{"a":2} g{}`},
		"one id for all":       {`0|x|f| 1|x|f| 0|||{"a":1} 1|||{"a":2}`, "stop", `f{"a":1} f{"a":2}`},
		"an id for each piece": {`0|x|f|{"a" 0|y||:1}`, "stop", `f{"a":1}`},
		"an index for each":    {`1|x|f|{"a" 2|||:1 3|x||}`, "stop", `f{"a":1}`},
		"the name each time":   {`0|x|f|{"a": 0|x|f|{} 0|x|f|}`, "stop", `f{"a":{}}`},
		"said again":           {`0|x|f|{"a": 0|||1} 0|x|f|{"a":1}`, "stop", `f{"a":1}`},
		"a placeholder":        {`0|x|f|{} 0|||{"a":1}`, "stop", `f{"a":1}`},
		"the same call twice":  {`0|x|f|{} 0|y|f|{}`, "stop", `f{} f{}`},
		"padding":              {`0||| 5|x|f|{} 6|y||`, "stop", `f{}`},
		"cut before arguments": {`0|x|f|{} 1|y|g|`, "length", `f{} g{`},
		"cut and closed":       {`0|x|f|{"a":{"b":"ha"}}`, "length", `f{"a":{"b":"ha"`},
		"malformed":            {`0|x|f|{}`, "function_call_filter: MALFORMED_FUNCTION_CALL", ``},
	} {
		var deltas, got []string
		for piece := range strings.FieldsSeq(c.pieces) {
			part := strings.Split(piece, "|")
			deltas = append(deltas, `{"tool_calls":[{"index":`+cmp.Or(part[0], "null")+`,"id":"`+part[1]+`","function":{"name":"`+part[2]+`","arguments":`+modeltest.Quote(part[3])+`}}]}`)
		}
		ids := map[string]bool{"": true}
		for _, call := range newRig(t, ending(c.reason, deltas...)).mustAsk(provider.Request{}).Calls {
			got = append(got, call.Name+call.Arguments)
			ids[call.ID] = true
		}
		if strings.Join(got, " ") != c.want || len(ids) != len(got)+1 {
			t.Errorf("%s: got %s with the ids %v, want %s", name, got, ids, c.want)
		}
	}
}

func TestArgumentsMayComeAsAnObject(t *testing.T) {
	reply := newRig(t, ending("stop", `{"tool_calls":[{"id":7,"function":{"name":"f","arguments":{"a":1}}}]}`)).mustAsk(provider.Request{})
	if len(reply.Calls) != 1 || reply.Calls[0] != (effect.Call{ID: "7", Name: "f", Arguments: `{"a":1}`}) {
		t.Errorf("got %+v", reply.Calls)
	}
}

func TestRunningOutBeforeAnyOutputIsACutOff(t *testing.T) {
	response := modeltest.Fail(400, "", "Could not finish the message because max_tokens or model output limit was reached.")
	if reply := newRig(t, response).mustAsk(provider.Request{}); !reply.CutOff {
		t.Errorf("got %+v", reply)
	}
}

func TestUsageIsCountedOrEstimated(t *testing.T) {
	for usage, want := range map[string][5]int64{
		`{"prompt_tokens":20,"completion_tokens":10,"prompt_tokens_details":{"cached_tokens":8},"completion_tokens_details":{"reasoning_tokens":6}}`: {20, 10, 30, 8, 6},
		`{"prompt_tokens":20,"completion_tokens":10,"total_tokens":30,"prompt_cache_hit_tokens":16,"prompt_tokens_details":null}`:                    {20, 10, 30, 16, 0},
		`{"prompt_tokens":20,"completion_tokens":10,"total_tokens":100}`:                                                                             {20, 80, 100, 0, 70},
		`{"total_tokens":50}`:                          {47, 3, 50, 0, 0},
		`{"prompt_tokens":-5,"completion_tokens":-10}`: {102, 3, 105, 0, 0},
		`null`: {102, 3, 105, 0, 0},
	} {
		response := modeltest.Frames(`{"choices":[{"delta":{"content":"12345678"},"finish_reason":"stop"}],"usage":`+usage+`}`, `{"usage":{"total_tokens":0}}`)
		u := newRig(t, response).mustAsk(provider.Request{Messages: []effect.Message{{Role: effect.User, Content: strings.Repeat("x", 400)}}}).Usage
		if got := [5]int64{u.InputTokens, u.OutputTokens, u.TotalTokens, u.CacheReadTokens, u.ReasoningTokens}; got != want {
			t.Errorf("%s: got %v, want %v", usage, got, want)
		}
	}
}

func TestAContextThatIsTooLongIsRecognised(t *testing.T) {
	bad := func(message string) http.HandlerFunc { return modeltest.Fail(400, "", message) }
	const tooLong = provider.ContextTooLong
	for name, c := range map[string]struct {
		response http.HandlerFunc
		limit    int
		kind     provider.Kind
		window   int64
	}{
		"OpenAI":          {bad("This model's maximum context length is 128000 tokens. However, your messages resulted in 130000 tokens."), 0, tooLong, 128000},
		"OpenAI, newer":   {bad("Input tokens exceed the configured limit of 272,000 tokens. Your messages resulted in 300,000 tokens."), 0, tooLong, 272000},
		"only a code":     {modeltest.Fail(400, "context_length_exceeded", "No."), 0, tooLong, 0},
		"Anthropic":       {bad("prompt is too long: 213462 tokens > 200000 maximum"), 0, tooLong, 200000},
		"Anthropic, both": {bad("input length and `max_tokens` exceed context limit: 198000 + 8192 > 200000"), 8192, tooLong, 200000},
		"Google": {failWith(400, `[{"error":{"code":400,"message":"The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)."}}]`),
			0, tooLong, 1048575},
		"OpenRouter": {bad("This endpoint's maximum context length is 65536 tokens. However, you requested about 70000 tokens."), 0, tooLong, 65536},
		"behind OpenRouter": {modeltest.Frames(`{"error":{"code":400,"message":"Provider returned error","metadata":{"raw":` +
			modeltest.Quote(`{"error":{"message":"prompt is too long: 213462 tokens > 200000 maximum"}}`) + `}}}`), 0, tooLong, 200000},
		"DeepSeek": {bad("This model's maximum context length is 131072 tokens. However, you requested 140000 tokens (131808 in the messages, 8192 in the completion)."),
			8192, tooLong, 131072},
		"vLLM": {failWith(400, `{"object":"error","message":"The decoder prompt (length 5000) is longer than the maximum model length of 4096.","code":400}`), 0, tooLong, 4096},
		"llama.cpp": {failWith(400, `{"error":{"code":400,"message":"the request exceeds the available context size","type":"exceed_context_size_error","n_ctx":512}}`),
			0, tooLong, 512},
		"Ollama": {failWith(400, `{"error":"prompt too long; exceeded max context length by 1234 tokens"}`), 0, tooLong, 0},
		"413":    {failWith(413, "<html>Request Entity Too Large</html>"), 0, tooLong, 0},

		"a token rate":      {modeltest.Fail(429, "", "Rate limit reached on tokens per min (TPM). Reduce the length of the messages."), 0, provider.RateLimited, 0},
		"over a minute's":   {modeltest.Fail(413, "rate_limit_exceeded", "Request too large on tokens per minute (TPM): Limit 6000, Requested 9000"), 0, provider.BadRequest, 0},
		"too large a limit": {bad("max_tokens is too large: 99999. This model supports at most 16384 completion tokens."), 99999, provider.BadRequest, 0},
		"a limit that fills the window": {bad("This model's maximum context length is 6048 tokens. However, you requested 6616 tokens (568 in the messages, 6048 in the completion)."),
			6048, provider.BadRequest, 0},
	} {
		_, _, err := complete(t, c.response, provider.Request{Settings: api.Model{MaxTokens: c.limit}})
		if failure, ok := errors.AsType[*provider.Failure](err); !ok || failure.Kind != c.kind || failure.Window != c.window || c.kind == tooLong && failure.Transient() {
			t.Errorf("%s: got %#v, want %s with a window of %d", name, err, c.kind, c.window)
		}
	}
}

// FuzzResponse requires that any response ends as a failure, or as a reply that can be stored and sent back.
func FuzzResponse(f *testing.F) {
	f.Add(false, `data: {"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","text":"a"}],"tool_calls":[{"index":0,"id":"a:b",`+
		`"extra_content":{},"function":{"name":"f","arguments":"{}"}}]},"finish_reason":"length"}],"usage":{"total_tokens":3}}`+"\n\ndata: [DONE]\n")
	f.Add(false, ": wait\n\n"+`[{"error":{"code":400,"message":"maximum context length is 1,000","metadata":{"raw":"{}"},"details":[{"retryDelay":"1s"}]}}]`)
	f.Add(true, `data: {"type":"response.output_item.done","item":{"type":"reasoning","encrypted_content":"x"}}`+"\n"+`data: {"type":"response.completed"}`)
	server := modeltest.Start(nil)
	f.Cleanup(server.Close)
	f.Fuzz(func(t *testing.T, responses bool, body string) {
		server.Use(modeltest.Always(plain("text/event-stream", body)))
		r := rig{t, server, &provider.Client{}}
		r.client.Accounts = map[provider.Name]provider.Account{provider.Azure: {Key: key, BaseURL: server.URL}}
		model := map[bool]string{false: "small", true: "gpt-6-sol"}[responses]
		reply, err := r.ask(provider.Request{Settings: api.Model{Name: model}})
		if err != nil {
			if kindOf(err) == "" {
				t.Fatalf("got %#v", err)
			}
			return
		}
		if _, err := json.Marshal(reply); err != nil || reply.Usage.InputTokens <= 0 || reply.Usage.OutputTokens <= 0 {
			t.Fatalf("got %+v, %v", reply, err)
		}
		if last := len(reply.Calls) - 1; reply.CutOff && last >= 0 && json.Unmarshal([]byte(reply.Calls[last].Arguments), new(*struct{})) == nil &&
			strings.Contains(reply.Calls[last].Arguments, "{") {
			t.Fatalf("a call that was cut off can be run: %+v", reply.Calls[last])
		}
		r.mustAsk(nextTurn(model, reply))
	})
}
