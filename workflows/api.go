package workflows

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"

	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/event"
)

// The names by which Temporal's clients reach a run.
const (
	RunName          = "Run"
	ListToolsName    = "ListTools"
	DefaultTaskQueue = "dml"

	ApprovalSignal = "approval"
	InputSignal    = "input"
	// StateQuery returns a State.
	StateQuery = "state"
	// StoryQuery takes a seq, and returns the Story after it.
	StoryQuery = "story"
	// JournalQuery returns the entries that are not sealed yet, as a journal.Segment.
	JournalQuery = "journal"
)

// The search attributes of a run.
var (
	SkillAttribute  = temporal.NewSearchAttributeKeyKeyword("DmlSkill")
	StatusAttribute = temporal.NewSearchAttributeKeyKeyword("DmlStatus")
	ModelAttribute  = temporal.NewSearchAttributeKeyKeyword("DmlModel")
	// BatchAttribute is on the rows of a batch.
	BatchAttribute    = temporal.NewSearchAttributeKeyKeyword("DmlBatch")
	ScheduleAttribute = temporal.NewSearchAttributeKeyKeyword("DmlSchedule")
	LabelsAttribute   = temporal.NewSearchAttributeKeyKeywordList("DmlLabels")

	Attributes = []temporal.SearchAttributeKey{SkillAttribute, StatusAttribute, ModelAttribute, BatchAttribute, ScheduleAttribute, LabelsAttribute}
)

// MaxSteps is how many effects a run may have.
const MaxSteps = 1_000_000

// Input starts a run.
type Input struct {
	Skill engine.Skill `json:"skill"`
	engine.Inputs
	Model  provider.Settings `json:"model,omitzero"`
	Policy hosttool.Policy   `json:"policy,omitzero"`
	Budget Budget            `json:"budget,omitzero"`
	// ApprovalTimeoutSeconds is how long an approval may wait before it is denied. Zero is no limit.
	ApprovalTimeoutSeconds float64   `json:"approvalTimeoutSeconds,omitempty"`
	Workspace              Workspace `json:"workspace,omitzero"`
	Job                    Job       `json:"job,omitzero"`
	// Caller is the W3C traceparent of the span that submitted the run, whose trace the run's spans then join.
	Caller string `json:"traceparent,omitempty"`
	// StepsPerHistory makes a run roll over that often, as well as when Temporal suggests it.
	StepsPerHistory int `json:"stepsPerHistory,omitempty"`
	// Checkpoint is set when a run goes on in a new history, or from another run.
	Checkpoint *Checkpoint `json:"checkpoint,omitempty"`
}

// Workspace is the files that a run starts with.
type Workspace struct {
	// Root is their hash in the blob store, or empty for none.
	Root string `json:"root,omitempty"`
	// Ticket names the record, on the submitter's machine, of the folder that changes go back to.
	Ticket string `json:"ticket,omitempty"`
}

// ForEngine returns the inputs of the run's machine.
func (in Input) ForEngine() engine.Inputs {
	in.Context.Model = in.Model.Name
	in.ReusedSettings = nil
	if in.Checkpoint != nil {
		in.ReusedSettings = in.Checkpoint.ReusedSettings
	}
	return in.Inputs
}

// SeedFor returns the input's seed, or if it has none, that of the run whose first history has this id.
func (in Input) SeedFor(firstHistory string) uint32 {
	return cmp.Or(in.Seed, crc32.ChecksumIEEE([]byte(firstHistory)))
}

// LineageFor returns the checkpoint's lineage, or if there is none, that of the run whose first history has this id.
func (in Input) LineageFor(firstHistory string) string {
	return cmp.Or(cmp.Or(in.Checkpoint, &Checkpoint{}).Lineage, firstHistory)
}

// Check returns an error for settings that no run could use.
func (in Input) Check() error {
	switch {
	case in.Gas < 0 || in.MaxTurns < 0 || in.StepsPerHistory < 0:
		return errors.New("a limit cannot be negative")
	case !(in.ApprovalTimeoutSeconds >= 0 && in.ApprovalTimeoutSeconds <= longestWait.Seconds()):
		return errors.New("the approval timeout must be from zero to ten years")
	case in.Memory > engine.DefaultMemory:
		return fmt.Errorf("a durable run may have at most %d MiB of memory", engine.DefaultMemory>>20)
	}
	return errors.Join(in.Model.Check(), in.Budget.check(in.Model.Name), in.Job.check(), in.Policy.Check([]string{"*"}, "*"))
}

// State is where a run stands. Its final state is the workflow's result, or the details of its failure or cancellation.
type State struct {
	Status event.Status `json:"status"`
	// Answer is nil until the skill answers, and stays so if it succeeds without answering.
	Answer  *string   `json:"answer"`
	Error   string    `json:"error"`
	Usage   Usage     `json:"usage"`
	Steps   int       `json:"steps"`
	Pending []Request `json:"pending"`
	// FailedByItself says that the skill failed or threw, and was not stopped by a limit or a budget.
	FailedByItself bool `json:"failedByItself,omitempty"`
	// NoSolution says that it failed as a goal does, without an error.
	NoSolution bool   `json:"noSolution,omitempty"`
	Origin     string `json:"origin,omitempty"`
	// Phase is the profile of the latest task that had one, and where that task stood with it.
	Phase string `json:"phase,omitempty"`
	// Settled holds the most recent requests that are no longer open.
	Settled []Settlement `json:"settled,omitempty"`
	// Workspace is the run's files now, and Base the root that they started from.
	Workspace Workspace `json:"workspace,omitzero"`
	Base      string    `json:"base,omitempty"`
	// LeftOut is set if the run has ended with changes that are not in the folder that it was submitted with.
	LeftOut *LeftOut `json:"leftOut,omitempty"`
	// Conflicts counts those changes for a completed run, and is 1 if their number is not known.
	Conflicts int `json:"conflicts,omitempty"`
	// Journal is the hash of the newest sealed segment. In a final state that is the whole journal.
	Journal string `json:"journal,omitempty"`
}

// LeftOut describes the changes of a run that are not in its folder.
type LeftOut = activities.LeftOut

// Story says where a run's events are: those up to Sealed in the journal, and the rest here.
type Story struct {
	Journal string        `json:"journal,omitempty"`
	Sealed  int64         `json:"sealed"`
	Events  []event.Event `json:"events,omitempty"`
}
