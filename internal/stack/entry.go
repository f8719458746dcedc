package stack

import (
	"context"
	"errors"
	"fmt"
	"html"
	"net"
	"os"
	"strings"

	"go.temporal.io/sdk/client"
	"google.golang.org/grpc"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

const (
	// TokenParameter carries the secret in a link that signs a browser in.
	TokenParameter = "token"
	// CodecPath is where, on the UI's port, references to large payloads are resolved.
	CodecPath = "/codec"
	// ConsolePath is where the console is on that port.
	ConsolePath = "/console"

	apiKeyVariable = "TEMPORAL_API_KEY"
)

// Entry is all that a caller needs to be let in.
type Entry struct {
	Addresses
	Secret Secret `json:"-"`
}

// ClientOptions returns how to reach this stack.
func (e Entry) ClientOptions(s settings.Settings) durableclause.Options {
	options := commonOptions(s)
	options.Temporal.HostPort = e.Temporal
	options.NATSURL = e.NATSWithToken()
	options.Console = e.Console()
	options.Temporal.Credentials = client.NewAPIKeyStaticCredentials(string(e.Secret))
	// A key alone would turn TLS on.
	options.Temporal.ConnectionOptions.TLSDisabled = true
	// On loopback, compression only costs time.
	options.Temporal.ConnectionOptions.GrpcCompression = &client.GrpcCompressionNone{}
	return options
}

// ClientOptions returns how to reach the stack, also after it has come back on another port.
func (i Info) ClientOptions(s settings.Settings) durableclause.Options {
	options := i.Entry.ClientOptions(s)
	options.StackQueue = i.Settings.Queue()
	options.Temporal.ConnectionOptions.DialOptions = []grpc.DialOption{grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
		now, running := FolderIn(s.Home).Running()
		if !running {
			return nil, errors.New("the local stack is not running")
		}
		return new(net.Dialer).DialContext(ctx, "tcp", now.Temporal)
	})}
	return options
}

// Console returns the address of the stack's console.
func (a Addresses) Console() api.Console { return api.Console(a.UI + ConsolePath) }

// NATSWithToken is the address of NATS with the secret in it, where its clients look for a token.
func (e Entry) NATSWithToken() string {
	return strings.Replace(e.NATS, "://", "://"+string(e.Secret)+"@", 1)
}

// Variables are the settings, as NAME=VALUE, that connect the temporal and nats commands.
func (e Entry) Variables() []string {
	return []string{
		"TEMPORAL_ADDRESS=" + e.Temporal,
		apiKeyVariable + "=" + string(e.Secret),
		"TEMPORAL_TLS=false",
		"TEMPORAL_CODEC_ENDPOINT=" + e.UI + CodecPath,
		"TEMPORAL_CODEC_AUTH=" + e.Secret.Bearer(),
		"NATS_URL=" + e.NATSWithToken(),
	}
}

// IsNamedBy reports whether the settings come from the Variables of this folder's stack, be it running or not.
func (f Folder) IsNamedBy(s settings.Settings) bool {
	info, err := f.lastInfo()
	return err == nil && s.TemporalAddress == info.Temporal && info.Secret.Matches(os.Getenv(apiKeyVariable))
}

// SignInLink adds the secret to the address, without a fragment, of a page of the UI or the console.
func (e Entry) SignInLink(page string) string {
	separator := "?"
	if strings.Contains(page, "?") {
		separator = "&"
	}
	return page + separator + TokenParameter + "=" + string(e.Secret)
}

// WriteRedirect returns a private file that sends a browser to the link.
// The link itself must not be a program's argument, since every user can read those.
func (f Folder) WriteRedirect(link string) (path string, err error) {
	const page = `<!doctype html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0;url=%[1]s">
<title>Durable Clause</title>
<a href="%[1]s">Open Durable Clause</a>
`
	path = f.file("open-ui.html")
	return path, blob.WriteAtomically(path, fmt.Appendf(nil, page, html.EscapeString(link)))
}
