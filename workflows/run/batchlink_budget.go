package run

import (
	"fmt"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// awaitBudget waits until the batch's budget, if it has one, allows a call.
func (b *batchLink) awaitBudget(ctx workflow.Context, plan api.CallPlan) error {
	switch {
	case b.job.Grant != nil:
		return b.awaitGrant(ctx, &plan)
	case b.job.Metered:
		return b.ask(ctx, api.RowWantsCall)
	}
	return nil
}

// awaitGrant waits until the row's grant covers a call. If no other call has asked the batch, this one asks for all that wait.
func (b *batchLink) awaitGrant(ctx workflow.Context, plan *api.CallPlan) error {
	if b.grants.Covers(*plan) {
		return nil
	}
	b.waiting = append(b.waiting, plan)
	defer func() {
		b.waiting = slices.DeleteFunc(b.waiting, func(waiting *api.CallPlan) bool { return waiting == plan })
	}()
	// The branches that start together are to be in one request.
	letOthersRun(ctx)
	for {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case b.grants.Refusal() != nil:
			return b.grants.Refusal()
		case b.steps.isEnding:
			return errEnding
		case b.grants.Covers(*plan):
			return nil
		case b.grants.HasAsked():
			_ = workflow.Await(ctx, func() bool { return b.isDoneAsking() || b.grants.Covers(*plan) })
		default:
			if err := b.askForGrant(ctx); err != nil {
				return fmt.Errorf("the row cannot go on: %w", err)
			}
		}
	}
}

// letOthersRun lets the coroutines that are ready run first.
func letOthersRun(ctx workflow.Context) {
	haveRun := false
	workflow.Go(ctx, func(workflow.Context) { haveRun = true })
	execute.AwaitEvenIfCancelled(ctx, func() bool { return haveRun })
}

func (b *batchLink) isDoneAsking() bool { return !b.grants.HasAsked() || b.steps.isEnding }

// askForGrant returns once the request is answered, or the run is ending. Meanwhile it gives back what the row's own calls leave unused.
func (b *batchLink) askForGrant(ctx workflow.Context) error {
	var plans []api.CallPlan
	for _, plan := range b.waiting {
		plans = append(plans, *plan)
	}
	err := b.report(ctx, api.RowWantsGrant, b.grants.Ask(plans))
	for err == nil {
		err = workflow.Await(ctx, func() bool { return b.isDoneAsking() || b.grants.HasUnused() })
		if err != nil || b.isDoneAsking() {
			return err
		}
		err = b.report(ctx, api.RowKeeps, b.grants.KeepOnlyCommitted())
	}
	b.grants.Withdraw()
	return err
}

func (b *batchLink) takeGrants(ctx workflow.Context) {
	execute.Drain(workflow.GetSignalChannel(ctx, api.GrantSignal), b.grants.Take)
}

// reportOwedUsage does not wait, since the row's next request has its usage too.
func (b *batchLink) reportOwedUsage(ctx workflow.Context) {
	isOwed := b.grants.TakeOwedUsage()
	if isOwed {
		workflow.Go(ctx, func(ctx workflow.Context) { _ = b.report(ctx, api.RowKeeps, nil) })
	}
}
