package workflows

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/journal"
)

// Each step works in a coroutine of its own. The run's main one records their results, and gives them to the machine one at a time.

// openStep is an effect in progress. Its exported fields let one that waits for a person or the clock go on in a new history.
type openStep struct {
	Branch string `json:"branch,omitempty"`
	// Number counts the run's steps in the order that they were started.
	Number int `json:"number"`
	// Scope is the key of the span that it lies in, and Waited how long its settled requests were open.
	Scope  string        `json:"scope,omitempty"`
	Since  time.Time     `json:"since,omitzero"`
	Waited time.Duration `json:"waited,omitempty"`
	// Until is when its sleep or its request ends by itself.
	Until    time.Time            `json:"until,omitzero"`
	Proposal *activities.Proposal `json:"proposal,omitempty"`
	// Attempts counts the activities for its tool call that have failed, and Unstarted those that were lost before the call began.
	Attempts  int `json:"attempts,omitempty"`
	Unstarted int `json:"unstarted,omitempty"`
	// Request is what it has put to a person, and Decision and Reply what a signal has said to that.
	Request  *Request    `json:"request,omitempty"`
	Decision *Settlement `json:"decision,omitempty"`
	Reply    string      `json:"reply,omitempty"`

	// ask is nil until the step has a coroutine in this history.
	ask       *activities.Ask
	files     journal.Files
	isParked  bool
	arguments json.RawMessage
	// doing is what the UI shows.
	doing string
	kept  activities.Kept
	// unanswered are its model calls that gave no reply.
	unanswered journal.Calls
}

// finishedStep has its result, and no place in the journal yet.
type finishedStep struct {
	journal.Entry
	Scope string `json:"scope,omitempty"`
	kept  activities.Kept
}

// localStepsInARow bounds the results that one workflow task hands to the server, which takes 4 MiB at most.
const localStepsInARow = 100

// takeSteps starts what the machine asks for, and records the first step to finish.
func (r *run) takeSteps(ctx workflow.Context, asks []*activities.Ask, queued int) error {
	if r.stepError != nil {
		return r.stepError
	}
	for _, ask := range asks {
		if err := r.startStep(ctx, ask); err != nil {
			return err
		}
	}
	r.leaveScopes(ctx, queued)
	if len(asks) == 0 && len(r.Finished) == 0 {
		if _, err := r.publish(ctx, activities.Step{Events: r.takeForLocal(ctx)}); err != nil {
			return err
		}
	}
	hasNews := func() bool { return len(r.Finished) > 0 || r.stepError != nil }
	for !hasNews() {
		awaitEvenIfCancelled(ctx, func() bool { return hasNews() || r.onlyWaits() })
		if !hasNews() {
			r.leavePlace(ctx)
		}
	}
	if r.stepError != nil {
		return r.stepError
	}
	next := r.Finished[0]
	if err := r.recordNext(ctx); err != nil {
		return err
	}
	if isLocal := next.Kind == effect.FileKind || next.Kind == effect.ClockKind || next.Reused > 0; isLocal && r.Steps%localStepsInARow == 0 {
		return r.breathe(ctx)
	}
	return nil
}

// awaitEvenIfCancelled is for what steps do, since a cancellation ends each of them.
func awaitEvenIfCancelled(ctx workflow.Context, holds func() bool) {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	_ = workflow.Await(ctx, holds) // Only a cancellation is an error.
}

// busyBranches returns those whose requests the machine need not make again.
func (r *run) busyBranches() (branches []string) {
	for _, step := range r.Open {
		if step.ask != nil {
			branches = append(branches, step.Branch)
		}
	}
	for _, step := range r.Finished {
		branches = append(branches, step.Branch)
	}
	return branches
}

