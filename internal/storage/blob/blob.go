// Package blob stores bytes under their SHA-256, encrypted if it is given keys.
package blob

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
)

// ErrLost is wrapped by the error for a blob that is missing or damaged.
var ErrLost = errors.New("the blob store has lost data")

// Store is a content-addressed store. What Put has returned for survives a crash.
type Store interface {
	Put(ctx context.Context, data []byte) (hash string, err error)
	// Get returns exactly the bytes that were put, or an error.
	Get(ctx context.Context, hash string) ([]byte, error)
}

// Hash returns the name of a blob.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
