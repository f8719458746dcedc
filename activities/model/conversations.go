package model

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/conversation"
)

// Conversations stores the conversations of runs as chains of blobs.
//
// A blob costs far more than a few bytes of history. So short messages stay inline, in the inputs of model calls,
// until there are enough to store together. A toolset stays inline until it is used for the second time.
type Conversations struct {
	Vault blob.Vault

	cache blobCache
}

// inlineBytes is about how much of a conversation may stay inline.
const inlineBytes = 640

func encodedBytes(messages ...effect.Message) (size int) {
	const perItem = 32
	for _, message := range messages {
		size += api.TextBytes(message) + perItem*(1+2*len(message.Calls)+4*len(message.Images))
	}
	return size
}

// StoreTurn stores the parts of a turn that should not be sent inline again, and returns their hashes, also with an error.
func (c *Conversations) StoreTurn(ctx context.Context, run string, turn api.Turn) (prefix api.StoredPrefix, err error) {
	if len(turn.New) == 0 || encodedBytes(turn.New...) > inlineBytes {
		prefix.StoredMessages, err = c.storeMessages(ctx, run, turn.StoredMessages, turn.New)
	}
	if turn.ToolsetRepeats && err == nil {
		prefix.StoredToolset, err = c.put(ctx, run, turn.Toolset)
	}
	return prefix, err
}

// storeMessages adds messages to a stored conversation, and returns its new hash.
// A long message has a blob to itself, which conversations that part after it share.
func (c *Conversations) storeMessages(ctx context.Context, run, stored string, messages []effect.Message) (_ string, err error) {
	isLong := func(message effect.Message) bool { return encodedBytes(message) > inlineBytes }
	for len(messages) > 0 {
		count := slices.IndexFunc(messages, isLong)
		if count < 0 {
			count = len(messages)
		}
		last := max(count-1, 0)
		stored, err = c.put(ctx, run, conversation.Link{Link: effect.Link{Previous: stored, Message: messages[last]}, Earlier: messages[:last]})
		if err != nil {
			return "", err
		}
		messages = messages[last+1:]
	}
	return stored, nil
}

// load returns the whole of a turn's conversation, and its toolset.
func (c *Conversations) load(ctx context.Context, run string, turn api.Turn) ([]effect.Message, api.Toolset, error) {
	get := func(ctx context.Context, hash string) ([]byte, error) { return c.getBytes(ctx, run, hash) }
	messages, err := conversation.Messages(ctx, get, turn)
	if err != nil {
		return nil, api.Toolset{}, err
	}
	toolset, err := conversation.Toolset(ctx, get, turn)
	return messages, toolset, err
}

func (c *Conversations) loadImages(ctx context.Context, run string, messages []effect.Message) (map[string][]byte, error) {
	images := map[string][]byte{}
	for _, message := range messages {
		for _, image := range message.Images {
			data, err := c.Vault.For(run).Get(ctx, image.Blob)
			if err != nil {
				return nil, err
			}
			images[image.Blob] = data
		}
	}
	return images, nil
}

// put stores a value as JSON, and returns its hash.
func (c *Conversations) put(ctx context.Context, run string, value any) (string, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	hash, err := c.Vault.For(run).Put(ctx, data)
	if err != nil {
		return "", err
	}
	c.cache.add(cacheKey{run: run, hash: hash}, data)
	return hash, nil
}

// get undoes put.
func (c *Conversations) get(ctx context.Context, run, hash string, into any) error {
	data, err := c.getBytes(ctx, run, hash)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func (c *Conversations) getBytes(ctx context.Context, run, hash string) ([]byte, error) {
	key := cacheKey{run: run, hash: hash}
	if data := c.cache.get(key); data != nil {
		return data, nil
	}
	data, err := c.Vault.For(run).Get(ctx, hash)
	if err == nil {
		c.cache.add(key, data)
	}
	return data, err
}

// generationBytes is the size of each of a blobCache's two generations.
const generationBytes = 8 << 20

// blobCache holds the blobs of recent conversations. Without it, each turn would read its whole chain from the store,
// a link at a time. When the newer generation is full it replaces the older, so what was not used meanwhile is dropped.
type blobCache struct {
	mutex        sync.Mutex
	newer, older map[cacheKey][]byte
	newerBytes   int
}

type cacheKey struct{ run, hash string }

// get returns nil for a blob that the cache lacks.
func (c *blobCache) get(key cacheKey) []byte {
	c.mutex.Lock()
	newer := c.newer[key]
	older := c.older[key]
	c.mutex.Unlock()
	if newer == nil && older != nil {
		c.add(key, older)
		return older
	}
	return newer
}

func (c *blobCache) add(key cacheKey, data []byte) {
	const overhead = 200
	if len(data) > generationBytes {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.newer == nil || c.newerBytes+len(data) > generationBytes {
		c.older = c.newer
		c.newer = map[cacheKey][]byte{}
		c.newerBytes = 0
	}
	c.newer[key] = data
	c.newerBytes += len(data) + overhead
}
