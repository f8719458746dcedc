package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/durableclause/durableclause/internal/awake"
)

// Call says which attempt at which call a function is making.
type Call struct {
	// Run is the id of the run, and Attempt counts from 1.
	Run     string
	Attempt int
	// IdempotencyKey is the same for every attempt at this call, and no other call has it.
	IdempotencyKey string
}

type callKey struct{}

// CallOf returns the call that a tool's context belongs to.
func CallOf(ctx context.Context) Call {
	call, _ := ctx.Value(callKey{}).(Call)
	return call
}

// IdempotencyKey returns that of CallOf. Give it to a service, so that an attempt which is repeated takes effect once.
func IdempotencyKey(ctx context.Context) string { return CallOf(ctx).IdempotencyKey }

// Attempt calls the function once, as a worker does. Its error says what is to happen next, under the tool's RetryPolicy.
func (t Tool) Attempt(ctx context.Context, call Call, args json.RawMessage) (json.RawMessage, *Error) {
	policy := t.options.Retry
	if err := t.Accepts(args); err != nil {
		return nil, &Error{Err: err, Effect: Fails}
	}
	if call.Attempt > policy.attempts() {
		return nil, &Error{Err: errors.New("its last attempt was cut off, so what that did is not known"), Effect: Throws}
	}
	result, err := t.runInTime(context.WithValue(ctx, callKey{}, call), args)
	if err == nil {
		return result, nil
	}
	next := Error{Err: err}
	if marked, ok := errors.AsType[*Error](err); ok {
		next.Effect = marked.Effect
		next.Delay = max(marked.Delay, 0)
	}
	if next.Effect == Retries && call.Attempt == policy.attempts() {
		next.Effect = Throws
	} else if next.Effect == Retries {
		next.Delay = cmp.Or(next.Delay, policy.delayAfter(call.Attempt))
	}
	return nil, &next
}

// grace is how long a function has to return once its context has ended. Go cannot stop one, so it is then left behind.
const grace = 2 * time.Second

func (t Tool) runInTime(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
	timeout := cmp.Or(t.options.Timeout, DefaultTimeout)
	ctx, limit := awake.WithLimit(ctx, timeout, fmt.Errorf("it took longer than its %s", timeout))
	defer limit.Stop()
	type outcome struct {
		result json.RawMessage
		err    error
	}
	returned := make(chan outcome, 1)
	go func() {
		ended := outcome{err: Throw(errors.New("it ended without returning"))}
		defer func() {
			if cause := recover(); cause != nil {
				slog.Error("a tool panicked", "tool", t.Name(), "cause", cause, "stack", string(debug.Stack()))
				ended.err = Throw(fmt.Errorf("it panicked: %v", cause))
			}
			returned <- ended
		}()
		run, _ := t.bind(args) // They have been accepted.
		ended.result, ended.err = run(ctx)
	}()
	select {
	case ended := <-returned:
		return ended.result, explained(ctx, ended.err)
	case <-ctx.Done():
	}
	select {
	case ended := <-returned:
		return ended.result, explained(ctx, ended.err)
	case <-time.After(grace):
		return nil, context.Cause(ctx)
	}
}

// explained says why the context ended, where a function only passes on that it did.
func explained(ctx context.Context, err error) error {
	if _, isMarked := errors.AsType[*Error](err); !isMarked && ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return context.Cause(ctx)
	}
	return err
}
