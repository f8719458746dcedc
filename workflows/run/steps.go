package run

import (
	"cmp"
	"errors"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/journal"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// steps holds those that are not in the journal yet.
type steps struct {
	// started is the number last given to one.
	started  int
	open     []*step
	finished []finishedStep
	// err is the first error of a step that ends the run.
	err error
	// isEnding says that the run is over, and isFrozen that the history is.
	isEnding, isFrozen bool
	// isFreezing says that the history ends once the steps at work have finished.
	isFreezing bool
	// hasCallWaited says that a call has waited for a server or a wave in this history.
	hasCallWaited bool
	// localCalls counts the tool calls that local activities have made since the run last ended a workflow task for that.
	localCalls int
	// isAwaited says that the machine has started all the steps that it can, and waits for one to finish.
	isAwaited bool
}

// finishedStep has its result, and waits its turn.
type finishedStep struct {
	api.FinishedStep
	stored api.StoredPrefix
}

// errEnding stops a step of a run that is over.
var errEnding = errors.New("the run is ending")

func newSteps(from api.Checkpoint) *steps {
	all := &steps{started: from.Started}
	for _, open := range from.Open {
		all.add(open)
	}
	for _, finished := range from.Finished {
		all.finished = append(all.finished, finishedStep{FinishedStep: finished})
	}
	return all
}

func (all *steps) save() (started int, open []api.OpenStep, finished []api.FinishedStep) {
	for _, s := range all.open {
		open = append(open, s.OpenStep)
	}
	for _, s := range all.finished {
		finished = append(finished, s.FinishedStep)
	}
	return all.started, open, finished
}

// find returns a branch's open step, or nil.
func (all *steps) find(branch string) *step {
	for _, s := range all.open {
		if s.Branch == branch {
			return s
		}
	}
	return nil
}

// nextNumber takes the length of the journal, which in a retry or fork starts with steps of another run.
func (all *steps) nextNumber(recorded int) (int, error) {
	all.started = max(all.started, recorded) + 1
	if all.started > api.MaxSteps {
		return 0, api.ErrTooManySteps
	}
	return all.started, nil
}

func (all *steps) add(open api.OpenStep) *step {
	s := &step{OpenStep: open}
	all.open = append(all.open, s)
	return s
}

// end takes a step's entry, or its error.
func (all *steps) end(s *step, entry journal.Entry, err error) {
	all.open = slices.DeleteFunc(all.open, func(open *step) bool { return open == s })
	if err == nil {
		all.finished = append(all.finished, finishedStep{FinishedStep: api.FinishedStep{Entry: entry, Scope: s.Scope}, stored: s.stored})
	} else if all.err == nil {
		all.err = err
	}
}

func (all *steps) hasResult() bool { return len(all.finished) > 0 || all.err != nil }

// isMachineWaiting reports whether no new step will start before an open one has finished.
func (all *steps) isMachineWaiting() bool {
	// A rollover is soon over, unless it waits for a call that waits for the budget.
	isHeldUp := all.isFreezing && slices.ContainsFunc(all.open, func(s *step) bool { return s.awaitsBudget })
	return all.isAwaited && !all.hasResult() || isHeldUp || all.isEnding
}

func (all *steps) takeFinished() finishedStep {
	first := all.finished[0]
	all.finished = all.finished[1:]
	return first
}

// busyBranches returns those whose requests the machine need not make again.
func (all *steps) busyBranches() (branches []string) {
	for _, s := range all.open {
		if s.spec != nil {
			branches = append(branches, s.Branch)
		}
	}
	for _, s := range all.finished {
		branches = append(branches, s.Branch)
	}
	return branches
}

// reusedResults returns the numbers of the earlier run's results that these steps have taken.
func (all *steps) reusedResults() (numbers []int) {
	for _, s := range all.open {
		if number := s.reusedResult(); number > 0 {
			numbers = append(numbers, number)
		}
	}
	for _, s := range all.finished {
		if s.Reused > 0 {
			numbers = append(numbers, s.Reused)
		}
	}
	return numbers
}

func (all *steps) hasRequests() bool {
	return slices.ContainsFunc(all.open, func(s *step) bool { return s.Request != nil })
}

// pendingRequests returns those that can still be settled, oldest first.
func (all *steps) pendingRequests() []api.Request {
	pending := []api.Request{}
	for _, s := range all.open {
		if s.Request != nil && s.Decision == nil {
			pending = append(pending, *s.Request)
		}
	}
	slices.SortFunc(pending, func(a, b api.Request) int {
		return cmp.Or(cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
	})
	return pending
}

// onlyWaitForPeople reports whether a person is asked, and no step is at work.
func (all *steps) onlyWaitForPeople() bool {
	isAtWork := func(s *step) bool { return !s.isParked || s.Decision != nil || s.Deferral != nil }
	return all.hasRequests() && !slices.ContainsFunc(all.open, isAtWork)
}

// hasNoCalls reports whether Temporal has the result of every call that was started.
func (all *steps) hasNoCalls() bool { return len(all.open) == 0 || all.isFrozen }

// park waits for the timer or a decision. A step that is parked holds up neither a rollover nor the run's end.
func (all *steps) park(ctx workflow.Context, s *step, timer workflow.Future) error {
	return all.parkUntil(ctx, s, func() bool { return !all.isFrozen && (timer.IsReady() || s.Decision != nil) })
}

// parkCall waits for the timer. Many calls that wake by turns might never be parked together, so none wakes while a rollover waits.
func (all *steps) parkCall(ctx workflow.Context, s *step, timer workflow.Future) error {
	return all.parkUntil(ctx, s, func() bool { return !all.isFreezing && timer.IsReady() })
}

// hasFilledHistory reports whether calls that wait, and so finish no step, have made it time for a new history.
func (all *steps) hasFilledHistory(ctx workflow.Context) bool {
	return all.hasCallWaited && workflow.GetInfo(ctx).GetContinueAsNewSuggested()
}

func (all *steps) parkUntil(ctx workflow.Context, s *step, isDue func() bool) error {
	s.isParked = true
	_ = workflow.Await(ctx, func() bool { return all.isEnding || isDue() })
	s.isParked = false
	if ctx.Err() == nil && all.isEnding {
		return errEnding
	}
	return ctx.Err()
}

// freeze waits until every step is parked or finished, and keeps them so for a new history.
func (all *steps) freeze(ctx workflow.Context) error {
	all.isFreezing = true
	isAtWork := func(s *step) bool { return s.spec != nil && !s.isParked }
	execute.AwaitEvenIfCancelled(ctx, func() bool { return all.err != nil || !slices.ContainsFunc(all.open, isAtWork) })
	if all.err != nil {
		return all.err
	}
	all.isFrozen = true
	return nil
}

// endAll stops the steps that are parked, and waits for the others.
func (all *steps) endAll(ctx workflow.Context) {
	all.isEnding = true
	all.open = slices.DeleteFunc(all.open, func(s *step) bool { return s.spec == nil })
	execute.AwaitEvenIfCancelled(ctx, func() bool { return len(all.open) == 0 })
}
