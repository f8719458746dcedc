package remote

import (
	"bytes"
	"context"
	"crypto/rand"
	"slices"

	"go.temporal.io/sdk/converter"

	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/payloads"
)

// CheckStorage refuses a Temporal client that stores payloads otherwise than Dial's would. Blobs names the store in messages.
// A client does not show its options, so this sends a large signal to no workflow, and looks for it in the blob store.
func (s *Service) CheckStorage(ctx context.Context, blobs string) error {
	nobody := "storage-probe-" + rand.Text()
	// No codec can make random bytes small.
	sent := make([]byte, 2048)
	_, _ = rand.Read(sent)                                                    // It never fails.
	defer func() { _ = s.Vault.Delete(context.WithoutCancel(ctx), nobody) }() // At worst, 2 KB stay behind.
	probing, encrypting := payloads.WithProbe(ctx)
	err := s.Temporal.SignalWorkflow(probing, nobody, "", "probe", sent)
	if err != nil && !IsNotFound(err) {
		return Explain(nobody, err)
	}
	if wanted := s.Keys; !slices.Equal(encrypting.IDs(), wanted.IDs()) {
		return refuse.Errorf("the Temporal client has %s for encryption, and the options have %s; "+
			"dial it with what durableclause.TemporalOptions returns for the same options", encrypting, wanted)
	}
	hashes, err := s.Vault.List(ctx, nobody)
	if err != nil {
		return err
	}
	if len(hashes) == 0 {
		return refuse.Errorf("the Temporal client does not keep large payloads in %s for namespace %s; "+
			"dial it with what durableclause.TemporalOptions returns for the same options", blobs, s.Namespace)
	}
	payload, err := blob.GetPayload(ctx, s.Vault.For(nobody), hashes[0])
	if err != nil {
		return err
	}
	var stored []byte
	if converter.GetDefaultDataConverter().FromPayload(payload, &stored) != nil || !bytes.Equal(stored, sent) {
		return refuse.Errorf("the Temporal client has a data converter or codec of its own, and runs need Temporal's plain JSON; use Dial for a second client")
	}
	return nil
}
