package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

func TestProviders(t *testing.T) {
	w := newWorld(t)
	w.model.Use(func(r modeltest.Request) http.HandlerFunc {
		return modeltest.Finish(`"R":` + modeltest.Quote(r.URL.Path+" "+r.Header.Get("Authorization")))
	})
	anthropic := []string{"ANTHROPIC_API_KEY=second", "ANTHROPIC_BASE_URL=" + w.model.URL + "/anthropic"}
	const claude = "anthropic:claude-haiku-4-5"
	skill := w.skill(askOnce)

	w.dcctl("submit", skill, "--model", claude).exits(2, "ANTHROPIC_API_KEY")
	w.dcctl("submit", skill).prints("/chat/completions Bearer " + apiKey)
	w.with(anthropic...).with("OPENAI_API_KEY=", "OPENAI_BASE_URL=").dcctl("submit", skill, "--model", claude).exits(2, "for anthropic", "keys that this shell lacks")

	both := w.with(anthropic...).with("DCCTL_DUMP_DIR=dump")
	both.dcctl("submit", skill, "--model", claude).exits(0, "Restarting").prints("/anthropic/v1/chat/completions Bearer second")
	w.dcctl("submit", skill, "--model", claude).prints("/anthropic/v1/chat/completions Bearer second")
	w.dcctl("submit", skill, "--id", "dumped").exits(0)

	dumped, err := filepath.Glob(filepath.Join(strings.ReplaceAll(w.home, "?", `\?`), "dump", "*-dumped-*"))
	w.must(err)
	equal(w, "the files of one call", len(dumped), 2)
	for _, path := range dumped {
		text, err := os.ReadFile(path)
		w.must(err)
		equal(w, "the dump has the key", strings.Contains(string(text), apiKey), false)
	}

	w.model.Use(modeltest.Always(modeltest.Fail(400, "", "This model's maximum context length is 8000 tokens.")))
	w.dcctl("submit", w.skill(`agent_main :- catch(llm([_{content: "Hi"}], _), error(model_error(Kind, _), _), answer(Kind)).`)).prints("context_too_long")
}
