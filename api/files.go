package api

import (
	"encoding/json"
	"time"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/journal"
)

// FileInput asks for one of DML's file operations.
type FileInput struct {
	Step
	Call  effect.FileCall `json:"call"`
	Files journal.Files   `json:"files"`
	Now   time.Time       `json:"now"`
}

// FileOutcome is the operation's result, and the run's files after it.
type FileOutcome struct {
	StepOutcome
	effect.Result
	Files journal.Files `json:"files,omitzero"`
}

// MergeInput asks for the changes of branches to be brought into the files that they started from.
type MergeInput struct {
	Step
	Base     journal.Files
	Branches []BranchFiles
}

// BranchFiles are those that a branch ended with.
type BranchFiles struct {
	Branch string `json:"branch"`
	journal.Files
}

// ReturnInput asks for a run's changes to be brought back to the folder that it was submitted with.
type ReturnInput struct {
	Ticket string `json:"ticket"`
	Base   string `json:"base"`
	Final  string `json:"final"`
}

// ReturnOutcome says what came of that.
type ReturnOutcome struct {
	LeftOut *LeftOut `json:"leftOut,omitempty"`
}

// UnmarshalJSON also reads the number of conflicts that older histories hold.
func (o *ReturnOutcome) UnmarshalJSON(data []byte) error {
	var conflicts int
	if json.Unmarshal(data, &conflicts) != nil {
		type fields ReturnOutcome
		return json.Unmarshal(data, (*fields)(o))
	}
	if conflicts > 0 {
		o.LeftOut = &LeftOut{Reason: describeCount(conflicts), Count: conflicts}
	}
	return nil
}

// RunFiles is the part of a Checkpoint that holds a run's files.
type RunFiles struct {
	// Scripts is the checksum of those that have been put in the workspace.
	Scripts uint32 `json:"scripts,omitempty"`
	// Base is the workspace before the first step, and Files are the main line's now.
	Base  string        `json:"base,omitempty"`
	Files journal.Files `json:"files,omitzero"`
	// Unmerged holds, by branch, the files of the items of the main line's fan-out that have changed theirs.
	Unmerged map[string]journal.Files `json:"unmerged,omitempty"`
}

// Note takes the files after a step.
func (f *RunFiles) Note(entry journal.Entry) {
	switch parent, _, _ := effect.SplitBranch(entry.Branch); {
	case entry.Branch == "":
		f.Files = entry.Files
		f.Unmerged = nil
	case parent != "":
		// Its own fan-out merges it into an item of the main line's.
	case entry.Files == f.Files:
		delete(f.Unmerged, entry.Branch)
	case f.Unmerged == nil:
		f.Unmerged = map[string]journal.Files{entry.Branch: entry.Files}
	default:
		f.Unmerged[entry.Branch] = entry.Files
	}
}

// ScriptsOf returns a skill's scripts by their paths, as the activity PlaceScripts takes them.
func ScriptsOf(program *engine.Program) map[string]string {
	scripts := map[string]string{}
	for _, name := range program.Scripts() {
		scripts[name] = program.Skill().Files[name]
	}
	return scripts
}
