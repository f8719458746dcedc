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

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"google.golang.org/grpc"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/models"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/grid"
	"github.com/durableclause/durableclause/internal/live"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/remote"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/encryption"
	"github.com/durableclause/durableclause/internal/storage/payloads"
)

// The errors that a caller may want to tell apart, with errors.Is.
var (
	// ErrUnreachable says that Temporal, the blob store or any worker does not answer.
	ErrUnreachable = remote.ErrUnreachable
	// ErrNotFound says that there is no run of that id.
	ErrNotFound = remote.ErrNotFound
	// ErrIsBatch is an ErrNotFound for the id of a batch, where that of a run was wanted.
	ErrIsBatch = remote.ErrIsBatch
	// ErrRefused says that what was asked cannot be done as asked, and nothing was changed.
	ErrRefused = refuse.ErrRefused
	// ErrMissingKey says that data is whole, but encrypted with a key that is not among Options.EncryptionKeys.
	// The ErrRefused for a client that has no key, where the workers encrypt, is this too.
	ErrMissingKey = encryption.ErrMissingKey
)

// These let a program use the client with no other import.
type (
	// Skill is the source of a program: its own file, and those it consults or links.
	Skill = engine.Skill
	// Event is one thing that happened in a run. Package event has its types.
	Event = event.Event
	// Message is one message of a conversation.
	Message = effect.Message
	// Budget bounds what a run spends.
	Budget = api.Budget
	// BudgetError says that a budget is spent.
	BudgetError = api.BudgetError
	// Price is what a million tokens cost.
	Price = api.Price
	// PriceTier is the dearer part of a Price, for long context.
	PriceTier = models.Tier
	// FreeRates names the rates of a Price that are meant to be zero.
	FreeRates = models.FreeRates
	// Pricing says how much of a cost is known.
	Pricing = api.Pricing
	// Tally is an amount of model calls, such as the budget of a batch.
	Tally = api.Tally
	// Compactor is a skill that shortens the conversations of another.
	Compactor = engine.Compactor
	// CompactorBinding says when a compactor runs, and what it may use.
	CompactorBinding = engine.Binding
	// Profile changes how tasks are put to some models.
	Profile = engine.Profile
	// ToolDescription is a tool as a worker offers it.
	ToolDescription = api.ToolDescription
	// NATSAccess is how a client proves itself to NATS, and checks the server.
	NATSAccess = live.Access
	// BlobVault holds a BlobStore for each run.
	BlobVault = blob.KeyedVault
	// BlobStore keeps bytes under their hash.
	BlobStore = blob.Store
)

// Options say where runs live.
type Options struct {
	// Temporal is passed to Temporal's client, to which Dial adds the blob store and the encryption.
	Temporal client.Options
	// AddressSource says in messages where the address of Temporal came from. Package config sets it.
	AddressSource string
	// TaskQueue is api.DefaultTaskQueue if empty.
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
	// Without any, whatever would store something for workers that encrypt is ErrRefused.
	EncryptionKeys Keyring
	// Console is where people open the console. Without it, runs and notices have no links.
	Console api.Console
	// Defaults stand for what the RunOptions of SubmitSource, SubmitFile, SubmitSkill and NewInput leave at zero.
	Defaults RunOptions
	// StackQueue is the task queue that the local stack's own worker takes, for a client of that stack. Package config sets it.
	StackQueue string
}

// Client is a connection to the servers that runs live on. It is safe for concurrent use.
type Client struct {
	service *remote.Service
	options Options
	// vault is the service's without its guard, for workers, and for the payloads of calls that have been checked.
	vault blob.KeyedVault
	// isBorrowed says that the Temporal client is the caller's to close.
	isBorrowed bool

	grids grid.Cache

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
	vault, err := blob.Open(ctx, options.Blobs, options.Temporal.Namespace, options.EncryptionKeys)
	if err != nil {
		return nil, refuse.Wrap(err)
	}
	if options.Temporal.Logger == nil {
		options.Temporal.Logger = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	}
	service := &remote.Service{
		Namespace: options.Temporal.Namespace,
		TaskQueue: options.TaskQueue,
		Keys:      options.EncryptionKeys,
	}
	service.Vault = vault.WithGuard(service.CheckKey)
	return &Client{service: service, options: options, vault: vault}, nil
}

