package uiguard

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const (
	secret = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	origin = "http://127.0.0.1:8233"
	passed = http.StatusTeapot
)

type headers map[string]string

func ask(method, url string, sent headers) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, url, nil)
	response := httptest.NewRecorder()
	for name, value := range sent {
		request.Header.Set(name, value)
	}
	New(secret, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(passed) })).ServeHTTP(response, request)
	return response
}

// signIn returns what a browser sends afterwards, as the values of Cookie and Authorization.
func signIn(t *testing.T) (cookie, key string) {
	t.Helper()
	cookies := ask(http.MethodGet, origin+"/?token="+secret, nil).Result().Cookies()
	if len(cookies) != 2 || !cookies[0].HttpOnly || cookies[0].SameSite != http.SameSiteLaxMode {
		t.Fatalf("signing in set the cookies %v", cookies)
	}
	data, _ := base64.StdEncoding.DecodeString(cookies[1].Value)
	var user struct{ AccessToken string }
	if err := json.Unmarshal(data, &user); err != nil {
		t.Fatal(err)
	}
	cookie = cookies[0].Name + "=" + cookies[0].Value
	key = "Bearer " + user.AccessToken
	if strings.Contains(cookie+key, secret) {
		t.Fatal("the browser was given the secret")
	}
	return cookie, key
}

func TestWhoIsAdmitted(t *testing.T) {
	cookie, key := signIn(t)
	name, value, _ := strings.Cut(cookie, "=")
	const signal = origin + "/api/v1/namespaces/default/workflows/a/signal/approval"
	for _, test := range []struct {
		name, method, url string
		sent              headers
		want              int
	}{
		{"nobody", "GET", origin + "/favicon.ico", nil, 401},
		{"nobody, at the codec", "POST", origin + "/codec/decode", nil, 401},
		{"an empty token", "GET", origin + "/?token=", nil, 401},
		{"a wrong token", "GET", origin + "/?token=" + secret[1:], nil, 401},
		{"a wrong bearer", "POST", signal, headers{"Authorization": "Bearer " + secret + "A"}, 401},
		{"a wrong cookie", "GET", origin, headers{"Cookie": name + "=wrong"}, 401},
		{"the cookie's value as a token", "GET", origin + "/?token=" + value, nil, 401},
		{"a script with the secret", "POST", signal, headers{"Authorization": "Bearer " + secret}, passed},
		{"the cookie reads", "GET", origin, headers{"Cookie": cookie}, passed},
		{"the cookie behind a planted one", "GET", origin, headers{"Cookie": name + "=planted; " + cookie}, passed},
		{"the cookie decodes", "POST", origin + "/codec/decode", headers{"Cookie": cookie}, passed},
		{"the cookie changes nothing", "POST", signal, headers{"Cookie": cookie}, 403},
		{"nor does it as the key", "POST", signal, headers{"Cookie": cookie, "Authorization": "Bearer " + value}, 403},
		{"the page changes", "POST", signal, headers{"Cookie": cookie, "Authorization": key, "Sec-Fetch-Site": "same-origin"}, passed},
		{"a page on another port", "POST", signal, headers{"Cookie": cookie, "Authorization": key, "Sec-Fetch-Site": "same-site"}, 403},
		{"another site, in an old browser", "POST", signal, headers{"Cookie": cookie, "Authorization": key, "Origin": "http://site.example"}, 403},
		{"a rebound name", "GET", "http://site.example:8233/?token=" + secret, headers{"Cookie": cookie}, 403},
		{"a tunnel", "GET", "http://localhost:9000/", headers{"Cookie": cookie}, passed},
		{"a page that lost its key", "GET", origin + signInPath, headers{"Cookie": cookie}, 401},
	} {
		if got := ask(test.method, test.url, test.sent).Code; got != test.want {
			t.Errorf("%s: got %d, want %d", test.name, got, test.want)
		}
	}
	if got := ask("GET", origin+signOutPath, headers{"Cookie": cookie}).Header().Get("Set-Cookie"); !strings.HasPrefix(got, name+"=;") {
		t.Errorf("logging out set the cookie %q", got)
	}
}

func TestSigningInDropsTheTokenAndStaysOnThisHost(t *testing.T) {
	for link, want := range map[string]string{
		"/?":                    "/",
		"/workflows/a%2Fb?x=1&": "/workflows/a%2Fb?x=1",
		"//site.example/?":      "/site.example/",
		`/\site.example/?`:      "/%5Csite.example/",
	} {
		response := ask(http.MethodGet, origin+link+"token="+secret, nil)
		if got := response.Header().Get("Location"); response.Code != http.StatusSeeOther || got != want {
			t.Errorf("%s: got %d to %q, want a redirect to %q", link, response.Code, got, want)
		}
	}
}
