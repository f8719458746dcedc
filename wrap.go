package durableclause

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"

	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/payloads"
)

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
	c.temporal = temporal
	c.isBorrowed = true
	if err := c.probeStorage(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

// probeStorage sends a large signal to no workflow, and looks for it in the blob store, since a client does not show its options.
func (c *Client) probeStorage(ctx context.Context) error {
	// No codec can make random bytes small.
	nobody := "storage-probe-" + rand.Text()
	sent := make([]byte, 2048)
	_, _ = rand.Read(sent)                                                    // It never fails.
	defer func() { _ = c.vault.Delete(context.WithoutCancel(ctx), nobody) }() // At worst, 2 KB stay behind.
	probing, encrypting := payloads.WithProbe(ctx)
	err := c.temporal.SignalWorkflow(probing, nobody, "", "probe", sent)
	if _, asExpected := errors.AsType[*serviceerror.NotFound](err); !asExpected && err != nil {
		return explain(nobody, err)
	}
	if wanted := c.options.EncryptionKeys; !slices.Equal(encrypting.IDs(), wanted.IDs()) {
		return refusal{fmt.Errorf("the Temporal client has %s for encryption, and the options have %s; "+
			"dial it with what durableclause.TemporalOptions returns for the same options", encrypting, wanted)}
	}
	hashes, err := c.vault.List(ctx, nobody)
	if err != nil {
		return err
	}
	if len(hashes) == 0 {
		return refusal{fmt.Errorf("the Temporal client does not keep large payloads in %s for namespace %s; "+
			"dial it with what durableclause.TemporalOptions returns for the same options", c.options.Blobs, c.options.Temporal.Namespace)}
	}
	payload, err := blob.GetPayload(ctx, c.vault.For(nobody), hashes[0])
	if err != nil {
		return err
	}
	var stored []byte
	if converter.GetDefaultDataConverter().FromPayload(payload, &stored) != nil || !bytes.Equal(stored, sent) {
		return refusal{errors.New("the Temporal client has a data converter or codec of its own, and runs need Temporal's plain JSON; use Dial for a second client")}
	}
	return nil
}
