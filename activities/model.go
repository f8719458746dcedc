package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
)

const (
	// ModelAttempts is how often a turn is tried, which rides out about an hour and a half of outage.
	ModelAttempts  = 120
	firstBackoff   = time.Second
	longestBackoff = time.Minute
	// streamEvery is how long streamed text gathers before it is published.
	streamEvery = 40 * time.Millisecond
)

// ModelTurnInput asks for one turn of a model.
type ModelTurnInput struct {
	Step
	Model provider.Settings `json:"model"`
	Turn
}

// ModelOutcome is the model's reply.
type ModelOutcome struct {
	Echo
	Reply *effect.Reply `json:"reply"`
	// Kept is what need not be sent again of the turn that it answers.
	Kept
	// Queued comes in place of all the rest.
	Queued *Queued `json:"queued,omitempty"`
}

// ModelTurn calls the model once, unless the call has to wait its turn. The type of its error is a provider.Kind, LostType or NoKeyType.
// A provider.ContextTooLong has one detail: the window in tokens as an int64, zero if the provider named none.
func (a *Activities) ModelTurn(ctx context.Context, in ModelTurnInput) (outcome ModelOutcome, err error) {
	ctx, end := a.begin(ctx, in.Step)
	defer end(&err)
	reach := a.Provider.Reach()
	if reach.IsEmpty() {
		return outcome, a.waitForKey(ctx, in.Step)
	}
	model, err := reach.Find(in.Model.Name)
	if err != nil {
		return outcome, temporal.NewNonRetryableApplicationError(err.Error(), string(provider.NotConfigured), nil)
	}
	// A model's limit holds however its name is written.
	turn, detour, err := a.Lines.Enter(ctx, reach.Among(a.Lines.Limited(), in.Model.Name))
	if err != nil {
		return outcome, err
	} else if detour != nil {
		return a.sendToLine(ctx, in, detour), nil
	}
	defer turn.End()
	observed := ModelAttempt{Attempt: in.observed(ctx), Model: model}
	if turn.Waited() {
		observed.InLineSince = activity.GetInfo(ctx).ScheduledTime
		a.report(ctx, in.Step, event.Event{Type: event.Queued, Model: in.Model.Name, Done: true})
	}
	request := provider.Request{Settings: in.Model}
	request.Label = fmt.Sprintf("%.100s-%d", activity.GetInfo(ctx).WorkflowExecution.ID, in.Number)
	request.Settings.MaxTokens = cmp.Or(in.MaxTokens, in.Model.MaxTokens)
	messages, kit, err := a.load(ctx, in.Turn)
	if err == nil {
		request.Instructions, request.Tools = kit.Instructions, kit.Tools
		request.Messages = slices.DeleteFunc(messages, func(m effect.Message) bool { return in.WithoutSystem && m.Role == effect.System })
		request.Images, err = a.loadImages(ctx, request.Messages)
	}
	if err == nil {
		err = confirmHeld(ctx)
	}
	if err != nil {
		return outcome, giveUpIfLost(err)
	}
	kept := make(chan Kept, 1)
	go func() {
		stored, _ := a.keep(ctx, in.Turn) // What could not be stored rides again.
		kept <- stored
	}()
	text := &textStream{publish: func(e event.Event) { a.report(ctx, in.Step, e) }}
	outcome.Fingerprint, observed.Request = in.Fingerprint, request
	calling, ended := a.Observer.ModelCall(ctx, observed)
	outcome.Reply, err = a.Provider.Complete(calling, request, text.add)
	ended(outcome.Reply, err)
	text.flush(err == nil)
	outcome.Kept = <-kept
	failure, ok := errors.AsType[*provider.Failure](err)
	if !ok {
		return outcome, err
	}
	if failure.Kind == provider.RateLimited {
		turn.Refused(failure.RetryAfter)
	}
	message, attempt := fmt.Sprintf("%.2000s", failure.Message), in.attempt(ctx)
	options := temporal.ApplicationErrorOptions{NonRetryable: !failure.Passing() || attempt >= ModelAttempts}
	if failure.Kind == provider.ContextTooLong {
		options.Details = append(options.Details, failure.Window)
	}
	if !options.NonRetryable {
		options.NextRetryDelay = retryDelay(attempt, failure.RetryAfter)
		turn.ComesBack(options.NextRetryDelay)
		a.Observer.Retrying(effect.ModelKind, string(failure.Kind))
		a.report(ctx, in.Step, event.Event{Type: event.Retry, Content: message, DelayMs: options.NextRetryDelay.Milliseconds()})
	}
	return outcome, temporal.NewApplicationErrorWithOptions(message, string(failure.Kind), options)
}

// NoKeyType is the type of the error of a worker that has no provider. The run waits for one that has.
const NoKeyType = "no_key"

func (a *Activities) waitForKey(ctx context.Context, step Step) error {
	const message = "the worker has no OPENAI_API_KEY or other provider's key, so the run waits; for the local stack, set one and run 'dcctl up --restart'"
	a.Observer.Retrying(effect.ModelKind, NoKeyType)
	delay := retryDelay(min(int(activity.GetInfo(ctx).Attempt), 5), 0)
	a.report(ctx, step, event.Event{Type: event.Retry, Content: message, DelayMs: delay.Milliseconds()})
	return temporal.NewApplicationErrorWithOptions(message, NoKeyType, temporal.ApplicationErrorOptions{NextRetryDelay: delay})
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
			if images[image.Blob], err = a.blobs(ctx).Get(ctx, image.Blob); err != nil {
				return nil, err
			}
		}
	}
	return images, nil
}

// textStream gathers a model's text into fewer events than it has tokens.
type textStream struct {
	publish func(event.Event)

	mutex   sync.Mutex
	pending strings.Builder
	started bool
}

func (s *textStream) add(text string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.pending.Len() == 0 {
		time.AfterFunc(streamEvery, func() { s.flush(false) })
	}
	s.started = true
	s.pending.WriteString(text)
}

// flush publishes what has gathered. Only the text of an attempt that gave a reply is marked as done.
func (s *textStream) flush(done bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.pending.Len() > 0 || done && s.started {
		s.publish(event.Event{Type: event.Stream, Content: s.pending.String(), Done: done})
		s.pending.Reset()
	}
}
