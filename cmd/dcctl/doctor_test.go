package main

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// doctor requires an exit code, and for each given check a finding that starts with the first word given and holds the rest.
func (w *world) doctor(code int, want map[string]string, args ...string) (printed string) {
	w.Helper()
	got := w.dcctl(append([]string{"doctor", "--json"}, args...)...).exits(code)
	var findings []struct{ Check, Verdict, Detail, Mend string }
	w.must(json.Unmarshal([]byte(got.stdout), &findings))
	found := map[string]string{}
	for _, f := range findings {
		found[f.Check] = f.Verdict + " " + f.Detail + "; " + f.Mend
		if f.Verdict == "FAIL" && f.Mend == "" {
			w.Errorf("%s does not say how to mend it", f.Check)
		}
	}
	for check, words := range want {
		if verdict, rest, _ := strings.Cut(words, " "); !strings.HasPrefix(found[check], verdict+" ") || !strings.Contains(found[check], rest) {
			w.Errorf("%s: got %q, want %q", check, found[check], words)
		}
	}
	for _, secret := range []string{apiKey, string(w.stack().Secret)} {
		equal(w, "a secret is printed", strings.Contains(got.stdout+got.stderr, secret), false)
	}
	return got.stdout + got.stderr
}

func TestDoctor(t *testing.T) {
	w := newWorld(t)
	ready := modeltest.Always(modeltest.Finish(`"Word":"ready"`))
	keyless := []string{"OPENAI_API_KEY=", "OPENAI_BASE_URL="}

	w.run("all is well", func(w *world) {
		w.model.Use(ready)
		w.doctor(0, map[string]string{"settings": "ok openai", "stack": "ok", "blob store": "ok", "nats": "ok", "temporal": "ok", "workers": "ok", "model": "ok this shell"})
		equal(w, "the calls", len(w.model.Requests("")), 1)
		equal(w, "the text has the sandbox", strings.Contains(w.dcctl("doctor").exits(0).stdout, "  sandbox  "), true)
		w.with(keyless...).doctor(0, map[string]string{"model": "ok on a worker"})
	})

	w.run("the model's faults are told apart, from here and on a worker", func(w *world) {
		for want, response := range map[string]http.HandlerFunc{
			"FAIL correct the provider's key": modeltest.Fail(401, "", "Incorrect API key: "+apiKey),
			"FAIL a model that can call":      modeltest.Say("ready"),
			"FAIL overloaded":                 modeltest.Fail(503, "", "overloaded", "Retry-After", "600"),
		} {
			w.model.Use(modeltest.Always(response))
			w.doctor(1, map[string]string{"model": want})
			w.with(keyless...).doctor(1, map[string]string{"model": want})
			equal(w, "the calls", len(w.model.Requests("")), 2)
		}
		w.doctor(1, map[string]string{"model": "FAIL ANTHROPIC_API_KEY"}, "--model", "anthropic:claude-haiku-4-5")
		w.with("DCCTL_MODEL=").doctor(1, map[string]string{"model": "FAIL DCCTL_MODEL"})
	})

	w.run("settings and servers", func(w *world) {
		w.model.Use(ready)
		w.with("OLLAMA_HOST=ftp://box").doctor(1, map[string]string{"settings": "FAIL OLLAMA_HOST"})
		w.with("DCCTL_TASK_QUEUE=other", "DCCTL_SANDBOX=off").doctor(1, map[string]string{
			"stack": "warn task queue dml", "workers": "FAIL none listens", "sandbox": "warn DCCTL_SANDBOX", "model": "ok",
		})
		// The scripted model is neither Temporal nor NATS.
		wrong := w.model.Listener.Addr().String()
		w.with("TEMPORAL_ADDRESS="+wrong, "NATS_URL=nats://"+apiKey+"x@"+wrong).doctor(1, map[string]string{
			"temporal": "FAIL TEMPORAL_ADDRESS", "nats": "FAIL NATS_URL", "workers": "skip", "model": "ok",
		})
		w.with("TEMPORAL_ADDRESS="+wrong, "DCCTL_BLOBS="+filepath.Join(w.dir, w.file("plain", ""))).doctor(1, map[string]string{
			"blob store": "FAIL DCCTL_BLOBS", "nats": "warn",
		})
	})
}
