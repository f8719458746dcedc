// Package run is the workflow that runs a skill.
//
// Its main loop has the machine work until it asks for steps, starts each step in a coroutine of its own, and
// gives the machine their results one at a time, in the order that they finish. That order is the journal.
//
// A run is made of parts that each own some of its state. A part is made from the checkpoint that the
// history started with, and is saved to the next. Parts take nothing from the run but its state, which a row reports.
package run

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// Workflow holds what a worker's runs share. None of it bears on what a run does, only on when.
type Workflow struct {
	NewLease func() Lease
	// Roles are the worker's own.
	Roles []api.Role
	// Observer may be nil.
	Observer Observer
	// HeartbeatTimeout is how long Temporal waits to hear of a call before it gives it to another worker. A replay does not compare it.
	HeartbeatTimeout time.Duration
	// Console is what a run's details link to. They are no part of its history.
	Console api.Console
}

// run runs a skill to its end. With a refusal it fails before its first step, and ends as any run does.
func (w *Workflow) run(ctx workflow.Context, input api.Input, refusal error) (api.RunResult, error) {
	input, err := withEngine(ctx, input)
	if err != nil {
		return api.RunResult{}, err
	}
	r := newRun(ctx, w, input)
	defer r.solver.lease.Release()
	if r.steps.hasRequests() {
		r.display.resumeWaiting()
	}
	r.display.update(ctx)
	if err := r.answerQueries(ctx); err != nil {
		return api.RunResult{}, err
	}
	r.spans.beginRun(ctx)
	if workflow.GetInfo(ctx).ContinuedExecutionRunID == "" {
		r.log(ctx, "run started")
	}

	if refusal != nil {
		return r.finish(ctx, nil, refusal)
	}

	limited, stop := r.withDeadline(ctx)
	workflow.Go(limited, r.requests.listen)
	workflow.Go(limited, r.display.watchUnknownSignals)
	answer, err := r.solve(limited)
	r.solver.lease.Release()
	if workflow.IsContinueAsNewError(err) {
		// Its waiting steps are not stopped, since a query that this history still answers must show them.
		return api.RunResult{}, err
	}
	if temporal.IsCanceledError(err) && ctx.Err() == nil {
		err = &api.BudgetError{Kind: api.TimeBudget, Limit: r.input.Budget.TimeoutSeconds}
	}
	unrecorded := r.endSteps(limited)
	stop()
	return r.finish(ctx, answer, cmp.Or(err, unrecorded))
}

// withEngine returns the input with the version of the engine that the run keeps from here on.
func withEngine(ctx workflow.Context, input api.Input) (api.Input, error) {
	if !input.StartsAfresh() {
		return input, nil
	}
	number := execute.EngineAtStart(ctx, input.Skill.Version())
	if number == input.Skill.Version() {
		return input, nil
	}
	// A client needs it to replay the run.
	return input.WithEngine(number), workflow.UpsertMemo(ctx, map[string]any{api.EngineMemo: number})
}

// RetryLink is a workflow that does nothing. It stands in for a run that has ended, and so can no longer note its own retry.
func RetryLink(workflow.Context) error { return nil }

// withDeadline returns a context that is cancelled when the run's time is spent.
func (r *run) withDeadline(ctx workflow.Context) (workflow.Context, workflow.CancelFunc) {
	ctx, cancel := workflow.WithCancel(ctx)
	if r.input.Budget.TimeoutSeconds <= 0 {
		return ctx, cancel
	}
	if r.deadline.IsZero() {
		r.deadline = workflow.Now(ctx).Add(api.Seconds(r.input.Budget.TimeoutSeconds))
	}
	timer := workflow.NewTimerWithOptions(ctx, r.deadline.Sub(workflow.Now(ctx)), workflow.TimerOptions{Summary: "the time budget"})
	workflow.Go(ctx, func(ctx workflow.Context) {
		_ = timer.Get(ctx, nil) // Either way, the context is to end.
		cancel()
	})
	return ctx, cancel
}

// skillError is a failure that the skill came to by itself, and would come to again.
type skillError struct{ outcome *engine.Outcome }

func (e skillError) Error() string { return e.outcome.Error }

// solve is the main loop.
func (r *run) solve(ctx workflow.Context) (answer *string, err error) {
	if err := r.start(ctx); err != nil {
		return nil, err
	}
	for {
		progress, err := r.solver.advance(ctx)
		if errors.Is(err, errHeavy) {
			return nil, r.rollOver(ctx)
		}
		if err != nil {
			return nil, err
		}
		for _, e := range progress.Events {
			r.spans.followSkillTool(ctx, r.events.emitFromEngine(ctx, e))
		}
		switch outcome := progress.Outcome; {
		case outcome != nil && outcome.OverLimit:
			return nil, errors.New(outcome.Error)
		case outcome != nil && outcome.Error != "":
			return nil, skillError{outcome}
		case outcome != nil:
			r.end.Facts = outcome.Facts
			r.end.HadFailedTask = outcome.HadFailedTask
			if r.input.Job.Batch != "" {
				r.end.MadeUpAddresses = outcome.MadeUpAddresses
			}
			return outcome.Answer, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case !progress.Waits():
			err = r.events.yieldWorkflowTask(ctx)
		default:
			err = r.takeSteps(ctx, progress)
		}
		if err != nil {
			return nil, err
		}
		if r.wantsNewHistory(ctx) {
			return nil, r.rollOver(ctx)
		}
	}
}

// start does what a history needs before its first step.
func (r *run) start(ctx workflow.Context) error {
	if err := cmp.Or(r.input.Context.Table.Check(), r.input.Skill.Version().Check()); err != nil {
		stopTask(err.Error())
	}
	if err := errors.Join(setSearchAttributes(ctx, r.input), r.input.Check()); err != nil {
		return err
	}
	if r.input.Skill.Name == "" {
		return errors.New("the input has no skill. " + api.InputExample)
	}
	program, err := engine.Load(r.input.Skill)
	if err != nil && r.journal.steps > 0 {
		stopTask(err.Error())
	}
	if err != nil {
		return err
	}
	r.tools.requiresSandbox = program.RequiresSandbox()

	if r.input.Checkpoint != nil {
		if origin := r.input.Checkpoint.Origin; origin != "" && r.events.seq == 0 {
			text := fmt.Sprintf("The first %d steps are those of run %s.", r.journal.steps, origin)
			r.events.emit(ctx, event.Event{Type: event.Log, Content: text})
		}
		return r.files.placeScripts(ctx, program)
	}
	if err := r.solver.start(program); err != nil {
		return err
	}
	if err := r.tools.checkSandbox(ctx); err != nil {
		return err
	}
	return r.files.start(ctx, program)
}
