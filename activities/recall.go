package activities

import (
	"context"
	"sync"
)

// recalledBytes is the size of each of a recall's two generations.
const recalledBytes = 8 << 20

// recall holds the blobs of recent conversations. Without it, each turn would read its whole chain from the store, a link at a time.
type recall struct {
	mutex        sync.Mutex
	newer, older map[recallKey][]byte
	newerBytes   int
}

type recallKey struct{ run, hash string }

func keyFor(ctx context.Context, hash string) recallKey {
	return recallKey{runID(ctx), hash}
}

func (r *recall) get(key recallKey) []byte {
	r.mutex.Lock()
	data, older := r.newer[key], r.older[key]
	r.mutex.Unlock()
	if data == nil && older != nil {
		r.add(key, older)
		return older
	}
	return data
}

func (r *recall) add(key recallKey, data []byte) {
	const overhead = 200
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(data) > recalledBytes {
		return
	}
	if r.newer == nil || r.newerBytes+len(data) > recalledBytes {
		r.older = r.newer
		r.newer = map[recallKey][]byte{}
		r.newerBytes = 0
	}
	r.newer[key] = data
	r.newerBytes = r.newerBytes + len(data) + overhead
}

func (a *Activities) getRecalled(ctx context.Context, hash string) (data []byte, err error) {
	data = a.recall.get(keyFor(ctx, hash))
	if data == nil {
		data, err = a.blobs(ctx).Get(ctx, hash)
		if err == nil {
			a.recall.add(keyFor(ctx, hash), data)
		}
	}
	return data, err
}

// putRecalled returns the hash of the last blob.
func (a *Activities) putRecalled(ctx context.Context, blobs ...[]byte) (hash string, err error) {
	for _, data := range blobs {
		hash, err = a.blobs(ctx).Put(ctx, data)
		if err != nil {
			return "", err
		}
		a.recall.add(keyFor(ctx, hash), data)
	}
	return hash, nil
}
