package api

import (
	"time"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/journal"
)

// Checkpoint is what a run carries from one history to the next. The machine is rebuilt from the journal.
type Checkpoint struct {
	// Journal is the hash of the newest sealed segment.
	Journal string `json:"journal,omitempty"`
	// Steps, Seq and Requests are the numbers last given to an entry, an event and a request.
	Steps    int   `json:"steps"`
	Seq      int64 `json:"seq"`
	Requests int   `json:"requests"`
	Usage    Usage `json:"usage"`
	// Sizes are kept only under a budget.
	Sizes CallSizes `json:"sizes,omitempty"`
	// Started is the number last given to an open step. At a rollover, each of those waits for a person or the clock.
	Started  int            `json:"started,omitempty"`
	Open     []OpenStep     `json:"open,omitempty"`
	Finished []FinishedStep `json:"finished,omitempty"`
	// Emitted is how many of the engine's events since the last step have been reported.
	Emitted  int       `json:"told,omitempty"`
	Deadline time.Time `json:"deadline,omitzero"`
	// Origin is the run that this one was retried or forked from.
	Origin string `json:"origin,omitempty"`
	// Reusable is the hash of the earlier results that may yet answer a call of a retry or fork.
	Reusable string `json:"reusable,omitempty"`
	// ReusedSettings has the settings of the steps taken from Origin, if they were not this run's.
	ReusedSettings []engine.StepSettings `json:"earlier,omitempty"`
	// Lineage is in every idempotency key. A retry has its origin's, and any other run its own.
	Lineage string `json:"lineage,omitempty"`
	// Phase is that of the last model call that had a profile.
	Phase string `json:"phase,omitempty"`
	RunFiles

	Settled []Settlement    `json:"settled,omitempty"`
	Ignored []IgnoredSignal `json:"ignored,omitempty"`
	// Problems are shown until the machine has been rebuilt, which finds them anew.
	Problems Problems `json:"problems,omitempty"`
	// Began is when the first history started, and Scopes are the open spans of tasks and of the skill's tools, oldest first.
	Began  time.Time `json:"began,omitzero"`
	Scopes []Span    `json:"scopes,omitempty"`
	// Notices counts the webhooks that have been started.
	Notices int   `json:"notices,omitempty"`
	Waves   Waves `json:"waves,omitzero"`
}

// OpenStep is what lets a step that waits for a person, the clock or a wave go on in a new history.
type OpenStep struct {
	Branch string `json:"branch,omitempty"`
	// Number counts the run's steps in the order that they were started.
	Number int `json:"number"`
	// Scope is the key of the span that it lies in, and Waited how long its settled requests were open.
	Scope  string        `json:"scope,omitempty"`
	Since  time.Time     `json:"since,omitzero"`
	Waited time.Duration `json:"waited,omitempty"`
	// Until is when its sleep or its request ends by itself.
	Until time.Time `json:"until,omitzero"`
	ToolCallState
	Deferral *Deferral `json:"deferral,omitempty"`
	// Request is what it has put to a person, and Decision and Reply what a signal has said to that.
	Request  *Request    `json:"request,omitempty"`
	Decision *Settlement `json:"decision,omitempty"`
	Reply    string      `json:"reply,omitempty"`
	// Settled is how its last request ended, for its entry.
	Settled *journal.Decision `json:"settled,omitempty"`
}

// FinishedStep has its result, and no place in the journal yet.
type FinishedStep struct {
	journal.Entry
	Scope string `json:"scope,omitempty"`
}
