package codec

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"go.temporal.io/sdk/converter"

	"github.com/durableclause/durableclause/internal/identity"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/encryption"
)

// largestRequest is well above a page of history, whose payloads are small or references.
const largestRequest = 16 << 20

// Options say what an endpoint shows, and to whom.
type Options struct {
	Blobs, Namespace string
	Keys             encryption.Keyring
	Auth             Auth
	// Origins are the addresses of the UIs whose pages may call it.
	Origins []string
	Log     *slog.Logger
}

type endpoint struct {
	Options
	authenticator *authenticator
	// others serves other namespaces, whose payloads are not ours to change.
	ours, others http.Handler
}

// NewEndpoint returns a Translator for those whom Auth admits, with an open /healthz.
func NewEndpoint(ctx context.Context, options Options) (http.Handler, error) {
	if err := options.Auth.check(); err != nil {
		return nil, err
	}
	callers := &authenticator{Auth: options.Auth, issuer: identity.Issuer{URL: options.Auth.Issuer}}
	e := &endpoint{Options: options, authenticator: callers, others: converter.NewPayloadCodecHTTPHandler()}
	e.Origins = nil
	for _, address := range options.Origins {
		origin, err := originOf(address)
		if err != nil {
			return nil, err
		}
		e.Origins = append(e.Origins, origin)
	}
	vault, err := blob.Open(ctx, options.Blobs, options.Namespace, options.Keys)
	if err != nil {
		return nil, err
	}
	e.ours, err = Translator(vault, options.Keys)
	return e, err
}

// originOf writes an address as a browser does in the header Origin.
func originOf(address string) (string, error) {
	parsed, err := url.Parse(strings.ToLower(address))
	if err != nil || parsed.Hostname() == "" || strings.Contains(parsed.Host, "*") || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", fmt.Errorf("the origin %q is not the address of one UI, such as https://temporal.example.com", address)
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme]
	return parsed.Scheme + "://" + strings.TrimSuffix(parsed.Host, usualPort), nil
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/healthz" && (r.Method == http.MethodGet || r.Method == http.MethodHead) {
		fmt.Fprintln(w, "ok")
		return
	}
	caller := ""
	refused := e.allowOrigin(w.Header(), r)
	if refused == nil && r.Method == http.MethodOptions {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	if refused == nil {
		caller, refused = e.authenticator.admit(r)
	}
	if refused != nil {
		e.Log.Warn("refused a caller", "from", r.RemoteAddr, "why", refused.reason)
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, refused.reason, refused.status)
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, largestRequest)
	if namespace := r.Header.Get("X-Namespace"); namespace != "" && namespace != e.Namespace {
		e.Log.Info("left another namespace's payloads as they are", "caller", caller, "namespace", namespace)
		e.others.ServeHTTP(w, r)
		return
	}
	e.Log.Info("translating payloads", "caller", caller, "path", r.URL.Path)
	e.ours.ServeHTTP(w, r)
}

func (e *endpoint) allowOrigin(header http.Header, r *http.Request) *refusal {
	header.Add("Vary", "Origin")
	origin := r.Header.Get("Origin")
	if origin == "" {
		return nil
	}
	if !slices.Contains(e.Origins, origin) {
		return &refusal{status: http.StatusForbidden, reason: fmt.Sprintf("the origin %.200q is not given by --origin or DCCTL_CODEC_ORIGINS", origin)}
	}
	header.Set("Access-Control-Allow-Origin", origin)
	// A proxy in front may need the UI to send its cookies.
	header.Set("Access-Control-Allow-Credentials", "true")
	if r.Method == http.MethodOptions {
		header.Set("Access-Control-Allow-Methods", http.MethodPost)
		header.Set("Access-Control-Allow-Headers", "Authorization, Authorization-Extras, Content-Type, X-Namespace")
		header.Set("Access-Control-Allow-Private-Network", "true")
		header.Set("Access-Control-Max-Age", "3600")
	}
	return nil
}
