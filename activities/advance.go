package activities

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/replay/machines"
	"github.com/durableclause/durableclause/internal/replay/reuse"
	"github.com/durableclause/durableclause/journal"
)

// DivergedType is the type of the error of a worker that cannot follow a run's journal.
const DivergedType = "diverged"

const (
	// advanceFor is how long one Advance works, so that the run can be cancelled, queried and heard from meanwhile.
	advanceFor = 3 * time.Second
	// turnWait is how long a machine waits for room before it gives its memory up, to be rebuilt later.
	turnWait = 5 * time.Minute
)

// Ask is a request of the engine, as a workflow needs it and can record it.
type Ask struct {
	Kind        effect.Kind  `json:"kind"`
	Place       string       `json:"place,omitempty"`
	Summary     string       `json:"summary"`
	Fingerprint string       `json:"fingerprint"`
	Branch      string       `json:"branch,omitempty"`
	Index       int          `json:"index,omitempty"`
	Task        *effect.Task `json:"task,omitempty"`
	// Files are the branch's, or nil if they are the main line's. Merged has those that a merge brings into them.
	Files  *journal.Files `json:"files,omitempty"`
	Merged []BranchFiles  `json:"merged,omitempty"`

	Turn  *Turn            `json:"turn,omitempty"`
	Tool  *effect.ToolCall `json:"tool,omitempty"`
	File  *effect.FileCall `json:"file,omitempty"`
	Sleep time.Duration    `json:"sleep,omitempty"`
	// Reused is the result of an earlier run that answers a tool call.
	Reused *reuse.Match `json:"reused,omitempty"`
}

func askOf(m *machines.Machine, r *effect.Request) *Ask {
	ask := &Ask{
		Kind: r.Kind, Place: r.Place, Summary: r.Summary(), Fingerprint: r.Fingerprint(),
		Branch: r.Branch, Index: r.Index, Task: r.Task, Files: m.FilesOf(r.Branch), Tool: r.Tool, File: r.File, Sleep: r.Sleep,
	}
	if r.Model != nil {
		ask.Turn = newTurn(r.Model, m.Stored)
	}
	for _, branch := range r.Merged {
		ask.Merged = append(ask.Merged, BranchFiles{branch, *m.FilesOf(branch)})
	}
	return ask
}

// Progress is what a machine did. If it neither Waits nor has an Outcome, it has more to compute.
type Progress struct {
	Events []engine.Event `json:"events,omitempty"`
	// Ask is the main line's. While that is FannedOut, BranchAsks are those of its branches that are not busy, which may be none.
	Ask        *Ask            `json:"ask,omitempty"`
	FannedOut  bool            `json:"fannedOut,omitempty"`
	BranchAsks []*Ask          `json:"branchAsks,omitempty"`
	Outcome    *engine.Outcome `json:"outcome,omitempty"`
	// Queued counts the requests that wait their turn, and so are no asks yet.
	Queued int `json:"queued,omitempty"`
}

// AddAsks adds what a machine that waits asks for.
func (p *Progress) AddAsks(m *machines.Machine, busy []string) {
	p.Queued = m.Queued()
	for _, request := range m.Requests() {
		p.FannedOut = request.Branch != ""
		if !p.FannedOut {
			p.Ask = askOf(m, request)
		} else if !slices.Contains(busy, request.Branch) {
			p.BranchAsks = append(p.BranchAsks, askOf(m, request))
		}
	}
}

// Waits reports whether the machine needs the result of a step to go on.
func (p *Progress) Waits() bool { return p.Ask != nil || p.FannedOut }

// Asks returns the steps to start.
func (p *Progress) Asks() []*Ask {
	if p.Ask != nil {
		return []*Ask{p.Ask}
	}
	return p.BranchAsks
}

// AdvanceInput says where a run stands. It is that of a local activity, so none of it is stored.
type AdvanceInput struct {
	// Run is different for every run, even for two that have had the same id.
	Run    string
	Skill  engine.Skill
	Inputs engine.Inputs
	// Journal is the hash of the sealed entries, and Recent has all the others, and perhaps some of those.
	Journal string
	Recent  []journal.Entry
	// Steps is how many entries there are, and Told how many events since the last have been reported.
	Steps, Told int
	// Busy names the branches whose requests are being seen to.
	Busy     []string
	Reusable Reusable
}

var errNoRoom = errors.New("the worker has no memory for this run just now")

