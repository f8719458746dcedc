// Package rerun plans forks and retries. From a run's journal and the input of a new run, it works out which
// steps the new run can reuse, and stores them as the start of its journal. It knows nothing of Temporal.
package rerun

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/storage/blob"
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
	// FailedByItself is that of its state. HasNoFailedTask spares a fork the replay that finds them, and then Input needs no arguments.
	FailedByItself, HasNoFailedTask bool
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
	// OnLarge, if set, is called before a replay works with much memory.
	OnLarge func()

	source                 Source
	input                  api.Input
	sourceProgram, program *engine.Program
	// The new run may have the steps up to lastStep, less those to redo and all that follow from them.
	lastStep int
	redo     map[int]bool
	// hasOwnSettings says that the reused steps must fit the new run's context and compactors, and not the source's.
	hasOwnSettings bool
}

func newPlan(source Source, input api.Input, load Loader) (*Plan, error) {
	sourceProgram, err := load(source.Input.Skill)
	if err != nil {
		return nil, err
	}
	program, err := load(input.Skill)
	if err != nil {
		return nil, refuse.Wrap(err)
	}
	return &Plan{source: source, input: input, sourceProgram: sourceProgram, program: program, lastStep: api.MaxSteps}, nil
}

func (p *Plan) scriptsDiffer() bool {
	return p.sourceProgram.ScriptsChecksum() != p.program.ScriptsChecksum()
}

func (p *Plan) isEdited() bool {
	earlier := p.source.Input.Skill
	return earlier.Version() != p.input.Skill.Version() || !maps.Equal(earlier.Files, p.input.Skill.Files)
}

// engineInputs are the new run's, with the settings that the source's steps were made under.
func (p *Plan) engineInputs() engine.Inputs {
	inputs := p.input.ForEngine()
	inputs.ReusedSettings = nil
	if !p.hasOwnSettings {
		inputs.ReusedSettings = p.source.Input.ForEngine().AllSettings()
	}
	return inputs
}

// newMachine returns one that stands at the new run's start.
func (p *Plan) newMachine() (*replay.Machine, error) {
	m, err := replay.New(p.program, p.engineInputs())
	if err != nil {
		return nil, refuse.Wrap(err)
	}
	m.OnLarge(p.OnLarge)
	return m, nil
}

// newSourceMachine returns one that stands at the source's start.
func (p *Plan) newSourceMachine() (*replay.Machine, error) {
	m, err := replay.New(p.sourceProgram, p.source.Input.ForEngine())
	if err == nil {
		m.OnLarge(p.OnLarge)
	}
	return m, err
}

// mayReuse reports whether a step of the source still holds if a retry makes the same request.
func (p *Plan) mayReuse(entry journal.Entry) bool {
	// What a command does depends on the scripts, which are no part of its request.
	mayReadScript := entry.Kind == effect.ToolKind || entry.Kind == effect.FileKind
	return !mayReadScript || !p.scriptsDiffer()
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
