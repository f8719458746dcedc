package durableclause

import (
	"context"
	"iter"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/remote"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/replay/rerun"
	"github.com/durableclause/durableclause/journal"
)

// Input returns what the run was given, with the seed that it chose, and apart from any batch or schedule.
func (r *Run) Input(ctx context.Context) (Input, error) {
	input, err := r.workflow().StoredInput(ctx)
	input.Checkpoint = nil
	if err != nil {
		return input, r.workflow().UnlessDeleted(ctx, err)
	}
	return input, nil
}

// Replay returns what an engine needs, besides the Steps, to come to where the run stands.
func (r *Run) Replay(ctx context.Context) (engine.Skill, engine.Inputs, error) {
	input, err := r.workflow().StoredInput(ctx)
	return input.Skill, input.ForEngine(), err
}

// Steps yields the run's journal so far. An error is the last thing yielded. Timeline has the steps a page at a time.
func (r *Run) Steps(ctx context.Context) iter.Seq2[journal.Entry, error] {
	return rerun.Entries(r.workflow().Segments(ctx))
}

// Story returns the run's numbered events so far that come after a seq. They are read from the journal, not from NATS.
func (r *Run) Story(ctx context.Context, after int64) ([]event.Event, error) {
	limited, cancel := context.WithTimeout(ctx, remote.EventsTimeout)
	defer cancel()
	open, err := r.IsOpen(limited)
	if err != nil {
		return nil, err
	}
	if open {
		return r.workflow().AskEvents(ctx, after)
	}
	final, err := r.Wait(limited)
	if err != nil {
		return nil, err
	}
	return r.workflow().FinalEvents(ctx, final, after)
}

// Turn is one step of a model: what it was given, and in the entry's result what it said.
type Turn struct {
	journal.Entry
	Call *effect.ModelCall
}

// Transcript yields the run's model calls so far. It runs the skill on its journal, so the
// engine's own words in them are those of this build. An error is the last thing yielded.
func (r *Run) Transcript(ctx context.Context) iter.Seq2[Turn, error] {
	return func(yield func(Turn, error) bool) {
		m, err := r.newMachine(ctx)
		if err != nil {
			yield(Turn{}, err)
			return
		}
		for step, err := range m.Replay(ctx, r.Steps(ctx)) {
			if err != nil {
				yield(Turn{}, err)
				return
			}
			if call := step.Request.Model; call != nil && !yield(Turn{Entry: step.Entry, Call: call}, nil) {
				return
			}
		}
	}
}

// Memory returns the conversation that the skill has in memory, as get_memory/1 would: where it waits
// now, or where it ended. What backtracking has undone is gone. It runs the skill on its journal, in this process.
func (r *Run) Memory(ctx context.Context) ([]Message, error) {
	m, err := r.newMachine(ctx)
	if err != nil {
		return nil, err
	}
	if err := m.ReplayAll(ctx, r.Steps(ctx)); err != nil {
		return nil, err
	}
	return m.Memory(), nil
}

// newMachine returns one that stands at the run's start, in this process.
func (r *Run) newMachine(ctx context.Context) (*replay.Machine, error) {
	skill, inputs, err := r.Replay(ctx)
	if err != nil {
		return nil, err
	}
	return replay.Load(skill, inputs)
}
