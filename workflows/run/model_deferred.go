package run

import (
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// callDeferred makes the step's call through a provider's Batch API. If that brings no result, the call is to be made live.
func (c *modelCaller) callDeferred(ctx workflow.Context, s *step, in *api.ModelTurnInput, plan api.CallPlan) (*effect.Result, error) {
	livePrice := s.price
	s.price = livePrice.Deferred()
	plan.Price = s.price
	plan.IsDeferred = true
	// A step that has waited since an earlier history has been admitted there.
	if s.Deferral == nil {
		if err := c.admit(ctx, s, plan); err != nil {
			return nil, err
		}
	}
	admitted := c.meter.Start(plan)
	ended, isAnswered, err := c.deferOnce(ctx, s, in)
	c.meter.End(admitted, ended.used)
	c.meter.NoteDeferredReply(admitted, ended.result.Reply)
	s.Deferral = nil
	if err != nil {
		return nil, err
	}

	err = c.resume(ctx)
	if isAnswered {
		// It has been paid for, so it goes into the journal even if the run cannot go on.
		return &ended.result, nil
	}
	s.price = livePrice
	return nil, err
}

func (c *modelCaller) deferOnce(ctx workflow.Context, s *step, in *api.ModelTurnInput) (ended endedCall, isAnswered bool, _ error) {
	if s.Deferral == nil {
		if err := c.storeCall(ctx, s, in); err != nil {
			return ended, false, err
		}
	}
	outcome := c.deferrals.await(ctx, s)
	switch outcome.End {
	case api.CallAbandoned:
		ended.used = effect.Usage{InputTokens: in.Tokens, TotalTokens: in.Tokens}
		c.countUnanswered(ctx, s, ended.used)
	case api.CallAnswered:
		var answer api.ModelOutcome
		uncancelled, _ := workflow.NewDisconnectedContext(ctx)
		taking := workflow.ExecuteLocalActivity(execute.Local(uncancelled, api.MarkdownText(s.spec.Summary)), api.TakeReplyName, outcome.Reply)
		if err := taking.Get(uncancelled, &answer); err != nil {
			return ended, false, execute.PlainError(err)
		}
		ended = c.takeOutcome(ctx, s, answer)
		return ended, ended.retry == nil, nil
	case api.CallUnanswered, api.CallNotDeferrable:
	}
	return ended, false, nil
}

// storeCall puts the call where a wave can read it.
func (c *modelCaller) storeCall(ctx workflow.Context, s *step, in *api.ModelTurnInput) error {
	if err := c.begin(ctx, s, &in.Turn); err != nil {
		return err
	}
	c.events.emitFor(ctx, s, event.Event{Type: event.Deferred, Model: s.model, Content: c.deferrals.describeWait()})
	stored := *in
	stored.Events = c.events.takeForLocal(ctx)
	var call api.StoredCall
	storing := workflow.ExecuteLocalActivity(execute.Local(ctx, "defer the call"), api.DeferCallName, stored)
	if err := storing.Get(ctx, &call); err != nil {
		return execute.PlainError(err)
	}
	s.Deferral = &api.Deferral{Request: call.Request}
	c.display.update(ctx)
	return nil
}

// resume returns once a step that has waited for a wave may go on, or an error if the run is ending.
func (c *modelCaller) resume(ctx workflow.Context) error {
	if err := workflow.Await(ctx, func() bool { return !c.deferrals.isCancelling || c.steps.isEnding }); err != nil {
		return err
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case c.steps.isEnding:
		return errEnding
	}
	return c.batch.regainSlot(ctx)
}
