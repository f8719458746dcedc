package payloads

import (
	"context"

	commonpb "go.temporal.io/api/common/v1"

	"github.com/durableclause/durableclause/internal/storage/encryption"
)

// KeySet holds the keys that payloads were stored under, with "" for plain ones.
type KeySet map[encryption.KeyID]bool

type keySetKey struct{}

// WithKeySet returns a set that gathers the keys of all that the context's calls to Temporal receive. They must not overlap.
func WithKeySet(ctx context.Context) (context.Context, KeySet) {
	seen := KeySet{}
	return context.WithValue(ctx, keySetKey{}, seen), seen
}

func keySetIn(ctx context.Context) KeySet {
	seen, _ := ctx.Value(keySetKey{}).(KeySet)
	return seen
}

func (s KeySet) count(payload *commonpb.Payload) {
	switch {
	case s == nil:
	case isEncrypted(payload):
		s[encryption.KeyOf(payload.GetData())] = true
	default:
		s[""] = true
	}
}

// Require returns a *encryption.MissingKeyError if the ring cannot read all that was counted.
func (s KeySet) Require(keys encryption.Keyring) error {
	for id := range s {
		if id != "" && !keys.Has(id) {
			return &encryption.MissingKeyError{Needed: id, Held: keys.IDs()}
		}
	}
	return nil
}
