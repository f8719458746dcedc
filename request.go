package durableclause

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/durableclause/durableclause/api"
)

// Settlement is how a request ended.
type Settlement = api.Settlement

// Approve lets the command of an open approval run, once. An empty request id means the only open request.
// It returns the request that it settled. An answer that comes too late is ErrRefused.
func (r *Run) Approve(ctx context.Context, request, by, reason string) (Request, error) {
	return r.decide(ctx, request, true, by, reason)
}

// Deny refuses an open approval, or declines to answer an open input.
func (r *Run) Deny(ctx context.Context, request, by, reason string) (Request, error) {
	return r.decide(ctx, request, false, by, reason)
}

func (r *Run) decide(ctx context.Context, id string, approved bool, by, reason string) (Request, error) {
	request, err := r.openRequest(ctx, id)
	if err != nil {
		return request, err
	}
	if approved && request.Kind != api.ApprovalRequest {
		return request, refusal{fmt.Errorf("%s is a question, and needs a reply", request.ID)}
	}
	approval := api.Approval{ID: request.ID, Approved: &approved, By: by, Reason: reason, Nonce: rand.Text()}
	return request, r.confirm(ctx, request.ID, approval.Nonce, r.client.temporal.SignalWorkflow(ctx, r.ID, "", api.ApprovalSignal, approval))
}

// Reply answers an open input.
func (r *Run) Reply(ctx context.Context, id, text string) (Request, error) {
	request, err := r.openRequest(ctx, id)
	if err != nil {
		return request, err
	}
	if request.Kind != api.InputRequest {
		return request, refusal{fmt.Errorf("%s is a command, and needs to be approved or denied", request.ID)}
	}
	reply := api.Reply{ID: request.ID, Text: &text, Nonce: rand.Text()}
	return request, r.confirm(ctx, request.ID, reply.Nonce, r.client.temporal.SignalWorkflow(ctx, r.ID, "", api.InputSignal, reply))
}

// confirmWait bounds the look at whether an answer won, since the run may have gone straight on to compute.
const confirmWait = 3 * time.Second

// confirm finds out whether the timeout or another person got in between the look at a request and its signal.
func (r *Run) confirm(ctx context.Context, id, nonce string, signalErr error) error {
	ctx, cancel := context.WithTimeout(ctx, confirmWait)
	defer cancel()
	state, _ := r.State(ctx) // Without it, the signal stands.
	if settled, ok := settlementOf(state, id); ok && settled.Nonce != nonce {
		return tooLate(settled)
	} else if ok {
		return nil
	}
	return explain(r.ID, signalErr)
}

// settlementOf returns the settlement of the request, or for an empty id the last one.
func settlementOf(state State, id string) (Settlement, bool) {
	for _, settled := range slices.Backward(state.Settled) {
		if id == "" || settled.ID == id {
			return settled, true
		}
	}
	return Settlement{}, false
}

func tooLate(settled Settlement) error {
	return refusal{fmt.Errorf("too late: at %s, %s was %s", settled.At.Local().Format(time.DateTime), settled.ID, settled)}
}

func (r *Run) openRequest(ctx context.Context, id string) (Request, error) {
	state, err := r.State(ctx)
	if err != nil {
		return Request{}, err
	}
	open := slices.DeleteFunc(state.Pending, func(request Request) bool { return id != "" && request.ID != id })
	settled, wasOpen := settlementOf(state, id)
	switch {
	case len(open) == 1:
		return open[0], nil
	case len(open) > 1:
		err = errors.New("several requests are open; name one")
	case wasOpen && (id != "" || settled.TimedOut):
		return Request{}, tooLate(settled)
	case id != "":
		err = fmt.Errorf("run %s has no open request %s", r.ID, id)
	default:
		err = fmt.Errorf("run %s is %s, and has no open request", r.ID, state.Status)
	}
	return Request{}, refusal{err}
}
