package durableclause_test

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"testing"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/durableclause/durableclause"
)

// describingServer is a Temporal that only fails requests to describe a workflow.
type describingServer struct {
	workflowservice.UnimplementedWorkflowServiceServer
	fail func(context.Context) error
}

func (s describingServer) DescribeWorkflowExecution(ctx context.Context, _ *workflowservice.DescribeWorkflowExecutionRequest) (*workflowservice.DescribeWorkflowExecutionResponse, error) {
	return nil, s.fail(ctx)
}

func (describingServer) GetSystemInfo(context.Context, *workflowservice.GetSystemInfoRequest) (*workflowservice.GetSystemInfoResponse, error) {
	return &workflowservice.GetSystemInfoResponse{}, nil
}

func dialDescribingServer(t *testing.T, fail func(context.Context) error) *durableclause.Client {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer()
	workflowservice.RegisterWorkflowServiceServer(server, describingServer{fail: fail})
	go func() { _ = server.Serve(listener) }() // It ends only when stopped.
	t.Cleanup(server.Stop)
	connection, err := durableclause.Dial(t.Context(), durableclause.Options{Temporal: client.Options{HostPort: listener.Addr().String()}, Blobs: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(connection.Close)
	return connection
}

func TestARequestThatTemporalCancelsIsSentAgain(t *testing.T) {
	var requests atomic.Int64
	connection := dialDescribingServer(t, func(context.Context) error {
		isFirst := requests.Add(1) == 1
		if isFirst {
			return status.Error(codes.Canceled, "context canceled")
		}
		return status.Error(codes.NotFound, "no such workflow")
	})
	if _, err := connection.Run("absent").IsOpen(t.Context()); !errors.Is(err, durableclause.ErrNotFound) {
		t.Errorf("got %v, want the answer to the second request", err)
	}
}

func TestTheCallersOwnCancellationIsNoOutage(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	connection := dialDescribingServer(t, func(serving context.Context) error {
		cancel()
		<-serving.Done()
		return serving.Err()
	})
	if _, err := connection.Run("absent").IsOpen(ctx); err == nil || errors.Is(err, durableclause.ErrUnreachable) {
		t.Errorf("got %v, want a cancellation", err)
	}
}
