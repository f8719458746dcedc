package durableclause

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/internal/replay"
	"github.com/durableclause/durableclause/internal/replay/reuse"
	"github.com/durableclause/durableclause/journal"
)

// This file finds the steps that a skill's failure may be due to, which a retry takes again.

// mostEarlierErrors is how many of a branch's earlier tool errors are tried as the cause of its failure. Each costs a replay.
const mostEarlierErrors = 4

// stepsToRetake returns the source's steps that would make the skill fail the same way again.
func (s *succession) stepsToRetake(ctx context.Context, isMended bool) (map[int]bool, error) {
	f := failure{endings: map[string]*ending{}, retake: map[int]bool{}}
	for entry, err := range s.source.Steps(ctx) {
		if err != nil {
			return nil, err
		}
		f.note(entry)
	}
	if len(f.endings) > 1 {
		if err := f.findFailedItems(ctx, s.source); err != nil {
			return nil, err
		}
	}
	f.blame("")
	if isMended && len(f.suspects) > 0 {
		if err := f.spareAccepted(ctx, s); err != nil {
			return nil, err
		}
	}
	for _, branch := range f.suspects {
		end := f.endings[branch]
		f.retake[end.cause().number] = true
		if end.doubt.isReply && end.doubt.number > end.cause().number && end.doubt.branch == branch {
			f.retake[end.doubt.number] = true
		}
	}
	return f.retake, f.blameEarlierErrors(ctx, s)
}

// failure is what is known of how a run's branches ended.
type failure struct {
	endings map[string]*ending
	// items holds the branches that failed or threw, by their fan-out, and hasFailed holds the same by name.
	items     map[fanOut][]string
	hasFailed map[string]bool
	// suspects are the branches whose own last steps were answered, and may have been answered badly.
	suspects []string
	retake   map[int]bool
}

type fanOut struct {
	branch string
	number int
}

// ending holds the last steps of a branch, those of its fan-outs included, but for the merging of their files.
type ending struct {
	last, model, tool branchStep
	// doubt is the last tool call that did not succeed, or that a person answered.
	doubt branchStep
	// errors are the branch's own last tool calls that answered with an error, such as a non-zero exit, oldest first.
	errors []int
	// earlierErrors is what errors was at the last model call.
	earlierErrors []int
}

// cause returns the step that the branch most likely failed on. A model's answer bears on all that came after it.
func (e *ending) cause() branchStep { return cmp.Or(e.model, e.doubt, e.tool) }

// errorsBeforeCause returns the last of the errors that a retry from the cause would keep, newest first.
func (e *ending) errorsBeforeCause() []int {
	steps := slices.Clone(e.errors)
	if e.model.number > 0 {
		steps = slices.Clone(e.earlierErrors)
	}
	steps = slices.DeleteFunc(steps, func(step int) bool { return step >= e.cause().number })
	slices.Reverse(steps)
	return steps
}

type branchStep struct {
	branch string
	number int
	// isSetback says that it was a fault or a refusal, and isFailure that it was one of those, a tool's error or a model that gave up.
	isSetback, isFailure bool
	isReply              bool
}

func stepOf(entry journal.Entry) branchStep {
	tool := toolOf(entry)
	step := branchStep{branch: entry.Branch, number: entry.Step, isReply: tool == effect.AskUser}
	step.isSetback = entry.Result.Fault != nil || tool != "" && entry.Result.Refusal != ""
	step.isFailure = step.isSetback || givesUp(entry.Result.Reply) || tool != "" && !reuse.Succeeded(tool, entry.Result)
	return step
}

// givesUp reports whether a model has said that its task cannot be done.
func givesUp(reply *effect.Reply) bool {
	return reply != nil && slices.ContainsFunc(reply.Calls, func(call effect.Call) bool {
		verdict := struct{ Success bool }{Success: true}
		return call.Name == loader.FinishTool && json.Unmarshal([]byte(call.Arguments), &verdict) == nil && !verdict.Success
	})
}

