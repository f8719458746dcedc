// Package sleep waits for as long as a context allows.
package sleep

import (
	"context"
	"time"
)

// For returns after the length of time, or as soon as ctx ends.
func For(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}
