// Package rerun plans forks and retries. From a run's journal and the input of a new run, it works out which
// steps the new run can reuse, and stores them as the start of its journal. It knows nothing of Temporal.
package rerun

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/segments"
	"github.com/durableclause/durableclause/internal/storage/workspace"
	"github.com/durableclause/durableclause/journal"
)

// Source is the run whose steps are reused.
type Source struct {
	ID string
	// Input has a checkpoint with what the source itself has inherited.
	Input api.Input
	// Segments yields the journal, a segment's entries at a time. It is read more than once.
	Segments iter.Seq2[[]journal.Entry, error]
}

func (s Source) steps() iter.Seq2[journal.Entry, error] { return Entries(s.Segments) }

// Entries yields those of each segment in turn. An error is the last thing yielded.
func Entries(segments iter.Seq2[[]journal.Entry, error]) iter.Seq2[journal.Entry, error] {
	return func(yield func(journal.Entry, error) bool) {
		for entries, err := range segments {
			if err != nil {
				yield(journal.Entry{}, err)
				return
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
		}
	}
}

// Plan says which of a source's steps a new run may reuse.
type Plan struct {
	source                 Source
	input                  api.Input
	sourceProgram, program *engine.Program
	// The new run may have the steps up to lastStep, less those to redo and all that follow from them.
	lastStep int
	redo     map[int]bool
}

// Fork plans a run that reuses at most so many steps, as far as it asks for the same.
func Fork(source Source, input api.Input, steps int) (*Plan, error) {
	sourceProgram, err := engine.Load(source.Input.Skill)
	if err != nil {
		return nil, err
	}
	program, err := engine.Load(input.Skill)
	if err != nil {
		return nil, refuse.Wrap(err)
	}
	return &Plan{source: source, input: input, sourceProgram: sourceProgram, program: program, lastStep: steps}, nil
}

func (p *Plan) scriptsDiffer() bool {
	return p.sourceProgram.ScriptsChecksum() != p.program.ScriptsChecksum()
}

// engineInputs are the new run's, with the settings that the source's steps were made under.
func (p *Plan) engineInputs() engine.Inputs {
	inputs := p.input.ForEngine()
	inputs.ReusedSettings = p.source.Input.ForEngine().AllSettings()
	return inputs
}

// newMachine returns one that stands at the new run's start.
func (p *Plan) newMachine() (*replay.Machine, error) {
	m, err := replay.New(p.program, p.engineInputs())
	if err != nil {
		return nil, refuse.Wrap(err)
	}
	return m, nil
}

// newSourceMachine returns one that stands at the source's start.
func (p *Plan) newSourceMachine() (*replay.Machine, error) {
	return replay.New(p.sourceProgram, p.source.Input.ForEngine())
}

// mayReuse reports whether a step of the source still holds if the new run makes the same request.
func (p *Plan) mayReuse(entry journal.Entry) bool {
	// What a command does depends on the scripts, which are no part of its request.
	mayReadScript := entry.Kind == effect.ToolKind || entry.Kind == effect.FileKind
	return !mayReadScript || !p.scriptsDiffer()
}

// Store writes the reused steps to the blobs of the new run, which must hold the source's already.
// It returns the input that the run starts with, which has no ticket for a folder.
func (p *Plan) Store(ctx context.Context, blobs blob.Store, id string) (api.Input, error) {
	input, _, err := p.store(ctx, blobs, id)
	return input, err
}

// store also returns the numbers that the copied steps have in the source.
func (p *Plan) store(ctx context.Context, blobs blob.Store, id string) (_ api.Input, copied map[int]bool, err error) {
	input := p.input
	input.Workspace.Ticket = ""
	input.Checkpoint = &api.Checkpoint{Origin: p.source.ID}
	input.Checkpoint.Files.Workspace = input.Workspace.Root
	copied, err = p.copyJournal(ctx, blobs, id, input.Checkpoint)
	input.Checkpoint.Base = input.Checkpoint.Files.Workspace
	return input, copied, err
}

// copyJournal runs the new run's skill on the source's steps, stores those that answer it as its own, and brings its checkpoint up to them.
// Each branch is followed up to its own first step that is not reused.
func (p *Plan) copyJournal(ctx context.Context, blobs blob.Store, id string, at *api.Checkpoint) (copied map[int]bool, err error) {
	m, err := p.newMachine()
	if err != nil {
		return nil, err
	}
	hasNewScripts := p.scriptsDiffer()
	scripts := p.program.ScriptsChecksum()
	if hasNewScripts {
		at.Scripts = scripts
		at.Files.Workspace, err = addScripts(ctx, blobs, id, at.Files.Workspace, p.program)
		if err != nil {
			return nil, err
		}
	}
	copied = map[int]bool{}
	prefix := replay.NewPrefix(m)
	for entries, err := range p.source.Segments {
		if err != nil {
			return nil, err
		}
		segment := journal.Segment{Previous: at.Journal}
		for _, entry := range entries {
			if entry.Step > p.lastStep {
				prefix.Stop("")
			}
			// No step that is copied then has touched the files.
			if hasNewScripts {
				entry.Files = at.Files
			}
			// That number means nothing in the new run.
			entry.Reused = 0
			request, err := prefix.Offer(ctx, &entry, func(*effect.Request) bool { return !p.redo[entry.Step] && p.mayReuse(entry) })
			if err != nil {
				return nil, err
			}
			if request == nil {
				continue
			}
			copied[entry.Step] = true
			entry.Place = request.Place
			entry.Step = m.Steps
			at.Steps = m.Steps
			at.Note(entry)
			at.Usage.Count(entry)
			if entry.Branch == "" {
				at.Scripts = scripts
			}
			segment.Entries = append(segment.Entries, entry)
		}
		if len(segment.Entries) > 0 {
			at.Journal, err = segments.Write(ctx, blobs, segment)
			if err != nil {
				return nil, err
			}
		}
		if prefix.HasStopped("") {
			break
		}
	}
	at.ReusedSettings = p.engineInputs().ReusedSettingsUpTo(at.Steps)
	return copied, ctx.Err()
}

// addScripts returns the root of one of a run's workspaces with a skill's scripts put in.
func addScripts(ctx context.Context, blobs blob.Store, id, root string, program *engine.Program) (string, error) {
	tree, err := workspace.Tree{Blobs: blobs, Root: root}.AddScripts(ctx, api.ScriptsOf(program), time.Now())
	if errors.Is(err, blob.ErrLost) {
		return "", fmt.Errorf("%w: the files of run %s", blob.ErrLost, id)
	}
	if workspace.IsRefusal(err) {
		return "", refuse.Wrap(err)
	}
	return tree.Root, err
}
