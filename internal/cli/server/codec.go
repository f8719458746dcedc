package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/durableclause/durableclause/internal/cli/cmdline"
	"github.com/durableclause/durableclause/internal/cli/exit"
	"github.com/durableclause/durableclause/internal/cli/factory"
	"github.com/durableclause/durableclause/internal/cli/terminal"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/internal/storage/codec"
)

type codecOptions struct {
	listen, certFile, keyFile string
	origins                   []string
}

// NewCodecCommand returns 'dcctl codec'.
func NewCodecCommand(f *factory.Factory) *cobra.Command {
	var options codecOptions
	command := &cobra.Command{
		Use:   "codec",
		Short: "Serve encrypted and large payloads to a team's Temporal UI and command, until interrupted",
		Long: `Serve encrypted and large payloads to a team's Temporal UI and command, until interrupted. The local stack's UI needs none.
It takes the workers' keys, DCCTL_BLOBS and TEMPORAL_NAMESPACE, and never calls Temporal.

It lets in the bearer of DCCTL_CODEC_TOKEN, and the bearers of access tokens from DCCTL_CODEC_ISSUER for DCCTL_CODEC_AUDIENCE,
whom DCCTL_CODEC_USERS may narrow. With neither, it does not start. GET /healthz is open.`,
		Example: "  DCCTL_CODEC_ISSUER=https://id.example.com DCCTL_CODEC_AUDIENCE=temporal dcctl codec --listen :8081 --origin https://temporal.example.com",
		Args:    cmdline.Takes(0, 0),
		RunE:    cmdline.WithSettings(f, options.execute),
	}
	flags := command.Flags()
	flags.StringVar(&options.listen, "listen", "127.0.0.1:8081", "the `ADDRESS` to listen on")
	flags.StringSliceVar(&options.origins, "origin", nil, "the `URL` of a UI whose pages may call it; repeat for more (default $DCCTL_CODEC_ORIGINS)")
	flags.StringVar(&options.certFile, "tls-cert", "", "serve HTTPS with the certificate in `FILE`")
	flags.StringVar(&options.keyFile, "tls-key", "", "the certificate's key, in `FILE`")
	command.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return command
}

func codecSettings(s settings.Settings, origins []string, log *slog.Logger) codec.Options {
	text := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	list := func(name string) []string { return strings.Fields(strings.ReplaceAll(text(name), ",", " ")) }
	if len(origins) == 0 {
		origins = list("DCCTL_CODEC_ORIGINS")
	}
	return codec.Options{
		Blobs: stack.BlobsOf(s), Namespace: cmp.Or(s.TemporalNamespace, "default"), Keys: s.EncryptionKeys, Origins: origins, Log: log,
		Auth: codec.Auth{Token: text("DCCTL_CODEC_TOKEN"), Issuer: text("DCCTL_CODEC_ISSUER"), Audience: text("DCCTL_CODEC_AUDIENCE"), Users: list("DCCTL_CODEC_USERS")},
	}
}

func (o *codecOptions) execute(ctx context.Context, f *factory.Factory, s settings.Settings, _ []string) error {
	log := slog.NewTextHandler(terminal.SafeWriter{To: f.Stderr}, nil)
	shown := codecSettings(s, o.origins, slog.New(log))
	endpoint, err := codec.NewEndpoint(ctx, shown)
	if err != nil {
		return exit.Usage(err)
	}
	listener, scheme, err := o.open()
	if err != nil {
		return exit.Usage(err)
	}
	if len(shown.Origins) == 0 {
		f.Note("no --origin is given, so the temporal command can use this, but no UI.")
	}
	f.Screen.Line(terminal.Plain, fmt.Sprintf("Serving namespace %s from %s with %s at %s://%s", shown.Namespace, shown.Blobs, shown.Keys, scheme, listener.Addr()))
	server := &http.Server{
		Handler: endpoint, ErrorLog: slog.NewLogLogger(log, slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	const grace = 5 * time.Second
	finishing, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if err := server.Shutdown(finishing); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

func (o codecOptions) open() (listener net.Listener, scheme string, err error) {
	if o.certFile == "" {
		listener, err = net.Listen("tcp", o.listen)
		return listener, "http", err
	}
	certificate, err := tls.LoadX509KeyPair(o.certFile, o.keyFile)
	if err != nil {
		return nil, "", fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	listener, err = tls.Listen("tcp", o.listen, &tls.Config{Certificates: []tls.Certificate{certificate}})
	return listener, "https", err
}
