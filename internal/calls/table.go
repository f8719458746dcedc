package calls

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/durableclause/durableclause/internal/storage/blob"
)

// Table holds the calls of one worker. It is safe for concurrent use.
type Table struct {
	// Records returns those of a run.
	Records func(run string) blob.Records
	// Grace is how long a worker that seems dead has to show that it is not, from when the blob store is seen to take writes.
	Grace time.Duration

	mutex sync.Mutex
	// held has each call until it has ended and its record is stored.
	held map[Key]*Call
}

// errSuperseded ends an attempt that only waits, and that Temporal has given up.
var errSuperseded = errors.New("another attempt waits for the call's result")

// looksPerTimeout is how often a waiting attempt reads the record, in the time that Temporal waits for a heartbeat.
const looksPerTimeout = 30

// Find returns the record that earlier attempts have left. It waits for a call that a living worker still has.
func (t *Table) Find(ctx context.Context, attempt Attempt, key Key) (Record, error) {
	if call := t.lookUp(key); call != nil {
		return call.join(ctx, attempt)
	}
	records := t.Records(key.Run)
	var renewed, writableSince time.Time
	lastChange := time.Now()
	for {
		record, err := read(ctx, records, key.Name)
		if err != nil || record.State != Running && record.State != Unknown {
			return record, err
		}
		if !record.Renewed.Equal(renewed) {
			renewed = record.Renewed
			lastChange = time.Now()
			writableSince = time.Time{}
		}
		// The other worker's clock may be ahead of ours.
		isSilent := max(time.Since(renewed), time.Since(lastChange)) >= attempt.Timeout()
		if isSilent && writableSince.IsZero() {
			// A store that has just come back may answer reads before it takes that worker's writes.
			if err := records.Put(ctx, key.Name+"-probe", []byte("{}")); err != nil {
				return Record{}, err
			}
			writableSince = time.Now()
		}
		if isSilent && time.Since(writableSince) >= t.Grace {
			return record, nil
		}
		select {
		case <-time.After(attempt.Timeout() / looksPerTimeout):
		case <-attempt.Lost():
			return Record{}, errSuperseded
		case <-ctx.Done():
			return Record{}, ctx.Err()
		}
	}
}

// Peek returns a call's record as it is now.
func (t *Table) Peek(ctx context.Context, key Key) (Record, error) {
	if call := t.lookUp(key); call != nil {
		return call.current(), nil
	}
	return read(ctx, t.Records(key.Run), key.Name)
}

// Hold makes the call this attempt's, or returns nil if another attempt on this worker has it, or has its result. End the call.
func (t *Table) Hold(ctx context.Context, attempt Attempt, key Key) *Call {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	earlier := t.held[key]
	if earlier != nil && !earlier.isFree() {
		return nil
	}
	if t.held == nil {
		t.held = map[Key]*Call{}
	}
	call := newCall(ctx, t, attempt, key, earlier)
	t.held[key] = call
	return call
}

func (t *Table) lookUp(key Key) *Call {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.held[key]
}

func (t *Table) drop(call *Call) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.held[call.key] == call {
		delete(t.held, call.key)
	}
}
