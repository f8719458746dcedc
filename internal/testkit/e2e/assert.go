package e2e

import (
	"strings"
	"time"
)

// Must ends the test on an error.
func (w *World) Must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// Equal fails the test, but lets it go on, if two values differ.
func Equal[T comparable](w *World, what string, got, want T) {
	w.Helper()
	if got != want {
		w.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// RequireMentions requires a text to contain each part.
func (w *World) RequireMentions(what, text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%s lacks %q: %.3000s", what, part, text)
		}
	}
}

// Until polls a condition, and ends the test if it does not hold within the Timeout.
func (w *World) Until(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(Timeout); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatal("gave up waiting for " + what)
		}
	}
}
