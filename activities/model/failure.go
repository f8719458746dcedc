package model

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/activities/model/limits"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
)

// settleFailure turns the error of a call into a FailedCall if it may be billed, and else into an error for Temporal.
func (a *Activities) settleFailure(ctx context.Context, step api.Step, permit limits.Permit, err error) (api.ModelOutcome, error) {
	usage := provider.Billed(err)
	isBilled := usage.TotalTokens > 0
	failure, ok := errors.AsType[*provider.Failure](err)
	if !ok && isBilled && attempt.IsHandedBack(ctx) {
		return a.cutOff(ctx, step, usage, "the worker stopped before the call had ended"), nil
	}
	if !ok {
		return api.ModelOutcome{}, err
	}
	if failure.Kind == provider.RateLimited {
		permit.Refused(failure.RetryAfter)
	}
	failed := api.FailedCall{
		Fault:    effect.Fault{Kind: string(failure.Kind), Message: fmt.Sprintf("%.2000s", failure.Message), Window: failure.Window},
		Usage:    usage,
		Attempts: attempt.Number(ctx, step),
	}
	if failure.Transient() {
		a.planRetry(ctx, step, &failed, attempt.RetryDelay(failed.Attempts, failure.RetryAfter))
		permit.ExpectRetry(failed.RetryAfter)
	}
	if isBilled {
		return api.ModelOutcome{Failed: &failed}, nil
	}
	options := temporal.ApplicationErrorOptions{NonRetryable: failed.RetryAfter == 0, NextRetryDelay: failed.RetryAfter}
	if failure.Kind == provider.ContextTooLong {
		options.Details = append(options.Details, failure.Window)
	}
	return api.ModelOutcome{}, temporal.NewApplicationErrorWithOptions(failed.Fault.Message, failed.Fault.Kind, options)
}

// cutOff is the outcome of a call that was lost with its worker. The provider is not at fault, so the next need not wait.
func (a *Activities) cutOff(ctx context.Context, step api.Step, usage effect.Usage, why string) api.ModelOutcome {
	failed := api.FailedCall{
		Fault:    effect.Fault{Kind: string(provider.Unavailable), Message: why},
		Usage:    usage,
		Attempts: attempt.Number(ctx, step),
	}
	a.planRetry(ctx, step, &failed, api.AtOnce)
	return api.ModelOutcome{Failed: &failed}
}

// planRetry does nothing if the turn has had all its attempts.
func (a *Activities) planRetry(ctx context.Context, step api.Step, failed *api.FailedCall, delay time.Duration) {
	if failed.Attempts >= api.ModelAttempts {
		return
	}
	failed.RetryAfter = delay
	a.Observer.Retrying(effect.ModelKind, failed.Fault.Kind)
	a.Events.Report(ctx, step, event.Event{Type: event.Retry, Content: failed.Fault.Message, DelayMs: delay.Milliseconds()})
}

func (a *Activities) waitForKey(ctx context.Context, step api.Step) error {
	const message = "the worker has no OPENAI_API_KEY or other provider's key, so the run waits; for the local stack, set one and run 'dcctl up --restart'"
	a.Observer.Retrying(effect.ModelKind, api.NoKeyType)
	delay := attempt.RetryDelay(min(int(activity.GetInfo(ctx).Attempt), 5), 0)
	a.Events.Report(ctx, step, event.Event{Type: event.Retry, Content: message, DelayMs: delay.Milliseconds()})
	return temporal.NewApplicationErrorWithOptions(message, api.NoKeyType, temporal.ApplicationErrorOptions{NextRetryDelay: delay})
}
