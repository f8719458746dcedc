package cluster

import (
	"crypto/tls"
	"crypto/x509"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

// serverTLS also requires a client's certificate of the same authority, if it is mutual.
func serverTLS(w *e2e.World, authority e2e.Certificate, isMutual bool) *tls.Config {
	config := &tls.Config{Certificates: []tls.Certificate{w.Certify("server", &authority).Certificate}}
	if isMutual {
		config.ClientAuth = tls.RequireAndVerifyClientCert
		config.ClientCAs = x509.NewCertPool()
		config.ClientCAs.AddCert(authority.Leaf)
	}
	return config
}
