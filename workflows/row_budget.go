package workflows

import (
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/sdk/workflow"
)

// rowBudget is a row's side of the exchange of grants. The grant itself is in the run's input, and so outlasts a rollover.
type rowBudget struct {
	// waiting are the calls that the grant does not cover.
	waiting []*CallPlan
	// hasAsked says that a request is open, and isQueued that the batch has put it off.
	hasAsked, isQueued bool
	// kept is what the batch was last told that the row keeps.
	kept    Tally
	refusal string
	// owesUsage says that the batch has a new budget, and may not know what the row has used.
	owesUsage bool
}

// mostPlans bounds the size of a request.
const mostPlans = 200

// committed is what the row has used, with the estimates for its calls in flight.
func (r *run) committed() Tally { return r.Usage.Tally().plus(r.inFlight) }

// awaitGrant waits until the row's grant covers a call. If no other call has asked the batch, this one asks for all that wait.
func (r *run) awaitGrant(ctx workflow.Context, plan *CallPlan) error {
	isCovered := func() bool { return r.input.Job.Grant.covers(r.committed().plus(r.Sizes.estimate(*plan))) }
	if isCovered() {
		return nil
	}
	row := &r.rowBudget
	row.waiting = append(row.waiting, plan)
	defer func() {
		row.waiting = slices.DeleteFunc(row.waiting, func(waiting *CallPlan) bool { return waiting == plan })
	}()
	// The branches that start together are to be in one request.
	awaitOthers(ctx)
	for {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case row.refusal != "":
			return errors.New(row.refusal)
		case r.isEnding:
			return errEnding
		case isCovered():
			return nil
		case row.hasAsked:
			_ = workflow.Await(ctx, func() bool { return !row.hasAsked || r.isEnding || isCovered() })
		default:
			if err := r.askForGrant(ctx); err != nil {
				return fmt.Errorf("the row cannot go on: %w", err)
			}
		}
	}
}

// awaitOthers lets the coroutines that are ready run first.
func awaitOthers(ctx workflow.Context) {
	haveRun := false
	workflow.Go(ctx, func(workflow.Context) { haveRun = true })
	awaitEvenIfCancelled(ctx, func() bool { return haveRun })
}

// askForGrant returns once the request is answered, or the run is ending. Meanwhile it gives back what the row's own calls leave unused.
func (r *run) askForGrant(ctx workflow.Context) error {
	row := &r.rowBudget
	row.hasAsked = true
	row.isQueued = false
	var plans []CallPlan
	for _, plan := range row.waiting[:min(len(row.waiting), mostPlans)] {
		plans = append(plans, *plan)
	}
	err := r.keepOnlyCommitted(ctx, rowWantsGrant, plans)
	for err == nil {
		err = workflow.Await(ctx, func() bool { return !row.hasAsked || r.isEnding || r.hasUnused() })
		if err != nil || !row.hasAsked || r.isEnding {
			return err
		}
		err = r.keepOnlyCommitted(ctx, rowKeeps, nil)
	}
	row.hasAsked = false
	return err
}

// hasUnused reports whether the row waits for room in the budget while it keeps estimates for calls that have all ended.
func (r *run) hasUnused() bool {
	return r.rowBudget.isQueued && r.inFlight.Calls == 0 && r.committed() != r.rowBudget.kept
}

func (r *run) keepOnlyCommitted(ctx workflow.Context, kind reportKind, plans []CallPlan) error {
	r.rowBudget.kept = r.committed()
	r.giveUpGrant()
	return r.sendReport(ctx, report{Kind: kind, Request: &grantRequest{Keeps: r.rowBudget.kept, Plans: plans}})
}

// giveUpGrant has the row ask before its next call.
func (r *run) giveUpGrant() {
	if grant := r.input.Job.Grant; grant != nil {
		grant.Ceiling = Tally{}
	}
}

// reportUsageIfOwed does not wait, since the row's next request has its usage too.
func (r *run) reportUsageIfOwed(ctx workflow.Context) {
	if r.rowBudget.owesUsage {
		r.rowBudget.owesUsage = false
		workflow.Go(ctx, func(ctx workflow.Context) { _ = r.tellBatch(ctx, rowKeeps) })
	}
}

func (r *run) takeGrant(answer grantAnswer) {
	row := &r.rowBudget
	switch {
	case answer.NewBudget != nil:
		r.input.Job.Grant = &Grant{Budget: *answer.NewBudget, Share: *answer.NewBudget}
		r.input.Job.NeedsPrices = answer.NewBudget.Cost > 0
		row.owesUsage = true
	case answer.IsQueued:
		row.isQueued = true
	case answer.Grant != nil:
		r.input.Job.Grant = answer.Grant
		r.Sizes.merge(answer.Grant.Sizes)
		row.hasAsked = false
	default:
		row.refusal = answer.Refusal
		row.hasAsked = false
	}
}
