package e2e

import (
	"encoding/json"
	"strings"
	"syscall"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// WrongSecret has the form of a stack's secret, and opens none.
const WrongSecret = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

// Doctor requires an exit code, and for each given check a finding that starts with the first word given and holds the rest.
func (w *World) Doctor(code int, want map[string]string, args ...string) (printed string) {
	w.Helper()
	got := w.Dcctl(append([]string{"doctor", "--json"}, args...)...).Exits(code)
	var findings []struct{ Check, Verdict, Detail, Mend string }
	w.Must(json.Unmarshal([]byte(got.Stdout), &findings))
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
	for _, secret := range []string{APIKey, string(w.Stack().Secret)} {
		Equal(w, "a secret is printed", strings.Contains(got.Stdout+got.Stderr, secret), false)
	}
	return got.Stdout + got.Stderr
}

// Stack describes the world's stack, which must be running.
func (w *World) Stack() stack.Info {
	w.Helper()
	info, running := stack.FolderIn(w.Home).Running()
	if !running {
		w.Fatal("the local stack is not running")
	}
	return info
}

// Crash kills the world's own stack without warning, and starts it again.
func (w *World) Crash() {
	w.Helper()
	w.KillStack()
	w.Dcctl("up").Exits(0)
}

// KillStack kills the world's stack without warning, and waits until it is gone.
func (w *World) KillStack() {
	w.Helper()
	w.Must(syscall.Kill(w.Stack().PID, syscall.SIGKILL))
	w.Until("the stack to die", func() bool {
		_, running := stack.FolderIn(w.Home).Running()
		return !running
	})
}

// Client returns a Go client of the world's stack.
func (w *World) Client() *durableclause.Client {
	w.Helper()
	client, err := durableclause.Dial(w.Context(), w.Stack().ClientOptions(settings.Settings{Home: w.Home}))
	w.Must(err)
	w.Cleanup(client.Close)
	return client
}
