package workflows

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/activities/hosttool"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/journal"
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
	if in.Context.Model, in.Earlier = in.Model.Name, nil; in.Checkpoint != nil {
		in.Earlier = in.Checkpoint.Earlier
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

// Checkpoint is what a run carries from one history to the next. The machine is rebuilt from the journal.
type Checkpoint struct {
	// Journal is the hash of the newest sealed segment.
	Journal string `json:"journal,omitempty"`
	// Steps, Seq and Requests are the numbers last given to an entry, an event and a request.
	Steps    int   `json:"steps"`
	Seq      int64 `json:"seq"`
	Requests int   `json:"requests"`
	Usage    Usage `json:"usage"`
	// Started is the number last given to an open step. At a rollover, each of those waits for a person or the clock.
	Started  int            `json:"started,omitempty"`
	Open     []*openStep    `json:"open,omitempty"`
	Finished []finishedStep `json:"finished,omitempty"`
	// Told is how many of the engine's events since the last step have been reported.
	Told     int       `json:"told,omitempty"`
	Deadline time.Time `json:"deadline,omitzero"`
	// Origin is the run that this one was retried or forked from.
	Origin string `json:"origin,omitempty"`
	// Earlier has the settings of those steps, if they were not this run's.
	Earlier []engine.Era `json:"earlier,omitempty"`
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

// RequestKind says what a Request needs.
type RequestKind string

// The kinds of request, which are also the names of the signals that settle them.
const (
	ApprovalRequest RequestKind = ApprovalSignal
	InputRequest    RequestKind = InputSignal
)

// Request is something that a run waits for a person to settle.
type Request struct {
	ID    string      `json:"id"`
	Kind  RequestKind `json:"kind"`
	Since time.Time   `json:"since"`
	// Branch is the item of a fan-out that asks. Others may have requests open too.
	Branch string `json:"branch,omitempty"`
	// Prompt is the question of an input, or for an approval anything more that a person should know.
	Prompt string          `json:"prompt,omitempty"`
	Tool   string          `json:"tool,omitempty"`
	Args   json.RawMessage `json:"args,omitempty"`
	// Command is exactly what an approval would run, as it could be typed into bash.
	Command string `json:"command,omitempty"`
}

// ReplyWords returns the arguments of a dcctl command that answers an input request.
func (r Request) ReplyWords(run string) []string {
	if r.Branch == "" {
		return []string{"reply", run, "your reply"}
	}
	return []string{"reply", run, "--request", r.ID, "your reply"}
}

// Settlement is how a Request ended: who decided, when and why.
type Settlement struct {
	ID      string      `json:"id"`
	Kind    RequestKind `json:"kind"`
	Command string      `json:"command,omitempty"`
	// Granted says that an approval was approved, or an input answered.
	Granted  bool      `json:"granted"`
	TimedOut bool      `json:"timedOut,omitempty"`
	By       string    `json:"by,omitempty"`
	At       time.Time `json:"at"`
	Reason   string    `json:"reason,omitempty"`
	// Nonce is that of the signal, by which its sender tells it from another that said the same.
	Nonce string `json:"nonce,omitempty"`
}

// String returns the decision in a few words.
func (s Settlement) String() string {
	text := "denied"
	if s.Granted && s.Kind == InputRequest {
		text = "answered"
	} else if s.Granted {
		text = "approved"
	}
	if s.By != "" {
		text += " by " + s.By
	}
	if s.Reason != "" {
		text += ": " + s.Reason
	}
	return text
}

// Approval is the ApprovalSignal. Refusing an input request declines to answer it.
type Approval struct {
	ID string `json:"id"`
	// Approved must be given: a signal without it settles nothing.
	Approved *bool  `json:"approved"`
	By       string `json:"by,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Nonce    string `json:"nonce,omitempty"`
}

// Reply is the InputSignal.
type Reply struct {
	ID string `json:"id"`
	// Text must be given: a signal without it settles nothing.
	Text  *string `json:"text"`
	Nonce string  `json:"nonce,omitempty"`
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
	// Conflicts counts the files that a worker could not bring back, since the folder had its own version.
	Conflicts int `json:"conflicts,omitempty"`
	// Journal is the hash of the newest sealed segment. In a final state that is the whole journal.
	Journal string `json:"journal,omitempty"`
}

// Story says where a run's events are: those up to Sealed in the journal, and the rest here.
type Story struct {
	Journal string        `json:"journal,omitempty"`
	Sealed  int64         `json:"sealed"`
	Events  []event.Event `json:"events,omitempty"`
}
