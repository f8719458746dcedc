package terminal

import (
	"net/http"
	"sync"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// models are what the command model can choose from.
var models = map[string]func() modeltest.Script{
	"thinks-then-hangs": func() modeltest.Script {
		return modeltest.InTurn(modeltest.Say("Thinking aloud.", "finish", `{"A":"a"}`), modeltest.Hang)
	},
	"says-control-characters": func() modeltest.Script {
		const text = "\x1b]0;owned\a\u009b"
		return modeltest.Always(modeltest.Say(text, "finish", `{"R":`+modeltest.Quote(text)+`}`))
	},
	"streams-two-at-once": streamsTwoAtOnce,
}

// streamsTwoAtOnce says "about SUBJECT" to two requests, and begins both replies before it ends either.
func streamsTwoAtOnce() modeltest.Script {
	var bothBegun sync.WaitGroup
	bothBegun.Add(2)
	return func(r modeltest.Request) http.HandlerFunc {
		return func(out http.ResponseWriter, request *http.Request) {
			modeltest.Frames(modeltest.Delta(`{"content":"about "}`))(out, request)
			out.(http.Flusher).Flush()
			bothBegun.Done()
			bothBegun.Wait()
			modeltest.Say(e2e.Subject(r), "finish", `{"success":true,"R":"r"}`)(out, request)
		}
	}
}
