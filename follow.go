package durableclause

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/sleep"
	"github.com/durableclause/durableclause/internal/watch"
)

// Events yields every numbered event of the run once and in order, from the first to
// event.Finished, whatever becomes of NATS. Between them come those from inside
// activities, as far as NATS has them. An error is the last thing yielded.
func (r *Run) Events(ctx context.Context) iter.Seq2[event.Event, error] {
	return func(yield func(event.Event, error) bool) {
		_, err := r.IsOpen(ctx)
		if err == nil {
			source := eventSource{run: r, wasReset: r.workflow().WasReset(ctx)}
			err = watch.Events(ctx, source, func(e event.Event) bool { return yield(e, nil) })
		}
		if err != nil {
			yield(event.Event{}, err)
		}
	}
}

// eventSource is a run as a watch.Source.
type eventSource struct {
	run *Run
	// wasReset says that the stream has the events of the steps which the reset went back on.
	wasReset bool
}

func (s eventSource) AwaitEnd(ctx context.Context) error {
	_, err := s.run.Wait(ctx)
	return err
}

func (s eventSource) Recorded(ctx context.Context, after int64) ([]event.Event, error) {
	return s.run.Story(ctx, after)
}

func (s eventSource) Subscribe(ctx context.Context) (events <-chan event.Event) {
	if bus := s.run.client.liveBus(); bus != nil && !s.wasReset {
		events, _ = bus.Subscribe(ctx, s.run.ID) // Without it, they come from the journal.
	}
	return events
}

func (s eventSource) IsConnected() bool { return s.run.client.liveBus().Connected() }

// ErrDeclined is for OnInput to return instead of a reply. The skill's input/2 then fails.
var ErrDeclined = errors.New("the question is declined")

// Decision is an answer to an approval. The zero value denies it.
type Decision struct {
	Approved   bool
	By, Reason string
}

// FollowOptions say what Follow does on the way. A request that has no callback waits for someone else.
type FollowOptions struct {
	// OnEvent gets each of Events, on Follow's goroutine.
	OnEvent func(Event)
	// OnInput and OnApproval get the open requests one at a time, on another goroutine. Their context
	// ends if the request is settled elsewhere. An error of theirs ends Follow, and leaves the request open.
	OnInput    func(context.Context, Request) (reply string, err error)
	OnApproval func(context.Context, Request) (Decision, error)
	// CancelWithContext cancels the run if Follow's context ends first. Otherwise the run goes on.
	CancelWithContext bool
}

// Follow reports the run's events from the first, answers its requests, and returns its Result. Any process may follow a run, at any time.
func (r *Run) Follow(ctx context.Context, options FollowOptions) (string, error) {
	var answer string
	err := r.reportAndAnswer(ctx, options)
	if err == nil {
		answer, err = r.Result(ctx)
	}
	if err != nil && ctx.Err() != nil && options.CancelWithContext {
		const timeout = 10 * time.Second
		detached, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
		defer cancel()
		// A refusal says that it has ended already.
		if failure := r.Cancel(detached); !errors.Is(failure, ErrRefused) {
			err = errors.Join(err, failure)
		}
	}
	return answer, err
}

func (r *Run) reportAndAnswer(ctx context.Context, options FollowOptions) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var oneAtATime sync.Mutex
	withdraw := map[string]context.CancelFunc{}
	for e, err := range r.Events(ctx) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			return err
		}
		if options.OnEvent != nil {
			options.OnEvent(e)
		}
		switch {
		case e.Type == event.InputRequired && options.OnInput != nil, e.Type == event.ApprovalRequired && options.OnApproval != nil:
			asking, cancel := context.WithCancel(ctx)
			withdraw[e.Request] = cancel
			go func() {
				oneAtATime.Lock()
				defer oneAtATime.Unlock()
				if err := r.settle(asking, e.Request, options); err != nil && asking.Err() == nil {
					stop(err)
				}
			}()
		case e.Type == event.RequestSettled && withdraw[e.Request] != nil:
			withdraw[e.Request]()
			delete(withdraw, e.Request)
		}
	}
	return nil
}

// settle puts a request to its callback, unless it is one of the run's past.
func (r *Run) settle(ctx context.Context, id string, options FollowOptions) error {
	state, err := retryOutages(ctx, func() (State, error) { return r.State(ctx) })
	at := slices.IndexFunc(state.Pending, func(request Request) bool { return request.ID == id })
	if err != nil || at < 0 {
		return err
	}
	send, err := r.askCallback(ctx, state.Pending[at], options)
	if err != nil {
		return err
	}
	// A refusal says that someone else was quicker.
	if _, err := retryOutages(ctx, send); !errors.Is(err, ErrRefused) {
		return err
	}
	return nil
}

// askCallback calls a request's callback, and returns what sends its answer.
func (r *Run) askCallback(ctx context.Context, request Request, options FollowOptions) (send func() (Request, error), err error) {
	var decision Decision
	if request.Kind == api.ApprovalRequest {
		decision, err = options.OnApproval(ctx, request)
	} else if reply, err := options.OnInput(ctx, request); !errors.Is(err, ErrDeclined) {
		return func() (Request, error) { return r.Reply(ctx, request.ID, reply) }, err
	}
	return func() (Request, error) {
		return r.Respond(ctx, request.ID, Response{Approves: decision.Approved, By: decision.By, Reason: decision.Reason})
	}, err
}

// retryOutages tries until ctx ends. Events decides how long an outage may last.
func retryOutages[T State | Request](ctx context.Context, try func() (T, error)) (value T, err error) {
	for ctx.Err() == nil {
		value, err = try()
		if !errors.Is(err, ErrUnreachable) {
			return value, err
		}
		sleep.For(ctx, time.Second)
	}
	return value, ctx.Err()
}
