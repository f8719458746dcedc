package codec

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/durableclause/durableclause/internal/identity"
)

// Auth says who may use the endpoint: whoever shows the token, and whoever shows an access token of the issuer.
type Auth struct {
	Token            string
	Issuer, Audience string
	// Users narrows the issuer's to these subjects, email addresses and @domains.
	Users []string
}

const (
	shortestToken = 16
	// cloudDomain gives tokens for one audience to all of Temporal Cloud's customers.
	cloudDomain = ".tmprl.cloud"
)

func (a Auth) check() error {
	issuer, err := url.Parse(a.Issuer)
	switch {
	case a.Token == "" && a.Issuer == "":
		return errors.New("the codec would show every run to anyone; set DCCTL_CODEC_TOKEN, or DCCTL_CODEC_ISSUER and DCCTL_CODEC_AUDIENCE")
	case a.Token != "" && len(a.Token) < shortestToken:
		return fmt.Errorf("DCCTL_CODEC_TOKEN must have at least %d characters; 'dcctl keys new' prints something fit", shortestToken)
	case a.Issuer == "" && (a.Audience != "" || len(a.Users) > 0):
		return errors.New("DCCTL_CODEC_AUDIENCE and DCCTL_CODEC_USERS need DCCTL_CODEC_ISSUER")
	case a.Issuer == "":
		return nil
	case err != nil || !identity.IsSecure(issuer):
		return errors.New("DCCTL_CODEC_ISSUER must be an https address")
	case a.Audience == "":
		return errors.New("DCCTL_CODEC_ISSUER needs DCCTL_CODEC_AUDIENCE, or a token for any of the issuer's applications would do")
	case strings.HasSuffix(strings.ToLower(issuer.Hostname()), cloudDomain) && len(a.Users) == 0:
		return errors.New("every user of Temporal Cloud has a token of this issuer; name yours in DCCTL_CODEC_USERS")
	}
	return nil
}

// refusal is why a caller is not let in.
type refusal struct {
	status int
	reason string
}

type authenticator struct {
	Auth
	issuer identity.Issuer
}

// admit returns who the caller is.
func (a *authenticator) admit(r *http.Request) (string, *refusal) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	token = strings.TrimSpace(token)
	if !strings.EqualFold(scheme, "Bearer") || token == "" {
		return "", &refusal{status: http.StatusUnauthorized, reason: "this needs the header Authorization: Bearer TOKEN"}
	}
	if shown, right := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(a.Token)); subtle.ConstantTimeCompare(shown[:], right[:]) == 1 {
		return "the holder of DCCTL_CODEC_TOKEN", nil
	}
	if isJWT := strings.Count(token, ".") == 2; a.Issuer == "" || !isJWT {
		return "", &refusal{status: http.StatusUnauthorized, reason: "the token is wrong"}
	}
	provider, err := a.issuer.Discover(r.Context())
	if err != nil {
		return "", &refusal{status: http.StatusServiceUnavailable, reason: "the issuer cannot be asked: " + err.Error()}
	}
	var claims identity.Claims
	verified, err := provider.Verifier(&oidc.Config{ClientID: a.Audience}).Verify(r.Context(), token)
	if err == nil {
		err = verified.Claims(&claims)
	}
	if err != nil {
		return "", &refusal{status: http.StatusUnauthorized, reason: "the token is not valid: " + err.Error()}
	}
	holder := claims.Person()
	if len(a.Users) > 0 && !holder.IsAmong(a.Users) {
		return "", &refusal{status: http.StatusForbidden, reason: holder.String() + " is not in DCCTL_CODEC_USERS, or has no verified address"}
	}
	return holder.String(), nil
}
