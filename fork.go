package durableclause

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/segments"
	"github.com/durableclause/durableclause/journal"
)

// Fork starts a run that reuses at most so many of this one's steps, as far as it asks for the same.
// Input is this run's, changed as wanted. An empty id is a new one. The fork's files go back to no folder.
func (r *Run) Fork(ctx context.Context, id string, input Input, steps int) (*Run, error) {
	if err := Validate(id, input); err != nil {
		return nil, err
	}
	id, err := r.client.unusedID(ctx, id, input)
	if err != nil {
		return nil, err
	}
	s, err := r.succession(ctx, input)
	if err := r.unlessDeleted(ctx, err); err != nil {
		return nil, err
	}
	s.lastStep = steps
	input, _, err = s.handOver(ctx, r.client.Run(id))
	if err := r.confirmCopied(ctx, id, input.Workspace, err); err != nil {
		return nil, err
	}
	return r.client.Submit(ctx, id, input)
}

// unusedID returns the id that was asked for, unless a run has it, or for "" a new one.
func (c *Client) unusedID(ctx context.Context, id string, input Input) (string, error) {
	if id == "" {
		return NewID(input.Skill.Name), nil
	}
	if _, err := c.Run(id).IsOpen(ctx); err == nil {
		return "", refusal{fmt.Errorf("a run with the id %s exists; choose another id", id)}
	}
	return id, nil
}

// succession is the start of a new run, a fork or a retry, from the steps of a source.
type succession struct {
	source                 *Run
	sourceInput, input     Input
	sourceProgram, program *engine.Program
	// The new run may have the steps up to lastStep, less those to retake and all that follow from them.
	lastStep int
	retake   map[int]bool
}

func (r *Run) succession(ctx context.Context, input Input) (*succession, error) {
	sourceInput, err := r.storedInput(ctx)
	if err != nil {
		return nil, err
	}
	sourceProgram, err := engine.Load(sourceInput.Skill)
	if err != nil {
		return nil, err
	}
	program, err := engine.Load(input.Skill)
	if err != nil {
		return nil, refusal{err}
	}
	return &succession{source: r, sourceInput: sourceInput, input: input, sourceProgram: sourceProgram, program: program, lastStep: api.MaxSteps}, nil
}

func (s *succession) scriptsDiffer() bool {
	return s.sourceProgram.ScriptsChecksum() != s.program.ScriptsChecksum()
}

// engineInputs are the new run's, with the settings that the source's steps were made under.
func (s *succession) engineInputs() engine.Inputs {
	inputs := s.input.ForEngine()
	inputs.ReusedSettings = s.sourceInput.ForEngine().AllSettings()
	return inputs
}

// newMachine returns one that stands at the new run's start.
func (s *succession) newMachine() (*replay.Machine, error) {
	m, err := replay.New(s.program, s.engineInputs())
	if err != nil {
		return nil, refusal{err}
	}
	return m, nil
}

// mayReuse reports whether a step of the source still holds if the new run makes the same request.
func (s *succession) mayReuse(entry journal.Entry) bool {
	// What a command does depends on the scripts, which are no part of its request.
	mayReadScript := entry.Kind == effect.ToolKind || entry.Kind == effect.FileKind
	return !mayReadScript || !s.scriptsDiffer()
}

// handOver gives a run that has yet to start the source's blobs and steps. It returns
// the input that takes them up, and the numbers that the copied steps have in the source.
func (s *succession) handOver(ctx context.Context, to *Run) (_ Input, copied map[int]bool, err error) {
	input := s.input
	input.Workspace.Ticket = ""
	if err := to.client.vault.Share(ctx, s.source.ID, to.ID); err != nil {
		return input, nil, err
	}
	input.Checkpoint = &api.Checkpoint{Origin: s.source.ID, RunFiles: api.RunFiles{Files: journal.Files{Workspace: input.Workspace.Root}}}
	copied, err = s.copyJournal(ctx, to, input.Checkpoint)
	input.Checkpoint.Base = input.Checkpoint.Files.Workspace
	return input, copied, err
}

// copyJournal runs the new run's skill on the source's steps, stores those that answer it as its own, and brings its checkpoint up to them.
// Each branch is followed up to its own first step that is not reused.
func (s *succession) copyJournal(ctx context.Context, to *Run, at *api.Checkpoint) (copied map[int]bool, err error) {
	m, err := s.newMachine()
	if err != nil {
		return nil, err
	}
	hasNewScripts := s.scriptsDiffer()
	scripts := s.program.ScriptsChecksum()
	if hasNewScripts {
		at.Scripts = scripts
		at.Files.Workspace, err = to.addScripts(ctx, at.Files.Workspace, s.program)
		if err != nil {
			return nil, err
		}
	}
	copied = map[int]bool{}
	prefix := replay.NewPrefix(m)
	for entries, err := range s.source.stretches(ctx) {
		if err != nil {
			return nil, err
		}
		segment := journal.Segment{Previous: at.Journal}
		for _, entry := range entries {
			if entry.Step > s.lastStep {
				prefix.Stop("")
			}
			// No step that is copied then has touched the files.
			if hasNewScripts {
				entry.Files = at.Files
			}
			// That number means nothing in the new run.
			entry.Reused = 0
			request, err := prefix.Offer(ctx, &entry, func(*effect.Request) bool { return !s.retake[entry.Step] && s.mayReuse(entry) })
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
			at.RunFiles.Note(entry)
			at.Usage.Count(entry)
			if entry.Branch == "" {
				at.Scripts = scripts
			}
			segment.Entries = append(segment.Entries, entry)
		}
		if len(segment.Entries) > 0 {
			at.Journal, err = segments.Write(ctx, to.blobs(), segment)
			if err != nil {
				return nil, err
			}
		}
		if prefix.HasStopped("") {
			break
		}
	}
	at.ReusedSettings = s.engineInputs().ReusedSettingsUpTo(at.Steps)
	return copied, ctx.Err()
}

// addScripts returns the root of one of the run's workspaces with a skill's scripts put in.
func (r *Run) addScripts(ctx context.Context, root string, program *engine.Program) (string, error) {
	tree, err := r.tree(root).AddScripts(ctx, api.ScriptsOf(program), time.Now())
	if errors.Is(err, blob.ErrLost) {
		return "", fmt.Errorf("%w: the files of run %s", blob.ErrLost, r.ID)
	}
	return tree.Root, refusalIfAsked(err)
}
