package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/console"
	"github.com/durableclause/durableclause/internal/console/signin"
	"github.com/durableclause/durableclause/internal/remote"
)

// Console is the role console of a process.
type Console struct {
	server *http.Server
	// pages is nil until there is a client.
	pages  atomic.Pointer[http.Handler]
	client *durableclause.Client
	// life ends when the console is told to stop, or can serve no longer.
	life context.Context
	end  context.CancelCauseFunc
	log  *slog.Logger
}

var errConsoleStopped = errors.New("the console is stopping")

// OpenConsole listens before anything else starts, so that a port that is taken is found before any work is. Close it at the end.
func (s *Service) OpenConsole(ctx context.Context) (*Console, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.settings.ConsoleListen)
	if err != nil {
		return nil, fmt.Errorf("serving the console: %w", err)
	}
	s.Log.Info("serving the console", "address", listener.Addr().String())
	return newConsole(listener, s.Log), nil
}

func newConsole(listener net.Listener, log *slog.Logger) *Console {
	c := &Console{log: log}
	c.life, c.end = context.WithCancelCause(context.Background())
	// Writing has no time limit, which would cut event streams off.
	c.server = &http.Server{
		Handler:           http.HandlerFunc(c.serve),
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       5 * time.Minute,
		IdleTimeout:       2 * time.Minute,
	}
	go func() { c.end(fmt.Errorf("serving the console: %w", c.server.Serve(listener))) }()
	return c
}

// Start has the console answer with its pages. Stop it before closing the client.
func (c *Console) Start(ctx context.Context, client *durableclause.Client, guard *signin.Guard, temporalUI string) {
	c.client = client
	c.pages.Store(new(console.New(console.Options{Client: client, Prefix: guard.Prefix(), Guard: guard.Wrap, TemporalUI: temporalUI, Log: c.log})))
	if client.Options().EncryptionKeys.Encrypts() {
		return
	}
	// The warning is not worth failing for.
	if key, _ := client.WorkersKey(ctx); key != "" {
		c.log.Warn("this console has no encryption key, and its task queue's data is encrypted; it can only show plain runs", "key", key)
	}
}

func (c *Console) serve(w http.ResponseWriter, r *http.Request) {
	pages := c.pages.Load()
	if pages == nil {
		http.Error(w, "The console is starting. Try again in a moment.", http.StatusServiceUnavailable)
		return
	}
	if signin.IsEventStream(r) {
		// A stop waits for other requests, but a stream never ends. Its browser connects again, to another replica.
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(c.life, cancel)()
		r = r.WithContext(ctx)
	}
	(*pages).ServeHTTP(w, r)
}

// Ready returns an error unless the console serves, and Temporal and the blob store answer it.
// The sign-in provider does not count, since sessions and shared links work without.
func (c *Console) Ready(ctx context.Context) error {
	if err := c.Err(); err != nil {
		return err
	}
	return remote.CheckServers(ctx, c.client.Temporal(), c.client.Options().Temporal.Namespace, c.client.Blobs())
}

// Done is closed once the console takes no more requests.
func (c *Console) Done() <-chan struct{} { return c.life.Done() }

// Err says why the console is Done, and is nil before.
func (c *Console) Err() error { return context.Cause(c.life) }

// Stop ends the event streams, and waits for the other requests in flight until the console is closed.
func (c *Console) Stop() {
	c.end(errConsoleStopped)
	_ = c.server.Shutdown(context.Background()) // The process is about to end.
}

// Close cuts off the requests that are left.
func (c *Console) Close() {
	c.end(errConsoleStopped)
	_ = c.server.Close() // The process is about to end.
}
