package activities

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// A blob costs far more than a few bytes of history. So short messages ride in the inputs of model calls until
// enough have gathered to be stored together, and a kit rides along until it is used for the second time.

// ridingBytes is about how much of a conversation may ride.
const ridingBytes = 640

func encodedBytes(messages ...effect.Message) (size int) {
	const perItem = 32
	for _, message := range messages {
		size += api.TextBytes(message) + perItem*(1+2*len(message.Calls)+4*len(message.Images))
	}
	return size
}

// keep stores what of a turn should not ride again, and returns all that is kept of the whole turn, also with an error.
func (a *Activities) keep(ctx context.Context, turn api.Turn) (kept api.StoredPrefix, err error) {
	if len(turn.New) == 0 || encodedBytes(turn.New...) > ridingBytes {
		kept.StoredMessages, err = a.storeMessages(ctx, turn.StoredMessages, turn.New)
	}
	if turn.ToolsetRepeats && err == nil {
		var data []byte
		data, err = json.Marshal(turn.Toolset)
		if err == nil {
			kept.StoredToolset, err = a.putRecalled(ctx, data)
		}
	}
	return kept, err
}

// link is a stretch of a stored conversation. Its messages are Earlier and then Message.
type link struct {
	effect.Link
	Earlier []effect.Message `json:"earlier,omitempty"`
}

// StoreMessages is the local activity that keeps long messages out of history, and with them the events that are waiting.
func (a *Activities) StoreMessages(ctx context.Context, stored string, messages []effect.Message, events api.PendingEvents) (string, error) {
	a.publish(events.Unpack(runID(ctx))...)
	return a.storeMessages(ctx, stored, messages)
}

// storeMessages adds messages to a stored conversation, and returns its new hash.
// A long message has a blob to itself, which conversations that part after it share.
func (a *Activities) storeMessages(ctx context.Context, stored string, messages []effect.Message) (string, error) {
	isLong := func(message effect.Message) bool { return encodedBytes(message) > ridingBytes }
	var blobs [][]byte
	for len(messages) > 0 {
		count := slices.IndexFunc(messages, isLong)
		if count < 0 {
			count = len(messages)
		}
		last := max(count-1, 0)
		data, err := json.Marshal(link{effect.Link{Previous: stored, Message: messages[last]}, messages[:last]})
		if err != nil {
			return "", err
		}
		blobs = append(blobs, data)
		stored = blob.Hash(data)
		messages = messages[last+1:]
	}
	if _, err := a.putRecalled(ctx, blobs...); err != nil {
		return "", err
	}
	return stored, nil
}

// load returns the whole of a turn's conversation, and its kit.
func (a *Activities) load(ctx context.Context, turn api.Turn) (messages []effect.Message, kit api.Toolset, err error) {
	stretches := [][]effect.Message{turn.New}
	for hash := turn.StoredMessages; hash != ""; {
		var stretch link
		data, err := a.getRecalled(ctx, hash)
		err = cmp.Or(err, json.Unmarshal(data, &stretch))
		if err != nil {
			return nil, kit, err
		}
		stretches = append(stretches, append(stretch.Earlier, stretch.Message))
		hash = stretch.Previous
	}
	kit = turn.Toolset
	if turn.StoredToolset != "" {
		var data []byte
		data, err = a.getRecalled(ctx, turn.StoredToolset)
		err = cmp.Or(err, json.Unmarshal(data, &kit))
	}
	slices.Reverse(stretches)
	return slices.Concat(stretches...), kit, err
}
