package rerun

import (
	"cmp"
	"context"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/replay/reuse"
)

// dryRun is how far a new run's skill comes on the steps of its source alone.
type dryRun struct {
	// hasFailed holds the branches that failed or threw without asking for anything new.
	hasFailed map[string]bool
	// firstDifference holds, by branch, the first step in it or in its fan-outs that the skill did not ask for.
	firstDifference map[string]int
}

// dryRun runs the new run's skill on all the source's steps, in this process. Tool calls
// for which asSuccess holds, which may be nil, are given to it as if they had succeeded.
func (p *Plan) dryRun(ctx context.Context, asSuccess func(step int) bool) (dryRun, error) {
	result := dryRun{hasFailed: map[string]bool{}, firstDifference: map[string]int{}}
	m, err := p.newMachine()
	if err != nil {
		return result, err
	}
	m.OnFailedBranch = func(item string) { result.hasFailed[item] = true }
	prefix := replay.NewPrefix(m)
	for entry, err := range p.source.steps() {
		if err != nil {
			return result, err
		}
		if prefix.HasStopped(entry.Branch) {
			continue
		}
		var unchangeable error
		request, err := prefix.Offer(ctx, &entry, func(request *effect.Request) bool {
			if !p.mayReuse(entry) {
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

func (r dryRun) noteDifference(branch string, step int) {
	for r.firstDifference[branch] == 0 {
		r.firstDifference[branch] = step
		branch, _, _ = effect.SplitBranch(branch)
	}
}
