package api

import (
	"encoding/json"
	"time"

	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/journal"
)

// AdvanceInput says where a run stands. It is that of a local activity, so none of it is stored.
type AdvanceInput struct {
	// Run is different for every run, even for two that have had the same id.
	Run    string
	Skill  engine.Skill
	Inputs engine.Inputs
	// Journal is the hash of the sealed entries, and Recent has all the others, and perhaps some of those.
	Journal string
	Recent  []journal.Entry
	// Steps is how many entries there are.
	Steps int
	// Emitted is how many of the engine's events since the last entry the run has reported.
	Emitted int `json:"Told"`
	// Busy names the branches whose steps have been started.
	Busy     []string
	Reusable Reusable
	// Problems are those that the run knows of.
	Problems Problems
}

// Reusable says which results of earlier runs a retry or fork may take for its calls.
type Reusable struct {
	// List is the hash of the results, or empty for a run that has none.
	List string
	// Taken has the numbers of the results given to steps that are not in the journal yet.
	Taken []int
	// Workspace is the root of the main line's files.
	Workspace  string
	SkillFiles map[string]string
	// Model and Limits are the run's.
	Model  Model
	Limits hosttool.Limits
}

// ReusableWith returns what the run's list of earlier results is matched under, given the root of the main line's files.
func (in Input) ReusableWith(list, workspace string) Reusable {
	return Reusable{List: list, Workspace: workspace, SkillFiles: in.Skill.Files, Model: in.Model, Limits: in.Policy.Limits}
}

// Progress is what a machine did. If it neither Waits nor has an Outcome, it has more to compute.
type Progress struct {
	Events []engine.Event `json:"events,omitempty"`
	// Main is the main line's next step. While that is FannedOut, Branches has those of the branches that are not busy, which may be none.
	Main      *StepSpec       `json:"ask,omitempty"`
	FannedOut bool            `json:"fannedOut,omitempty"`
	Branches  []*StepSpec     `json:"branchAsks,omitempty"`
	Outcome   *engine.Outcome `json:"outcome,omitempty"`
	// Queued counts the engine's requests that wait their turn, and so are not among the steps yet.
	Queued int `json:"queued,omitempty"`
	// Problems bring those that the run knows of up to date.
	Problems []ProblemChange `json:"problems,omitempty"`
}

// Waits reports whether the machine needs the result of a step to go on.
func (p *Progress) Waits() bool { return p.Main != nil || p.FannedOut }

// Steps returns those to start.
func (p *Progress) Steps() []*StepSpec {
	if p.Main != nil {
		return []*StepSpec{p.Main}
	}
	return p.Branches
}

// StepSpec is a request of the engine, as a workflow needs it and can record it.
type StepSpec struct {
	Kind        effect.Kind `json:"kind"`
	Place       string      `json:"place,omitempty"`
	Summary     string      `json:"summary"`
	Fingerprint string      `json:"fingerprint"`
	// MayVary is that of the effect.Request.
	MayVary bool         `json:"mayVary,omitempty"`
	Branch  string       `json:"branch,omitempty"`
	Index   int          `json:"index,omitempty"`
	Task    *effect.Task `json:"task,omitempty"`

	// Files are the branch's, or nil if they are the main line's. Merged has those that a merge brings into them.
	Files  *journal.Files `json:"files,omitempty"`
	Merged []BranchFiles  `json:"merged,omitempty"`

	Turn  *Turn            `json:"turn,omitempty"`
	Tool  *effect.ToolCall `json:"tool,omitempty"`
	File  *effect.FileCall `json:"file,omitempty"`
	Sleep time.Duration    `json:"sleep,omitempty"`

	Address AddressCheck  `json:"address,omitzero"`
	Reused  *ReusedResult `json:"reused,omitempty"`
	// Document and Earlier are for RunToolInput.
	Document string `json:"document,omitempty"`
	Earlier  string `json:"earlier,omitempty"`
}

// Entry returns the step with a result and the files after it, still without its number in the journal.
func (s *StepSpec) Entry(result effect.Result, files journal.Files) journal.Entry {
	return journal.Entry{
		Branch:      s.Branch,
		Index:       s.Index,
		Kind:        s.Kind,
		Fingerprint: s.Fingerprint,
		Place:       s.Place,
		Summary:     s.Summary,
		Call:        s.CallSummary(),
		Result:      result,
		Files:       files,
	}
}

// CallSummary returns a tool call with its arguments, in one short line. It is empty for a step of another kind.
func (s *StepSpec) CallSummary() string {
	if s.Tool == nil {
		return ""
	}
	spec, _ := hosttool.FindOrExternal(s.Tool.Name)
	in, misfit := spec.Bind(s.Tool)
	if misfit != nil {
		return effect.Headline(s.Tool.Name)
	}
	return effect.Headline(in.String())
}

// ReusedEntry is Entry for a step that Reused answers. It takes the files before the step.
func (s *StepSpec) ReusedEntry(files journal.Files) journal.Entry {
	reused := s.Reused
	files.Workspace = reused.Workspace
	entry := s.Entry(effect.Result{Reply: reused.Reply, Value: reused.Value, Document: reused.Document}, files)
	entry.Reused = reused.Number
	entry.RefusedHosts = reused.RefusedHosts
	entry.Model = reused.Model
	entry.Cost = reused.Cost
	entry.IsFree = reused.IsFree
	entry.Seconds = reused.Seconds
	if reused.IsOfFork {
		entry.ReusedFrom = reused.Run
	}
	return entry
}

// ReusedResult is the result of an earlier run that answers a call.
type ReusedResult struct {
	// Number is the result's in the run's list.
	Number int `json:"number"`
	// Run and Step say where the call was made.
	Run  string `json:"run"`
	Step int    `json:"step"`
	// IsOfFork says that Run is one that the run was forked from, and not one that it retries.
	IsOfFork bool `json:"isOfFork,omitempty"`
	// These are as in the call's entry.
	Value    json.RawMessage `json:"value,omitempty"`
	Document string          `json:"document,omitempty"`
	Reply    *effect.Reply   `json:"reply,omitempty"`
	Model    string          `json:"model,omitempty"`
	Cost     float64         `json:"cost,omitempty"`
	IsFree   bool            `json:"free,omitempty"`
	Seconds  float32         `json:"seconds,omitempty"`
	// Workspace is the root of the caller's files with the call's changes.
	Workspace    string   `json:"workspace,omitempty"`
	RefusedHosts []string `json:"refusedHosts,omitempty"`
}