// temporalOptions are not kept in c.options, from which a program may dial again.
func (c *Client) temporalOptions() client.Options {
	options := c.options.Temporal
	options.ExternalStorage = blob.ExternalStorage(c.vault)
	dialing := &options.ConnectionOptions.DialOptions
	interceptors := grpc.WithChainUnaryInterceptor(payloads.Interceptor(c.options.EncryptionKeys), remote.RetryDroppedRequest, remote.ShortenHistoryPolls)
	*dialing = append(slices.Clone(*dialing), interceptors)
	return options
}

// Dial connects to Temporal.
func Dial(ctx context.Context, options Options) (*Client, error) {
	c, err := newClient(ctx, options)
	if err != nil {
		return nil, err
	}
	c.service.Temporal, err = client.DialContext(ctx, c.temporalOptions())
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

// TemporalOptions returns Options.Temporal with all that Dial would add to it, for a client of your own that Wrap takes.
// That client keeps large payloads in the blob store and encrypts with the keys, also for your own workflows.
func TemporalOptions(ctx context.Context, options Options) (client.Options, error) {
	c, err := newClient(ctx, options)
	if err != nil {
		return client.Options{}, err
	}
	complete := c.temporalOptions()
	complete.Logger = options.Temporal.Logger
	return complete, nil
}

// Wrap is Dial for a Temporal client that you have already, and that Close leaves open. Options.Temporal need only name its namespace.
// A client that lacks the blob store or the keys of these options, or that encodes payloads in its own way, is ErrRefused.
func Wrap(ctx context.Context, temporal client.Client, options Options) (*Client, error) {
	c, err := newClient(ctx, options)
	if err != nil {
		return nil, err
	}
	c.service.Temporal = temporal
	c.isBorrowed = true
	if err := c.service.CheckStorage(ctx, options.Blobs); err != nil {
		return nil, err
	}
	return c, nil
}

// Close ends the connections. Runs go on.
func (c *Client) Close() {
	if !c.isBorrowed {
		c.service.Temporal.Close()
	}
	c.busOnce.Do(func() {})
	if c.bus != nil {
		c.bus.Close()
	}
}

// Temporal returns the underlying client.
func (c *Client) Temporal() client.Client { return c.service.Temporal }

// Blobs returns the underlying blob store. Like Temporal, it does not refuse a client without a key.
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

// Catalogue is what a worker has.
type Catalogue = api.Catalogue

// Workers counts the workers that have asked for the task queue's work lately. One that has died is counted for some minutes.
func (c *Client) Workers(ctx context.Context) (int, error) {
	queue, err := c.service.Temporal.DescribeTaskQueue(ctx, c.options.TaskQueue, enums.TASK_QUEUE_TYPE_WORKFLOW)
	if _, unknown := errors.AsType[*serviceerror.NamespaceNotFound](err); unknown {
		err = fmt.Errorf("there is no namespace %s", c.options.Temporal.Namespace)
	}
	return len(queue.GetPollers()), err
}

// Listener is a worker that asks for work.
type Listener struct {
	Identity string
	// Host is empty unless the identity has Temporal's usual form, PID@HOST@...
	Host string
}

// Listeners returns the workers of a role that have asked for the task queue's work in the last 90 seconds.
func (c *Client) Listeners(ctx context.Context, role api.Role) (listeners []Listener, err error) {
	identities, err := c.service.Pollers(ctx, role)
	for _, identity := range identities {
		listener := Listener{Identity: identity}
		if parts := strings.Split(identity, "@"); len(parts) >= 3 {
			listener.Host = parts[1]
		}
		listeners = append(listeners, listener)
	}
	return listeners, err
}

// Tools asks a worker of the task queue for its tools. That starts its MCP servers.
func (c *Client) Tools(ctx context.Context) (catalogue Catalogue, err error) {
	return c.service.Tools(ctx)
}

type (
	// Keyring encrypts with its first key, and decrypts with any. The zero value encrypts nothing.
	Keyring = encryption.Keyring
	// KeyID names a key, and reveals nothing of it.
	KeyID = encryption.KeyID
)

// NewEncryptionKey returns a random key for ParseEncryptionKeys.
func NewEncryptionKey() string { return encryption.NewKey() }

// ParseEncryptionKeys reads keys of 32 bytes in base64, between commas or on lines of their own.
func ParseEncryptionKeys(text string) (Keyring, error) {
	keys, err := encryption.Parse(text)
	if err != nil {
		return keys, refuse.Errorf("in the encryption keys: %w", err)
	}
	return keys, nil
}

// WorkersKey names the key that the task queue's workers encrypt with, or is empty if they do not. It needs no key and no worker.
// Unless it is empty, clients without a key are refused.
func (c *Client) WorkersKey(ctx context.Context) (KeyID, error) {
	return c.service.EncryptionMark().Key(ctx)
}

// TurnOffEncryption lets clients without a key store plain text for the task queue again. It decrypts nothing.
// It is ErrRefused if a worker that answers still encrypts, and any worker that has a key undoes it within a minute.
func (c *Client) TurnOffEncryption(ctx context.Context) error {
	return c.service.TurnOffEncryption(ctx)
}

// KeyUse counts what cannot be read without a key.
type KeyUse struct {
	// Open and Ended count the histories of runs, batches and their helpers.
	Open      int `json:"open"`
	Ended     int `json:"ended"`
	Schedules int `json:"schedules"`
	Blobs     int `json:"blobs"`
}

// KeyUses returns what is stored under each key, and under "" what is not encrypted. It needs none of the keys.
// It reads every history and schedule of the namespace, and lists the whole blob store.
func (c *Client) KeyUses(ctx context.Context) (map[KeyID]KeyUse, error) {
	open, ended, err := c.service.HistoriesByKey(ctx)
	if err != nil {
		return nil, err
	}
	scheduled, err := c.service.SchedulesByKey(ctx)
	if err != nil {
		return nil, err
	}
	blobs, err := c.service.Vault.CountByKey(ctx)
	uses := map[KeyID]KeyUse{}
	for _, counts := range []remote.KeyCounts{open, ended, scheduled, blobs} {
		for id := range counts {
			uses[id] = KeyUse{Open: open[id], Ended: ended[id], Schedules: scheduled[id], Blobs: blobs[id]}
		}
	}
	return uses, err
}

// Reencryption says what Reencrypt has done.
type Reencryption struct {
	Blobs     int `json:"blobs"`
	Schedules int `json:"schedules"`
	// Unreadable counts the blobs and schedules that were left as they are: damaged, or under a key that the client lacks.
	Unreadable int `json:"unreadable"`
}

// Reencrypt moves the whole blob store and the namespace's schedules to the first key, which all workers must have.
// Runs go on meanwhile, and it can be called again. Temporal's histories cannot be rewritten.
func (c *Client) Reencrypt(ctx context.Context) (done Reencryption, err error) {
	if !c.options.EncryptionKeys.Encrypts() {
		return done, refuse.Errorf("there is no key to encrypt with; set %s", encryption.KeysVariable)
	}
	done.Blobs, done.Unreadable, err = c.service.Vault.Reencrypt(ctx)
	if err != nil {
		return done, err
	}
	names, err := c.Schedules(ctx)
	if err != nil {
		return done, err
	}
	for _, name := range names {
		switch err := c.Schedule(name).remote().Rewrite(ctx); {
		case err == nil:
			done.Schedules++
		case errors.Is(err, ErrMissingKey):
			done.Unreadable++
		case !errors.Is(err, ErrNoSchedule):
			return done, err
		}
	}
	return done, nil
}
