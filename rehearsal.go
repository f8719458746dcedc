package durableclause

import (
	"cmp"
	"context"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/replay/reuse"
)

// rehearsal is how far a new run's skill comes on the steps of its source alone.
type rehearsal struct {
	// hasFailed holds the branches that failed or threw without asking for anything new.
	hasFailed map[string]bool
	// firstDifference holds, by branch, the first step in it or in its fan-outs that the skill did not ask for.
	firstDifference map[string]int
}

// rehearse runs the new run's skill on all the source's steps, in this process. Tool calls
// for which asSuccess holds, which may be nil, are given to it as if they had succeeded.
func (s *succession) rehearse(ctx context.Context, asSuccess func(step int) bool) (rehearsal, error) {
	result := rehearsal{hasFailed: map[string]bool{}, firstDifference: map[string]int{}}
	m, err := s.newMachine()
	if err != nil {
		return result, err
	}
	m.OnFailedBranch = func(item string) { result.hasFailed[item] = true }
	prefix := replay.NewPrefix(m)
	for entry, err := range s.source.Steps(ctx) {
		if err != nil {
			return result, err
		}
		if prefix.HasStopped(entry.Branch) {
			continue
		}
		var unchangeable error
		request, err := prefix.Offer(ctx, &entry, func(request *effect.Request) bool {
			if !s.mayReuse(entry) {
				return false
			}
			// The error of a call in a task was the model's to deal with.
			if asSuccess != nil && asSuccess(entry.Step) && request.Task == nil {
				entry.Result.Value, unchangeable = reuse.AsSuccess(entry.Result.Value)
			}
			return unchangeable == nil
		})
		if err := cmp.Or(err, unchangeable); err != nil {
			return result, err
		}
		if request == nil {
			result.noteDifference(entry.Branch, entry.Step)
		}
	}
	if err := m.Work(ctx); err != nil {
		return result, err
	}
	result.hasFailed[""] = m.Outcome != nil && m.Outcome.Error != ""
	return result, nil
}

func (r rehearsal) noteDifference(branch string, step int) {
	for r.firstDifference[branch] == 0 {
		r.firstDifference[branch] = step
		branch, _, _ = effect.SplitBranch(branch)
	}
}
