package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"path/filepath"
	"time"
)

// Certificate is a certificate, with the paths of its files.
type Certificate struct {
	tls.Certificate
	CertFile, KeyFile string
}

// Certify makes a certificate for a client or a server on loopback. Without an issuer, it is that of an authority.
func (w *World) Certify(name string, issuer *Certificate) Certificate {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	w.Must(err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: issuer == nil, BasicConstraintsValid: true,
	}
	if issuer == nil {
		issuer = &Certificate{Certificate: tls.Certificate{Leaf: template, PrivateKey: private}}
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, private.Public(), issuer.PrivateKey)
	w.Must(err)
	secret, err := x509.MarshalPKCS8PrivateKey(private)
	w.Must(err)
	write := func(suffix, kind string, data []byte) string {
		return filepath.Join(w.Dir, w.WriteFile(name+suffix, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}))))
	}
	made := Certificate{CertFile: write(".pem", "CERTIFICATE", certificate), KeyFile: write(".key", "PRIVATE KEY", secret)}
	made.Certificate, err = tls.LoadX509KeyPair(made.CertFile, made.KeyFile)
	w.Must(err)
	return made
}
