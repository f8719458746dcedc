package run

import (
	"cmp"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/journal"
	"github.com/durableclause/durableclause/workflows/budget"
	"github.com/durableclause/durableclause/workflows/gate"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

const (
	longestModelTurn = time.Hour
	// inlineMessageBytes is how much new text a model call's input holds. More is stored first, and so only once.
	inlineMessageBytes = 1024
)

// modelCaller does the run's model steps, within its budgets.
type modelCaller struct {
	worker    *Workflow
	steps     *steps
	events    *eventLog
	meter     *budget.Meter
	spans     *spans
	display   *display
	batch     *batchLink
	deferrals *deferrals

	// model is the run's, and phase that of the last call that had a profile.
	model api.Model
	phase string
}

// call makes the step's call, and makes it again for as long as it breaks off and the budgets allow.
func (c *modelCaller) call(ctx workflow.Context, s *step) (effect.Result, error) {
	if s.reusedResult() > 0 {
		return c.reuse(ctx, s), nil
	}
	turn := s.spec.Turn
	in := api.ModelTurnInput{Step: s.activityInput(nil), Model: c.model.For(turn.Choice, turn.DefaultReasoning), Turn: *turn}
	in.Traceparent = c.spans.traceparent(ctx, s.Scope)
	s.model = in.Model.Name
	s.price, s.isPriced = c.meter.PriceOf(s.model)
	plan := api.CallPlan{
		Line:        s.spec.Place,
		InputTokens: turn.Tokens,
		MaxTokens:   int64(cmp.Or(turn.MaxTokens, in.Model.MaxTokens)),
		Price:       s.price,
	}
	if turn.WantsToken && !execute.HasChange(ctx, "tokens-without-limit") {
		// Histories without the marker set one token aside for it.
		plan.MaxTokens = 1
	}
	if s.Deferral != nil || c.deferrals.waves.IsOn() {
		result, err := c.callDeferred(ctx, s, &in, plan)
		if result != nil || err != nil {
			return *cmp.Or(result, &effect.Result{}), err
		}
	}
	for {
		if err := c.admit(ctx, s, plan); err != nil {
			return effect.Result{}, err
		}
		admitted := c.meter.Start(plan)
		in.Affordable = c.meter.Affordable(plan, len(c.steps.open))
		ended, err := c.callOnce(ctx, s, &in)
		c.meter.End(admitted, ended.used)
		if err != nil || ended.retry == nil {
			return ended.result, err
		}
		if err := c.awaitRetry(ctx, ended.retry.RetryAfter); err != nil {
			return effect.Result{}, err
		}
		in.EarlierAttempts = ended.retry.Attempts
		in.After = ended.retry.Attempts
	}
}

// reuse answers a call with the reply that a fork has from the run before.
func (c *modelCaller) reuse(ctx workflow.Context, s *step) effect.Result {
	result := s.reuse(ctx, c.events, s.spec.Summary)
	c.meter.Usage.CountResult(s.entry(result))
	return result
}

// admit waits until the run's budget, and then its batch's, allows a call.
func (c *modelCaller) admit(ctx workflow.Context, s *step, plan api.CallPlan) error {
	s.awaitsBudget = true
	defer func() { s.awaitsBudget = false }()
	if !c.meter.HasRoom() && execute.HasChange(ctx, "reserve-budget") {
		if err := workflow.Await(ctx, func() bool { return c.meter.HasRoom() || c.steps.isEnding }); err != nil {
			return err
		}
		if c.steps.isEnding {
			return errEnding
		}
	}
	if err := c.meter.Allows(s.model, plan.Line); err != nil {
		return err
	}
	release := c.meter.Reserve(plan)
	defer release()
	return c.batch.awaitBudget(ctx, plan)
}

// endedCall is how one call of a model has ended.
type endedCall struct {
	used effect.Usage
	// result is the step's, unless the call is to be made again.
	result effect.Result
	retry  *api.FailedCall
}

// callOnce makes one call, and adds it to the run's usage. Its error ends the run.
func (c *modelCaller) callOnce(ctx workflow.Context, s *step, in *api.ModelTurnInput) (ended endedCall, _ error) {
	if !s.hasBegun {
		if err := c.begin(ctx, s, &in.Turn); err != nil {
			return ended, err
		}
	}
	outcome, err := c.runActivity(ctx, s, *in)
	switch {
	case temporal.IsCanceledError(err):
		ended.used = c.countCancelled(ctx, s, in.ID())
		return ended, err
	case execute.EndsTheRun(err):
		return ended, execute.PlainError(err)
	case err != nil:
		ended.result.Fault = execute.FaultOf(err)
		c.meter.Usage.CountResult(s.entry(ended.result))
		return ended, nil
	}
	return c.takeOutcome(ctx, s, outcome), nil
}

// takeOutcome adds a call that has ended to the run's usage.
func (c *modelCaller) takeOutcome(ctx workflow.Context, s *step, outcome api.ModelOutcome) (ended endedCall) {
	s.stored = outcome.StoredPrefix
	if failed := outcome.Failed; failed != nil {
		ended.used = failed.Usage
		// A deferred call can fail at no cost, which for a live one is an activity's error.
		if failed.Usage.TotalTokens > 0 || s.Deferral == nil {
			c.countUnanswered(ctx, s, ended.used)
		}
		if failed.RetryAfter > 0 {
			ended.retry = failed
			return ended
		}
		ended.result.Fault = &failed.Fault
	} else {
		s.expect(outcome.StepOutcome)
		ended.used = outcome.Reply.Usage
		ended.result.Reply = outcome.Reply
		c.events.emitFor(ctx, s, event.Event{Type: event.Usage, Model: outcome.Reply.Model, Usage: &outcome.Reply.Usage})
	}
	c.meter.Usage.CountResult(s.entry(ended.result))
	return ended
}

// begin stores a turn's long messages, and says that its call begins.
func (c *modelCaller) begin(ctx workflow.Context, s *step, turn *api.Turn) error {
	if hasLongMessages(ctx, turn) {
		local := execute.Local(ctx, "store messages")
		storing := workflow.ExecuteLocalActivity(local, api.StoreMessagesName, turn.StoredMessages, turn.New, c.events.takeForLocal(ctx))
		if err := storing.Get(ctx, &turn.StoredMessages); err != nil {
			return execute.PlainError(err)
		}
		turn.New = nil
	}
	s.hasBegun = true
	c.phase = cmp.Or(turn.Phase, c.phase)
	c.events.emitFor(ctx, s, event.Event{Type: event.ModelCall, Model: s.model, Content: s.spec.Summary, Phase: turn.Phase})
	c.display.update(ctx)
	return nil
}

// hasLongMessages reports whether a turn's new messages are stored before its call.
// That shows in the history, so it must not depend on the engine's wording, which a later build may change.
func hasLongMessages(ctx workflow.Context, turn *api.Turn) bool {
	size := turn.SkillBytes
	if turn.WordedErrors > 0 && !execute.HasChange(ctx, "size-without-wording") {
		// Histories without the marker counted the wording too.
		size += turn.WordingBytes
	}
	return size > inlineMessageBytes
}

// runActivity waits out a worker that has no key, and a blob store that is away.
func (c *modelCaller) runActivity(ctx workflow.Context, s *step, in api.ModelTurnInput) (api.ModelOutcome, error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:             api.MarkdownText(s.spec.Summary),
		StartToCloseTimeout: longestModelTurn,
		HeartbeatTimeout:    c.worker.HeartbeatTimeout,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: api.ModelAttempts, MaximumInterval: execute.AfterWorkerDeath},
	})
	if in.StoredPrefix != (api.StoredPrefix{}) {
		in.Run = workflow.GetInfo(ctx).WorkflowExecution.ID
	}
	for {
		in.Events = c.events.takePending()
		outcome, err := gate.Call(ctx, c.worker.Roles, in)
		if execute.FaultOf(err).Kind != api.NoKeyType && !execute.IsBlobOutage(err) {
			return outcome, err
		}
		in.MayHaveBegun()
	}
}

