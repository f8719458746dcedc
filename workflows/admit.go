package workflows

import (
	"cmp"
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/engine/effect"
)

// This file keeps a run's model calls within its own budget and its batch's.

// admittedCall is one that the budgets allow.
type admittedCall struct {
	CallPlan
	estimate Tally
}

// admitCall waits until the budgets allow the step a call. Unless it returns an error, endCall must follow.
func (r *run) admitCall(ctx workflow.Context, step *openStep, model provider.Settings) (admittedCall, error) {
	ask := step.ask
	plan := CallPlan{
		Line: ask.Place, InputTokens: ask.Turn.Tokens,
		MaxTokens: int64(cmp.Or(ask.Turn.MaxTokens, model.MaxTokens)), Price: r.input.Budget.Prices[model.Name],
	}
	if err := r.awaitRoom(ctx); err != nil {
		return admittedCall{}, err
	}
	if err := r.refuseCall(model.Name); err != nil {
		return admittedCall{}, fmt.Errorf("%w\n  at %s", err, ask.Place)
	}
	held := r.Sizes.estimate(plan)
	r.awaitingBatch = r.awaitingBatch.plus(held)
	err := r.awaitBatch(ctx, &plan)
	r.awaitingBatch = release(r.awaitingBatch, held)
	if err != nil {
		return admittedCall{}, err
	}
	call := admittedCall{plan, r.Sizes.estimate(plan)}
	r.inFlight = r.inFlight.plus(call.estimate)
	return call, nil
}

// release takes one call's estimate from a sum of them. With the last goes any error of rounding.
func release(sum, estimate Tally) Tally {
	if sum.Calls == 1 {
		return Tally{}
	}
	return sum.minus(estimate)
}

// reserved is the sum of the estimates for the calls that the run's own budget has allowed, and that have not ended.
func (r *run) reserved() Tally { return r.inFlight.plus(r.awaitingBatch) }

// awaitRoom waits while those calls may spend all the tokens or cost that are left of it.
func (r *run) awaitRoom(ctx workflow.Context) error {
	budget := r.input.Budget.amounts()
	hasRoom := func() bool { return r.reserved().Calls == 0 || budget.exceeds(r.Usage.Tally().plus(r.reserved())) }
	if hasRoom() || workflow.GetVersion(ctx, "reserve-budget", workflow.DefaultVersion, 1) == workflow.DefaultVersion {
		return nil
	}
	if err := workflow.Await(ctx, func() bool { return hasRoom() || r.isEnding }); err != nil {
		return err
	}
	if r.isEnding {
		return errEnding
	}
	return nil
}

func (r *run) refuseCall(model string) error {
	used := r.Usage
	used.Calls += r.reserved().Calls
	if err := r.input.Budget.Spent(used); err != nil {
		return err
	}
	_, isPriced := r.input.Budget.Prices[model]
	if !isPriced && (r.input.Budget.Cost > 0 || r.input.Job.NeedsPrices) {
		return errNoPrice(model)
	}
	return nil
}

func (r *run) awaitBatch(ctx workflow.Context, plan *CallPlan) error {
	switch job := r.input.Job; {
	case job.Grant != nil:
		return r.awaitGrant(ctx, plan)
	case job.Metered:
		return r.askBatch(ctx, rowWantsCall)
	}
	return nil
}

// endCall follows an admitted call, once the run's usage includes what that used.
func (r *run) endCall(call admittedCall, used effect.Usage) {
	r.inFlight = release(r.inFlight, call.estimate)
	hasBudget := r.input.Budget.amounts() != Tally{} || r.input.Job.Grant != nil
	if hasBudget && used.TotalTokens > 0 {
		r.Sizes.note(call.Line, callSize{Input: used.InputTokens, Output: used.OutputTokens})
	}
}

// affordable is how many tokens a reply may have before it is cut, or zero for no limit. That is its even share
// of what is left, since all calls in flight may run on at once. A reply of the length that was expected is never cut.
func (r *run) affordable(plan CallPlan) int64 {
	// This is more than a reply can have anyway.
	const unlimited = 1 << 30
	tokens := float64(unlimited)
	limitTo := func(budget, left Tally) {
		share := left.over(len(r.Open))
		if budget.Tokens > 0 {
			tokens = min(tokens, float64(share.Tokens))
		}
		if budget.Cost > 0 && plan.Price.Output > 0 {
			tokens = min(tokens, share.Cost/plan.Price.Output*tokensPerPrice)
		}
	}
	own := r.input.Budget.amounts()
	limitTo(own, own.minus(r.Usage.Tally()))
	if grant := r.input.Job.Grant; grant != nil {
		limitTo(grant.Budget, grant.Share)
	}
	if tokens == unlimited {
		return 0
	}
	return max(int64(tokens), longReply, r.Sizes.output(plan))
}
