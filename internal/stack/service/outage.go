package service

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/serviceerror"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/remote"
	"github.com/durableclause/durableclause/worker"
)

const (
	firstRetryDelay   = 250 * time.Millisecond
	longestRetryDelay = 5 * time.Second
)

// StartWorker connects to Temporal and starts a worker. It keeps trying for as long as Temporal or its
// database is away, and meanwhile /readyz gives the reason. Close the client once the worker has stopped.
func (s *Service) StartWorker(ctx context.Context, connection durableclause.Options, options worker.Options) (*durableclause.Client, *worker.Worker, error) {
	var running *worker.Worker
	client, err := s.connect(ctx, connection, func(client *durableclause.Client) (err error) {
		running, err = worker.Start(ctx, client, s.WorkerOptions(options))
		return err
	})
	return client, running, err
}

// Dial is StartWorker for a process that only serves the console.
func (s *Service) Dial(ctx context.Context, connection durableclause.Options) (*durableclause.Client, error) {
	return s.connect(ctx, connection, func(client *durableclause.Client) error {
		return remote.CheckNamespace(ctx, client.Temporal(), client.Options().Temporal.Namespace)
	})
}

// connect returns the first client with which start succeeds.
func (s *Service) connect(ctx context.Context, connection durableclause.Options, start func(*durableclause.Client) error) (*durableclause.Client, error) {
	for delay := firstRetryDelay; ; delay = min(2*delay, longestRetryDelay) {
		client, err := connectOnce(ctx, connection, start)
		if !isOutage(err) || ctx.Err() != nil {
			return client, err
		}
		s.outage.Store(&err)
		s.Log.Warn("waiting for Temporal", "error", err.Error())
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(delay):
		}
	}
}

func connectOnce(ctx context.Context, connection durableclause.Options, start func(*durableclause.Client) error) (*durableclause.Client, error) {
	client, err := durableclause.Dial(ctx, connection)
	if err != nil {
		return nil, err
	}
	if err := start(client); err != nil {
		client.Close()
		return nil, err
	}
	return client, nil
}

// outageCodes are what Temporal answers, or gRPC answers for it, while it or its database is down, starting, stopping or overloaded.
var outageCodes = []codes.Code{codes.Unavailable, codes.DeadlineExceeded, codes.ResourceExhausted, codes.Internal, codes.Unknown, codes.Canceled}

// isOutage reports whether an error may pass without a change to the worker's settings.
func isOutage(err error) bool {
	if errors.Is(err, context.DeadlineExceeded) {
		return true
	}
	answer := statusOf(err)
	if answer == nil {
		return false
	}
	// gRPC gives a refused certificate the code of a server that is away.
	isTLS := strings.Contains(answer.Message(), "tls: ") || strings.Contains(answer.Message(), "x509: ")
	return slices.Contains(outageCodes, answer.Code()) && !isTLS
}

// statusOf returns nil for an error that is not from a call to Temporal.
func statusOf(err error) *status.Status {
	if answer, ok := errors.AsType[serviceerror.ServiceError](err); ok {
		return answer.Status()
	}
	// The SDK leaves alone a status for which it has no type.
	if answer, ok := status.FromError(err); ok {
		return answer
	}
	return nil
}
