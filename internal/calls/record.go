// Package calls keeps a model call or tool call from being made again when Temporal has timed its attempt out.
//
// A call goes on in its worker whatever becomes of its attempt. The worker keeps a record of it in the blob store: a claim
// while it runs, and then its result. A later attempt, on any worker, takes that result or waits for it. It gives the call
// up only when the claim has not been renewed for as long as Temporal waits for a heartbeat.
package calls

import (
	"context"
	"encoding/json"
	"time"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// State says how far a call has come.
type State string

// The states.
const (
	// Unknown is that of a call that has left no record.
	Unknown State = ""
	// Running is a worker's claim. From Find, it says that this worker is dead or out of reach.
	Running State = "running"
	// Done has a result.
	Done State = "done"
	// Failed is a call that began, and whose worker saw it end without a result.
	Failed State = "failed"
	// NotStarted is an attempt that ended before its call began.
	NotStarted State = "not_started"
)

// Record is what is known of a call.
type Record struct {
	State State `json:"state"`
	// Renewed is when a Running call's worker last wrote its claim.
	Renewed time.Time `json:"renewed,omitzero"`
	// Usage is what a Running model call costs at least.
	Usage  effect.Usage    `json:"usage,omitzero"`
	Result json.RawMessage `json:"result,omitempty"`
}

// Key names a call.
type Key struct {
	// Run is the workflow's id, and Name is unique within it.
	Run, Name string
}

// Attempt is the activity's attempt that a call is made or looked for in.
type Attempt interface {
	// Timeout is how long Temporal waits for a heartbeat.
	Timeout() time.Duration
	// Lost is closed once Temporal has given the attempt up.
	Lost() <-chan struct{}
	// IsOverdue reports whether another attempt may soon begin.
	IsOverdue() bool
	// HasEnded reports whether the workflow is closed.
	HasEnded(ctx context.Context) bool
	// Stop cancels the attempt's context.
	Stop(cause error)
}

// read takes a record that a power loss has damaged for none.
func read(ctx context.Context, records blob.Records, name string) (Record, error) {
	data, err := records.Get(ctx, name)
	var record Record
	if err != nil || json.Unmarshal(data, &record) != nil {
		return Record{}, err
	}
	return record, nil
}