// awaitRetry waits before a call is made again. A run that is ending pays for no more.
func (c *modelCaller) awaitRetry(ctx workflow.Context, delay time.Duration) error {
	if delay > api.AtOnce {
		options := workflow.AwaitOptions{Timeout: delay, TimerOptions: workflow.TimerOptions{Summary: "before the call is made again"}}
		if _, err := workflow.AwaitWithOptions(ctx, options, func() bool { return c.steps.isEnding }); err != nil {
			return err
		}
	}
	if c.steps.isEnding {
		return errEnding
	}
	return nil
}

// countUnanswered counts a call of the step that gave no reply, and may be billed all the same.
func (c *modelCaller) countUnanswered(ctx workflow.Context, s *step, used effect.Usage) {
	call := journal.Calls{Count: 1, Usage: used, Cost: s.price.OfUsage(used)}
	s.unanswered.Add(call)
	c.meter.Usage.CountUnanswered(s.entry(effect.Result{}), call)
	c.events.emitFor(ctx, s, event.Event{Type: event.Usage, Model: s.model, Usage: &used})
}

// countCancelled counts a call that was cancelled, if it had been sent. The run does not wait for its worker to say so.
func (c *modelCaller) countCancelled(ctx workflow.Context, s *step, id api.CallID) (used effect.Usage) {
	if !execute.HasChange(ctx, "count-cancelled-calls") {
		return used
	}
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	err := workflow.ExecuteLocalActivity(execute.Local(ctx, "count the cancelled call"), api.BilledUsageName, id).Get(ctx, &used)
	if err == nil && used.TotalTokens > 0 {
		c.countUnanswered(ctx, s, used)
	}
	return used
}
