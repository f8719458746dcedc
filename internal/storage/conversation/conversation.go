// Package conversation reads the chains of blobs in which a run's conversations are stored.
package conversation

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
)

// Link is one blob of a stored conversation. Its messages are Earlier and then Message.
type Link struct {
	effect.Link
	Earlier []effect.Message `json:"earlier,omitempty"`
}

// Getter returns the blob of a hash.
type Getter func(ctx context.Context, hash string) ([]byte, error)

// Messages returns the whole of a turn's conversation. With an error, it returns the end that it could read.
func Messages(ctx context.Context, get Getter, turn api.Turn) (_ []effect.Message, err error) {
	parts := [][]effect.Message{turn.New}
	for hash := turn.StoredMessages; hash != ""; {
		var stored Link
		stored, err = read[Link](ctx, get, hash)
		if err != nil {
			break
		}
		parts = append(parts, append(stored.Earlier, stored.Message))
		hash = stored.Previous
	}
	slices.Reverse(parts)
	return slices.Concat(parts...), err
}

// Toolset returns that of a turn, whether or not it is stored.
func Toolset(ctx context.Context, get Getter, turn api.Turn) (api.Toolset, error) {
	if turn.StoredToolset == "" {
		return turn.Toolset, nil
	}
	return read[api.Toolset](ctx, get, turn.StoredToolset)
}

// Call returns a deferred call, as it was stored for its wave.
func Call(ctx context.Context, get Getter, hash string) (api.ModelTurnInput, error) {
	return read[api.ModelTurnInput](ctx, get, hash)
}

func read[T Link | api.Toolset | api.ModelTurnInput](ctx context.Context, get Getter, hash string) (value T, err error) {
	data, err := get(ctx, hash)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	return value, err
}