func (r *run) startStep(ctx workflow.Context, ask *activities.Ask) error {
	at := slices.IndexFunc(r.Open, func(step *openStep) bool { return step.Branch == ask.Branch })
	if at < 0 {
		r.Started = max(r.Started, r.Steps) + 1
		if r.Started > MaxSteps {
			return fmt.Errorf("the run has reached the limit of %d steps", MaxSteps)
		}
		at = len(r.Open)
		r.Open = append(r.Open, &openStep{Branch: ask.Branch, Number: r.Started, Scope: r.enterScope(ctx, ask), Since: workflow.Now(ctx)})
	}
	step := r.Open[at]
	step.ask, step.files, step.doing = ask, *cmp.Or(ask.Files, &r.Files), ask.Summary
	workflow.Go(ctx, func(ctx workflow.Context) {
		result, err := r.perform(ctx, step)
		r.Open = slices.DeleteFunc(r.Open, func(open *openStep) bool { return open == step })
		entry := r.entryOf(step, result)
		r.observeStep(ctx, step, entry, err)
		if err == nil {
			r.finishStep(step, entry)
		} else if r.stepError == nil {
			r.stepError = err
		}
		r.describe(ctx)
	})
	return nil
}

// perform does one effect. Its error ends the run, where a Fault in its result is the skill's to catch.
func (r *run) perform(ctx workflow.Context, step *openStep) (effect.Result, error) {
	switch step.ask.Kind {
	case effect.ModelKind:
		return r.callModel(ctx, step)
	case effect.ToolKind:
		if step.reusedResult() > 0 {
			return r.reuseResult(ctx, step)
		}
		return r.callTool(ctx, step)
	case effect.FileKind:
		return r.useFile(ctx, step)
	case effect.SleepKind:
		if err := r.publishFor(ctx, step); err != nil {
			return effect.Result{}, err
		}
		if err := r.park(ctx, step, step.startTimer(ctx, step.ask.Sleep, step.ask.Summary)); err != nil {
			return effect.Result{}, err
		}
		return effect.Result{}, r.regainPlace(ctx)
	case effect.ClockKind:
		r.markUnsure(ctx)
		return effect.ClockReading(workflow.Now(ctx)), nil
	}
	return effect.Result{}, fmt.Errorf("%s: this worker knows no effect of the kind %q", step.ask.Place, step.ask.Kind)
}

func (r *run) entryOf(step *openStep, result effect.Result) journal.Entry {
	ask := step.ask
	entry := journal.Entry{
		Branch: ask.Branch, Index: ask.Index, Kind: ask.Kind, Fingerprint: ask.Fingerprint,
		Place: ask.Place, Summary: ask.Summary, Result: result, Files: step.files, Reused: step.reusedResult(),
	}
	if ask.Kind == effect.ModelKind {
		entry.Model = r.input.modelFor(ask.Turn).Name
		entry.Cost = r.input.Budget.Prices[entry.Model].Of(result.Reply)
		entry.Unanswered = step.unanswered
	}
	return entry
}

func (r *run) finishStep(step *openStep, entry journal.Entry) {
	r.Finished = append(r.Finished, finishedStep{entry, step.Scope, step.kept})
}

// startTimer starts the step's timer, or in a later history what is left of it.
func (s *openStep) startTimer(ctx workflow.Context, length time.Duration, summary string) workflow.Future {
	if s.Until.IsZero() {
		s.Until = workflow.Now(ctx).Add(length)
	}
	return workflow.NewTimerWithOptions(ctx, s.Until.Sub(workflow.Now(ctx)), workflow.TimerOptions{Summary: summary})
}

var errEnding = errors.New("the run is ending")

// park waits for the timer or a decision. A step that is parked holds up neither a rollover nor the run's end.
func (r *run) park(ctx workflow.Context, step *openStep, timer workflow.Future) error {
	step.isParked = true
	_ = workflow.Await(ctx, func() bool { return r.isEnding || !r.isHandingOver && (timer.IsReady() || step.Decision != nil) })
	step.isParked = false
	if ctx.Err() == nil && r.isEnding {
		return errEnding
	}
	return ctx.Err()
}

// windUp ends the steps that wait, and records the others once they finish, so that a retry need not pay for them again.
func (r *run) windUp(ctx workflow.Context) error {
	r.isEnding = true
	r.Open = slices.DeleteFunc(r.Open, func(step *openStep) bool { return step.ask == nil })
	awaitEvenIfCancelled(ctx, func() bool { return len(r.Open) == 0 })
	for len(r.Finished) > 0 {
		if err := r.recordNext(ctx); err != nil {
			return err
		}
	}
	return nil
}