func (f *failure) note(entry journal.Entry) {
	step := stepOf(entry)
	if entry.Kind == effect.FileKind && entry.Summary == effect.MergeSummary && !step.isSetback {
		return
	}
	for branch := entry.Branch; ; branch, _, _ = effect.SplitBranch(branch) {
		if f.endings[branch] == nil {
			f.endings[branch] = &ending{}
		}
		f.endings[branch].note(entry.Kind, step)
		if branch == "" {
			break
		}
	}
	if entry.Kind == effect.ToolKind && step.isFailure && !step.isSetback && !step.isReply {
		end := f.endings[entry.Branch]
		kept := end.errors[max(len(end.errors)-mostEarlierErrors+1, 0):]
		end.errors = append(slices.Clone(kept), entry.Step)
	}
}

func (e *ending) note(kind effect.Kind, step branchStep) {
	e.last = step
	if kind == effect.ModelKind {
		e.model = step
		e.earlierErrors = e.errors
	}
	if kind == effect.ToolKind {
		e.tool = step
	}
	if kind == effect.ToolKind && (step.isFailure || step.isReply) {
		e.doubt = step
	}
}

// blame looks for what a branch ended on, and reports whether it found anything: a setback or
// the failed items of a fan-out, or else its cause.
func (f *failure) blame(branch string) bool {
	end := cmp.Or(f.endings[branch], &ending{})
	if end.last.branch == branch && end.last.isSetback {
		f.retake[end.last.number] = true
		return true
	}
	step := end.cause()
	switch {
	case end.last.number == 0:
		return false
	case f.blameFailedItems(branch, end.last):
		return true
	case step.number == 0:
		return false
	case step.branch == branch:
		f.suspects = append(f.suspects, branch)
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

// findFailedItems runs the skill on its journal again, since that holds only steps, and not how the branches ended.
func (f *failure) findFailedItems(ctx context.Context, run *Run) error {
	m, err := run.newMachine(ctx)
	if err != nil {
		return err
	}
	f.items = map[fanOut][]string{}
	f.hasFailed = map[string]bool{}
	m.OnFailedBranch = func(item string) {
		parent, number, _ := effect.SplitBranch(item)
		key := fanOut{parent, number}
		f.items[key] = append(f.items[key], item)
		f.hasFailed[item] = true
	}
	err = m.ReplayAll(ctx, run.Steps(ctx))
	if _, isMismatch := errors.AsType[*replay.MismatchError](err); isMismatch {
		// What has failed up to there is still known.
		return m.Work(ctx)
	}
	return err
}

// spareAccepted drops the suspects that a mended skill no longer fails in. They keep their answers, and take again only what failed outright.
func (f *failure) spareAccepted(ctx context.Context, s *succession) error {
	result, err := s.rehearse(ctx, nil)
	if err != nil {
		return err
	}
	var remaining []string
	for _, branch := range f.suspects {
		if f.failsAgain(branch, result) {
			remaining = append(remaining, branch)
			continue
		}
		end := f.endings[branch]
		if end.model.isFailure {
			f.retake[end.model.number] = true
		}
		if end.doubt.isFailure && end.doubt.number > end.model.number {
			f.retake[end.doubt.number] = true
		}
	}
	f.suspects = remaining
	return nil
}

// blameEarlierErrors retakes a tool's error from before a suspect's cause if the skill
// looks at it only afterwards, and would not fail there had the call succeeded.
func (f *failure) blameEarlierErrors(ctx context.Context, s *succession) error {
	for round := range mostEarlierErrors {
		branchOf := map[int]string{}
		for _, branch := range f.suspects {
			if steps := f.endings[branch].errorsBeforeCause(); round < len(steps) {
				branchOf[steps[round]] = branch
			}
		}
		if len(branchOf) == 0 {
			return nil
		}
		result, err := s.rehearse(ctx, func(step int) bool {
			_, isTried := branchOf[step]
			return isTried
		})
		if err != nil {
			return err
		}
		for step, branch := range branchOf {
			differsAt := result.firstDifference[branch]
			wasHandled := differsAt > 0 && differsAt < f.endings[branch].cause().number
			if !wasHandled && !f.failsAgain(branch, result) {
				f.retake[step] = true
			}
		}
	}
	return nil
}

// failsAgain reports whether a rehearsal failed in the branch, or if that had not failed itself, in the nearest around it that had.
func (f *failure) failsAgain(branch string, result rehearsal) bool {
	for branch != "" && !f.hasFailed[branch] {
		branch, _, _ = effect.SplitBranch(branch)
	}
	return result.hasFailed[branch]
}
