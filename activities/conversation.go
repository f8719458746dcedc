package activities

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// A blob costs far more than a few bytes of history. So short messages ride in the inputs of model calls until
// enough have gathered to be stored together, and a kit rides along until it is used for the second time.

// ridingBytes is about how much of a conversation may ride.
const ridingBytes = 640

// Turn is what a model is asked.
type Turn struct {
	// Kept has the conversation as far as the blob store has it, and New is the rest. The Kit is empty if it is kept.
	Kept
	New []effect.Message `json:"new,omitempty"`
	Kit
	// KitRecurs says that an earlier turn had the same.
	KitRecurs bool `json:"kitRecurs,omitempty"`
	// WithoutSystem keeps the conversation's system messages from the model.
	WithoutSystem bool `json:"withoutSystem,omitempty"`
	MaxTokens     int  `json:"maxTokens,omitempty"`
	// Choice, DefaultReasoning and Phase are those of the effect.ModelCall, for the workflow.
	Choice           effect.Choice `json:"choice,omitzero"`
	DefaultReasoning string        `json:"usualReasoning,omitempty"`
	Phase            string        `json:"phase,omitempty"`

	// Tokens is about the size of the whole conversation, for the workflow's budget.
	Tokens int64 `json:"tokens,omitempty"`

	// SkillBytes is the size of New, less the engine's own words, which may change between builds.
	SkillBytes int `json:"-"`
	// WordedErrors counts the errors of tools that New has in the engine's words, and WordingBytes is what those words add.
	WordedErrors int `json:"-"`
	WordingBytes int `json:"-"`
}

// Kit is what a model is given beside the conversation.
type Kit struct {
	Instructions string        `json:"instructions,omitempty"`
	Tools        []effect.Tool `json:"tools,omitempty"`
}

// Kept has the hashes of a conversation and a Kit in the blob store. Either may be empty.
type Kept struct {
	Stored    string `json:"stored,omitempty"`
	StoredKit string `json:"storedKit,omitempty"`
}

func kitID(call *effect.ModelCall) string {
	sum := sha256.New()
	fmt.Fprint(sum, len(call.Instructions), " ", call.Instructions)
	for _, tool := range call.Tools {
		fmt.Fprintf(sum, "%s\x00%d %s%s", tool.Name, len(tool.Description), tool.Description, tool.Parameters)
	}
	return string(sum.Sum(nil))
}

// Note adds to a machine's Stored what has been kept of one of its calls.
func (k Kept) Note(call *effect.ModelCall, stored map[string]string) {
	if k.Stored != "" {
		stored[call.Conversation.ID()] = k.Stored
	}
	if id := kitID(call); stored[id] == "" {
		stored[id] = k.StoredKit
	}
}

// newTurn takes a machine's Stored.
func newTurn(call *effect.ModelCall, stored map[string]string) *Turn {
	turn := &Turn{
		WithoutSystem: call.WithoutSystem, MaxTokens: call.MaxTokens, Choice: call.Choice, DefaultReasoning: call.DefaultReasoning, Phase: call.Phase,
		Tokens: call.Conversation.Tokens(),
	}
	rest := call.Conversation
	if hash, recurs := stored[kitID(call)]; hash != "" {
		turn.StoredKit = hash
	} else {
		turn.Kit = Kit{call.Instructions, call.Tools}
		turn.KitRecurs = recurs
	}
	for ; rest != nil && stored[rest.ID()] == ""; rest = rest.Before {
		turn.New = append(turn.New, rest.Last)
		switch {
		case rest.Canonical != "":
			turn.SkillBytes += len(rest.Canonical)
			turn.WordedErrors++
			turn.WordingBytes += len(rest.Last.Content) - len(rest.Canonical)
		case !rest.EndsInNotice():
			turn.SkillBytes += textBytes(rest.Last)
		}
	}
	slices.Reverse(turn.New)
	turn.Stored = stored[rest.ID()]
	return turn
}

func textBytes(message effect.Message) int {
	size := len(message.Content) + len(message.Echo)
	for _, call := range message.Calls {
		size += len(call.Arguments)
	}
	return size
}

func encodedBytes(messages ...effect.Message) (size int) {
	const perItem = 32
	for _, message := range messages {
		size += textBytes(message) + perItem*(1+2*len(message.Calls)+4*len(message.Images))
	}
	return size
}

// keep stores what of a turn should not ride again, and returns all that is kept of the whole turn, also with an error.
func (a *Activities) keep(ctx context.Context, turn Turn) (kept Kept, err error) {
	if len(turn.New) == 0 || encodedBytes(turn.New...) > ridingBytes {
		kept.Stored, err = a.storeMessages(ctx, turn.Stored, turn.New)
	}
	if turn.KitRecurs && err == nil {
		var data []byte
		data, err = json.Marshal(turn.Kit)
		if err == nil {
			kept.StoredKit, err = a.putRecalled(ctx, data)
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
func (a *Activities) StoreMessages(ctx context.Context, stored string, messages []effect.Message, events Riders) (string, error) {
	a.publish(events.unpack(ctx)...)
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
func (a *Activities) load(ctx context.Context, turn Turn) (messages []effect.Message, kit Kit, err error) {
	stretches := [][]effect.Message{turn.New}
	for hash := turn.Stored; hash != ""; {
		var stretch link
		data, err := a.getRecalled(ctx, hash)
		err = cmp.Or(err, json.Unmarshal(data, &stretch))
		if err != nil {
			return nil, kit, err
		}
		stretches = append(stretches, append(stretch.Earlier, stretch.Message))
		hash = stretch.Previous
	}
	kit = turn.Kit
	if turn.StoredKit != "" {
		var data []byte
		data, err = a.getRecalled(ctx, turn.StoredKit)
		err = cmp.Or(err, json.Unmarshal(data, &kit))
	}
	slices.Reverse(stretches)
	return slices.Concat(stretches...), kit, err
}
