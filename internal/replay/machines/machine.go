// Package machines holds the engines of a worker's runs, within its limit on memory.
package machines

import (
	"context"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/replay/reuse"
	"github.com/durableclause/durableclause/journal"
)

// Machine is a run's engine, and how far it has come in the run's journal.
type Machine struct {
	*engine.Run
	// Steps is how many results it has been given, and Told how many events it has made since the last.
	Steps, Told int
	// OnFailedBranch, if set, hears of each item of a fan-out that fails or throws.
	OnFailedBranch func(branch string)
	// Reusable, if set, holds the results that a retry may take, and is kept up to date with the run.
	Reusable *reuse.Results
	// Stored maps the IDs of conversations and kits to their hashes in the blob store. A kit that was only used has none.
	Stored map[string]string

	// Backlog and Unread are the entries and segments that a machine which is being rebuilt has yet to be given.
	Backlog []journal.Entry
	Unread  []string

	// Outcome is nil until the skill has ended.
	Outcome *engine.Outcome

	// files holds those of the branches that may have changed theirs, until they are merged.
	files map[string]journal.Files
}

// New returns a machine at the start of a run.
func New(program *engine.Program, inputs engine.Inputs) (*Machine, error) {
	run, err := program.Start(inputs)
	return &Machine{Run: run, Stored: map[string]string{}, files: map[string]journal.Files{}}, err
}

// sliceGas is how much a machine runs between two looks at whether it should go on.
const sliceGas = 500_000

// Work runs the machine for a short while.
func (m *Machine) Work() engine.Step {
	step := m.Advance(sliceGas)
	m.Outcome = step.Outcome
	m.Told += len(step.Events)
	if m.Reusable != nil {
		m.Reusable.NoteEvents(step.Events)
	}
	if m.OnFailedBranch != nil {
		for _, branch := range step.FailedBranches {
			m.OnFailedBranch(branch)
		}
	}
	return step
}

// NextRequest runs the machine, unheard, until it waits, and returns what a branch asks for.
// That is nil if the branch asks for nothing, or if the skill or ctx ends first.
func (m *Machine) NextRequest(ctx context.Context, branch string) *effect.Request {
	for m.Outcome == nil && ctx.Err() == nil {
		if m.Waits() && !m.StartEarly(branch) {
			return m.RequestOf(branch)
		}
		m.Work()
	}
	return nil
}

// Answer gives the machine the result of the request of an entry's branch.
func (m *Machine) Answer(entry journal.Entry) {
	request := m.RequestOf(entry.Branch)
	for _, branch := range request.Merged {
		delete(m.files, branch)
	}
	if entry.Branch != "" && request.MayChangeFiles() {
		m.files[entry.Branch] = entry.Files
	}
	if m.Reusable != nil {
		m.Reusable.NoteEntry(entry)
	}
	m.Resume(entry.Branch, entry.Result)
	m.Steps++
	m.Told = 0
}

// FilesOf returns a branch's files, or nil if they are those of the main line.
func (m *Machine) FilesOf(branch string) *journal.Files {
	for ; branch != ""; branch, _, _ = effect.SplitBranch(branch) {
		if files, ok := m.files[branch]; ok {
			return &files
		}
	}
	return nil
}
