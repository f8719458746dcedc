package cluster

import (
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/durableclause/durableclause/internal/testkit/browser"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/oidctest"
)

// startIngress serves TLS, and sends each request to the next of some replicas.
func startIngress(w *e2e.World, authority e2e.Certificate, replicas []string) (address string) {
	var requests atomic.Int64
	ingress := httptest.NewUnstartedServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: replicas[int(requests.Add(1))%len(replicas)]})
	}})
	ingress.TLS = &tls.Config{Certificates: []tls.Certificate{w.Certify("ingress", &authority).Certificate}}
	ingress.StartTLS()
	w.Cleanup(ingress.Close)
	return ingress.URL
}

// press clicks the link or button with this text.
func press(tab *browser.Tab, text string) {
	tab.Helper()
	tab.Shows(text)
	tab.Until("the page's script to run", func() bool { return browser.Eval[string](tab, "document.readyState") == "complete" })
	found := browser.Eval[bool](tab, `(() => {
		const control = [...document.querySelectorAll("a, button")].find(c => c.textContent.trim() === `+strconv.Quote(text)+`)
		control?.click()
		return control !== undefined
	})()`)
	e2e.Equal(tab.World, "there is a control "+text, found, true)
}

func TestAnApprovalInTheConsoleHasTheVerifiedName(t *testing.T) {
	w := e2e.NewWorld(t)
	provider := oidctest.Start(t)
	// To a browser, this is another site than the console's 127.0.0.1.
	provider.URL = strings.Replace(provider.URL, "127.0.0.1", "localhost", 1)
	authority := w.Certify("authority", nil)
	replicas := []string{w.UnusedAddress(), w.UnusedAddress()}
	console := startIngress(w, authority, replicas) + "/team"
	team := withSignIn(w.AsCluster("team"), provider, console)
	team.StartWorker()
	for _, address := range replicas {
		team.StartWorker("DCCTL_ROLES=console", "DCCTL_CONSOLE_LISTEN="+address, "OPENAI_API_KEY=", "OPENAI_BASE_URL=")
	}
	id := team.Start(`agent_main :- exec(bash("echo reviewed"), R), answer(R.stdout).`)
	team.Pending(id, "req-1")
	// The model fails its check, since it has no script.
	team.With("SSL_CERT_FILE="+authority.CertFile).Doctor(1, map[string]string{"console": "ok signs people in at localhost"})
	tab := browser.Start(w, chromedp.Flag("ignore-certificate-errors", true))

	provider.Use(oidctest.Script{HasPage: true, Token: oidctest.Claims{"email_verified": false}})
	tab.Open(console + "/inbox")
	press(tab, "Continue at the provider")
	tab.Shows("You have no access", "no verified email address")

	provider.Use(oidctest.Script{HasPage: true})
	tab.Open(console + "/inbox")
	press(tab, "Continue at the provider")
	tab.Shows("ada@example.com", "echo reviewed")
	e2e.Equal(w, "the page", browser.Eval[string](tab, "location.href"), console+"/inbox")
	e2e.Equal(w, "the cookies that a script sees", browser.Eval[string](tab, "document.cookie"), "")
	press(tab, "Approve")
	w.RequireMentions("the answer", team.Dcctl("result", id).Exits(0).Stdout, "reviewed")
	e2e.Equal(w, "who approved", team.Show(id).Settled[0].By, "ada@example.com")

	// Another port of the same host is the same site, so its form is sent with the cookie.
	other := w.Site(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><form method="post" action="`+console+`/auth/sign-out"><button>Send</button></form>`) // The test waits for it.
	})
	tab.Open(other)
	press(tab, "Send")
	w.Until("the form to be sent", func() bool { return !strings.Contains(tab.Text(), "Send") })
	tab.Open(console + "/inbox")
	tab.Shows("ada@example.com")

	press(tab, "Sign out")
	tab.Shows("You have signed out")
	tab.Open(console + "/inbox")
	tab.Shows("Continue at the provider")
}
