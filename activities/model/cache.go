package model

import (
	"sync"
)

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
