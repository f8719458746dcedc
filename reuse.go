package durableclause

import (
	"cmp"
	"context"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/journal"
	"github.com/durableclause/durableclause/workflows"
)

// reuse says which of a run's steps another may have: so many from the first, less those to retake and all that follow from them.
type reuse struct {
	steps  int
	retake map[int]bool
	// keepsLineage gives a retry the run's idempotency keys. A fork has its own.
	keepsLineage bool
}

var everyStep = reuse{steps: workflows.MaxSteps}

// stepsBeforeFailure leaves out what would make the skill fail the same way again.
// A mended skill may well accept the last answer, so it is only spared an error or a refusal.
func (r *Run) stepsBeforeFailure(ctx context.Context, isMended bool) (reuse, error) {
	f := failure{isMended: isMended, endings: map[string]*ending{}, retake: map[int]bool{}}
	for entry, err := range r.Steps(ctx) {
		if err != nil {
			return reuse{}, err
		}
		f.note(entry)
	}
	if len(f.endings) > 1 {
		var err error
		if f.items, err = r.failedItems(ctx); err != nil {
			return reuse{}, err
		}
	}
	f.blame("")
	return reuse{steps: workflows.MaxSteps, retake: f.retake}, nil
}

// failure finds the steps that a run's failure may be due to.
type failure struct {
	isMended bool
	endings  map[string]*ending
	// items holds the branches that failed or threw.
	items  map[fanOut][]string
	retake map[int]bool
}

type fanOut struct {
	branch string
	number int
}

// ending holds the last steps of a branch, those of its fan-outs included, but for the merging of their files.
type ending struct{ last, model, tool branchStep }

type branchStep struct {
	branch string
	number int
	// isSetback says that it was an error or a refusal.
	isSetback bool
}

func (f *failure) note(entry journal.Entry) {
	step := branchStep{entry.Branch, entry.Step, entry.Result.Fault != nil || entry.Kind == effect.ToolKind && entry.Result.Refusal != ""}
	if entry.Kind == effect.FileKind && entry.Summary == effect.MergeSummary && !step.isSetback {
		return
	}
	for branch := entry.Branch; ; branch, _, _ = effect.SplitBranch(branch) {
		end := cmp.Or(f.endings[branch], &ending{})
		f.endings[branch], end.last = end, step
		switch entry.Kind {
		case effect.ModelKind:
			end.model = step
		case effect.ToolKind:
			end.tool = step
		}
		if branch == "" {
			return
		}
	}
}

// blame retakes what a branch ended on, and reports whether it found anything: a setback or
// the failed items of a fan-out, or else its last model call, or else its last tool call.
func (f *failure) blame(branch string) bool {
	end := cmp.Or(f.endings[branch], &ending{})
	if end.last.branch == branch && end.last.isSetback {
		f.retake[end.last.number] = true
		return true
	}
	step := cmp.Or(end.model, end.tool)
	switch {
	case end.last.number == 0:
		return false
	case f.blameFailedItems(branch, end.last):
		return true
	case step.number == 0:
		return false
	case step.branch == branch:
		f.retake[step.number] = !f.isMended
		return true
	}
	item, _ := itemOf(branch, step)
	return f.blameFailedItems(branch, step) || f.blame(item)
}

// blameFailedItems does so for the branch's fan-out that a step lies in, if any.
func (f *failure) blameFailedItems(branch string, step branchStep) (found bool) {
	if step.branch == branch {
		return false
	}
	_, number := itemOf(branch, step)
	for _, item := range f.items[fanOut{branch, number}] {
		found = f.blame(item) || found
	}
	return found
}

// itemOf returns the item of one of the branch's own fan-outs that a step lies in, and that fan-out's number.
func itemOf(branch string, step branchStep) (item string, number int) {
	for parent := step.branch; parent != branch; {
		item = parent
		parent, number, _ = effect.SplitBranch(item)
	}
	return item, number
}

// failedItems runs the skill on its journal again, since that holds only steps, and not how the branches ended.
func (r *Run) failedItems(ctx context.Context) (map[fanOut][]string, error) {
	m, err := r.newMachine(ctx)
	if err != nil {
		return nil, err
	}
	items := map[fanOut][]string{}
	m.OnFailedBranch = func(item string) {
		parent, number, _ := effect.SplitBranch(item)
		items[fanOut{parent, number}] = append(items[fanOut{parent, number}], item)
	}
	for entry, err := range r.Steps(ctx) {
		if err != nil {
			return nil, err
		}
		if entry.Answers(m.NextRequest(ctx, entry.Branch)) != nil {
			break
		}
		m.Answer(entry)
	}
	m.NextRequest(ctx, "")
	return items, ctx.Err()
}

// stoppedBranches holds those that have come to a step which is not reused.
type stoppedBranches map[string]bool

// covers reports whether the branch or one that it lies in has stopped.
func (s stoppedBranches) covers(branch string) bool {
	for branch != "" && !s[branch] {
		branch, _, _ = effect.SplitBranch(branch)
	}
	return s[branch]
}
