package servers

import (
	"context"
	"log/slog"
	"net/http"
	"os"

	"go.temporal.io/sdk/client"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/console"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/internal/stack/uiguard"
)

// openConsole returns the console for the UI's port. Whoever has the secret is the user that the stack runs as.
func openConsole(ctx context.Context, entry stack.Entry, s settings.Settings) (_ http.Handler, closeClient func(), err error) {
	own, err := durableclause.Dial(ctx, entry.ClientOptions(s))
	if err != nil {
		return nil, nil, err
	}
	visitor := console.Visitor{Name: stack.UserName()}
	guard := func(next http.Handler) http.Handler {
		return uiguard.New(entry.Secret, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			next.ServeHTTP(w, r.WithContext(console.WithVisitor(r.Context(), visitor)))
		}))
	}
	return console.New(console.Options{
		Client:     own,
		Prefix:     stack.ConsolePath,
		Guard:      guard,
		TemporalUI: entry.UI + "/namespaces/" + client.DefaultNamespace,
		IsPaused:   stack.FolderIn(s.Home).IsPaused,
		Log:        slog.New(slog.NewTextHandler(os.Stderr, nil)),
	}), own.Close, nil
}
