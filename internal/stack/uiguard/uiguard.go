// Package uiguard admits to the Temporal UI and the console only those who have shown the local stack's secret.
//
// A browser sends a host's cookies to all of its ports, so any local server that it visits learns them.
// A signed-in browser therefore holds two keys, and neither is the secret: a cookie, which only reads,
// and a key for changes, which the UI keeps in local storage, where other ports cannot see it.
package uiguard

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/internal/stack"
)

const (
	// The UI goes to these when it has lost its key, and when someone chooses to log out.
	signInPath, signOutPath = "/auth/sso", "/auth/logout"

	signedInSeconds = 30 * 24 * 60 * 60
	// tokenCookie is how the UI takes a bearer token: its page moves it to local storage, and deletes the cookie.
	tokenCookie     = "user0"
	handOverSeconds = 60
)

const signInPage = `<!doctype html>
<meta charset="utf-8">
<meta name="color-scheme" content="light dark">
<title>Sign in to Durable Clause</title>
<body style="font: 1.1rem/1.5 system-ui; max-width: 36rem; margin: 15vh auto; padding: 0 1rem">
<h1>This browser is not signed in</h1>
<p>Run <code>dcctl console</code> or <code>dcctl ui</code> in a terminal, and open the link that it prints. After that, links to runs work too.</p>
`

type guard struct {
	secret, readKey, changeKey stack.Secret
	// cookieName differs between stacks, so that signing in to one does not sign out of another.
	cookieName string
	next       http.Handler
}

// New returns a handler that passes on only the requests of the secret's holders.
func New(secret stack.Secret, next http.Handler) http.Handler {
	return http.NewCrossOriginProtection().Handler(guard{
		secret: secret, readKey: secret.For("reading the UI"), changeKey: secret.For("changes through the UI"),
		cookieName: "dcctl-" + string(secret.For("the cookie's name")[:8]), next: next,
	})
}

func (g guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	authorization := r.Header.Get("Authorization")
	switch {
	case !isLoopbackName(r.Host):
		http.Error(w, "This UI answers only as 127.0.0.1 or localhost.", http.StatusForbidden)
	case r.Method == http.MethodGet && g.secret.Matches(r.URL.Query().Get(stack.TokenParameter)):
		g.signIn(w, r)
	case g.secret.MatchesBearer(authorization):
		g.next.ServeHTTP(w, r)
	case !g.hasCookie(r) || r.URL.Path == signInPath:
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprint(w, signInPage)
	case r.URL.Path == signOutPath:
		http.SetCookie(w, &http.Cookie{Name: g.cookieName, Path: "/", MaxAge: -1})
	case onlyReads(r) || g.changeKey.MatchesBearer(authorization):
		g.next.ServeHTTP(w, r)
	default:
		// The UI shows the message of an error in this form.
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, `{"message":"This browser may only read. Run 'dcctl console' or 'dcctl ui' to sign it in again."}`)
	}
}

// isLoopbackName refuses a site that has pointed its own name at this machine. Any port will do, for the sake of tunnels.
func isLoopbackName(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return name == "127.0.0.1" || name == "localhost"
}

func onlyReads(r *http.Request) bool {
	return r.Method == http.MethodGet || r.URL.EscapedPath() == stack.CodecPath+"/decode" || r.URL.EscapedPath() == stack.CodecPath+"/encode"
}

// hasCookie tries each of that name, since a server on another port can add one.
func (g guard) hasCookie(r *http.Request) bool {
	return slices.ContainsFunc(r.CookiesNamed(g.cookieName), func(cookie *http.Cookie) bool { return g.readKey.Matches(cookie.Value) })
}

func (g guard) signIn(w http.ResponseWriter, r *http.Request) {
	// A strict cookie would be withheld when the link is followed from a file or another site.
	http.SetCookie(w, &http.Cookie{
		Name: g.cookieName, Value: string(g.readKey), Path: "/", MaxAge: signedInSeconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
	user := fmt.Appendf(nil, `{"AccessToken":%q,"Name":"dcctl","Picture":"/favicon.ico"}`, string(g.changeKey))
	http.SetCookie(w, &http.Cookie{
		Name: tokenCookie, Value: base64.StdEncoding.EncodeToString(user), Path: "/", MaxAge: handOverSeconds, SameSite: http.SameSiteStrictMode,
	})
	query := r.URL.Query()
	query.Del(stack.TokenParameter)
	// Two slashes at the start would name another host.
	page := "/" + strings.TrimLeft(r.URL.EscapedPath(), "/")
	if len(query) > 0 {
		page += "?" + query.Encode()
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Location", page)
	w.WriteHeader(http.StatusSeeOther)
}
