package durableclause

import (
	"context"
	"fmt"

	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/machines"
	"github.com/durableclause/durableclause/internal/writeback"
	"github.com/durableclause/durableclause/journal"
	"github.com/durableclause/durableclause/workflows"
)

// Fork starts a run that reuses at most so many of this one's steps, as far as it asks for the same.
// Input is this run's, changed as wanted. An empty id is a new one. The fork's files go back to no folder.
func (r *Run) Fork(ctx context.Context, id string, input Input, steps int) (*Run, error) {
	return r.branch(ctx, id, input, reuse{steps: steps}, nil)
}

// Retry starts a run that goes on from where this one failed or was cancelled, and has its folder.
// Input is this run's, changed as wanted. An empty id is a new one.
func (r *Run) Retry(ctx context.Context, id string, input Input) (*Run, error) {
	state, err := r.State(ctx)
	if err != nil {
		return nil, err
	}
	if state.Status != event.Failed && state.Status != event.Cancelled {
		return nil, refusal{fmt.Errorf("run %s is %s; only one that failed or was cancelled can be retried, but any can be forked", r.ID, state.Status)}
	}
	steps := everyStep
	if state.FailedByItself {
		if steps, err = r.stepsBeforeFailure(ctx, false); err != nil {
			return nil, err
		} else if len(steps.retake) == 0 {
			return nil, refusal{fmt.Errorf("run %s failed without calling a model or a tool, so it would fail the same way; fork it with a mended skill", r.ID)}
		}
	}
	steps.keepsLineage = true
	home, err := r.home(ctx, state)
	if err != nil {
		return nil, err
	}
	return r.branch(ctx, id, input, steps, home)
}

// folder is one that has been given a run's changes, up to the workspace at root.
type folder struct {
	Delivery
	root string
}

// home brings the ended run's folder up to date and returns it, or nil if it has none.
func (r *Run) home(ctx context.Context, state State) (*folder, error) {
	delivery, err := r.ReturnFiles(ctx, state)
	if delivery == nil || err != nil {
		return nil, err
	}
	return &folder{*delivery, state.Workspace.Root}, nil
}

func (r *Run) branch(ctx context.Context, id string, input Input, steps reuse, home *folder) (*Run, error) {
	if err := Validate(id, input); err != nil {
		return nil, err
	}
	if id == "" {
		id = NewID(input.Skill.Name)
	} else if _, err := r.client.Run(id).IsOpen(ctx); err == nil {
		return nil, refusal{fmt.Errorf("a run with the id %s exists; choose another id", id)}
	}
	input, err := r.bequeath(ctx, id, input, steps, home)
	if err != nil {
		return nil, err
	}
	return r.client.Submit(ctx, id, input)
}

// bequeath gives a run that has yet to start this one's steps, blobs and folder, and returns the input that takes them up.
func (r *Run) bequeath(ctx context.Context, id string, input Input, steps reuse, home *folder) (Input, error) {
	checkpoint, err := r.copyJournal(ctx, r.client.Run(id), input, steps)
	if err == nil {
		err = r.client.vault.Share(ctx, r.ID, id)
	}
	checkpoint.Base, input.Workspace.Ticket = checkpoint.Files.Workspace, ""
	if err == nil && home != nil {
		checkpoint.Base = home.root
		input.Workspace.Ticket, err = writeback.RecordsIn(r.client.options.Home).Expect(writeback.Record{Run: id, Dir: home.Dir, Skip: home.Skip})
	}
	input.Checkpoint = &checkpoint
	return input, err
}

// copyJournal runs the fork's skill on this run's steps, and stores those that answer it as the fork's own.
// Each branch is followed up to its own first step that is not reused.
func (r *Run) copyJournal(ctx context.Context, fork *Run, input Input, steps reuse) (workflows.Checkpoint, error) {
	at := workflows.Checkpoint{Origin: r.ID, Files: journal.Files{Workspace: input.Workspace.Root}}
	program, err := engine.Load(input.Skill)
	if err != nil {
		return at, err
	}
	source, err := r.storedInput(ctx)
	if err != nil {
		return at, err
	}
	if steps.keepsLineage {
		at.Lineage = source.Checkpoint.Lineage
	}
	inputs := input.ForEngine()
	inputs.Earlier = source.ForEngine().Eras()
	m, err := machines.New(program, inputs)
	if err != nil {
		return at, refusal{err}
	}
	sourceProgram, err := engine.Load(source.Skill)
	if err != nil {
		return at, err
	}
	scripts, stopped := sourceProgram.ScriptsChecksum(), stoppedBranches{}
	for entries, err := range r.stretches(ctx) {
		if err != nil {
			return at, err
		}
		segment := journal.Segment{Previous: at.Journal}
		for _, entry := range entries {
			if stopped[""] = stopped[""] || entry.Step > steps.steps; stopped.covers(entry.Branch) {
				continue
			}
			request := m.NextRequest(ctx, entry.Branch)
			// What a command does depends on the scripts, which are no part of its request.
			mayReadScript := entry.Kind == effect.ToolKind || entry.Kind == effect.FileKind
			if steps.retake[entry.Step] || entry.Answers(request) != nil || mayReadScript && scripts != program.ScriptsChecksum() {
				stopped[entry.Branch] = true
				continue
			}
			m.Answer(entry)
			if at.TakeFiles(entry); entry.Branch == "" {
				at.Scripts = scripts
			}
			entry.Place, entry.Step, at.Steps = request.Place, m.Steps, m.Steps
			at.Usage.Count(entry)
			segment.Entries = append(segment.Entries, entry)
		}
		if len(segment.Entries) > 0 {
			if at.Journal, err = activities.WriteSegment(ctx, fork.blobs(), segment); err != nil {
				return at, err
			}
		}
		if stopped[""] {
			break
		}
	}
	at.Earlier = inputs.EarlierUpTo(at.Steps)
	return at, ctx.Err()
}
