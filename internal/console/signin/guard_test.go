package signin

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/durableclause/durableclause/internal/identity"
	"github.com/durableclause/durableclause/internal/testkit/oidctest"
)

func TestOnlyAPageIsRedirectedToTheProvider(t *testing.T) {
	f := start(t)
	f.step(http.MethodGet, home+"/inbox", "Sec-Fetch-Mode", "navigate").is(http.StatusSeeOther, f.provider.URL)
	for _, shown := range []page{
		f.step(http.MethodGet, home+"/inbox", "X-Requested-With", "fetch"),
		f.step(http.MethodGet, home+"/favicon.ico", "Sec-Fetch-Mode", "no-cors"),
		f.step(http.MethodGet, home+"/live"),
		f.step(http.MethodGet, home+"/other", "Accept", "text/event-stream"),
		f.step(http.MethodPost, home+"/settle", "X-Requested-With", "fetch"),
		f.step(http.MethodPost, home+"/settle"),
		f.step(http.MethodPost, home+callbackPath),
	} {
		shown.is(http.StatusUnauthorized, "Your session has ended")
	}
	if f.passed != nil {
		t.Errorf("%s was let through", f.passed.URL)
	}
}

func TestTheSessionsCookieIsKeptFromScriptsAndOtherSites(t *testing.T) {
	for address, want := range map[string]string{
		origin:                  "__Host-dcctl_session=; Path=/; Max-Age=3600; HttpOnly; Secure; SameSite=Lax",
		home:                    "__Secure-dcctl_session=; Path=/team; Max-Age=3600; HttpOnly; Secure; SameSite=Lax",
		"http://localhost:8082": "dcctl_session=; Path=/; Max-Age=3600; HttpOnly; SameSite=Lax",
	} {
		f := start(t)
		f.restart(func(s *Settings) { s.URL = address })
		cookie := f.cookie(sessionCookie, time.Hour)
		cookie.Value = ""
		if cookie.String() != want {
			t.Errorf("got %s, want %s", cookie, want)
		}
	}
}

// cookie returns one that the guard has signed, with Ada's account in it.
func (f *fixture) cookie(name string, life time.Duration) *http.Cookie {
	answer := httptest.NewRecorder()
	ada := account{Person: identity.Person{Subject: "u1", Address: "ada@example.com"}}
	if err := writeCookie(f.guard.cookies, answer, name, ada, life); err != nil {
		f.Fatal(err)
	}
	return must(http.ParseSetCookie(answer.Header().Get("Set-Cookie")))
}

func TestOnlyASessionThatIsWholeAndCurrentCounts(t *testing.T) {
	f := start(t)
	sound := f.cookie(sessionCookie, time.Hour)
	expired := f.cookie(sessionCookie, -time.Second).Value
	parts, expiredParts := strings.Split(sound.Value, "."), strings.Split(expired, ".")
	for name, value := range map[string]string{
		"sound":           sound.Value,
		"expired":         expired,
		"altered":         parts[0] + "." + parts[1] + "." + expiredParts[2],
		"unsigned":        "eyJhbGciOiJub25lIn0." + parts[1] + ".",
		"of another name": f.cookie(attemptCookie+"x", time.Hour).Value,
		"no token":        "ada",
	} {
		shown := f.step(http.MethodGet, home+"/inbox", "Cookie", sound.Name+"="+value)
		if isAdmitted := shown.status == http.StatusOK; isAdmitted != (name == "sound") {
			t.Errorf("%s: got %d", name, shown.status)
		}
	}
}

func TestASessionIsJudgedByTodaysSettings(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*Settings)
		lasts  bool
	}{
		"another group too": {func(s *Settings) { s.Groups = []string{"auditors", "reviewers"} }, true},
		"other users":       {func(s *Settings) { s.Users = []string{"u1"} }, true},
		"another group":     {func(s *Settings) { s.Groups = []string{"auditors"} }, false},
		"a new secret":      {func(s *Settings) { s.SessionSecret += "2" }, false},
		"another client":    {func(s *Settings) { s.ClientID = "other" }, false},
	} {
		f := start(t)
		f.restart(func(s *Settings) { s.Groups = []string{"reviewers"} })
		f.provider.Use(oidctest.Script{Token: oidctest.Claims{"email": "eve@other.example", "groups": []string{"reviewers"}}})
		f.open(home+"/").is(http.StatusOK, "sees")
		f.restart(test.change)
		if f.isSignedIn() != test.lasts {
			t.Errorf("%s: the session should last: %v", name, test.lasts)
		}
	}
}

func TestAStreamEndsWithItsSession(t *testing.T) {
	f := start(t)
	f.open(home + "/")
	f.step(http.MethodGet, home+"/live").is(http.StatusOK, "sees")
	_, expiry, _ := f.guard.session(f.passed)
	if deadline, _ := f.passed.Context().Deadline(); deadline.IsZero() || !deadline.Equal(expiry) {
		t.Errorf("it ends at %s, and its session at %s", deadline, expiry)
	}
	f.step(http.MethodPost, home+"/settle").is(http.StatusOK, "sees")
	if _, has := f.passed.Context().Deadline(); has {
		t.Error("an action would be cut off halfway")
	}
}

func TestSigningOutTakesAPost(t *testing.T) {
	f := start(t)
	f.open(home + "/")
	visitor, _, _ := f.guard.session(f.passed)
	f.open(origin + visitor.SignOut)
	if !f.isSignedIn() {
		t.Error("a link signed the visitor out")
	}
	f.send(f.browser, http.MethodPost, origin+visitor.SignOut).is(http.StatusOK, `href="`+home+signInPath+`"`)
	if f.isSignedIn() {
		t.Error("the visitor is still signed in")
	}
	if link := must(url.Parse(f.step(http.MethodGet, home+signInPath).next())); link.Query().Get("prompt") != "login" {
		t.Errorf("%s would sign the same person in again unasked", link)
	}
}
