package api

import (
	"time"

	"github.com/durableclause/durableclause/engine/effect"
)

// TimelineQuery returns a TimelineEnd.
const TimelineQuery = "timeline"

// TimelineStep is one line of a run's timeline.
type TimelineStep struct {
	// Number is the step's in the journal, which 'dcctl steps', 'transcript --step' and 'fork --at' use. A step in progress
	// has one of the numbers after those, and gets another if the steps of a fan-out finish in another order than they began.
	Number int `json:"number"`
	// Branch is the item of a fan-out that the step belongs to, or "" for the main line.
	Branch string      `json:"branch,omitempty"`
	Kind   effect.Kind `json:"kind"`
	// Summary is one line.
	Summary string `json:"summary"`
	// Place is the file:line of the goal that asked.
	Place string `json:"place,omitempty"`
	// Started is zero if the journal does not have it. For a reused step it may be when the earlier run started it.
	Started time.Time `json:"started,omitzero"`
	// Duration leaves out any wait for a person. It is zero for a step in progress.
	Duration time.Duration `json:"duration,omitempty"`
	// Model is the one that a model step asked for.
	Model string `json:"model,omitempty"`
	// Usage has no shares. What a fork's source has paid is in its Reused. Tally().Pricing() tells an unknown cost from zero.
	Usage Usage `json:"usage,omitzero"`
	// Reused says that a retry or fork has taken the result from an earlier run.
	Reused bool `json:"reused,omitempty"`
	// Error says why the step failed or was refused. The run may have gone on.
	Error      string `json:"error,omitempty"`
	InProgress bool   `json:"inProgress,omitempty"`
	// Request is the id of the open request that a step in progress waits for.
	Request string `json:"request,omitempty"`
}

// TimelineEnd has the steps of a run that come after its sealed journal.
type TimelineEnd struct {
	// Journal is the hash of the newest sealed segment, and Sealed counts the entries up to there.
	Journal string         `json:"journal,omitempty"`
	Sealed  int            `json:"sealed"`
	Steps   []TimelineStep `json:"steps,omitempty"`
	// State, if set, is an open run's at the same moment. It spares a worker that has not cached the run a second replay.
	State *State `json:"state,omitempty"`
}
