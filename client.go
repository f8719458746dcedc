// Package durableclause submits DML skills to Temporal, follows the runs, and answers their requests.
//
// Get a Client from package config, which connects as dcctl does, or from Dial. SubmitSource and SubmitFile return
// a Run, and Client.Run attaches to one by its id, from any process. Follow reports its events, answers its
// requests and returns its answer. Package worker runs skills, package tool gives them Go functions,
// package dmltest tests them without a server, and package localstack starts the servers in your program.
package durableclause

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/live"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/encryption"
	"github.com/durableclause/durableclause/internal/storage/payloads"
)

// The errors that a caller may want to tell apart, with errors.Is.
var (
	// ErrUnreachable says that Temporal, the blob store or any worker does not answer.
	ErrUnreachable = errors.New("cannot connect")
	// ErrNotFound says that there is no run of that id.
	ErrNotFound = errors.New("there is no such run or batch")
	// ErrRefused says that what was asked cannot be done as asked, and nothing was changed.
	ErrRefused = errors.New("refused")
)

type refusal struct{ error }

func (r refusal) Unwrap() []error { return []error{ErrRefused, r.error} }

// Options say where runs live.
type Options struct {
	// Temporal is passed to Temporal's client, to which Dial adds the blob store and the encryption.
	Temporal client.Options
	// AddressSource says in messages where the address of Temporal came from. Package config sets it.
	AddressSource string
	// TaskQueue is workflows.DefaultTaskQueue if empty.
	TaskQueue string
	// Blobs is the blob store, which clients and workers must share: a folder, or s3://bucket/prefix.
	Blobs string
	// Home is a private folder for this machine's own records. Workspaces need it, and never include it.
	Home string
	// NATSURL is optional. Without it, events come from the journal, a moment later, and text is not streamed.
	NATSURL string
	// NATS has the credentials and certificates for NATSURL. If they are refused, runs go on as without NATS.
	NATS NATSAccess
	// EncryptionKeys, from ParseEncryptionKeys, encrypt what is stored in Temporal, the blob store and NATS. Give clients and workers the same.
	EncryptionKeys Keyring
	// Defaults stand for what the RunOptions of SubmitSource, SubmitFile, SubmitSkill and NewInput leave at zero.
	Defaults RunOptions
	// StackQueue is the task queue that the local stack's own worker takes, for a client of that stack. Package config sets it.
	StackQueue string
}

// Client is a connection to the servers that runs live on. It is safe for concurrent use.
type Client struct {
	temporal client.Client
	options  Options
	vault    blob.KeyedVault
	// isBorrowed says that the Temporal client is the caller's to close.
	isBorrowed bool

	busOnce sync.Once
	bus     *live.Bus
}

// newClient returns one that lacks only its Temporal client.
func newClient(ctx context.Context, options Options) (*Client, error) {
	if options.Blobs == "" {
		return nil, errors.New("durableclause: Options.Blobs is empty")
	}
	options.TaskQueue = cmp.Or(options.TaskQueue, api.DefaultTaskQueue)
	options.Temporal.Namespace = cmp.Or(options.Temporal.Namespace, client.DefaultNamespace)
	vault, err := blob.OpenWithKeys(ctx, options.Blobs, options.Temporal.Namespace, options.EncryptionKeys)
	if err != nil {
		return nil, refusal{err}
	}
	if options.Temporal.Logger == nil {
		options.Temporal.Logger = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	}
	return &Client{options: options, vault: vault}, nil
}

// temporalOptions are not kept in c.options, from which a program may dial again.
func (c *Client) temporalOptions() client.Options {
	options := c.options.Temporal
	options.ExternalStorage = blob.ExternalStorage(c.vault)
	dialing := &options.ConnectionOptions.DialOptions
	*dialing = append(slices.Clone(*dialing), grpc.WithChainUnaryInterceptor(payloads.Interceptor(c.options.EncryptionKeys), retryDroppedRequest))
	return options
}

// retryDroppedRequest has a request that Temporal cancelled count as an outage, so that the SDK sends it again.
// Temporal cancels those that it is working on when it stops, or loses its database.
func retryDroppedRequest(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	err := invoke(ctx, method, request, reply, conn, options...)
	isCallersDoing := ctx.Err() != nil || conn.GetState() == connectivity.Shutdown
	if status.Code(err) == codes.Canceled && !isCallersDoing {
		return status.Error(codes.Unavailable, "Temporal dropped the request: "+status.Convert(err).Message())
	}
	return err
}

// Dial connects to Temporal.
func Dial(ctx context.Context, options Options) (*Client, error) {
	c, err := newClient(ctx, options)
	if err != nil {
		return nil, err
	}
	c.temporal, err = client.DialContext(ctx, c.temporalOptions())
	if denied, ok := errors.AsType[*serviceerror.PermissionDenied](err); ok && denied.Reason != "" {
		err = fmt.Errorf("%w %s", denied, denied.Reason)
	}
	if err != nil {
		where := cmp.Or(options.Temporal.HostPort, client.DefaultHostPort)
		if options.AddressSource != "" {
			where += " (from " + options.AddressSource + ")"
		}
		return nil, fmt.Errorf("%w to Temporal at %s: %w", ErrUnreachable, where, err)
	}
	return c, nil
}

// Close ends the connections. Runs go on.
func (c *Client) Close() {
	if !c.isBorrowed {
		c.temporal.Close()
	}
	c.busOnce.Do(func() {})
	if c.bus != nil {
		c.bus.Close()
	}
}

// Temporal returns the underlying client.
func (c *Client) Temporal() client.Client { return c.temporal }

// Blobs returns the blob store.
func (c *Client) Blobs() BlobVault { return c.vault }

// Options returns the client's options, with their defaults filled in.
func (c *Client) Options() Options { return c.options }

// liveBus returns nil if there is no NATS to be had.
func (c *Client) liveBus() *live.Bus {
	c.busOnce.Do(func() {
		if c.options.NATSURL != "" {
			c.bus, _ = live.Dial(live.Options{URL: c.options.NATSURL, Access: c.options.NATS, Keys: c.options.EncryptionKeys})
		}
	})
	return c.bus
}

// decode reads a payload that Temporal's client has left as it came.
func decode[T string | Input | firingArgs](ctx context.Context, c *Client, payload *commonpb.Payload, into *T) error {
	payload, err := blob.Resolve(ctx, c.vault, payload)
	if err != nil {
		return err
	}
	return converter.GetDefaultDataConverter().FromPayload(payload, into)
}

// isOutage reports whether an error of Temporal's client may pass by itself.
func isOutage(err error) bool {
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
	query, failed := errors.AsType[*serviceerror.QueryFailed](err)
	return isOwn || failed && strings.Contains(query.Message, blob.UnavailableWords)
}

// explain turns an error of Temporal's client into one of this package's.
func explain(id string, err error) error {
	if missing, ok := errors.AsType[*encryption.MissingKeyError](err); ok {
		return missing
	}
	if _, ok := errors.AsType[*serviceerror.NotFound](err); ok {
		return fmt.Errorf("%w: %s", ErrNotFound, id)
	}
	if isBlobOutage(err) && !errors.Is(err, ErrUnreachable) {
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	if isOutage(err) && !errors.Is(err, ErrUnreachable) {
		return fmt.Errorf("%w: Temporal or the worker did not answer: %w", ErrUnreachable, err)
	}
	return err
}
