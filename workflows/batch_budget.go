package workflows

import "slices"

// This file is the part of a batch's bookkeeping that shares its budget among the rows.

// callRequest is a row's wish to call a model, which waits until the budget has room.
type callRequest struct {
	Row  int      `json:"row"`
	Plan CallPlan `json:"plan"`
}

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

// answerCall grants a row a call, and reports whether it did, or else refuses it.
func (b *batch) answerCall(attempt *Attempt) bool {
	refusal := b.spentBudget()
	b.Outbox = append(b.Outbox, rowAnswer{Run: b.runID(*attempt), Asked: rowWantsCall, Refusal: refusal})
	if refusal != "" {
		return false
	}
	b.Granted++
	attempt.Granted++
	return true
}

// answerCalls answers the requests in order, until the calls in flight may spend all that is left.
func (b *batch) answerCalls() {
	for len(b.Requests) > 0 && (b.spentBudget() != "" || b.Reserved.hasRoom(b.Budget, b.Spent)) {
		request := b.Requests[0]
		b.Requests = b.Requests[1:]
		attempt := b.openAttempt(request.Row)
		if attempt != nil && b.answerCall(attempt) {
			b.Reserved.hold(request.Row, request.Plan)
		}
	}
}

// releaseRow frees for other rows all that one has asked for and not used.
func (b *batch) releaseRow(attempt Attempt) {
	b.Granted -= attempt.Granted
	b.Reserved.releaseRow(attempt.Row)
	b.Requests = slices.DeleteFunc(b.Requests, func(request callRequest) bool { return request.Row == attempt.Row })
}
