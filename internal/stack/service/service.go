// Package service gives a worker's process what an operator expects of a service:
// a structured log, telemetry, endpoints for health and metrics, and an orderly stop.
package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/durableclause/durableclause/telemetry"
	"github.com/durableclause/durableclause/worker"
)

const (
	// stopMargin and flushTime together bound how long after its drain a process ends, whichever server does not answer.
	stopMargin = 3 * time.Second
	flushTime  = 2 * time.Second
	probeTime  = 3 * time.Second
)

// Part is a worker or a console.
type Part interface {
	Ready(ctx context.Context) error
	// Done is closed once it takes no more work, and Err then says why.
	Done() <-chan struct{}
	Err() error
	// Stop returns once its work in flight has ended.
	Stop()
}

// Service surrounds a worker, a console or both.
type Service struct {
	Log       *slog.Logger
	settings  Settings
	telemetry *telemetry.Telemetry
	server    *http.Server
	parts     atomic.Pointer[[]Part]
	// outage is what the worker's start is waiting out, if anything.
	outage atomic.Pointer[error]
}

// Open starts to listen at once, so that a slow start is not taken for a dead process. Close it once the worker has stopped.
func Open(ctx context.Context, settings Settings, logTo io.Writer) (_ *Service, err error) {
	s := &Service{Log: NewLog(settings, logTo), settings: settings}
	s.telemetry, err = telemetry.Start(ctx, telemetry.Options{Prometheus: settings.Listen != "", Log: s.Log})
	if err != nil {
		return nil, err
	}
	if settings.Listen == "" {
		return s, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", settings.Listen)
	if err != nil {
		s.Close()
		return nil, fmt.Errorf("serving health and metrics: %w", err)
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	routes.HandleFunc("GET /readyz", s.serveReadiness)
	routes.Handle("GET /metrics", s.telemetry.Metrics())
	s.server = &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}
	go func() { _ = s.server.Serve(listener) }() // It ends only when closed.
	s.Log.Info("serving health and metrics", "address", listener.Addr().String())
	return s, nil
}

// WorkerOptions returns a worker's options with the process's own settings.
func (s *Service) WorkerOptions(options worker.Options) worker.Options {
	options.Roles = s.settings.Roles
	options.Drain = &s.settings.Drain
	options.Calls = s.settings.Calls
	options.HeartbeatTimeout = s.settings.HeartbeatTimeout
	options.Log = s.Log
	options.Telemetry = s.telemetry
	return options
}

// Supervise reports the parts as ready until ctx ends, and then stops them. It returns an error if one gave up first.
func (s *Service) Supervise(ctx context.Context, parts ...Part) (err error) {
	s.parts.Store(&parts)
	ended := make(chan error, len(parts))
	for _, part := range parts {
		go func() {
			<-part.Done()
			ended <- part.Err()
		}()
	}
	select {
	case <-ctx.Done():
		s.Log.Info("stopping once the calls in flight have ended or been handed back", "within", s.settings.Drain.String())
	case err = <-ended:
	}
	var stopping sync.WaitGroup
	for _, part := range parts {
		stopping.Go(part.Stop)
	}
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		stopping.Wait()
	}()
	select {
	case <-stopped:
	case <-time.After(s.settings.Drain + stopMargin):
		s.Log.Warn("not all work was handed back in time; Temporal gives it to another worker within seconds")
	}
	return err
}

func (s *Service) serveReadiness(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), probeTime)
	defer cancel()
	if err := s.ready(ctx); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func (s *Service) ready(ctx context.Context) error {
	if parts := s.parts.Load(); parts != nil {
		for _, part := range *parts {
			if err := part.Ready(ctx); err != nil {
				return err
			}
		}
		return nil
	}
	if outage := s.outage.Load(); outage != nil {
		return fmt.Errorf("the worker waits for Temporal: %w", *outage)
	}
	return errors.New("the worker is starting")
}

// Close sends the last spans and metrics, and stops listening.
func (s *Service) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), flushTime)
	defer cancel()
	if err := s.telemetry.Close(ctx); err != nil {
		s.Log.Warn("the last spans or metrics were not sent", "error", err)
	}
	if s.server != nil {
		_ = s.server.Close() // The process is about to end.
	}
}
