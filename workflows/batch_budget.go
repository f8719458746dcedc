package workflows

import (
	"cmp"
	"slices"
)

// This file is the part of a batch's bookkeeping that shares its budget among the rows.

// count takes in what a row's run has used so far.
func (b *batch) count(attempt *Attempt, used Tally) {
	before := attempt.Counted
	// A run that was ended from outside has no usage to tell.
	if used.Calls <= before.Calls {
		return
	}
	b.Spent.Calls += used.Calls - before.Calls
	b.Spent.Tokens += used.Tokens - before.Tokens
	// A replay must round as the history did, so the order of this sum stays.
	b.Spent.Cost = b.Spent.Cost + used.Cost - before.Cost
	settled := min(used.Calls-before.Calls, attempt.Granted)
	attempt.Counted = used
	attempt.Granted -= settled
	b.Granted -= settled
}

// spentBudget returns why no model may be called, or "".
func (b *batch) spentBudget() string {
	if err := b.Budget.Allows(Tally{b.Spent.Calls + b.Granted, b.Spent.Tokens, b.Spent.Cost}); err != nil {
		return "for the whole batch, " + err.Error()
	}
	return ""
}

// answerCall answers a row that has no Grant, and asks before each call. Only a batch of the first version has started such rows.
func (b *batch) answerCall(attempt *Attempt) {
	refusal := b.spentBudget()
	b.Outbox = append(b.Outbox, rowAnswer{Run: b.runID(*attempt), Asked: rowWantsCall, Refusal: refusal})
	if refusal == "" {
		b.Granted++
		attempt.Granted++
	}
}

// committed is what has been spent, and what the rows may spend under their grants.
func (b *batch) committed() Tally {
	committed := b.Spent.plus(Tally{Calls: b.Granted})
	for _, attempt := range b.Running {
		committed = committed.plus(attempt.Ceiling.minus(attempt.Counted))
	}
	return committed
}

// grant gives a row the estimates for as many calls as there is room for, and a part of what is free after that.
// The parts of all rows leave most of that free, so that one which needs more does not wait for the others.
func (b *batch) grant(attempt *Attempt, plans []CallPlan) *Grant {
	committed := b.committed()
	for _, plan := range plans {
		if !b.Budget.exceeds(committed) {
			break
		}
		estimate := b.Sizes.estimate(plan)
		committed = committed.plus(estimate)
		attempt.Ceiling = attempt.Ceiling.plus(estimate)
	}
	rows := max(min(cmp.Or(b.Concurrency, DefaultConcurrency), b.rows-b.Completed), 1)
	attempt.Ceiling = attempt.Ceiling.plus(b.Budget.minus(committed).over(2 * rows))
	return &Grant{Budget: b.Budget, Ceiling: attempt.Ceiling, Share: b.Budget.minus(b.Spent).over(rows), Sizes: b.Sizes}
}

// hearRequest takes in a row's request for a grant.
func (b *batch) hearRequest(attempt *Attempt, request grantRequest) {
	attempt.Ceiling = request.Keeps
	request.Row = attempt.Row
	b.Requests = append(b.Requests, request)
	b.answerRequests()
	if b.hasRequestOf(attempt.Row) {
		b.answerRow(attempt, grantAnswer{IsQueued: true})
	}
}

// hearKeeps ignores a report that has crossed the row's next grant, which is what the row then goes by.
func (b *batch) hearKeeps(attempt *Attempt, keeps Tally) {
	if b.hasRequestOf(attempt.Row) {
		attempt.Ceiling = keeps
	}
}

func (b *batch) hasRequestOf(row int) bool {
	return slices.ContainsFunc(b.Requests, func(request grantRequest) bool { return request.Row == row })
}

// answerRequests answers them in order, until the grants may spend all that is left.
func (b *batch) answerRequests() {
	for len(b.Requests) > 0 {
		request := b.Requests[0]
		attempt := b.openAttempt(request.Row)
		switch refusal := b.spentBudget(); {
		case refusal != "":
			b.answerRow(attempt, grantAnswer{Refusal: refusal})
		case b.Budget.exceeds(b.committed()):
			b.answerRow(attempt, grantAnswer{Grant: b.grant(attempt, request.Plans)})
		default:
			return
		}
		b.Requests = b.Requests[1:]
	}
}

func (b *batch) answerRow(attempt *Attempt, answer grantAnswer) {
	b.Outbox = append(b.Outbox, rowAnswer{Run: b.runID(*attempt), Asked: rowWantsGrant, Grant: &answer})
}

// announceBudget has the open rows ask before their next call, under the budget that the batch has now.
func (b *batch) announceBudget() {
	for _, attempt := range slices.Concat(b.Running, b.Waiting) {
		b.answerRow(&attempt, grantAnswer{NewBudget: new(b.Budget)})
	}
}

// releaseRow frees for other rows all that one has asked for and not used.
func (b *batch) releaseRow(attempt Attempt) {
	b.Granted -= attempt.Granted
	b.Requests = slices.DeleteFunc(b.Requests, func(request grantRequest) bool { return request.Row == attempt.Row })
}
