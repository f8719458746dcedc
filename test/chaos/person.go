package main

import (
	"context"
	"errors"
	"regexp"
	"sync"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/sleep"
	"github.com/durableclause/durableclause/test/chaos/verdict"
)

const (
	// lateWatcherJoinsAt is the event after which a second watcher joins, and has to catch up.
	lateWatcherJoinsAt = 5
	thinkingTime       = 200 * time.Millisecond
)

// followRun watches a run to its end, twice over, and answers its requests.
func (s *suite) followRun(ctx context.Context, id string, sk skill) verdict.Run {
	run := s.client.Run(id)
	seen := verdict.Run{ID: id, Want: sk.outcome(id)}
	var (
		late   verdict.Watcher
		others sync.WaitGroup
	)
	answering, stopAnswering := context.WithCancel(ctx)
	defer stopAnswering()
	joinLate := sync.OnceFunc(func() { others.Go(func() { late = watch(ctx, run, "late", func(event.Event) {}) }) })
	asked := map[string]bool{}
	first := watch(ctx, run, "first", func(e event.Event) {
		if e.Seq >= lateWatcherJoinsAt {
			joinLate()
		}
		if (e.Type == event.ApprovalRequired || e.Type == event.InputRequired) && !asked[e.Request] {
			asked[e.Request] = true
			others.Go(func() { s.answer(answering, run, e) })
		}
	})
	stopAnswering()
	joinLate()
	others.Wait()
	seen.Watchers = []verdict.Watcher{first, late}

	var final durableclause.State
	err := retry(ctx, func() (err error) {
		final, err = run.Wait(ctx)
		return err
	})
	switch {
	case err != nil:
		seen.Lost = err.Error()
	case final.Status != event.Completed || final.Answer == nil:
		seen.Error = string(final.Status) + " with no answer: " + final.Error
	default:
		seen.Answer = *final.Answer
	}
	return seen
}

// watch keeps what one call of Events gives, once that has attached. If it gives up later, that counts against it,
// and further calls serve only to bring the run to its end.
func watch(ctx context.Context, run *durableclause.Run, name string, onEvent func(event.Event)) verdict.Watcher {
	watcher := verdict.Watcher{Name: name}
	_ = retry(ctx, func() error { // A run that never ends counts as lost.
		for e, err := range run.Events(ctx) {
			if err != nil {
				if len(watcher.Events) > 0 && watcher.Error == "" {
					watcher.Error = err.Error()
				}
				return err
			}
			onEvent(e)
			if watcher.Error == "" {
				watcher.Events = append(watcher.Events, e)
			}
		}
		return nil
	})
	return watcher
}

var commandPattern = regexp.MustCompile(`/command/(\w+)/(\S+)`)

// answer settles a request by what its event shows, as a person at 'dcctl watch' and 'dcctl approve' would.
func (s *suite) answer(ctx context.Context, run *durableclause.Run, asked event.Event) {
	sleep.For(ctx, thinkingTime)
	send := func() (durableclause.Request, error) { return run.Deny(ctx, asked.Request, "suite", "") }
	switch command := commandPattern.FindStringSubmatch(asked.ToolSummary); {
	case asked.Type == event.InputRequired:
		send = func() (durableclause.Request, error) { return run.Reply(ctx, asked.Request, asked.Prompt+" Yes.") }
	case command != nil && verdict.CallKind(command[1]) == verdict.Approved:
		s.note(func(e *verdict.Evidence) {
			e.Approvals = append(e.Approvals, verdict.Approval{Step: command[2], Request: asked.Request, At: time.Now()})
		})
		send = func() (durableclause.Request, error) { return run.Approve(ctx, asked.Request, "suite", "") }
	}
	// An answer that was acknowledged is not sent again, so one that is lost after that leaves the run lost.
	_ = retry(ctx, func() error {
		_, err := send()
		if errors.Is(err, durableclause.ErrRefused) && !isSettled(ctx, run, asked.Request) {
			return errors.New("the request is not open yet")
		}
		return err
	})
}

func isSettled(ctx context.Context, run *durableclause.Run, request string) bool {
	state, _ := run.State(ctx) // Without it, the answer is tried again.
	for _, settled := range state.Settled {
		if settled.ID == request {
			return true
		}
	}
	return false
}
