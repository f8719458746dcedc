package workflows

import (
	"cmp"
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/engine/effect"
)

// This file keeps a run's model calls within its own budget and its batch's.

// admitCall waits until the budgets allow the step a call. Unless it returns an error, endCall must follow.
func (r *run) admitCall(ctx workflow.Context, step *openStep, model provider.Settings) (CallPlan, error) {
	ask := step.ask
	if err := r.awaitRoom(ctx); err != nil {
		return CallPlan{}, err
	}
	if err := r.refuseCall(model.Name); err != nil {
		return CallPlan{}, fmt.Errorf("%w\n  at %s", err, ask.Place)
	}
	r.plannedCalls++
	plan := CallPlan{
		ID: r.plannedCalls, Line: ask.Place, InputTokens: ask.Turn.Tokens,
		MaxTokens: int64(cmp.Or(ask.Turn.MaxTokens, model.MaxTokens)), Price: r.input.Budget.Prices[model.Name],
	}
	r.modelCalls++
	if r.input.Budget.tally().hasAmount() {
		r.Reserved.hold(0, plan)
	}
	err := r.askBatchForCall(ctx, plan)
	if err != nil {
		r.releaseCall(CallEnd{ID: plan.ID})
	}
	return plan, err
}

// awaitRoom waits while the calls in flight may spend all that is left of the run's budget.
func (r *run) awaitRoom(ctx workflow.Context) error {
	hasRoom := func() bool {
		return len(r.Reserved.Held) == 0 || r.Reserved.hasRoom(r.input.Budget.tally(), r.Usage.Tally())
	}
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
	used.Calls += r.modelCalls
	if err := r.input.Budget.Spent(used); err != nil {
		return err
	}
	_, isPriced := r.input.Budget.Prices[model]
	if !isPriced && (r.input.Budget.Cost > 0 || r.input.Job.NeedsPrices) {
		return errNoPrice(model)
	}
	return nil
}

func (r *run) askBatchForCall(ctx workflow.Context, plan CallPlan) error {
	job := r.input.Job
	if !job.Metered {
		return nil
	}
	if !job.Budget.hasAmount() {
		return r.askBatch(ctx, report{Kind: rowWantsCall})
	}
	err := r.askBatch(ctx, report{Kind: rowWantsCall, Plan: &plan})
	if err == nil && r.isEnding {
		// Another of its branches may be waiting for this share.
		r.endInBatch(ctx, CallEnd{ID: plan.ID})
		return errEnding
	}
	return err
}

// endCall follows an admitted call, once the run's usage includes what that used.
func (r *run) endCall(ctx workflow.Context, plan CallPlan, used effect.Usage) {
	end := CallEnd{ID: plan.ID, Line: plan.Line, Usage: used}
	r.releaseCall(end)
	r.endInBatch(ctx, end)
}

func (r *run) releaseCall(end CallEnd) {
	r.modelCalls--
	if r.input.Budget.tally().hasAmount() {
		r.Reserved.release(0, end)
	}
}

// endInBatch spares a row with one open step a signal: its next report, which is soon, takes the news along.
func (r *run) endInBatch(ctx workflow.Context, end CallEnd) {
	if !r.input.Job.Budget.hasAmount() {
		return
	}
	r.EndedCalls = append(r.EndedCalls, end)
	if len(r.Open) > 1 {
		r.reportCalls(ctx)
	}
}

// reportCalls frees the batch's budget of the calls that have ended, before the row does something that may take long.
func (r *run) reportCalls(ctx workflow.Context) {
	if len(r.EndedCalls) > 0 {
		_ = r.tellBatch(ctx, rowUsed) // It fails only if the row or the batch is ending.
	}
}

// affordable is how many tokens a reply may have before it is cut, or zero for no limit. A reply of ordinary length is never cut.
func (r *run) affordable(price Price) int64 {
	// This is more than a reply can have anyway.
	const unlimited = 1 << 30
	tokens := float64(unlimited)
	spent := r.Usage.Tally()
	for _, budget := range []Tally{r.input.Budget.tally(), r.input.Job.Budget} {
		if budget.Tokens > 0 {
			tokens = min(tokens, float64(budget.Tokens-spent.Tokens))
		}
		if budget.Cost > 0 && price.Output > 0 {
			tokens = min(tokens, (budget.Cost-spent.Cost)/price.Output*tokensPerPrice)
		}
	}
	if tokens == unlimited {
		return 0
	}
	return int64(max(tokens, longReply))
}
