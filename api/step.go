package api

import (
	"slices"
	"time"

	"github.com/durableclause/durableclause/event"
)

// The names of a run's activities. ListToolsName is one too.
const (
	ModelTurnName       = "ModelTurn"
	ServeLineName       = "ServeLine"
	StoreMessagesName   = "StoreMessages"
	BilledUsageName     = "BilledUsage"
	RunToolName         = "RunTool"
	TryToolLocallyName  = "TryToolLocally"
	CollectCallName     = "CollectCall"
	DescribeSandboxName = "DescribeSandbox"
	UseFileName         = "UseFile"
	MergeFilesName      = "MergeFiles"
	PlaceScriptsName    = "PlaceScripts"
	ReturnFilesName     = "ReturnFiles"
	PublishName         = "Publish"
	SealJournalName     = "SealJournal"
	AdvanceName         = "Advance"
)

// Step is the part of its input that every activity for an effect has.
type Step struct {
	Number int `json:"step"`
	// Fingerprint comes back in the outcome, so that a replay notices if the skill now asks for something else.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Events are those since the last activity. This one publishes them, which saves an activity of their own.
	Events PendingEvents `json:"events,omitempty"`
	// EarlierAttempts are those that failed in other activities for the same effect.
	EarlierAttempts int `json:"earlierAttempts,omitempty"`
	// After is how many attempts came before the workflow last asked for a new call. Those since then share one call.
	After int `json:"after,omitempty"`
	// Traceparent names the span that its attempts lie in.
	Traceparent string `json:"traceparent,omitempty"`
}

// ID returns that of the call which the step asks for.
func (s Step) ID() CallID {
	return CallID{Step: s.Number, Fingerprint: s.Fingerprint, After: s.After}
}

// MayHaveBegun is for a step that is sent again after an activity whose attempts are not known. The next looks for their call.
func (s *Step) MayHaveBegun() { s.EarlierAttempts = max(s.EarlierAttempts, s.After+1) }

// Outcome returns the part of the activity's outcome that names this step.
func (s Step) Outcome() StepOutcome { return StepOutcome{Fingerprint: s.Fingerprint} }

// StepOutcome is the part of its outcome that every activity for an effect has.
type StepOutcome struct {
	Fingerprint string `json:"fingerprint,omitempty"`
}

// CallID tells one call from the others of a history. All attempts with the same id share one result.
type CallID struct {
	Step        int    `json:"step"`
	Fingerprint string `json:"fingerprint,omitempty"`
	After       int    `json:"after,omitempty"`
	IsApproved  bool   `json:"isApproved,omitempty"`
}

// PendingEvents are events that an activity is to publish. To keep histories small, they lack
// their run, and any time that is the same as that of the event before.
type PendingEvents []event.Event

// PackEvents returns one run's events as PendingEvents.
func PackEvents(events []event.Event) PendingEvents {
	packed := slices.Clone(events)
	for i := range packed {
		packed[i].Run = ""
		if i > 0 && events[i].Time.Equal(events[i-1].Time) {
			packed[i].Time = time.Time{}
		}
	}
	return packed
}

// Unpack undoes PackEvents.
func (p PendingEvents) Unpack(run string) []event.Event {
	events := slices.Clone(p)
	for i := range events {
		events[i].Run = run
		if i > 0 && events[i].Time.IsZero() {
			events[i].Time = events[i-1].Time
		}
	}
	return events
}
