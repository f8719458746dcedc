package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/activities/model/limits"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/calls"
)

const (
	firstBackoff   = time.Second
	longestBackoff = time.Minute
)

// ModelTurn calls the model, unless the call has to wait its turn or an earlier attempt has made it. Its error is that of a call
// which cost nothing, and has the type of a provider.Kind, LostType or NoKeyType.
// A provider.ContextTooLong has one detail: the window in tokens as an int64, zero if the provider named none.
func (a *Activities) ModelTurn(ctx context.Context, in api.ModelTurnInput) (outcome api.ModelOutcome, err error) {
	ctx, end := a.begin(ctx, in.Step)
	defer end(&err)
	call, earlier, err := a.holdCall(ctx, in.Step, in.ID(), false)
	switch {
	case err != nil:
		return outcome, err
	case earlier.State == calls.Done:
		return outcomeOf[api.ModelOutcome](earlier)
	case earlier.State == calls.Running:
		return a.cutOff(ctx, in.Step, earlier.Usage, "the worker that had the call died or was out of reach"), nil
	}
	defer func() {
		switch {
		case outcome.Reply != nil || outcome.Failed != nil:
			keepOutcome(call, outcome)
		case outcome.Queued != nil || isSuperseded(err):
			call.Release()
		default:
			call.End(nil)
		}
	}()
	return a.takeTurn(ctx, in, call)
}

func (a *Activities) takeTurn(ctx context.Context, in api.ModelTurnInput, call *calls.Call) (api.ModelOutcome, error) {
	reach := a.Provider.Reach()
	if reach.IsEmpty() {
		return api.ModelOutcome{}, a.waitForKey(ctx, in.Step)
	}
	model, err := reach.Find(in.Model.Name)
	if err != nil {
		return api.ModelOutcome{}, temporal.NewNonRetryableApplicationError(err.Error(), string(provider.NotConfigured), nil)
	}
	// A model's limit holds however its name is written.
	turn, detour, err := a.Lines.Enter(ctx, reach.Among(a.Lines.Limited(), in.Model.Name))
	if err != nil {
		return api.ModelOutcome{}, err
	}
	if detour != nil {
		return a.sendToLine(ctx, in, detour), nil
	}
	defer turn.End()
	observed := ModelAttempt{Attempt: observedAttempt(ctx, in.Step), Model: model}
	if turn.Waited() {
		observed.InLineSince = activity.GetInfo(ctx).ScheduledTime
		a.report(ctx, in.Step, event.Event{Type: event.Queued, Model: in.Model.Name, Done: true})
	}
	observed.Request, err = a.requestOf(ctx, in)
	if err != nil {
		return api.ModelOutcome{}, giveUpIfLost(err)
	}
	if err := confirmHeld(ctx); err != nil {
		return api.ModelOutcome{}, err
	}
	call.Claim(observed.Request.LeastUsage())
	kept := make(chan api.StoredPrefix, 1)
	go func() {
		stored, _ := a.keep(ctx, in.Turn) // What could not be stored rides again.
		kept <- stored
	}()
	text := &textStream{publish: func(e event.Event) { a.report(ctx, in.Step, e) }}
	calling, ended := a.Observer.ModelCall(ctx, observed)
	reply, err := a.Provider.Complete(calling, observed.Request, text.add)
	ended(reply, err)
	text.flush(err == nil)
	if err != nil {
		return a.settleFailure(ctx, in.Step, turn, err)
	}
	return api.ModelOutcome{StepOutcome: in.Outcome(), Reply: reply, StoredPrefix: <-kept}, nil
}

func (a *Activities) requestOf(ctx context.Context, in api.ModelTurnInput) (provider.Request, error) {
	messages, kit, err := a.load(ctx, in.Turn)
	if err != nil {
		return provider.Request{}, err
	}
	request := provider.Request{
		Settings:     in.Model,
		Messages:     slices.DeleteFunc(messages, func(m effect.Message) bool { return in.WithoutSystem && m.Role == effect.System }),
		Instructions: kit.Instructions,
		Tools:        kit.Tools,
		Affordable:   in.Affordable,
		Label:        fmt.Sprintf("%.100s-%d", runID(ctx), in.Number),
	}
	request.Settings.MaxTokens = cmp.Or(in.MaxTokens, in.Model.MaxTokens)
	request.Images, err = a.loadImages(ctx, request.Messages)
	return request, err
}

// settleFailure turns the error of a call into a FailedCall if it may be billed, and else into an error for Temporal.
func (a *Activities) settleFailure(ctx context.Context, step api.Step, turn limits.Turn, err error) (api.ModelOutcome, error) {
	usage := provider.Billed(err)
	isBilled := usage.TotalTokens > 0
	failure, ok := errors.AsType[*provider.Failure](err)
	if !ok && isBilled && isHandedBack(ctx) {
		return a.cutOff(ctx, step, usage, "the worker stopped before the call had ended"), nil
	}
	if !ok {
		return api.ModelOutcome{}, err
	}
	if failure.Kind == provider.RateLimited {
		turn.Refused(failure.RetryAfter)
	}
	failed := api.FailedCall{
		Fault: effect.Fault{Kind: string(failure.Kind), Message: fmt.Sprintf("%.2000s", failure.Message), Window: failure.Window},
		Usage: usage, Attempts: attemptNumber(ctx, step),
	}
	if failure.Transient() {
		a.planRetry(ctx, step, &failed, retryDelay(failed.Attempts, failure.RetryAfter))
		turn.ComesBack(failed.RetryAfter)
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
	failed := api.FailedCall{Fault: effect.Fault{Kind: string(provider.Unavailable), Message: why}, Usage: usage, Attempts: attemptNumber(ctx, step)}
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
	a.report(ctx, step, event.Event{Type: event.Retry, Content: failed.Fault.Message, DelayMs: delay.Milliseconds()})
}

func (a *Activities) waitForKey(ctx context.Context, step api.Step) error {
	const message = "the worker has no OPENAI_API_KEY or other provider's key, so the run waits; for the local stack, set one and run 'dcctl up --restart'"
	a.Observer.Retrying(effect.ModelKind, api.NoKeyType)
	delay := retryDelay(min(int(activity.GetInfo(ctx).Attempt), 5), 0)
	a.report(ctx, step, event.Event{Type: event.Retry, Content: message, DelayMs: delay.Milliseconds()})
	return temporal.NewApplicationErrorWithOptions(message, api.NoKeyType, temporal.ApplicationErrorOptions{NextRetryDelay: delay})
}

// retryDelay doubles with each attempt, never undercuts the provider's wish, and varies so that runs do not return together.
func retryDelay(attempt int, asked time.Duration) time.Duration {
	backoff := min(firstBackoff<<min(attempt-1, 16), longestBackoff)
	return max(asked, backoff/2) + rand.N(backoff/2)
}

func (a *Activities) loadImages(ctx context.Context, messages []effect.Message) (images map[string][]byte, err error) {
	images = map[string][]byte{}
	for _, message := range messages {
		for _, image := range message.Images {
			images[image.Blob], err = a.blobs(ctx).Get(ctx, image.Blob)
			if err != nil {
				return nil, err
			}
		}
	}
	return images, nil
}
