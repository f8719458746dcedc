package tools

import (
	"context"
	"errors"

	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/encryption"
	"github.com/durableclause/durableclause/tool"
)

// networkAttempts is lower than for other tools, since a page that stays away is an ordinary reason for a goal to fail.
const networkAttempts = 4

// Settle turns the error of a call into an outcome for the skill, or into an error for Temporal.
func (c *Call) Settle(ctx context.Context, err error) (api.ToolOutcome, error) {
	outcome := c.emptyOutcome()
	marked, isMarked := errors.AsType[*tool.Error](err)
	if !isMarked {
		marked = &tool.Error{Err: err, Effect: tool.Retries}
	}
	switch {
	case ctx.Err() != nil:
		return outcome, ctx.Err()
	case errors.Is(err, blob.ErrLost):
		return outcome, attempt.GiveUpIfLost(err)
	case errors.Is(err, encryption.ErrMissingKey) && c.Input.Approved == nil:
		// With its own type, the call waits for a worker that has the key. An approved one may have run, and must ask again.
		return outcome, err
	case marked.Effect == tool.Throws:
		outcome.Fault = &effect.Fault{Kind: api.ToolErrorType, Message: err.Error()}
		return outcome, nil
	case marked.Effect == tool.Fails, c.isLastNetworkAttempt():
		outcome.Refusal = err.Error()
		return outcome, nil
	}
	options := temporal.ApplicationErrorOptions{NextRetryDelay: marked.Delay}
	if marked.Delay == 0 {
		options.NextRetryDelay = attempt.RetryDelay(c.Try, 0)
	}
	if outage, ok := errors.AsType[*blob.UnavailableError](err); ok {
		options.Cause = outage
	}
	return outcome, temporal.NewApplicationErrorWithOptions(err.Error(), api.ToolErrorType, options)
}

func (c *Call) isLastNetworkAttempt() bool {
	return c.tool.Spec.Capability == hosttool.Network && (c.Try >= networkAttempts || c.Input.Approved != nil)
}
