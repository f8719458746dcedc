package signin

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/durableclause/durableclause/internal/testkit/oidctest"
)

// The console's host is never dialled: its requests go straight to the guard.
const (
	consoleHost = "agents.example.com"
	origin      = "https://" + consoleHost
	home        = origin + "/team"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fixture is a guard, its provider, and a browser that has not signed in.
type fixture struct {
	*testing.T
	provider *oidctest.Provider
	settings Settings
	guard    *Guard
	browser  *http.Client
	log      bytes.Buffer
	// passed is the last request that the guard let through.
	passed *http.Request
}

func start(t *testing.T) *fixture {
	f := &fixture{T: t, provider: oidctest.Start(t)}
	f.browser = &http.Client{Jar: must(cookiejar.New(nil)), Transport: f}
	f.settings = Settings{
		URL: home, Issuer: f.provider.URL, ClientID: oidctest.ClientID, ClientSecret: oidctest.ClientSecret,
		SessionSecret: Secret(strings.Repeat("s", shortestSecret)), SessionLength: time.Hour,
		Users: []string{"@example.com"}, GroupsClaim: "groups",
	}
	f.restart(func(*Settings) {})
	return f
}

// restart puts another replica in the guard's place.
func (f *fixture) restart(change func(*Settings)) {
	change(&f.settings)
	f.guard = must(New(f.settings, slog.New(slog.NewJSONHandler(&f.log, nil))))
}

func (f *fixture) RoundTrip(r *http.Request) (*http.Response, error) {
	if "http://"+r.URL.Host == f.provider.URL {
		return http.DefaultTransport.RoundTrip(r)
	}
	if r.URL.Host != consoleHost {
		return nil, fmt.Errorf("the browser was sent to %s", r.URL)
	}
	answer := httptest.NewRecorder()
	f.guard.Wrap(http.HandlerFunc(f.servePage)).ServeHTTP(answer, r.Clone(r.Context()))
	response := answer.Result()
	response.Request = r
	return response, nil
}

func (f *fixture) servePage(w http.ResponseWriter, r *http.Request) {
	f.passed = r
	visitor, _, _ := f.guard.session(r)
	fmt.Fprintf(w, "[%s] sees [%s]", visitor.Name, r.URL.RequestURI())
}

type page struct {
	*testing.T
	status int
	header http.Header
	text   string
}

func (f *fixture) send(browser *http.Client, method, link string, headers ...string) page {
	f.Helper()
	request := must(http.NewRequestWithContext(f.Context(), method, link, nil))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := browser.Do(request)
	if err != nil {
		f.Fatal(err)
	}
	defer response.Body.Close()
	return page{T: f.T, status: response.StatusCode, header: response.Header, text: string(must(io.ReadAll(response.Body)))}
}

// open follows redirects, and step does not.
func (f *fixture) open(link string) page {
	f.Helper()
	return f.send(f.browser, http.MethodGet, link)
}

func (f *fixture) step(method, link string, headers ...string) page {
	f.Helper()
	browser := *f.browser
	browser.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return f.send(&browser, method, link, headers...)
}

// callback begins a sign-in, and returns the link with which the provider sends the browser back.
func (f *fixture) callback(link string) string {
	f.Helper()
	return f.step(http.MethodGet, f.step(http.MethodGet, link).next()).next()
}

func (f *fixture) isSignedIn() bool {
	return f.step(http.MethodGet, home+"/inbox").status == http.StatusOK
}

func (p page) next() string { return p.header.Get("Location") }

func (p page) is(status int, text string) {
	p.Helper()
	if p.status != status || !strings.Contains(p.text, text) {
		p.Errorf("got %d %s, want %d with %q", p.status, p.text, status, text)
	}
}
