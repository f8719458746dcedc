package signin

import (
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/internal/testkit/oidctest"
)

func TestSigningInLeadsToThePageThatWasAskedFor(t *testing.T) {
	for asked, want := range map[string]string{
		"/team/run?id=a%2Fb&step=2": "/team/run?id=a%2Fb&step=2",
		"/team":                     "/team/",
		"/teammate/page":            "/team/",
		"/team/run?id=" + strings.Repeat("x", longestPage): "/team/",
	} {
		start(t).open(origin+asked).is(http.StatusOK, "[ada@example.com] sees ["+want+"]")
	}
}

func TestNoPageLeadsToAnotherSite(t *testing.T) {
	for _, asked := range []string{"//other.example/", `/\other.example/`, "/%2Fother.example/", "/?next=https://other.example"} {
		f := start(t)
		f.restart(func(s *Settings) { s.URL = origin })
		// The fixture fails a request to any other host.
		f.open(origin+asked).is(http.StatusOK, "[ada@example.com] sees")
	}
}

func TestAnotherReplicaFinishesASignIn(t *testing.T) {
	f := start(t)
	back := f.callback(home + "/inbox")
	f.restart(func(*Settings) {})
	f.open(back).is(http.StatusOK, "sees [/team/inbox]")
}

func TestTabsSignInSideBySide(t *testing.T) {
	f := start(t)
	var back []string
	for tab := range 3 * mostAttempts {
		back = append(back, f.callback(fmt.Sprint(home, "/run?id=", tab)))
	}
	if held := f.browser.Jar.Cookies(must(url.Parse(home))); len(held) != mostAttempts {
		t.Errorf("the browser holds %d cookies", len(held))
	}
	for tab := 2 * mostAttempts; tab < len(back); tab++ {
		f.open(back[tab]).is(http.StatusOK, fmt.Sprintf("sees [/team/run?id=%d]", tab))
	}
	// A tab whose attempt was dropped shares the others' session.
	f.open(back[0]).is(http.StatusOK, "sees [/team/]")
}

func TestASignInIsFinishedOnlyByTheBrowserThatBeganIt(t *testing.T) {
	f := start(t)
	foreign := must(url.Parse(f.callback(home + "/inbox")))
	f.browser.Jar = must(cookiejar.New(nil))
	own := must(url.Parse(f.callback(home + "/inbox")))
	f.open(foreign.String()).is(http.StatusBadRequest, "This sign-in has expired")

	mixed := own.Query()
	mixed.Set("code", foreign.Query().Get("code"))
	own.RawQuery = mixed.Encode()
	f.open(own.String()).is(http.StatusBadGateway, "Signing in failed")
	if f.isSignedIn() || !strings.Contains(f.log.String(), "invalid_grant") {
		t.Errorf("another browser's code was not refused: %s", &f.log)
	}
}

func TestOnlyASoundAnswerOfTheProviderIsTaken(t *testing.T) {
	type claims = oidctest.Claims
	for reason, script := range map[string]oidctest.Script{
		"failed to verify signature": {Key: oidctest.NewKey()},
		"token is expired":           {Token: claims{"exp": 1000}},
		"expected audience":          {Token: claims{"aud": "other"}},
		"a different provider":       {Token: claims{"iss": "https://other.example"}},
		"another sign-in":            {Token: claims{"nonce": nil}},
		"names no subject":           {Token: claims{"sub": nil}},
		"over 255 bytes":             {Token: claims{"email": strings.Repeat("a", longestName) + "@example.com"}},
		"another subject":            {Token: claims{"email": nil}, UserInfo: claims{"sub": "u2", "email": "bo@example.com", "email_verified": true}},
	} {
		f := start(t)
		f.provider.Use(script)
		f.open(home+"/inbox").is(http.StatusBadGateway, "Signing in failed")
		if f.isSignedIn() || !strings.Contains(f.log.String(), reason) {
			t.Errorf("%s: the log has %s", reason, &f.log)
		}
	}
}

