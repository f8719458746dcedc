package run

import (
	"cmp"
	"fmt"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// localStepsInARow bounds the results that one workflow task hands to the server, which takes 4 MiB at most.
const localStepsInARow = 100

// takeSteps starts what the machine asks for, and records the first step to finish.
func (r *run) takeSteps(ctx workflow.Context, progress api.Progress) error {
	if r.steps.err != nil {
		return r.steps.err
	}
	for _, spec := range progress.Steps() {
		if err := r.startStep(ctx, spec); err != nil {
			return err
		}
	}
	r.spans.closeUnused(ctx, r.steps, progress.Queued)
	if len(progress.Steps()) == 0 && len(r.steps.finished) == 0 {
		if err := r.events.publish(ctx); err != nil {
			return err
		}
	}

	for !r.steps.hasResult() {
		r.steps.isAwaited = true
		execute.AwaitEvenIfCancelled(ctx, func() bool { return r.steps.hasResult() || r.batch.hasIdleSlot() || r.steps.hasFilledHistory(ctx) })
		r.steps.isAwaited = false
		switch {
		case r.steps.hasResult():
		case r.steps.hasFilledHistory(ctx):
			return nil
		default:
			r.batch.leaveSlot(ctx)
		}
	}
	if r.steps.err != nil {
		return r.steps.err
	}

	next := r.steps.finished[0]
	if err := r.recordNext(ctx); err != nil {
		return err
	}
	isLocal := next.Kind == effect.FileKind || next.Kind == effect.ClockKind || next.Reused > 0
	if isLocal && r.journal.steps%localStepsInARow == 0 || r.steps.localCalls >= localStepsInARow {
		r.steps.localCalls = 0
		return r.events.yieldWorkflowTask(ctx)
	}
	return nil
}

// startStep gives a step its coroutine. The step is new, unless it has waited since an earlier history.
func (r *run) startStep(ctx workflow.Context, spec *api.StepSpec) error {
	s := r.steps.find(spec.Branch)
	if s == nil {
		number, err := r.steps.nextNumber(r.journal.steps)
		if err != nil {
			return err
		}
		s = r.steps.add(api.OpenStep{Branch: spec.Branch, Number: number, Scope: r.spans.enterScope(ctx, spec.Task), Since: workflow.Now(ctx)})
	}
	s.spec = spec
	s.files = *cmp.Or(spec.Files, &r.files.Files)
	s.label = spec.Summary

	workflow.Go(ctx, func(ctx workflow.Context) {
		result, err := r.perform(ctx, s)
		s.seconds = float32((workflow.Now(ctx).Sub(s.Since) - s.Waited).Round(time.Millisecond).Seconds())
		entry := s.entry(result)
		r.spans.endStep(ctx, s, entry, err)
		r.steps.end(s, entry, err)
		r.display.update(ctx)
	})
	return nil
}

// perform does one effect. Its error ends the run, where a Fault in its result is the skill's to catch.
func (r *run) perform(ctx workflow.Context, s *step) (effect.Result, error) {
	switch s.spec.Kind {
	case effect.ModelKind:
		return r.models.call(ctx, s)
	case effect.ToolKind:
		return r.tools.call(ctx, s)
	case effect.FileKind:
		return r.files.use(ctx, s)
	case effect.SleepKind:
		return effect.Result{}, r.sleep(ctx, s)
	case effect.ClockKind:
		r.events.markUnsure(ctx)
		return effect.ClockReading(workflow.Now(ctx)), nil
	}
	return effect.Result{}, fmt.Errorf("%s: this worker knows no effect of the kind %q", s.spec.Place, s.spec.Kind)
}

func (r *run) sleep(ctx workflow.Context, s *step) error {
	if err := r.events.publishFor(ctx, s); err != nil {
		return err
	}
	if err := r.steps.park(ctx, s, s.startTimer(ctx, s.spec.Sleep, s.spec.Summary)); err != nil {
		return err
	}
	return r.batch.regainSlot(ctx)
}

// recordNext moves the first finished step to the journal.
func (r *run) recordNext(ctx workflow.Context) error {
	next := r.steps.takeFinished()
	r.solver.lastStored = next.stored
	r.events.fromEngine = 0
	r.files.Note(next.Entry)
	r.journal.add(next.Entry)
	if !r.journal.isFull() {
		return nil
	}
	return r.journal.seal(ctx, r.steps.hasNoCalls())
}

// endSteps ends the steps that wait, and records the others once they finish, so that a retry need not pay for them again.
func (r *run) endSteps(ctx workflow.Context) error {
	r.steps.endAll(ctx)
	r.deferrals.end(ctx)
	for len(r.steps.finished) > 0 {
		if err := r.recordNext(ctx); err != nil {
			return err
		}
	}
	return nil
}
