// Package console serves the pages on which people review runs and batches, and settle requests.
package console

import (
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/durableclause/durableclause"
)

// Options are what a console needs.
type Options struct {
	Client *durableclause.Client
	// Prefix is the path under which it is served, such as /console, or empty at a host's root.
	Prefix string
	// Guard admits only those who have signed in, and gives their requests a Visitor. Assets and shared links do not pass it.
	Guard func(http.Handler) http.Handler
	// TemporalUI is the address of the namespace in the Temporal UI, or empty.
	TemporalUI string
	Log        *slog.Logger
}

// Visitor is someone whom a guard has admitted.
type Visitor struct {
	// Name is recorded with what the visitor settles.
	Name string
	// SignOut is the path to which a form posts to sign out, or empty.
	SignOut string
}

type visitorKey struct{}

// WithVisitor is how a guard says whom it has admitted.
func WithVisitor(ctx context.Context, visitor Visitor) context.Context {
	return context.WithValue(ctx, visitorKey{}, visitor)
}

// New returns the handler of all paths under the prefix.
func New(options Options) http.Handler {
	return options.Guard(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visitor, _ := r.Context().Value(visitorKey{}).(Visitor)
		w.Header().Set("Content-Type", "text/plain")
		_, _ = w.Write([]byte(visitor.Name + " " + strings.TrimPrefix(r.URL.Path, options.Prefix)))
	}))
}