// Advance is the local activity that runs the machine of a long or heavy run, outside its workflow. The
// worker keeps the machine between calls; one that lacks it rebuilds it from the journal, a segment at a time.
func (a *Activities) Advance(ctx context.Context, in AdvanceInput) (progress Progress, err error) {
	lease, keep := a.Machines.Lease(in.Run), false
	m := lease.Take(turnWait)
	defer func() {
		// A panic, such as errNoRoom, leaves the machine in the middle of a goal. Temporal then tries again.
		if keep {
			lease.Park(m)
		} else {
			lease.Release()
		}
	}()
	if m == nil || m.Steps > in.Steps || m.Steps == in.Steps && m.Told > in.Told {
		program, err := engine.Load(in.Skill)
		if err == nil {
			m, err = machines.New(program, in.Inputs)
		}
		if err != nil {
			return progress, temporal.NewNonRetryableApplicationError(err.Error(), DivergedType, nil)
		}
	}
	m.OnLarge(func() {
		if !lease.Grow(turnWait) {
			panic(errNoRoom)
		}
	})
	progress, err = a.advance(ctx, m, in)
	if errors.Is(err, journal.ErrOtherVersion) {
		return progress, temporal.NewNonRetryableApplicationError(err.Error(), DivergedType, nil)
	}
	keep = err == nil && progress.Outcome == nil
	return progress, giveUpIfLost(err)
}

func (a *Activities) advance(ctx context.Context, m *machines.Machine, in AdvanceInput) (progress Progress, err error) {
	if err := a.loadReusable(ctx, m, in.Reusable); err != nil {
		return progress, err
	}
	for started := time.Now(); time.Since(started) < advanceFor && ctx.Err() == nil; {
		if m.Waits() && m.Steps == in.Steps {
			progress.AddAsks(m, in.Busy)
			if err := a.matchReusable(ctx, m, in.Reusable, progress.Asks()); err != nil {
				return progress, err
			}
			return progress, a.storeTurns(ctx, m, progress.Asks())
		}
		hasEnded := false
		if !m.Waits() {
			untold := max(in.Told-m.Told, 0)
			step := m.Work()
			if m.Steps == in.Steps {
				progress.Events = append(progress.Events, step.Events[min(untold, len(step.Events)):]...)
				progress.Outcome = step.Outcome
				if step.Outcome != nil {
					return progress, nil
				}
			}
			hasEnded = step.Outcome != nil
			if !hasEnded {
				continue
			}
		}
		entry, err := a.nextEntry(ctx, m, in)
		if err != nil {
			return progress, err
		}
		var request *effect.Request
		if !hasEnded {
			if m.StartEarly(entry.Branch) {
				continue
			}
			request = m.RequestOf(entry.Branch)
		}
		if err := entry.Answers(request); err != nil {
			return progress, fmt.Errorf("%w: %w", journal.ErrOtherVersion, err)
		}
		m.Answer(entry)
	}
	return progress, nil
}

func (a *Activities) storeTurns(ctx context.Context, m *machines.Machine, asks []*Ask) error {
	for _, ask := range asks {
		if ask.Turn == nil {
			continue
		}
		// In a fan-out, an earlier ask may have had the same kit.
		call := m.RequestOf(ask.Branch).Model
		kept, err := a.keep(ctx, *newTurn(call, m.Stored))
		if err != nil {
			return err
		}
		kept.Note(call, m.Stored)
		ask.Turn = newTurn(call, m.Stored)
		ask.Turn.KitRecurs = false
	}
	return nil
}

func (a *Activities) nextEntry(ctx context.Context, m *machines.Machine, in AdvanceInput) (journal.Entry, error) {
	if len(in.Recent) > 0 && in.Recent[0].Step <= m.Steps+1 {
		return in.Recent[m.Steps+1-in.Recent[0].Step], nil
	}
	for len(m.Backlog) == 0 || m.Backlog[0].Step <= m.Steps {
		if len(m.Backlog) > 0 {
			m.Backlog = m.Backlog[1:]
		} else if err := a.loadBacklog(ctx, m, in.Journal); err != nil {
			return journal.Entry{}, err
		}
	}
	return m.Backlog[0], nil
}

func (a *Activities) loadBacklog(ctx context.Context, m *machines.Machine, newest string) (err error) {
	blobs := a.blobs(ctx)
	if len(m.Unread) == 0 {
		m.Unread, err = ListSegments(ctx, blobs, newest, m.Steps)
		if err != nil {
			return err
		}
		if len(m.Unread) == 0 {
			return fmt.Errorf("%w: it has no step %d", journal.ErrOtherVersion, m.Steps+1)
		}
	}
	segment, err := ReadSegment(ctx, blobs, m.Unread[0])
	if err == nil && segment.Engine != engine.Version {
		err = fmt.Errorf("%w: it was made by engine %d, and this is engine %d", journal.ErrOtherVersion, segment.Engine, engine.Version)
	}
	m.Backlog = segment.Entries
	m.Unread = m.Unread[1:]
	return err
}
