// Package identity says who someone is by an OpenID provider's word, for the codec endpoint and the console.
package identity

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
)

const issuerTimeout = 10 * time.Second

// Issuer is an OpenID provider. It is first asked when it is needed, so that one that is away keeps nothing from starting.
type Issuer struct {
	URL      string
	provider atomic.Pointer[oidc.Provider]
}

// Discover returns the issuer's endpoints and keys.
func (i *Issuer) Discover(ctx context.Context) (*oidc.Provider, error) {
	if known := i.provider.Load(); known != nil {
		return known, nil
	}
	provider, err := oidc.NewProvider(WithClient(ctx), i.URL)
	if err != nil {
		return nil, err
	}
	i.provider.CompareAndSwap(nil, provider)
	return i.provider.Load(), nil
}

// WithClient has the calls of go-oidc and oauth2 give up on an issuer that does not answer.
func WithClient(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Timeout: issuerTimeout})
}

// IsSecure reports whether an address is fit for tokens: it is https, or http on loopback.
func IsSecure(address *url.URL) bool {
	ip, err := netip.ParseAddr(address.Hostname())
	isLoopback := address.Hostname() == "localhost" || err == nil && ip.IsLoopback()
	return address.Host != "" && (address.Scheme == "https" || address.Scheme == "http" && isLoopback)
}
