package service

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/worker"
)

// emptyTemporal answers just what a worker's start asks.
type emptyTemporal struct {
	workflowservice.UnimplementedWorkflowServiceServer
	operatorservice.UnimplementedOperatorServiceServer
}

func (emptyTemporal) GetSystemInfo(context.Context, *workflowservice.GetSystemInfoRequest) (*workflowservice.GetSystemInfoResponse, error) {
	capabilities := &workflowservice.GetSystemInfoResponse_Capabilities{InternalErrorDifferentiation: true}
	return &workflowservice.GetSystemInfoResponse{Capabilities: capabilities}, nil
}

func (emptyTemporal) DescribeNamespace(context.Context, *workflowservice.DescribeNamespaceRequest) (*workflowservice.DescribeNamespaceResponse, error) {
	return &workflowservice.DescribeNamespaceResponse{}, nil
}

func (emptyTemporal) ListSearchAttributes(context.Context, *operatorservice.ListSearchAttributesRequest) (*operatorservice.ListSearchAttributesResponse, error) {
	return &operatorservice.ListSearchAttributesResponse{}, nil
}

func (emptyTemporal) AddSearchAttributes(context.Context, *operatorservice.AddSearchAttributesRequest) (*operatorservice.AddSearchAttributesResponse, error) {
	return &operatorservice.AddSearchAttributesResponse{}, nil
}

// serveTemporal returns the address of an emptyTemporal, one of whose methods fails while failure returns an error.
func serveTemporal(t *testing.T, method string, failure func() error) string {
	server := grpc.NewServer(grpc.UnaryInterceptor(func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		if err := failure(); err != nil && strings.HasSuffix(info.FullMethod, "/"+method) {
			return nil, err
		}
		return handle(ctx, request)
	}))
	workflowservice.RegisterWorkflowServiceServer(server, emptyTemporal{})
	operatorservice.RegisterOperatorServiceServer(server, emptyTemporal{})
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = server.Serve(listener) }() // It ends only when stopped.
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

// starting is a service whose worker is being started.
type starting struct {
	*Service
	cancel context.CancelFunc
	ended  chan error
}

func beginStart(t *testing.T, temporal client.Options) starting {
	// The limit only turns a hang into a failure.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	s := starting{Service: &Service{Log: NewLog(Settings{}, io.Discard)}, cancel: cancel, ended: make(chan error, 1)}
	connection := durableclause.Options{Temporal: temporal, Blobs: t.TempDir()}
	options := worker.Options{WorkDir: t.TempDir()}
	go func() {
		connected, running, err := s.StartWorker(ctx, connection, options)
		if err == nil {
			running.Stop()
			connected.Close()
		}
		s.ended <- err
	}()
	return s
}

func (s starting) untilNotReadyFor(t *testing.T, reason string) {
	for {
		answer := httptest.NewRecorder()
		s.serveReadiness(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/readyz", nil))
		if answer.Code == http.StatusServiceUnavailable && strings.Contains(answer.Body.String(), reason) {
			return
		}
		select {
		case err := <-s.ended:
			t.Fatalf("the start ended with %v, and /readyz last said %s", err, answer.Body)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func TestAStartWaitsOutAnOutage(t *testing.T) {
	for method, code := range map[string]codes.Code{
		"GetSystemInfo":        codes.Unavailable,
		"ListSearchAttributes": codes.DeadlineExceeded,
		"AddSearchAttributes":  codes.Unavailable,
		"DescribeNamespace":    codes.Internal,
	} {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			var isBack atomic.Bool
			address := serveTemporal(t, method, func() error {
				if isBack.Load() {
					return nil
				}
				return status.Error(code, "the database is away")
			})
			s := beginStart(t, client.Options{HostPort: address})
			s.untilNotReadyFor(t, "the database is away")
			isBack.Store(true)
			if err := <-s.ended; err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAWaitingStartCanBeStopped(t *testing.T) {
	address := serveTemporal(t, "GetSystemInfo", func() error { return status.Error(codes.Unavailable, "away") })
	s := beginStart(t, client.Options{HostPort: address})
	s.untilNotReadyFor(t, "away")
	s.cancel()
	if err := <-s.ended; err == nil {
		t.Error("the worker started")
	}
}

func TestAStartDoesNotWaitForAMistakeToPass(t *testing.T) {
	refusing := func(method string, err error) client.Options {
		return client.Options{HostPort: serveTemporal(t, method, func() error { return serviceerror.ToStatus(err).Err() })}
	}
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.EnableHTTP2 = true
	untrusted.StartTLS()
	defer untrusted.Close()
	for want, temporal := range map[string]client.Options{
		"Namespace typo is not found": refusing("ListSearchAttributes", serviceerror.NewNamespaceNotFound("typo")),
		"a wrong key":                 refusing("GetSystemInfo", serviceerror.NewPermissionDenied("a wrong key", "")),
		"certificate":                 {HostPort: untrusted.Listener.Addr().String(), ConnectionOptions: client.ConnectionOptions{TLS: &tls.Config{}}},
	} {
		err := <-beginStart(t, temporal).ended
		if err == nil || errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), want) {
			t.Errorf("the start ended with %v; want %q at once", err, want)
		}
	}
}
