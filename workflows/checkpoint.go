package workflows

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
	Open     []*openStep    `json:"open,omitempty"`
	Finished []finishedStep `json:"finished,omitempty"`
	// Told is how many of the engine's events since the last step have been reported.
	Told     int       `json:"told,omitempty"`
	Deadline time.Time `json:"deadline,omitzero"`
	// Origin is the run that this one was retried or forked from.
	Origin string `json:"origin,omitempty"`
	// Reusable is the hash of the results of the tool calls that a retry has gone back over.
	Reusable string `json:"reusable,omitempty"`
	// ReusedSettings has the settings of those steps, if they were not this run's.
	ReusedSettings []engine.StepSettings `json:"earlier,omitempty"`
	// Lineage is in every idempotency key. A retry has its origin's, and any other run its own.
	Lineage string `json:"lineage,omitempty"`
	// Phase is that of the last model call that had a profile.
	Phase string `json:"phase,omitempty"`
	// Scripts stands for those that have been put in the workspace.
	Scripts uint32 `json:"scripts,omitempty"`
	// Base is the workspace before the first step, and Files are the main line's now.
	Base  string        `json:"base,omitempty"`
	Files journal.Files `json:"files,omitzero"`
	// Unmerged holds, by branch, the files of the items of the main line's fan-out that have changed theirs.
	Unmerged map[string]journal.Files `json:"unmerged,omitempty"`
	Settled  []Settlement             `json:"settled,omitempty"`
	// Began is when the first history started, and Scopes are the open spans of tasks and of the skill's tools, oldest first.
	Began  time.Time `json:"began,omitzero"`
	Scopes []Span    `json:"scopes,omitempty"`
	// Notices counts the webhooks that have been started.
	Notices int `json:"notices,omitempty"`
}
