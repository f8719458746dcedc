package signin

import (
	"crypto/hkdf"
	"crypto/sha256"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// cookies keeps values in the browser as signed tokens, so that any replica can serve any request.
type cookies struct {
	key    []byte
	signer jose.Signer
	// namePrefix has browsers refuse a cookie of our names from a page without TLS and, at a host's root, from another host.
	namePrefix string
	path       string
	isSecure   bool
}

func newCookies(s Settings, console *url.URL) (*cookies, error) {
	// A console that shares the secret, but has another address or provider, does not take this one's sessions.
	purpose := strings.Join([]string{"console cookies", s.URL, s.Issuer, s.ClientID}, "\n")
	key, err := hkdf.Key(sha256.New, []byte(s.SessionSecret), nil, purpose, sha256.Size)
	if err != nil {
		return nil, err
	}
	c := &cookies{key: key, path: console.Path, isSecure: console.Scheme == "https"}
	switch {
	case c.isSecure && c.path == "":
		c.namePrefix = "__Host-"
	case c.isSecure:
		c.namePrefix = "__Secure-"
	}
	if c.path == "" {
		c.path = "/"
	}
	c.signer, err = jose.NewSigner(jose.SigningKey{Algorithm: jose.HS256, Key: key}, nil)
	return c, err
}

// cookie is Lax, since a link from a chat and the provider's redirect both come from another site.
func (c *cookies) cookie(name string) *http.Cookie {
	return &http.Cookie{Name: c.namePrefix + name, Path: c.path, Secure: c.isSecure, HttpOnly: true, SameSite: http.SameSiteLaxMode}
}

func (c *cookies) remove(w http.ResponseWriter, name string) {
	cookie := c.cookie(name)
	cookie.MaxAge = -1
	http.SetCookie(w, cookie)
}

// namesStarting returns the names of such cookies of a request, the oldest first, as browsers send them.
func (c *cookies) namesStarting(r *http.Request, start string) (names []string) {
	for _, cookie := range r.Cookies() {
		if rest, found := strings.CutPrefix(cookie.Name, c.namePrefix+start); found {
			names = append(names, start+rest)
		}
	}
	return names
}

// writeCookie signs the name too, so that one cookie cannot stand in for another.
func writeCookie[T any](c *cookies, w http.ResponseWriter, name string, value T, life time.Duration) error {
	bounds := jwt.Claims{Audience: jwt.Audience{name}, Expiry: jwt.NewNumericDate(time.Now().Add(life))}
	token, err := jwt.Signed(c.signer).Claims(bounds).Claims(value).Serialize()
	if err != nil {
		return err
	}
	cookie := c.cookie(name)
	cookie.Value = token
	cookie.MaxAge = int(life.Seconds())
	http.SetCookie(w, cookie)
	return nil
}

// readCookie finds none that is altered or has expired.
func readCookie[T any](c *cookies, r *http.Request, name string) (value T, expiry time.Time, found bool) {
	for _, cookie := range r.CookiesNamed(c.namePrefix + name) {
		var bounds jwt.Claims
		var signed T
		token, err := jwt.ParseSigned(cookie.Value, []jose.SignatureAlgorithm{jose.HS256})
		if err == nil {
			err = token.Claims(c.key, &bounds, &signed)
		}
		if err == nil && bounds.Audience.Contains(name) && time.Now().Before(bounds.Expiry.Time()) {
			return signed, bounds.Expiry.Time(), true
		}
	}
	return value, expiry, false
}
