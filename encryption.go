package durableclause

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/storage/encryption"
	"github.com/durableclause/durableclause/internal/storage/payloads"
)

type (
	// Keyring encrypts with its first key, and decrypts with any. The zero value encrypts nothing.
	Keyring = encryption.Keyring
	// KeyID names a key, and reveals nothing of it.
	KeyID = encryption.KeyID
)

// ErrMissingKey says that data is whole, but encrypted with a key that is not among Options.EncryptionKeys.
var ErrMissingKey = encryption.ErrMissingKey

// NewEncryptionKey returns a random key for ParseEncryptionKeys.
func NewEncryptionKey() string { return encryption.NewKey() }

// ParseEncryptionKeys reads keys of 32 bytes in base64, between commas or on lines of their own.
func ParseEncryptionKeys(text string) (Keyring, error) {
	keys, err := encryption.Parse(text)
	if err != nil {
		return keys, refusal{fmt.Errorf("in the encryption keys: %w", err)}
	}
	return keys, nil
}

// KeyUse counts what cannot be read without a key.
type KeyUse struct {
	// Open and Ended count the histories of runs, batches and their helpers.
	Open      int `json:"open"`
	Ended     int `json:"ended"`
	Schedules int `json:"schedules"`
	Blobs     int `json:"blobs"`
}

var neverReadOnceEnded = []string{api.ListToolsName, api.NotifyName, api.GateName}

// KeyUses returns what is stored under each key, and under "" what is not encrypted. It needs none of the keys.
// It reads every history and schedule of the namespace, and lists the whole blob store.
func (c *Client) KeyUses(ctx context.Context) (map[KeyID]KeyUse, error) {
	uses := map[KeyID]KeyUse{}
	tally := func(read func(context.Context) error, add func(*KeyUse)) error {
		ctx, keysSeen := payloads.WithKeySet(ctx)
		if err := explain("", read(ctx)); err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		for id := range keysSeen {
			use := uses[id]
			add(&use)
			uses[id] = use
		}
		return nil
	}
	for info, err := range c.executions(ctx, "") {
		if err != nil {
			return nil, err
		}
		add := func(use *KeyUse) { use.Ended++ }
		if info.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
			add = func(use *KeyUse) { use.Open++ }
		} else if slices.Contains(neverReadOnceEnded, info.GetType().GetName()) {
			continue
		}
		if err := tally(func(ctx context.Context) error { return c.readHistory(ctx, info) }, add); err != nil {
			return nil, err
		}
	}
	names, err := c.Schedules(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if err := tally(func(ctx context.Context) error {
			_, err := c.temporal.WorkflowService().DescribeSchedule(ctx, &workflowservice.DescribeScheduleRequest{Namespace: c.options.Temporal.Namespace, ScheduleId: name})
			return err
		}, func(use *KeyUse) { use.Schedules++ }); err != nil {
			return nil, err
		}
	}
	blobs, err := c.vault.CountByKey(ctx)
	for id, count := range blobs {
		use := uses[id]
		use.Blobs = count
		uses[id] = use
	}
	return uses, err
}

func (c *Client) readHistory(ctx context.Context, info *workflowpb.WorkflowExecutionInfo) (err error) {
	execution := info.GetExecution()
	events := c.temporal.GetWorkflowHistory(ctx, execution.GetWorkflowId(), execution.GetRunId(), false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for err == nil && events.HasNext() {
		_, err = events.Next()
	}
	return err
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
		return done, refusal{fmt.Errorf("there is no key to encrypt with; set %s", encryption.KeysVariable)}
	}
	done.Blobs, done.Unreadable, err = c.vault.Reencrypt(ctx)
	if err != nil {
		return done, err
	}
	names, err := c.Schedules(ctx)
	if err != nil {
		return done, err
	}
	for _, name := range names {
		switch err := c.Schedule(name).rewrite(ctx); {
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
