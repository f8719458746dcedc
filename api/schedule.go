package api

import (
	"regexp"
	"strings"
	"time"

	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/event"
)

// The workflow that a schedule starts, and its activities.
const (
	FireName            = "Fire"
	ConfirmFiringName   = "ConfirmFiring"
	PrepareFiringName   = "PrepareFiring"
	RememberAnswersName = "RememberAnswers"
)

// The parameters that a scheduled run is given.
const (
	ScheduledTimeParam  = dml.ScheduledTimeParam
	PreviousAnswerParam = dml.PreviousAnswerParam
)

// Firing is the input of Fire. It outlasts the schedule's blobs, so it must stay too small to be one.
type Firing struct {
	Schedule string `json:"schedule"`
	// Job is the hash, in the schedule's blobs, of what it starts.
	Job      string `json:"job"`
	TimeZone string `json:"timeZone"`
	// Backfills are the latest periods that were asked for. A time in one is not late, however old it is.
	Backfills []Period `json:"backfills,omitempty"`
}

// Period includes both of its ends.
type Period struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}

// Occasion is one firing.
type Occasion struct {
	Firing
	// ID is that of its run or batch.
	ID   string
	Time time.Time
	// Started is when Temporal fired.
	Started time.Time
}

// PreparedFiring is what a firing starts. Without a table it is a single run.
type PreparedFiring struct {
	BatchInput
	// Refusal says why nothing can start. The rest then has only what a notice needs.
	Refusal string `json:"refusal,omitempty"`
}

// Confirmation says whether a firing gets a run.
type Confirmation struct {
	// LeftOut is the reason why it does not.
	LeftOut string `json:"leftOut,omitempty"`
	// TimeZone is the schedule's own, which may have been edited in Temporal.
	TimeZone string `json:"timeZone,omitempty"`
}

// FiringResult is the result of Fire. Temporal copies it into the next firing, which outlasts a deletion of this one's
// run, so it holds no text of users or models.
type FiringResult struct {
	// Started is the id of the run or batch, which has completed.
	Started string       `json:"started,omitempty"`
	Status  event.Status `json:"status,omitempty"`
	// LeftOut says why nothing was started.
	LeftOut string `json:"leftOut,omitempty"`
}

// ScheduleOwner returns the name under which a schedule has its blobs. With a time after it, it is the id of a firing.
func ScheduleOwner(schedule string) string { return "schedule:" + schedule }

// FiringID returns the id that Temporal gives the firing for a time.
func FiringID(schedule string, at time.Time) string {
	return ScheduleOwner(schedule) + "-" + at.UTC().Format(time.RFC3339)
}

// FiredID returns the id of the run or batch that a firing starts.
func FiredID(schedule, firing string) string {
	return schedule + "@" + strings.TrimPrefix(firing, ScheduleOwner(schedule)+"-")
}

var firedID = regexp.MustCompile(`^([\w.-]+)@(\d{4}-\d\d-\d\dT[\d:]+Z)$`)

// FiringOf returns the id of the firing that started a run or batch, if one did.
func FiringOf(id string) (string, bool) {
	return firedID.ReplaceAllString(id, ScheduleOwner("$1")+"-$2"), firedID.MatchString(id)
}
