// Package modeltest is a scripted chat completions server on loopback, for tests and benchmarks.
package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	openai "github.com/sashabaranov/go-openai"
)

// Request is one call as the model sees it.
type Request struct {
	*http.Request
	Body     []byte
	Messages []openai.ChatCompletionMessage
	At       time.Time
	// Task is the last user message, and Results the tool results after it.
	Task    string
	Results []string
}

// Script decides the response to each request.
type Script func(Request) http.HandlerFunc

// Server records requests, and answers them by its script.
type Server struct {
	*httptest.Server

	mutex    sync.Mutex
	script   Script
	requests []Request
	// inFlight is the calls not yet answered or dropped, and peak the most there have been.
	inFlight, peak int
}

// Start starts a server. Close it when done.
func Start(script Script) *Server {
	s := &Server{script: script}
	s.Server = httptest.NewServer(s)
	return s
}

// Close ends the server without waiting for scripts that block until their client goes.
func (s *Server) Close() {
	s.CloseClientConnections()
	s.Server.Close()
}

// Use replaces the script, and forgets earlier requests.
func (s *Server) Use(script Script) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.script = script
	s.requests = nil
	s.peak = 0
}

// Peak returns the most calls that have been in flight at once.
func (s *Server) Peak() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.peak
}

// MostWithin returns the most requests that came in any span of this length.
func (s *Server) MostWithin(span time.Duration) (most int) {
	requests := s.Requests("")
	slices.SortFunc(requests, func(a, b Request) int { return a.At.Compare(b.At) })
	for first, last := 0, 0; last < len(requests); last++ {
		for requests[last].At.Sub(requests[first].At) >= span {
			first++
		}
		most = max(most, last-first+1)
	}
	return most
}

// Requests returns the requests so far whose Task contains this text.
func (s *Server) Requests(containing string) []Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return !strings.Contains(r.Task, containing) })
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var chat struct {
		Messages []openai.ChatCompletionMessage `json:"messages"`
	}
	body, err := io.ReadAll(r.Body)
	if err != nil || json.Unmarshal(body, &chat) != nil {
		http.Error(w, "not a chat completions request", http.StatusBadRequest)
		return
	}
	request := Request{Request: r, Body: body, Messages: chat.Messages, At: time.Now()}
	for _, message := range chat.Messages {
		switch message.Role {
		case openai.ChatMessageRoleUser:
			request.Task = message.Content
			request.Results = nil
		case openai.ChatMessageRoleTool:
			request.Results = append(request.Results, message.Content)
		}
	}
	s.mutex.Lock()
	s.requests = append(s.requests, request)
	s.inFlight++
	s.peak = max(s.peak, s.inFlight)
	script := s.script
	s.mutex.Unlock()
	defer func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.inFlight--
	}()
	script(request)(w, r)
}

// Always is a script with one response.
func Always(response http.HandlerFunc) Script {
	return func(Request) http.HandlerFunc { return response }
}

// InTurn is a script that gives these responses in order, and then the last again.
func InTurn(responses ...http.HandlerFunc) Script {
	var mutex sync.Mutex
	return func(Request) http.HandlerFunc {
		mutex.Lock()
		defer mutex.Unlock()
		next := responses[0]
		if len(responses) > 1 {
			responses = responses[1:]
		}
		return next
	}
}

// Frames streams these data frames as they are.
func Frames(frames ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, frame := range frames {
			fmt.Fprintf(w, "data: %s\n\n", frame)
		}
	}
}

// Delta returns the frame for one delta, given as JSON.
func Delta(delta string) string { return `{"choices":[{"index":0,"delta":` + delta + `}]}` }

// Ending returns the last frames of a reply that used 20 tokens and wrote 10.
func Ending(reason string) []string {
	return []string{
		`{"choices":[{"index":0,"delta":{},"finish_reason":"` + reason + `"}]}`,
		`{"choices":[],"usage":{"prompt_tokens":20,"completion_tokens":10,"total_tokens":30}}`,
		"[DONE]",
	}
}

// Say replies with text and then calls, given as pairs of a name and its arguments.
func Say(text string, calls ...string) http.HandlerFunc {
	frames := []string{Delta(`{"content":` + Quote(text) + `}`)}
	reason := "stop"
	for i := 0; i < len(calls); i += 2 {
		reason = "tool_calls"
		frames = append(frames, Delta(fmt.Sprintf(`{"tool_calls":[{"index":%d,"id":"call_%[1]d","type":"function","function":{"name":%q,"arguments":%s}}]}`,
			i/2, calls[i], Quote(calls[i+1]))))
	}
	return Frames(append(frames, Ending(reason)...)...)
}

// Finish calls finish with success and these outputs, given as members of a JSON object.
func Finish(outputs string) http.HandlerFunc {
	return Say("", "finish", `{"success":true,`+outputs+`}`)
}

// Fail responds with an error as OpenAI does. Headers are pairs of a name and a value.
func Fail(status int, code, message string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"error":{"message":%s,"type":"error","code":%q}}`, Quote(message), code)
	}
}

// Once gives a response when it gets a value from ready, unless the client goes away first.
func Once[T any](ready <-chan T, response http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-ready:
			response(w, r)
		case <-r.Context().Done():
		}
	}
}

// Hang answers nothing until the client goes away.
func Hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// Quote returns text as a JSON string.
func Quote(text string) string {
	data, _ := json.Marshal(text) // A string always encodes.
	return string(data)
}
