// Package signin guards a cluster's console with OpenID Connect. It stores nothing: a session is a signed cookie.
package signin

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/durableclause/durableclause/internal/console"
	"github.com/durableclause/durableclause/internal/identity"
)

// The guard's own paths, under the console's prefix.
const (
	callbackPath  = "/auth/callback"
	signInPath    = "/auth/sign-in"
	signOutPath   = "/auth/sign-out"
	signedOutPath = "/auth/signed-out"
)

const sessionCookie = "dcctl_session"

// Guard admits those who have signed in, and sends the others to the provider.
type Guard struct {
	settings Settings
	// origin and prefix make up the console's address.
	origin, prefix string
	provider       *provider
	cookies        *cookies
	log            *slog.Logger
}

// New does not contact the provider, so one that is away holds up only those who must sign in.
func New(settings Settings, log *slog.Logger) (*Guard, error) {
	if err := settings.check(); err != nil {
		return nil, err
	}
	address, err := url.Parse(settings.URL)
	if err != nil {
		return nil, err
	}
	cookies, err := newCookies(settings, address)
	if err != nil {
		return nil, err
	}
	return &Guard{
		settings: settings,
		origin:   address.Scheme + "://" + address.Host,
		prefix:   address.Path,
		provider: &provider{settings: settings, issuer: identity.Issuer{URL: settings.Issuer}},
		cookies:  cookies,
		log:      log,
	}, nil
}

// Prefix returns the path of the console's address.
func (g *Guard) Prefix() string { return g.prefix }

// Wrap is the console's Options.Guard.
func (g *Guard) Wrap(pages http.Handler) http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+g.prefix+callbackPath, g.finishSignIn)
	routes.HandleFunc("GET "+g.prefix+signInPath, g.signInAnew)
	routes.HandleFunc("POST "+g.prefix+signOutPath, g.signOut)
	routes.HandleFunc("GET "+g.prefix+signedOutPath, func(w http.ResponseWriter, _ *http.Request) { g.show(w, g.signedOut()) })
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { g.admit(w, r, pages) })
	return routes
}

func (g *Guard) admit(w http.ResponseWriter, r *http.Request, pages http.Handler) {
	visitor, expiry, isAdmitted := g.session(r)
	switch {
	case isAdmitted:
		ctx := console.WithVisitor(r.Context(), visitor)
		if IsEventStream(r) {
			// A tab that stays open must not outlast its session.
			var cancel context.CancelFunc
			ctx, cancel = context.WithDeadline(ctx, expiry)
			defer cancel()
		}
		pages.ServeHTTP(w, r.WithContext(ctx))
	case isForScript(r):
		// A script cannot follow a redirect to the provider.
		w.Header().Set("Cache-Control", "no-store")
		http.Error(w, "Your session has ended. Reload the page to sign in again.", http.StatusUnauthorized)
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		g.beginSignIn(w, r, r.URL.RequestURI())
	default:
		g.show(w, g.sessionEnded())
	}
}

// session judges a request's person by today's settings, so that taking someone off the lists ends their session.
func (g *Guard) session(r *http.Request) (visitor console.Visitor, expiry time.Time, isAdmitted bool) {
	who, expiry, found := readCookie[account](g.cookies, r, sessionCookie)
	return console.Visitor{Name: who.name(), SignOut: g.prefix + signOutPath}, expiry, found && g.settings.admits(who)
}

// IsEventStream reports whether a request asks for live events, and so does not end by itself.
func IsEventStream(r *http.Request) bool {
	return r.Method == http.MethodGet && (strings.HasSuffix(r.URL.Path, "/live") || r.Header.Get("Accept") == "text/event-stream")
}

// isForScript reports whether the answer will not be shown as a page.
func isForScript(r *http.Request) bool {
	mode := r.Header.Get("Sec-Fetch-Mode")
	return IsEventStream(r) || r.Header.Get("X-Requested-With") != "" || mode != "" && mode != "navigate"
}

// signOut relies on the console to refuse posts from other sites.
func (g *Guard) signOut(w http.ResponseWriter, r *http.Request) {
	if visitor, _, isAdmitted := g.session(r); isAdmitted {
		g.log.Info("signed out of the console", "name", visitor.Name)
	}
	g.cookies.remove(w, sessionCookie)
	g.redirect(w, r, g.settings.URL+signedOutPath)
}

func (g *Guard) redirect(w http.ResponseWriter, r *http.Request, link string) {
	w.Header().Set("Cache-Control", "no-store")
	http.Redirect(w, r, link, http.StatusSeeOther)
}
