package service

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/durableclause/durableclause"
)

func listeningConsole(t *testing.T) (*Console, net.Listener) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	c := newConsole(listener, slog.New(slog.DiscardHandler))
	t.Cleanup(c.Close)
	return c, listener
}

// begin returns once the answer's header has come. Its function reads the rest.
func begin(t *testing.T, listener net.Listener, path string) (rest func() string) {
	// The limit only turns a hang into a failure.
	response, err := (&http.Client{Timeout: time.Minute}).Get("http://" + listener.Addr().String() + path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { response.Body.Close() })
	return func() string {
		text, err := io.ReadAll(response.Body)
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		return string(text)
	}
}

func TestAStopEndsStreamsAndWaitsForOtherRequests(t *testing.T) {
	c, listener := listeningConsole(t)
	if got := begin(t, listener, "/inbox")(); !strings.Contains(got, "is starting") {
		t.Errorf("before its start: got %q", got)
	}
	proceed := make(chan struct{})
	c.pages.Store(new(http.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush() // The test hangs without it.
		select {
		case <-r.Context().Done():
			_, _ = io.WriteString(w, "ended")
		case <-proceed:
			_, _ = io.WriteString(w, "finished")
		}
	}))))
	stream := begin(t, listener, "/live")
	download := begin(t, listener, "/download")
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		c.Stop()
	}()
	if got := stream(); got != "ended" {
		t.Errorf("the stream: got %q", got)
	}
	if err := c.Ready(t.Context()); !errors.Is(err, errConsoleStopped) {
		t.Errorf("while it stops, its readiness is %v", err)
	}
	close(proceed)
	if got := download(); got != "finished" {
		t.Errorf("the download: got %q", got)
	}
	<-stopped
}

func TestAPartThatGivesUpStopsTheOthers(t *testing.T) {
	sound, _ := listeningConsole(t)
	broken, listener := listeningConsole(t)
	if err := listener.Close(); err != nil {
		t.Fatal(err)
	}
	s := &Service{Log: slog.New(slog.DiscardHandler), settings: Settings{Drain: time.Minute}}
	if err := s.Supervise(t.Context(), sound, broken); !errors.Is(err, net.ErrClosed) || !errors.Is(sound.Err(), errConsoleStopped) {
		t.Errorf("it ended with %v, and the other part with %v", err, sound.Err())
	}
}

func TestAConsoleDoesNotStartWithoutItsNamespace(t *testing.T) {
	address := serveTemporal(t, "DescribeNamespace", func() error { return serviceerror.ToStatus(serviceerror.NewNamespaceNotFound("typo")).Err() })
	// The limit only turns a hang into a failure.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	s := &Service{Log: slog.New(slog.DiscardHandler)}
	_, err := s.Dial(ctx, durableclause.Options{Temporal: client.Options{HostPort: address}, Blobs: t.TempDir()})
	if _, isMissing := errors.AsType[*serviceerror.NamespaceNotFound](err); !isMissing {
		t.Errorf("got %v", err)
	}
}
