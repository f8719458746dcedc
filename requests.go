package durableclause

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/remote"
)

// Settlement is how a request ended.
type Settlement = api.Settlement

// Response is what a person says to a request. The zero value denies it, or declines to answer it.
type Response struct {
	// Approves is for a command, and Reply for a question.
	Approves bool
	Reply    *string
	// By and Reason are recorded with it. A reply has no reason.
	By, Reason string
}

// TooLateError is the ErrRefused for a request that someone else, or its timeout, has settled first.
type TooLateError struct{ Settlement Settlement }

func (e *TooLateError) Error() string {
	settled := e.Settlement
	return fmt.Sprintf("too late: at %s, %s was %s", settled.At.Local().Format(time.DateTime), settled.ID, settled)
}

// Approve lets the command of an open approval run, once. An empty request id means the only open request.
// It returns the request that it settled. An answer that comes too late is a *TooLateError.
func (r *Run) Approve(ctx context.Context, request, by, reason string) (Request, error) {
	return r.Respond(ctx, request, Response{Approves: true, By: by, Reason: reason})
}

// Deny refuses an open approval, or declines to answer an open input.
func (r *Run) Deny(ctx context.Context, request, by, reason string) (Request, error) {
	return r.Respond(ctx, request, Response{By: by, Reason: reason})
}

// Reply answers an open input.
func (r *Run) Reply(ctx context.Context, id, text string) (Request, error) {
	return r.Respond(ctx, id, Response{Reply: &text})
}

// Respond is Approve, Deny or Reply, as the response says.
func (r *Run) Respond(ctx context.Context, id string, response Response) (Request, error) {
	request, err := r.openRequest(ctx, id)
	if err != nil {
		return request, err
	}
	return request, r.sendResponse(ctx, request, response)
}

// sendResponse is for a client whose key has been checked.
func (r *Run) sendResponse(ctx context.Context, request Request, response Response) (err error) {
	nonce := rand.Text()
	switch {
	case response.Approves && request.Kind != api.ApprovalRequest:
		return refuse.Errorf("%s is a question, and needs a reply", request.ID)
	case response.Reply != nil && request.Kind != api.InputRequest:
		return refuse.Errorf("%s is a command, and needs to be approved or denied", request.ID)
	case response.Reply != nil:
		reply := api.Reply{ID: request.ID, Text: response.Reply, By: response.By, Nonce: nonce}
		err = remote.SignalChecked(ctx, r.workflow(), api.InputSignal, reply)
	default:
		approval := api.Approval{ID: request.ID, Approved: &response.Approves, By: response.By, Reason: response.Reason, Nonce: nonce}
		err = remote.SignalChecked(ctx, r.workflow(), api.ApprovalSignal, approval)
	}
	return r.confirm(ctx, request.ID, nonce, err)
}

// confirmWait bounds the look at whether an answer won, since the run may have gone straight on to compute.
const confirmWait = 3 * time.Second

// confirm finds out whether the timeout or another person got in between the look at a request and its signal.
func (r *Run) confirm(ctx context.Context, id, nonce string, signalErr error) error {
	ctx, cancel := context.WithTimeout(ctx, confirmWait)
	defer cancel()
	state, _ := r.State(ctx) // Without it, the signal stands.
	settled, isSettled := settlementOf(state, id)
	if !isSettled {
		return signalErr
	}
	if settled.Nonce != nonce {
		return tooLate(settled)
	}
	return nil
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
	return refuse.Wrap(&TooLateError{Settlement: settled})
}

func (r *Run) openRequest(ctx context.Context, id string) (Request, error) {
	// The state needs a worker, for which a client that will be refused should not wait.
	keyErr := r.workflow().CheckKey(ctx)
	if errors.Is(keyErr, ErrMissingKey) {
		return Request{}, keyErr
	}
	state, err := r.State(ctx)
	if err != nil {
		return Request{}, err
	}
	open := slices.DeleteFunc(state.Pending, func(request Request) bool { return id != "" && request.ID != id })
	settled, wasOpen := settlementOf(state, id)
	switch {
	case len(open) == 1:
		return open[0], keyErr
	case len(open) > 1:
		err = errors.New("several requests are open; name one")
	case wasOpen && (id != "" || settled.TimedOut):
		return Request{}, tooLate(settled)
	case id != "":
		err = fmt.Errorf("run %s has no open request %s", r.ID, id)
	default:
		err = fmt.Errorf("run %s is %s, and has no open request", r.ID, state.Status)
	}
	return Request{}, refuse.Wrap(err)
}
