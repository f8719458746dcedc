package rerun

import (
	"context"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/segments"
	"github.com/durableclause/durableclause/journal"
)

// copier runs the new run's skill on earlier results, and writes those that answer it as the start of its journal.
type copier struct {
	plan    *Plan
	blobs   blob.Store
	id      string
	machine *replay.Machine
	// at is where the new run stands.
	at *api.Checkpoint
	// hasOwnFiles says that the new run starts with other files than the source did. No step that it copies has touched them.
	hasOwnFiles bool
	// copied holds the numbers that the steps of the prefix have in the source.
	copied map[int]bool

	unsealed      []journal.Entry
	unsealedBytes int
}

func (p *Plan) newCopier(ctx context.Context, blobs blob.Store, id string, hasOwnFiles bool) (*copier, error) {
	m, err := p.newMachine()
	if err != nil {
		return nil, err
	}
	at := &api.Checkpoint{Origin: p.source.ID}
	at.Files.Workspace = p.input.Workspace.Root
	c := &copier{plan: p, blobs: blobs, id: id, machine: m, at: at, hasOwnFiles: hasOwnFiles, copied: map[int]bool{}}
	if hasOwnFiles {
		err = c.placeScripts(ctx)
	}
	return c, err
}

// placeScripts puts the skill's scripts in the main line's files, unless they are there.
func (c *copier) placeScripts(ctx context.Context) (err error) {
	if sum := c.plan.program.ScriptsChecksum(); c.at.Scripts != sum {
		c.at.Scripts = sum
		c.at.Files.Workspace, err = addScripts(ctx, c.blobs, c.id, c.at.Files.Workspace, c.plan.program)
	}
	return err
}

// copyPrefix follows each branch of the source up to its own first step that differs, or that accept refuses. Accept may change an entry.
func (c *copier) copyPrefix(ctx context.Context, accept func(*journal.Entry, *effect.Request) bool) error {
	prefix := replay.NewPrefix(c.machine)
	scripts := c.plan.program.ScriptsChecksum()
	for entry, err := range c.plan.source.steps() {
		if err != nil {
			return err
		}
		if entry.Step > c.plan.lastStep || prefix.HasStopped("") {
			break
		}
		if c.hasOwnFiles {
			entry.Files = c.at.Files
		}
		// That number means nothing in the new run.
		entry.Reused = 0
		request, err := prefix.Offer(ctx, &entry, func(request *effect.Request) bool { return !c.plan.redo[entry.Step] && accept(&entry, request) })
		if err != nil {
			return err
		}
		if request == nil {
			continue
		}
		c.copied[entry.Step] = true
		if entry.Branch == "" {
			c.at.Scripts = scripts
		}
		entry.Place = request.Place
		entry.IsCopied = true
		if err := c.record(ctx, entry); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// record takes the entry that the machine has just been given.
func (c *copier) record(ctx context.Context, entry journal.Entry) error {
	entry.Step = c.machine.Steps
	c.at.Steps = entry.Step
	c.at.Note(entry)
	c.at.Usage.Count(entry)
	c.unsealed = append(c.unsealed, entry)
	c.unsealedBytes += entry.Bytes()
	if len(c.unsealed) < journal.SegmentEntries && c.unsealedBytes < journal.SegmentBytes {
		return nil
	}
	return c.seal(ctx, nil)
}

func (c *copier) seal(ctx context.Context, events []event.Event) (err error) {
	if len(c.unsealed)+len(events) > 0 {
		segment := journal.Segment{Engine: c.plan.input.Skill.Version(), Previous: c.at.Journal, Entries: c.unsealed, Events: events}
		c.at.Journal, err = segments.Write(ctx, c.blobs, segment)
	}
	c.unsealed = nil
	c.unsealedBytes = 0
	return err
}

// finish seals the journal with some events, and returns the input that the new run starts with.
func (c *copier) finish(ctx context.Context, events []event.Event) (api.Input, error) {
	err := c.seal(ctx, events)
	c.at.Base = c.at.Files.Workspace
	c.at.ReusedSettings = c.plan.engineInputs().ReusedSettingsUpTo(c.at.Steps)
	input := c.plan.input
	input.Checkpoint = c.at
	return input, err
}
