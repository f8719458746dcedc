package replay

import (
	"cmp"
	"context"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/version"
	"github.com/durableclause/durableclause/internal/replay/problems"
	"github.com/durableclause/durableclause/internal/replay/provenance"
	"github.com/durableclause/durableclause/internal/replay/reuse"
	"github.com/durableclause/durableclause/journal"
)

// Machine is a run's engine, and how far it has come in the run's journal.
type Machine struct {
	// Steps is how many results it has been given, and Emitted how many events it has made since the last.
	Steps, Emitted int
	// Outcome is nil until the skill has ended.
	Outcome *engine.Outcome
	// Err says that the rows of a batch's last step could not be read. The machine is then of no more use.
	Err error

	// OnEvent, if set, gets each event once Emitted counts it.
	OnEvent func(engine.Event)
	// OnFailedBranch, if set, gets each item of a fan-out that fails or throws.
	OnFailedBranch func(branch string)
	// Reusable, if set, holds the results that a retry may take, and is kept up to date with the run.
	Reusable *reuse.Results

	run       *engine.Run
	engine    version.Number
	addresses *provenance.Tracker
	documents documents
	problems  problems.Tracker
	// files holds those of the branches that may have changed theirs, until they are merged.
	files map[string]journal.Files
	// stored maps the IDs of conversations and toolsets to their hashes in the blob store. A toolset that was only used has none.
	stored map[string]string
	// backlog is what a machine that is being rebuilt has read of the journal.
	backlog backlog
}

// New returns a machine at the start of a run.
func New(program *engine.Program, inputs engine.Inputs) (*Machine, error) {
	addresses := provenance.NewTracker(program.Skill(), inputs)
	if inputs.Rows.Reader != nil {
		inputs.Rows.Reader = addresses.WatchRows(inputs.Rows.Reader)
	}
	run, err := program.Start(inputs)
	if err != nil {
		return nil, err
	}
	return &Machine{
		run:       run,
		engine:    program.Skill().Version(),
		addresses: addresses,
		documents: documents{},
		files:     map[string]journal.Files{},
		stored:    map[string]string{},
	}, nil
}

// Load is New for a skill's source.
func Load(skill engine.Skill, inputs engine.Inputs) (*Machine, error) {
	program, err := engine.Load(skill)
	if err != nil {
		return nil, err
	}
	return New(program, inputs)
}

// Waits reports whether the skill needs the result of a step to go on.
func (m *Machine) Waits() bool { return m.Outcome == nil && m.run.Waits() }

// Requests returns the effects that the skill waits for, oldest first.
func (m *Machine) Requests() []*effect.Request { return m.run.Requests() }

// RequestOf returns what a branch waits for, or nil.
func (m *Machine) RequestOf(branch string) *effect.Request { return m.run.RequestOf(branch) }

// Memory returns the conversation that the main line has in memory.
func (m *Machine) Memory() []effect.Message { return m.run.Memory() }

// Reading returns what the run has read and cited, if its inputs keep the sources.
func (m *Machine) Reading() *dml.Reading { return m.run.Reading() }

// FailedTasks returns those that have ended without a result.
func (m *Machine) FailedTasks() []dml.FailedTask { return m.run.FailedTasks() }

// GasUsed returns the gas spent so far.
func (m *Machine) GasUsed() int64 { return m.run.GasUsed() }

// OnLarge has the machine call notify, once, before it next works with much memory.
func (m *Machine) OnLarge(notify func()) { m.run.OnLarge(notify) }

// FilesOf returns a branch's files, or nil if they are those of the main line.
func (m *Machine) FilesOf(branch string) *journal.Files {
	for branch != "" {
		if files, ok := m.files[branch]; ok {
			return &files
		}
		branch, _, _ = effect.SplitBranch(branch)
	}
	return nil
}

// sliceGas is how much a machine runs between two looks at whether it should go on.
const sliceGas = 500_000

// WorkWhile runs the skill until it waits or ends. After each slice that does not end it, goOn may stop the work.
func (m *Machine) WorkWhile(goOn func() bool) {
	for m.Outcome == nil && m.Err == nil && !m.run.Waits() {
		m.take(m.run.Advance(sliceGas))
		if m.Outcome == nil && !goOn() {
			return
		}
	}
}

// Work runs the skill until it waits or ends. Its error is Err, or that of a context which ended first.
func (m *Machine) Work(ctx context.Context) error {
	if ctx.Err() == nil {
		m.WorkWhile(func() bool { return ctx.Err() == nil })
	}
	if m.Outcome == nil && !m.run.Waits() {
		return cmp.Or(m.Err, ctx.Err())
	}
	return nil
}

func (m *Machine) take(step engine.Step) {
	m.Outcome = step.Outcome
	m.Err = step.Err
	if m.Outcome != nil && m.Outcome.Answer != nil {
		m.Outcome.MadeUpAddresses = m.addresses.MadeUpIn(*m.Outcome.Answer)
	}
	m.problems.NoteEvents(m.Steps, step.Events)
	for _, e := range step.Events {
		m.Emitted++
		if m.OnEvent != nil {
			m.OnEvent(e)
		}
	}
	if m.Reusable != nil {
		m.Reusable.NoteEvents(step.Events)
	}
	if m.OnFailedBranch != nil {
		for _, branch := range step.FailedBranches {
			m.OnFailedBranch(branch)
		}
	}
}

// Answer gives the machine the result of the request that an entry's branch waits for, unchecked.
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
	m.addresses.Note(request, entry.Result, m.Requests)
	m.documents.note(request, entry.Result)
	m.problems.NoteStep(m.Steps+1, request, entry)
	m.run.Resume(entry.Branch, entry.Result)
	m.Steps++
	m.Emitted = 0
}
