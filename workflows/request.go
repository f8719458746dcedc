package workflows

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/event"
)

const (
	longestWait = 10 * 365 * 24 * time.Hour
	longestNote = 1024
	// recentSettlements is how many a run's state keeps. Its events have them all.
	recentSettlements = 20
)

// open puts a step's request to a person.
func (r *run) open(ctx workflow.Context, step *openStep, request Request) error {
	if r.isEnding {
		return errEnding
	}
	// A signal sent before the request existed cannot be about what it shows.
	r.takeSignals(ctx)
	r.Requests++
	request.ID = fmt.Sprint("req-", r.Requests)
	request.Since = workflow.Now(ctx).UTC()
	request.Branch = step.Branch
	step.Request = &request
	r.beginSpan(ctx, Span{Kind: RequestSpan, Name: string(request.Kind)})
	kind := event.InputRequired
	if request.Kind == ApprovalRequest {
		kind = event.ApprovalRequired
	}
	r.emitFor(ctx, step, event.Event{
		Type: kind, Request: request.ID, Prompt: request.Prompt, ToolName: request.Tool, ToolArgs: request.Args, ToolSummary: request.Command,
	})
	if err := r.publishFor(ctx, step); err != nil {
		return err
	}
	r.describe(ctx)
	err := r.updateWaiting(ctx)
	r.notifyOfRequest(ctx, request)
	return err
}

// await waits, holding no worker, until a signal with its id or the timeout settles a step's request.
func (r *run) await(ctx workflow.Context, step *openStep) (settled Settlement, reply string, err error) {
	patience := longestWait
	if step.Request.Kind == ApprovalRequest {
		patience = cmp.Or(seconds(r.input.ApprovalTimeoutSeconds), longestWait)
	}
	// The timer is also what shows the wait in the UI's timeline.
	timerCtx, stopTimer := workflow.WithCancel(ctx)
	defer stopTimer()
	if err := r.park(ctx, step, step.startTimer(timerCtx, patience, requestSummary(*step.Request))); err != nil {
		r.observeRequest(ctx, step)
		return Settlement{}, "", err
	}
	if step.Decision == nil {
		r.decide(ctx, step, Settlement{TimedOut: true, Reason: fmt.Sprint("nobody answered within ", patience)})
	}
	r.observeRequest(ctx, step)
	settled = *step.Decision
	reply = step.Reply
	step.Request = nil
	step.Decision = nil
	step.Until = time.Time{}
	r.emitFor(ctx, step, event.Event{
		Type: event.RequestSettled, Request: settled.ID, Approved: &settled.Granted, By: settled.By, Reason: settled.Reason, Content: reply,
	})
	if err := r.updateWaiting(ctx); err != nil {
		return settled, reply, err
	}
	return settled, reply, r.regainPlace(ctx)
}

// updateWaiting marks a run as waiting while any request is open.
func (r *run) updateWaiting(ctx workflow.Context) error {
	wasWaiting := r.state.Status == event.Waiting
	switch isWaiting := r.hasRequests(); {
	case isWaiting == wasWaiting || r.isEnding:
		return nil
	case isWaiting:
		return r.setStatus(ctx, event.Waiting)
	}
	return r.setStatus(ctx, event.Running)
}

func (r *run) hasRequests() bool {
	return slices.ContainsFunc(r.Open, func(step *openStep) bool { return step.Request != nil })
}

// pending returns the requests that can still be settled, oldest first.
func (r *run) pending() []Request {
	requests := []Request{}
	for _, step := range r.Open {
		if step.Request != nil && step.Decision == nil {
			requests = append(requests, *step.Request)
		}
	}
	slices.SortFunc(requests, func(a, b Request) int { return cmp.Or(cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID)) })
	return requests
}

// listen takes signals as they come. It only notes each decision in its step, which a new history carries as well.
func (r *run) listen(ctx workflow.Context) {
	approvals := workflow.GetSignalChannel(ctx, ApprovalSignal)
	replies := workflow.GetSignalChannel(ctx, InputSignal)
	grants := workflow.GetSignalChannel(ctx, grantSignal)
	for workflow.Await(ctx, func() bool { return approvals.Len()+replies.Len()+grants.Len() > 0 }) == nil {
		r.takeSignals(ctx)
		r.reportUsageIfOwed(ctx)
	}
}

func (r *run) takeSignals(ctx workflow.Context) {
	drain(workflow.GetSignalChannel(ctx, grantSignal), r.takeGrant)
	for approvals := workflow.GetSignalChannel(ctx, ApprovalSignal); approvals.Len() > 0; {
		var a Approval
		if !approvals.ReceiveAsync(&a) || a.Approved == nil {
			continue
		}
		if step := r.undecided(ctx, a.ID); step != nil && (step.Request.Kind == ApprovalRequest || !*a.Approved) {
			r.decide(ctx, step, Settlement{Granted: *a.Approved, By: clip(a.By, longestNote), Reason: clip(a.Reason, longestNote), Nonce: clip(a.Nonce, longestNote)})
		}
	}
	for replies := workflow.GetSignalChannel(ctx, InputSignal); replies.Len() > 0; {
		var reply Reply
		if !replies.ReceiveAsync(&reply) || reply.Text == nil {
			continue
		}
		if step := r.undecided(ctx, reply.ID); step != nil && step.Request.Kind == InputRequest {
			step.Reply = *reply.Text
			r.decide(ctx, step, Settlement{Granted: true, Nonce: clip(reply.Nonce, longestNote)})
		}
	}
}

// undecided returns the step whose request of this id a signal can settle, or nil.
func (r *run) undecided(ctx workflow.Context, id string) *openStep {
	for _, step := range r.Open {
		// Of an answer and the timeout that arrive together, the timeout wins, since denying is the safe mistake.
		inTime := step.Until.IsZero() || workflow.Now(ctx).Before(step.Until)
		if step.Request != nil && step.Request.ID == id && step.Decision == nil && inTime && ctx.Err() == nil && !r.isEnding {
			return step
		}
	}
	return nil
}

func (r *run) decide(ctx workflow.Context, step *openStep, settled Settlement) {
	request := step.Request
	settled.ID = request.ID
	settled.Kind = request.Kind
	settled.At = workflow.Now(ctx).UTC()
	settled.Command = clip(request.Command, longestNote)
	step.Decision = &settled
	r.Settled = append(r.Settled[max(len(r.Settled)-recentSettlements+1, 0):], settled)
	r.describe(ctx)
}
