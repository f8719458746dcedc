package live

import (
	"sync"
	"time"
)

// trustedFor is short, since another worker, or a purge, may change the stream unseen.
const trustedFor = time.Second

// recentPositions holds how far the stream had come with each run at the last publishing.
// All are forgotten together, every trustedFor and when the connection is new.
type recentPositions struct {
	mutex      sync.Mutex
	through    map[string]int64
	since      time.Time
	connection uint64
}

func (r *recentPositions) expire(connection uint64) {
	if r.through == nil || time.Since(r.since) > trustedFor || connection != r.connection {
		r.through = map[string]int64{}
		r.since = time.Now()
		r.connection = connection
	}
}

func (r *recentPositions) put(run string, through int64, connection uint64) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.expire(connection)
	r.through[run] = through
}

func (r *recentPositions) take(run string, connection uint64) (through int64, ok bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.expire(connection)
	through, ok = r.through[run]
	delete(r.through, run)
	return through, ok
}
