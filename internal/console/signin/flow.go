package signin

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/durableclause/durableclause/internal/clip"
)

const (
	// attemptCookie starts the name of a cookie, and the attempt's state ends it, so that several tabs can sign in at once.
	attemptCookie = "dcctl_signin_"
	attemptLength = 15 * time.Minute
	// mostAttempts and longestPage keep a request's cookies under the 8 KB that proxies commonly allow.
	mostAttempts = 5
	longestPage  = 700
	// longestReason bounds what is repeated of a provider's words.
	longestReason = 300
)

// attempt is a sign-in that a browser has begun.
type attempt struct {
	Nonce    string `json:"nonce"`
	Verifier string `json:"verifier"`
	// Page is the path and query that were asked for.
	Page string `json:"page"`
}

// signInAnew has the provider ask who is there, where it would take its own session for an answer.
func (g *Guard) signInAnew(w http.ResponseWriter, r *http.Request) {
	g.beginSignIn(w, r, g.prefix+"/", oauth2.SetAuthURLParam("prompt", "login"))
}

func (g *Guard) beginSignIn(w http.ResponseWriter, r *http.Request, page string, more ...oauth2.AuthCodeOption) {
	if !strings.HasPrefix(page, g.prefix+"/") || len(page) > longestPage {
		page = g.prefix + "/"
	}
	state := rand.Text()
	begun := attempt{Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), Page: page}
	link, err := g.provider.signInLink(r.Context(), state, begun, more...)
	if err == nil {
		err = writeCookie(g.cookies, w, attemptCookie+state, begun, attemptLength)
	}
	if err != nil {
		g.log.Error("nobody can sign in to the console", "issuer", g.settings.Issuer, "error", clip.Text(err.Error(), longestReason))
		g.show(w, providerAway(g.origin+page))
		return
	}
	earlier := g.cookies.namesStarting(r, attemptCookie)
	for _, name := range earlier[:max(0, len(earlier)+1-mostAttempts)] {
		g.cookies.remove(w, name)
	}
	g.redirect(w, r, link)
}

// finishSignIn is where the provider sends the browser back. No failure redirects to the provider, so there can be no loop.
func (g *Guard) finishSignIn(w http.ResponseWriter, r *http.Request) {
	reply := r.URL.Query()
	name := attemptCookie + reply.Get("state")
	begun, _, found := readCookie[attempt](g.cookies, r, name)
	if !found {
		g.finishUnknownSignIn(w, r)
		return
	}
	g.cookies.remove(w, name)
	// With the origin in front, no page that was asked for leads to another site.
	page := g.origin + begun.Page
	if reply.Has("error") {
		reason := clip.Text(cmp.Or(reply.Get("error_description"), reply.Get("error")), longestReason)
		g.log.Warn("the provider refused a sign-in to the console", "why", reason)
		g.show(w, g.denied(reason))
		return
	}
	who, err := g.provider.redeem(r.Context(), reply.Get("code"), begun)
	if err == nil && !g.settings.admits(who) {
		g.log.Warn("refused a person who is in neither DCCTL_CONSOLE_USERS nor DCCTL_CONSOLE_GROUPS", "subject", who.Subject, "verified_email", who.Address)
		g.cookies.remove(w, sessionCookie)
		g.show(w, g.notAdmitted(who))
		return
	}
	if err == nil {
		err = writeCookie(g.cookies, w, sessionCookie, who, g.settings.SessionLength)
	}
	if err != nil {
		g.log.Error("a sign-in to the console failed", "error", clip.Text(err.Error(), 2*longestReason))
		g.show(w, signInFailed(page))
		return
	}
	g.log.Info("signed in to the console", "name", who.name(), "subject", who.Subject)
	g.redirect(w, r, page)
}

// finishUnknownSignIn lets on someone who has gone back in the history, or has signed in from another tab meanwhile.
func (g *Guard) finishUnknownSignIn(w http.ResponseWriter, r *http.Request) {
	if _, _, isAdmitted := g.session(r); isAdmitted {
		g.redirect(w, r, g.settings.URL+"/")
		return
	}
	g.show(w, g.attemptEnded())
}
