package durableclause

import (
	"cmp"
	"context"
	"iter"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/replay/machines"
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
		if err == nil {
			err = r.feed(ctx, m, func(entry journal.Entry, request *effect.Request) bool {
				return request.Model == nil || yield(Turn{entry, request.Model}, nil)
			})
		}
		if err != nil {
			yield(Turn{}, err)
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
	if err := r.feed(ctx, m, func(journal.Entry, *effect.Request) bool { return true }); err != nil {
		return nil, err
	}
	m.NextRequest(ctx, "")
	return m.Memory(), ctx.Err()
}

// feed gives a new machine the run's steps, and shows each with the request that it answers, until show returns false.
func (r *Run) feed(ctx context.Context, m *machines.Machine, show func(journal.Entry, *effect.Request) bool) error {
	for entry, err := range r.Steps(ctx) {
		if err != nil {
			return err
		}
		request := m.NextRequest(ctx, entry.Branch)
		// A run that ends in a fan-out still records the steps that were in flight.
		isLate := request == nil && entry.Branch != ""
		if isLate {
			request = m.RequestOf(entry.Branch)
		}
		if err := cmp.Or(ctx.Err(), entry.Answers(request)); err != nil {
			return err
		}
		if !isLate {
			m.Answer(entry)
		}
		if !show(entry, request) {
			break
		}
	}
	return nil
}

// newMachine returns one that stands at the run's start, in this process.
func (r *Run) newMachine(ctx context.Context) (*machines.Machine, error) {
	skill, inputs, err := r.Replay(ctx)
	if err != nil {
		return nil, err
	}
	program, err := engine.Load(skill)
	if err != nil {
		return nil, err
	}
	return machines.New(program, inputs)
}
