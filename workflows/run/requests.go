package run

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/clip"
)

const (
	// longestNote bounds the texts of a settlement.
	longestNote = 1024
	// recentSettlements is how many a run's state keeps. Its events have them all.
	recentSettlements = 20
)

// requests puts approvals and questions to people, and takes their answers.
//
// A request lives in its step. It is open from ask until a signal or its timeout gives the step a Decision, and
// await then takes both away. A signal only notes that Decision, so one that comes during a rollover goes along too.
type requests struct {
	steps   *steps
	events  *eventLog
	spans   *spans
	display *display
	notices *notices
	batch   *batchLink

	// count is the number last given to a request.
	count   int
	settled []api.Settlement
	// listed is what this history has last put in the memo, if hasListed.
	listed    []api.Request
	hasListed bool
	// approvalTimeout is zero for none.
	approvalTimeout time.Duration
}

// ask puts a step's request to a person.
func (q *requests) ask(ctx workflow.Context, s *step, request api.Request) error {
	if q.steps.isEnding {
		return errEnding
	}
	// A signal sent before the request existed cannot be about what it shows.
	q.takeSignals(ctx)
	q.count++
	request.ID = fmt.Sprint("req-", q.count)
	request.Since = workflow.Now(ctx).UTC()
	request.Branch = s.Branch
	s.Request = &request
	q.spans.beginRequest(ctx, request)

	kind := event.InputRequired
	if request.Kind == api.ApprovalRequest {
		kind = event.ApprovalRequired
	}
	q.events.emitFor(ctx, s, event.Event{
		Type:        kind,
		Request:     request.ID,
		Prompt:      request.Prompt,
		ToolName:    request.Tool,
		ToolArgs:    request.Args,
		ToolSummary: request.Command,
	})
	if err := q.events.publishFor(ctx, s); err != nil {
		return err
	}
	q.display.update(ctx)
	err := errors.Join(q.display.updateStatus(ctx), q.listOpen(ctx))
	q.notices.sendRequest(ctx, request)
	return err
}

// await waits, holding no worker, until a signal with its id or the timeout settles a step's request.
func (q *requests) await(ctx workflow.Context, s *step) (settled api.Settlement, reply string, err error) {
	timeout := api.LongestWait
	if s.Request.Kind == api.ApprovalRequest {
		timeout = cmp.Or(q.approvalTimeout, timeout)
	}
	// The timer is also what shows the wait in the UI's timeline.
	timerCtx, stopTimer := workflow.WithCancel(ctx)
	defer stopTimer()
	err = q.steps.park(ctx, s, s.startTimer(timerCtx, timeout, requestSummary(*s.Request)))
	if err == nil && s.Decision == nil {
		q.decide(ctx, s, api.Settlement{TimedOut: true, Reason: fmt.Sprint("nobody answered within ", timeout)})
	}
	s.Waited += workflow.Now(ctx).Sub(s.Request.Since)
	q.spans.endRequest(ctx, s)
	if err != nil {
		return api.Settlement{}, "", err
	}

	settled = *s.Decision
	reply = s.Reply
	s.Request = nil
	s.Decision = nil
	s.Until = time.Time{}
	q.events.emitFor(ctx, s, event.Event{
		Type:     event.RequestSettled,
		Request:  settled.ID,
		Approved: &settled.Granted,
		By:       settled.By,
		Reason:   settled.Reason,
		Content:  reply,
	})
	if err := errors.Join(q.display.updateStatus(ctx), q.listOpen(ctx)); err != nil {
		return settled, reply, err
	}
	return settled, reply, q.batch.regainSlot(ctx)
}

// listen takes the run's signals as they come.
func (q *requests) listen(ctx workflow.Context) {
	approvals := workflow.GetSignalChannel(ctx, api.ApprovalSignal)
	replies := workflow.GetSignalChannel(ctx, api.InputSignal)
	grants := workflow.GetSignalChannel(ctx, api.GrantSignal)
	hasSignal := func() bool { return approvals.Len()+replies.Len()+grants.Len() > 0 }
	for workflow.Await(ctx, hasSignal) == nil {
		q.takeSignals(ctx)
		q.batch.reportOwedUsage(ctx)
	}
}

func (q *requests) takeSignals(ctx workflow.Context) {
	q.batch.takeGrants(ctx)
	drainSignals(ctx, q.display, api.ApprovalSignal, q.takeApproval)
	drainSignals(ctx, q.display, api.InputSignal, q.takeReply)
}

// takeApproval also takes the denial of a question, which declines to answer it.
func (q *requests) takeApproval(ctx workflow.Context, approval api.Approval) {
	s := q.undecided(ctx, approval.ID)
	if s == nil || approval.Approved == nil || *approval.Approved && s.Request.Kind != api.ApprovalRequest {
		q.ignoreApproval(ctx, approval)
		return
	}
	q.decide(ctx, s, api.Settlement{
		Granted: *approval.Approved,
		By:      clip.Text(approval.By, longestNote),
		Reason:  clip.Text(approval.Reason, longestNote),
		Nonce:   clip.Text(approval.Nonce, longestNote),
	})
}

func (q *requests) takeReply(ctx workflow.Context, reply api.Reply) {
	s := q.undecided(ctx, reply.ID)
	if s == nil || reply.Text == nil || s.Request.Kind != api.InputRequest {
		q.ignoreReply(ctx, reply)
		return
	}
	s.Reply = *reply.Text
	q.decide(ctx, s, api.Settlement{Granted: true, By: clip.Text(reply.By, longestNote), Nonce: clip.Text(reply.Nonce, longestNote)})
}

// undecided returns the step whose request of this id a signal can settle, or nil.
func (q *requests) undecided(ctx workflow.Context, id string) *step {
	if ctx.Err() != nil || q.steps.isEnding {
		return nil
	}
	for _, s := range q.steps.open {
		// Of an answer and the timeout that arrive together, the timeout wins, since denying is the safe mistake.
		isInTime := s.Until.IsZero() || workflow.Now(ctx).Before(s.Until)
		if s.Request != nil && s.Request.ID == id && s.Decision == nil && isInTime {
			return s
		}
	}
	return nil
}

func (q *requests) decide(ctx workflow.Context, s *step, settled api.Settlement) {
	settled.ID = s.Request.ID
	settled.Kind = s.Request.Kind
	settled.Command = clip.Text(s.Request.Command, longestNote)
	settled.At = workflow.Now(ctx).UTC()
	s.Decision = &settled
	q.settled = append(q.settled[max(len(q.settled)-recentSettlements+1, 0):], settled)
	q.display.update(ctx)
}
