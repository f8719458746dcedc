package live

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/durableclause/durableclause/internal/storage/encryption"
)

// Access is how a client proves itself to NATS and checks the server. The comments name the nats command's variables.
type Access struct {
	// CredentialsFile (NATS_CREDS) has a user's JWT and seed, and SeedFile (NATS_NKEY) only a seed.
	CredentialsFile, SeedFile string
	// User (NATS_USER) without a Password (NATS_PASSWORD) is taken as a Token (NATS_TOKEN).
	User, Password, Token string
	// CAFile (NATS_CA) stands in for the system's roots. CertFile (NATS_CERT) and KeyFile (NATS_KEY) are the client's own.
	CAFile, CertFile, KeyFile string
}

// String keeps the secrets out of anything that is formatted by accident.
func (Access) String() string { return "(credentials)" }

// apply sets the options, and names the variable of a file that cannot be used.
func (a Access) apply(options *nats.Options) error {
	options.Token = a.Token
	if a.Password != "" {
		options.User = a.User
		options.Password = a.Password
	} else if a.Token == "" {
		options.Token = a.User
	}
	switch {
	case a.Password != "" && a.User == "":
		return errors.New("NATS_PASSWORD is set without NATS_USER")
	case (a.CertFile == "") != (a.KeyFile == ""):
		return errors.New("NATS_CERT and NATS_KEY must be set together")
	case a.CredentialsFile != "" && a.SeedFile != "":
		return errors.New("NATS_CREDS and NATS_NKEY are both set; use one")
	}
	for _, file := range []struct {
		variable, path string
		option         nats.Option
	}{
		{variable: "NATS_CREDS", path: a.CredentialsFile, option: nats.UserCredentials(a.CredentialsFile)},
		{variable: "NATS_NKEY", path: a.SeedFile, option: seedOption(a.SeedFile)},
		{variable: "NATS_CA", path: a.CAFile, option: nats.RootCAs(a.CAFile)},
		{variable: "NATS_CERT with NATS_KEY", path: a.CertFile, option: nats.ClientCert(a.CertFile, a.KeyFile)},
	} {
		if file.path == "" {
			continue
		}
		// The library's error repeats the path, which by mistake may be the secret itself.
		if err := file.option(options); err != nil {
			return fmt.Errorf("%s must name a file that can be read and has the right content: %s", file.variable, withoutPaths(err, file.path, a.KeyFile))
		}
	}
	return nil
}

func seedOption(path string) nats.Option {
	return func(options *nats.Options) error {
		option, err := nats.NkeyOptionFromSeed(path)
		if err != nil {
			return err
		}
		return option(options)
	}
}

func withoutPaths(err error, paths ...string) string {
	text := err.Error()
	for _, path := range paths {
		if path != "" {
			text = strings.NewReplacer(fmt.Sprintf("%q", path), "the file", path, "the file").Replace(text)
		}
	}
	return text
}

// Options say how to reach NATS.
type Options struct {
	// URL may list several servers, between commas.
	URL    string
	Access Access
	Keys   encryption.Keyring
	// OnError, if set, hears why NATS cannot be used, each time that the reason changes.
	OnError func(error)
}

// Bus is a connection to NATS that keeps trying while the server is away or refuses it.
type Bus struct {
	conn    *nats.Conn
	js      jetstream.JetStream
	options Options

	mutex     sync.Mutex
	lastError error
}

// Dial fails only for a malformed address, or for Access that cannot be used at all.
func Dial(options Options) (*Bus, error) {
	b := &Bus{options: options}
	settings := nats.GetDefaultOptions()
	settings.Name = "dcctl"
	settings.Url = ""
	settings.Timeout = time.Second
	settings.RetryOnFailedConnect = true
	settings.IgnoreAuthErrorAbort = true
	settings.MaxReconnect = -1
	settings.ReconnectBufSize = -1
	settings.CustomReconnectDelayCB = b.reconnectDelay
	settings.ReconnectErrCB = func(_ *nats.Conn, err error) { b.note(err) }
	settings.AsyncErrorCB = func(_ *nats.Conn, _ *nats.Subscription, err error) { b.note(err) }
	settings.ConnectedCB = func(*nats.Conn) { b.note(nil) }
	settings.ReconnectedCB = settings.ConnectedCB
	if err := options.Access.apply(&settings); err != nil {
		return nil, err
	}
	var err error
	b.conn, err = nats.Connect(options.URL, func(o *nats.Options) error {
		settings.Servers = o.Servers
		settings.Url = o.Url
		*o = settings
		return nil
	})
	if _, isMalformed := errors.AsType[*url.Error](err); isMalformed {
		// The error would repeat a password.
		return nil, errors.New("NATS_URL is not an address such as nats://host:4222")
	} else if err != nil {
		return nil, fmt.Errorf("connecting to NATS: %w", err)
	}
	b.js, err = jetstream.New(b.conn, jetstream.WithDefaultTimeout(requestTimeout))
	if err != nil {
		b.conn.Close()
		return nil, err
	}
	return b, nil
}

func (b *Bus) note(err error) {
	b.mutex.Lock()
	// The library's own errors are told apart by their text. Those of the network differ in a port each time.
	isNew := err != nil && (b.lastError == nil || lastClause(b.lastError) != lastClause(err))
	b.lastError = err
	b.mutex.Unlock()
	if isNew && b.options.OnError != nil {
		b.options.OnError(err)
	}
}

func lastClause(err error) string {
	text := strings.ToLower(err.Error())
	return text[strings.LastIndex(text, ":")+1:]
}

// LastError returns the last reason why NATS could not be reached or has refused something, if it has given one.
func (b *Bus) LastError() error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.lastError
}

// reconnectDelay spares a server that has refused our credentials.
func (b *Bus) reconnectDelay(attempts int) time.Duration {
	const usual, longest = 250 * time.Millisecond, 10 * time.Second
	if err := b.LastError(); err != nil && strings.Contains(lastClause(err), "auth") {
		return min(time.Duration(attempts)*usual, longest)
	}
	return usual
}

// Close ends the connection.
func (b *Bus) Close() { b.conn.Close() }

// Connected reports whether NATS can be reached just now.
func (b *Bus) Connected() bool { return b.conn.IsConnected() }
