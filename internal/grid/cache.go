package grid

import (
	"slices"
	"sync"
	"time"
)

const (
	// keptBatches and keptFor bound the memory of a Cache. A batch takes about four times the size of its rows and answers.
	keptBatches = 3
	keptFor     = 5 * time.Minute
)

// Cache keeps all rows of the batches that were last filtered or sorted. The zero value is ready, and safe for concurrent use.
type Cache struct {
	mutex sync.Mutex
	// batches start with the one that was last used.
	batches []*wholeBatch
}

func (c *Cache) of(batch Batch) *wholeBatch {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	at := slices.IndexFunc(c.batches, func(kept *wholeBatch) bool { return kept.id == batch.ID && kept.table == batch.Snapshot.Table })
	var whole *wholeBatch
	if at >= 0 {
		whole = c.batches[at]
		whole.expiry.Reset(keptFor)
		c.batches = slices.Delete(c.batches, at, at+1)
	} else {
		whole = &wholeBatch{id: batch.ID, table: batch.Snapshot.Table}
		whole.expiry = time.AfterFunc(keptFor, func() { c.drop(whole) })
	}
	c.batches = slices.Insert(c.batches, 0, whole)
	if len(c.batches) > keptBatches {
		c.batches[keptBatches].expiry.Stop()
		c.batches = slices.Delete(c.batches, keptBatches, len(c.batches))
	}
	return whole
}

func (c *Cache) drop(whole *wholeBatch) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.batches = slices.DeleteFunc(c.batches, func(kept *wholeBatch) bool { return kept == whole })
}
