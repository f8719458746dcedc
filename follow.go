package durableclause

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
)

// RunError is the error for a run that failed or was cancelled.
type RunError struct {
	ID    string
	State State
}

func (e *RunError) Error() string {
	if spent := e.Unwrap(); spent != nil {
		return fmt.Sprintf("run %s: %v", e.ID, spent)
	}
	return fmt.Sprintf("run %s: %s", e.ID, e.State.Error)
}

// Unwrap returns a *BudgetError if a budget stopped the run.
func (e *RunError) Unwrap() error {
	if e.State.SpentBudget == nil {
		return nil
	}
	return e.State.SpentBudget
}

func answerOf(id string, final State) (string, error) {
	switch {
	case final.Status != event.Completed:
		return "", &RunError{id, final}
	case final.Answer == nil:
		return "", nil
	}
	return *final.Answer, nil
}

// Result waits for the run to end, brings its files back, and returns its answer, which is empty if it gave none.
// For a run that failed or was cancelled, the error is a *RunError, and its folder is unchanged.
// If a completed run has changes that were left out of its folder, the answer comes with a *LeftOutError.
func (r *Run) Result(ctx context.Context) (string, error) {
	if _, err := r.IsOpen(ctx); err != nil {
		return "", err
	}
	final, err := r.Wait(ctx)
	if err != nil {
		return "", err
	}
	answer, err := answerOf(r.ID, final)
	if err != nil {
		return "", err
	}
	return answer, r.returnAllFiles(ctx, final)
}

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
	err := r.attend(ctx, options)
	if err == nil {
		answer, err = r.Result(ctx)
	}
	if err != nil && ctx.Err() != nil && options.CancelWithContext {
		const patience = 10 * time.Second
		lasting, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		// A refusal says that it has ended already.
		if failure := r.Cancel(lasting); !errors.Is(failure, ErrRefused) {
			err = errors.Join(err, failure)
		}
	}
	return answer, err
}

func (r *Run) attend(ctx context.Context, options FollowOptions) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var turn sync.Mutex
	withdraw := map[string]context.CancelFunc{}
	for e, err := range r.Events(ctx) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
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
				turn.Lock()
				defer turn.Unlock()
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
	state, err := despiteOutages(ctx, func() (State, error) { return r.State(ctx) })
	at := slices.IndexFunc(state.Pending, func(request Request) bool { return request.ID == id })
	if err != nil || at < 0 {
		return err
	}
	send, err := r.consult(ctx, state.Pending[at], options)
	if err != nil {
		return err
	}
	// A refusal says that someone else was quicker.
	if _, err := despiteOutages(ctx, send); !errors.Is(err, ErrRefused) {
		return err
	}
	return nil
}

// consult calls a request's callback, and returns what sends its answer.
func (r *Run) consult(ctx context.Context, request Request, options FollowOptions) (send func() (Request, error), err error) {
	var decision Decision
	if request.Kind == api.ApprovalRequest {
		decision, err = options.OnApproval(ctx, request)
	} else if reply, err := options.OnInput(ctx, request); !errors.Is(err, ErrDeclined) {
		return func() (Request, error) { return r.Reply(ctx, request.ID, reply) }, err
	}
	return func() (Request, error) {
		return r.decide(ctx, request.ID, decision.Approved, decision.By, decision.Reason)
	}, err
}

// despiteOutages tries until ctx ends. Events decides how long an outage may last.
func despiteOutages[T State | Request](ctx context.Context, try func() (T, error)) (value T, err error) {
	for ctx.Err() == nil {
		value, err = try()
		if !errors.Is(err, ErrUnreachable) {
			return value, err
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
	return value, ctx.Err()
}