func TestWhoIsAdmittedAndUnderWhatName(t *testing.T) {
	type claims = oidctest.Claims
	const outsider = "eve@other.example"
	for name, test := range map[string]struct {
		change func(*Settings)
		script oidctest.Script
		// want is empty for someone who is refused.
		want string
	}{
		"of another domain":     {script: oidctest.Script{Token: claims{"email": outsider}}},
		"an unverified address": {script: oidctest.Script{Token: claims{"email_verified": false}}},
		"a listed subject":      {script: oidctest.Script{Token: claims{"sub": "robot", "email_verified": nil}, UserInfo: claims{"sub": "robot"}}, want: "robot"},
		"in a group":            {script: oidctest.Script{Token: claims{"email": outsider, "groups": []string{"all", "Claims team"}}}, want: outsider},
		"in one group only":     {script: oidctest.Script{Token: claims{"email": outsider, "groups": "Claims team"}}, want: outsider},
		"in other groups":       {script: oidctest.Script{Token: claims{"email": outsider, "groups": []string{"", "Claims"}}}},
		"with odd groups":       {script: oidctest.Script{Token: claims{"groups": 7}}, want: "ada@example.com"},
		"in a group by the user's details": {
			script: oidctest.Script{Token: claims{"email": outsider}, UserInfo: claims{"groups": []string{"Claims team"}}},
			want:   outsider,
		},
		"verified by the user's details": {
			script: oidctest.Script{Token: claims{"email_verified": nil}, UserInfo: claims{"email": "bo@example.com", "email_verified": true}},
			want:   "bo@example.com",
		},
		"by other claims": {
			change: func(s *Settings) {
				s.GroupsClaim = "roles"
				s.NameClaim = "preferred_username"
			},
			script: oidctest.Script{Token: claims{"email": nil, "roles": []string{"Claims team"}, "preferred_username": "ada.l"}},
			want:   "ada.l",
		},
		"a name that only looks admitted": {
			change: func(s *Settings) { s.NameClaim = "preferred_username" },
			script: oidctest.Script{Token: claims{"email": outsider, "preferred_username": "ada@example.com"}},
		},
		"where everyone is": {
			change: func(s *Settings) { s.Users = []string{everyone} },
			script: oidctest.Script{Token: claims{"email_verified": false}},
			want:   "u1",
		},
		"through a public client": {
			change: func(s *Settings) { s.ClientSecret = "" },
			script: oidctest.Script{IsPublic: true},
			want:   "ada@example.com",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t)
			f.restart(func(s *Settings) {
				s.Users = append(s.Users, "robot")
				s.Groups = []string{"Claims team"}
				if test.change != nil {
					test.change(s)
				}
			})
			f.provider.Use(test.script)
			if test.want != "" {
				f.open(home+"/inbox").is(http.StatusOK, "["+test.want+"] sees")
				return
			}
			f.open(home+"/inbox").is(http.StatusForbidden, "You have no access")
			if f.isSignedIn() {
				t.Error("it has a session")
			}
		})
	}
}

func TestGroupsAreAskedForOnlyIfTheyAdmit(t *testing.T) {
	f := start(t)
	scope := func() string { return must(url.Parse(f.step(http.MethodGet, home+"/").next())).Query().Get("scope") }
	without := scope()
	f.restart(func(s *Settings) { s.Groups = []string{"reviewers"} })
	if with := scope(); without != "openid email profile" || with != without+" groups" {
		t.Errorf("got %q and %q", without, with)
	}
}

func TestTheProvidersWordsStayText(t *testing.T) {
	const hostile, escaped = "<script>alert(1)</script>", "&lt;script&gt;alert(1)&lt;/script&gt;"
	f := start(t)
	f.provider.Use(oidctest.Script{Denial: hostile})
	f.open(home+"/").is(http.StatusForbidden, "It said: "+escaped)
	f.provider.Use(oidctest.Script{Token: oidctest.Claims{"email": hostile}})
	f.open(home+"/").is(http.StatusForbidden, "signed in as "+escaped)
	// A link that anyone can make puts no words on the console's page.
	if shown := f.open(home + callbackPath + "?error=x&error_description=call+this+number"); strings.Contains(shown.text, "number") {
		t.Errorf("got %s", shown.text)
	}
}

func TestAWrongSecretIsReportedAndNotRepeated(t *testing.T) {
	f := start(t)
	f.restart(func(s *Settings) { s.ClientSecret = "hunter2" })
	shown := f.open(home + "/")
	shown.is(http.StatusBadGateway, "Signing in failed")
	if log := f.log.String(); !strings.Contains(log, "invalid_client") || strings.Contains(log+shown.text, "hunter2") {
		t.Errorf("the log has %s", log)
	}
}

func TestAProviderThatIsAwayHoldsUpOnlyNewSignIns(t *testing.T) {
	f := start(t)
	f.provider.IsAway.Store(true)
	f.restart(func(*Settings) {})
	f.open(home+"/run?id=a").is(http.StatusServiceUnavailable, `href="`+home+`/run?id=a"`)
	f.provider.IsAway.Store(false)
	f.open(home+"/").is(http.StatusOK, "sees")
	f.provider.IsAway.Store(true)
	f.restart(func(*Settings) {})
	f.open(home+"/").is(http.StatusOK, "sees")
}
