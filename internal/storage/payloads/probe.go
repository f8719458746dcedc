package payloads

import (
	"context"

	"github.com/durableclause/durableclause/internal/storage/encryption"
)

type probeKey struct{}

// WithProbe finds out which keys a client has. After a call with the context, the ring is that of its Interceptor, if it has one.
func WithProbe(ctx context.Context) (context.Context, *encryption.Keyring) {
	found := &encryption.Keyring{}
	return context.WithValue(ctx, probeKey{}, found), found
}

func answerProbe(ctx context.Context, keys encryption.Keyring) {
	if found, isProbe := ctx.Value(probeKey{}).(*encryption.Keyring); isProbe {
		*found = keys
	}
}
