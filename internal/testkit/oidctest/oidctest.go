// Package oidctest is a scripted OpenID provider on loopback.
package oidctest

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"golang.org/x/oauth2"
)

// The one client that a Provider knows.
const (
	ClientID     = "console"
	ClientSecret = "the-client's+secret"
)

// Claims are added to those of Ada, whose address is verified. A nil value takes a claim out.
type Claims map[string]any

// Script says what happens at the next sign-ins.
type Script struct {
	// Token changes the ID token, and UserInfo the answer of that endpoint, which otherwise has only the subject.
	Token, UserInfo Claims
	// Key signs the ID token in place of the provider's own.
	Key *rsa.PrivateKey
	// Denial is sent back as the description of an error, in place of a code.
	Denial string
	// IsPublic expects a client without a secret.
	IsPublic bool
	// HasPage shows a page with a link, where a provider has its form, instead of redirecting at once.
	HasPage bool
}

// Provider insists on PKCE, and takes each code once.
type Provider struct {
	URL string
	// IsAway makes every request fail.
	IsAway atomic.Bool

	t      testing.TB
	key    *rsa.PrivateKey
	script atomic.Pointer[Script]
	mutex  sync.Mutex
	// asked has the query of each sign-in, by its code.
	asked map[string]url.Values
}

// NewKey returns a key that can sign tokens.
func NewKey() *rsa.PrivateKey {
	key, _ := rsa.GenerateKey(rand.Reader, 2048) // It fails only for a size that is too small.
	return key
}

var sharedKey = sync.OnceValue(NewKey)

// Start serves a provider until the test ends.
func Start(t testing.TB) *Provider {
	p := &Provider{t: t, key: sharedKey(), asked: map[string]url.Values{}}
	p.Use(Script{})
	routes := http.NewServeMux()
	routes.HandleFunc("GET /.well-known/openid-configuration", p.describe)
	routes.HandleFunc("GET /authorize", p.authorize)
	routes.HandleFunc("POST /token", p.exchange)
	routes.HandleFunc("GET /keys", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: &p.key.PublicKey}}})
	})
	routes.HandleFunc("GET /userinfo", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, Claims{"sub": "u1"}.with(p.script.Load().UserInfo))
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p.IsAway.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

// Use replaces the script.
func (p *Provider) Use(script Script) { p.script.Store(&script) }

// Sign returns a token for ClientID. With a nil key, it has the provider's own signature.
func (p *Provider) Sign(key *rsa.PrivateKey, changes Claims) string {
	if key == nil {
		key = p.key
	}
	claims := Claims{"iss": p.URL, "aud": ClientID, "exp": time.Now().Add(time.Hour).Unix(), "sub": "u1", "email": "Ada@Example.com", "email_verified": true}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: key}, nil)
	var token string
	if err == nil {
		token, err = jwt.Signed(signer).Claims(map[string]any(claims.with(changes))).Serialize()
	}
	if err != nil {
		p.t.Error(err)
	}
	return token
}

func (c Claims) with(changes Claims) Claims {
	changed := maps.Clone(c)
	maps.Copy(changed, changes)
	maps.DeleteFunc(changed, func(_ string, value any) bool { return value == nil })
	return changed
}

func (p *Provider) describe(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusOK, Claims{
		"issuer":                 p.URL,
		"authorization_endpoint": p.URL + "/authorize",
		"token_endpoint":         p.URL + "/token",
		"userinfo_endpoint":      p.URL + "/userinfo",
		"jwks_uri":               p.URL + "/keys",
		"scopes_supported":       []string{"openid", "email", "profile", "groups"},
	})
}

func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	asked := r.URL.Query()
	if asked.Get("client_id") != ClientID || asked.Get("response_type") != "code" || asked.Get("code_challenge_method") != "S256" {
		http.Error(w, "this is no request for a code, with PKCE, of a known client", http.StatusBadRequest)
		return
	}
	script := p.script.Load()
	code := rand.Text()
	p.mutex.Lock()
	p.asked[code] = asked
	p.mutex.Unlock()
	reply := url.Values{"state": asked["state"], "code": {code}}
	if script.Denial != "" {
		reply = url.Values{"state": asked["state"], "error": {"access_denied"}, "error_description": {script.Denial}}
	}
	back := asked.Get("redirect_uri") + "?" + reply.Encode()
	if script.HasPage {
		fmt.Fprintf(w, `<!doctype html><title>Provider</title><a href="%s">Continue at the provider</a>`, html.EscapeString(back))
		return
	}
	http.Redirect(w, r, back, http.StatusFound)
}

func (p *Provider) exchange(w http.ResponseWriter, r *http.Request) {
	script := p.script.Load()
	id, secret := credentials(r)
	isKnown := id == ClientID && (script.IsPublic && secret == "" || !script.IsPublic && secret == ClientSecret)
	if !isKnown {
		// Some providers repeat what they were sent.
		answer(w, http.StatusUnauthorized, Claims{"error": "invalid_client", "error_description": "the secret " + secret + " is wrong"})
		return
	}
	code := r.PostFormValue("code")
	p.mutex.Lock()
	asked := p.asked[code]
	delete(p.asked, code)
	p.mutex.Unlock()
	if asked.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) || asked.Get("redirect_uri") != r.PostFormValue("redirect_uri") {
		answer(w, http.StatusBadRequest, Claims{"error": "invalid_grant"})
		return
	}
	changes := Claims{"nonce": asked.Get("nonce")}
	maps.Copy(changes, script.Token)
	token := p.Sign(script.Key, changes)
	answer(w, http.StatusOK, Claims{"token_type": "Bearer", "access_token": rand.Text(), "id_token": token})
}

func credentials(r *http.Request) (id, secret string) {
	id, secret, inHeader := r.BasicAuth()
	if !inHeader {
		return r.PostFormValue("client_id"), r.PostFormValue("client_secret")
	}
	secret, _ = url.QueryUnescape(secret) // What cannot be read is no client's secret.
	return id, secret
}

func answer[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The caller notices.
}
