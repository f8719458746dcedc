package main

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

// credential is a certificate, with the paths of its files.
type credential struct {
	tls.Certificate
	certFile, keyFile string
}

// certify makes a certificate for a client or a server on loopback. Without an issuer, it is that of an authority.
func (w *world) certify(name string, issuer *credential) credential {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	w.must(err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: issuer == nil, BasicConstraintsValid: true,
	}
	if issuer == nil {
		issuer = &credential{Certificate: tls.Certificate{Leaf: template, PrivateKey: private}}
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, private.Public(), issuer.PrivateKey)
	w.must(err)
	secret, err := x509.MarshalPKCS8PrivateKey(private)
	w.must(err)
	write := func(suffix, kind string, data []byte) string {
		return filepath.Join(w.dir, w.file(name+suffix, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}))))
	}
	made := credential{certFile: write(".pem", "CERTIFICATE", certificate), keyFile: write(".key", "PRIVATE KEY", secret)}
	made.Certificate, err = tls.LoadX509KeyPair(made.certFile, made.keyFile)
	w.must(err)
	return made
}

// serverTLS also requires a client's certificate of the same authority, if it is mutual.
func (w *world) serverTLS(authority credential, isMutual bool) *tls.Config {
	config := &tls.Config{Certificates: []tls.Certificate{w.certify("server", &authority).Certificate}}
	if isMutual {
		config.ClientAuth = tls.RequireAndVerifyClientCert
		config.ClientCAs = x509.NewCertPool()
		config.ClientCAs.AddCert(authority.Leaf)
	}
	return config
}
