package remote

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.temporal.io/api/serviceerror"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"

	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/encryption"
)

// The Go client exports these errors, and documents them.
var (
	ErrUnreachable = errors.New("cannot connect")
	ErrNotFound    = errors.New("there is no such run or batch")
)

// ErrIsBatch is an ErrNotFound for the id of a batch, where that of a run was wanted.
var ErrIsBatch error = isBatchError{}

type isBatchError struct{}

func (isBatchError) Error() string { return "a batch, not a run" }

func (isBatchError) Unwrap() error { return ErrNotFound }

// Explain turns an error of Temporal's client into one of ours.
func Explain(id string, err error) error {
	if missing, ok := errors.AsType[*encryption.MissingKeyError](err); ok {
		return missing
	}
	if IsNotFound(err) {
		return fmt.Errorf("%w: %s", ErrNotFound, id)
	}
	if isBlobOutage(err) && !errors.Is(err, ErrUnreachable) {
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	if IsOutage(err) && !errors.Is(err, ErrUnreachable) {
		return fmt.Errorf("%w: Temporal or the worker did not answer: %w", ErrUnreachable, err)
	}
	return err
}

// IsOutage reports whether an error of Temporal's client may pass by itself.
func IsOutage(err error) bool {
	_, unavailable := errors.AsType[*serviceerror.Unavailable](err)
	_, late := errors.AsType[*serviceerror.DeadlineExceeded](err)
	_, busy := errors.AsType[*serviceerror.ResourceExhausted](err)
	_, notReady := errors.AsType[*serviceerror.WorkflowNotReady](err)
	_, noWorker := errors.AsType[*serviceerror.FailedPrecondition](err)
	return isBlobOutage(err) || unavailable || late || busy || notReady || noWorker || errors.Is(err, context.DeadlineExceeded)
}

// isBlobOutage reports whether the blob store has failed this client, or the worker that it asked.
func isBlobOutage(err error) bool {
	_, isOwn := errors.AsType[*blob.UnavailableError](err)
	return isOwn || queryFailedWith(err, blob.UnavailableWords)
}

// IsNotFound reports whether Temporal has nothing of the id that it was asked for.
func IsNotFound(err error) bool {
	_, isNotFound := errors.AsType[*serviceerror.NotFound](err)
	return isNotFound
}

// replayMismatchCode is in the SDK's message for any history that does not fit its replay.
const replayMismatchCode = "TMPRL1100"

// queryFailedWith is the one place that reads the text of an error. Temporal passes on only the message of a query's failure.
func queryFailedWith(err error, words string) bool {
	failure, failed := errors.AsType[*serviceerror.QueryFailed](err)
	return failed && strings.Contains(failure.Message, words)
}

// RetryDroppedRequest has a request that Temporal cancelled count as an outage, so that the SDK sends it again.
// Temporal cancels those that it is working on when it stops, or loses its database.
func RetryDroppedRequest(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	err := invoke(ctx, method, request, reply, conn, options...)
	isCallersDoing := ctx.Err() != nil || conn.GetState() == connectivity.Shutdown
	if status.Code(err) == codes.Canceled && !isCallersDoing {
		return status.Error(codes.Unavailable, "Temporal dropped the request: "+status.Convert(err).Message())
	}
	return err
}
