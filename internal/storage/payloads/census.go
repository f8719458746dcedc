package payloads

import (
	"context"

	commonpb "go.temporal.io/api/common/v1"

	"github.com/durableclause/durableclause/internal/storage/encryption"
)

// Census holds the keys that payloads were stored under, with "" for plain ones.
type Census map[encryption.KeyID]bool

type censusKey struct{}

// WithCensus returns a census of all that the context's calls to Temporal receive. They must not overlap.
func WithCensus(ctx context.Context) (context.Context, Census) {
	census := Census{}
	return context.WithValue(ctx, censusKey{}, census), census
}

func censusIn(ctx context.Context) Census {
	census, _ := ctx.Value(censusKey{}).(Census)
	return census
}

func (c Census) count(payload *commonpb.Payload) {
	switch {
	case c == nil:
	case isEncrypted(payload):
		c[encryption.KeyOf(payload.GetData())] = true
	default:
		c[""] = true
	}
}

// Require returns a *encryption.MissingKeyError if the ring cannot read all that was counted.
func (c Census) Require(keys encryption.Keyring) error {
	for id := range c {
		if id != "" && !keys.Has(id) {
			return &encryption.MissingKeyError{Needed: id, Held: keys.IDs()}
		}
	}
	return nil
}
