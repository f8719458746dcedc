package durableclause

import (
	"context"
	"iter"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/journal"
)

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
