package heartbeat

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/temporal"
)

// These tests run on synctest's clock.
const timeout = 30 * time.Second

// scriptedServer answers as it is told, and notes the longest time between two heartbeats.
type scriptedServer struct {
	hasEnded, isCancelled atomic.Bool

	mutex   sync.Mutex
	answer  error
	count   int
	last    time.Time
	longest time.Duration
}

func (s *scriptedServer) Heartbeat(context.Context) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.count++
	s.longest = max(s.longest, time.Since(s.last))
	s.last = time.Now()
	return s.answer
}

func (s *scriptedServer) Cancel()                       { s.isCancelled.Store(true) }
func (s *scriptedServer) HasEnded(context.Context) bool { return s.hasEnded.Load() }

func (s *scriptedServer) answerFor(length time.Duration, answer error) {
	s.mutex.Lock()
	s.answer = answer
	s.mutex.Unlock()
	time.Sleep(length)
	synctest.Wait()
}

func watch(t *testing.T, pacer *Pacer, started time.Time) (context.Context, *Attempt, *scriptedServer) {
	server := &scriptedServer{last: started}
	ctx, attempt := pacer.Watch(t.Context(), server, started, timeout)
	return ctx, attempt, server
}

func TestACallGoesOnUntilItsWorkflowEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, attempt, server := watch(t, &Pacer{}, time.Now())
		for _, answer := range []error{nil, serviceerror.NewDeadlineExceeded("slow"), nil, serviceerror.NewUnavailable("away"), serviceerror.NewNotFound("timed out")} {
			server.answerFor(time.Minute, answer)
			if ctx.Err() != nil || attempt.IsOverdue() != (answer != nil) {
				t.Fatalf("after %v the context has %v, and overdue is %t", answer, ctx.Err(), attempt.IsOverdue())
			}
		}
		if err := attempt.Confirm(ctx); !errors.Is(err, ErrLost) {
			t.Errorf("a lost attempt is confirmed with %v", err)
		}
		server.hasEnded.Store(true)
		server.answerFor(usualInterval, nil)
		if cause := context.Cause(ctx); !errors.Is(cause, ErrWorkflowEnded) {
			t.Errorf("the cause is %v", cause)
		}
	})
}

func TestACancellationEndsTheCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, _, server := watch(t, &Pacer{}, time.Now())
		server.answerFor(usualInterval, temporal.NewCanceledError())
		if ctx.Err() == nil || !server.isCancelled.Load() {
			t.Error("the call goes on, or the SDK was not told")
		}
	})
}

func TestOnlyAnOldAttemptAsksBeforeItsCall(t *testing.T) {
	for age, want := range map[time.Duration]error{time.Second: nil, timeout: ErrLost} {
		synctest.Test(t, func(t *testing.T) {
			ctx, attempt, server := watch(t, &Pacer{}, time.Now().Add(-age))
			server.answerFor(0, serviceerror.NewNotFound("timed out"))
			if err := attempt.Confirm(ctx); !errors.Is(err, want) {
				t.Errorf("at an age of %s: got %v, want %v", age, err, want)
			}
		})
	}
}

func TestManyCallsShareFewHeartbeatsAndNoneIsLate(t *testing.T) {
	const length = 2 * time.Minute
	for calls, mostPerSecond := range map[int]int{4: 2, 50: 5, 1000: 70} {
		synctest.Test(t, func(t *testing.T) {
			pacer := &Pacer{}
			servers := make([]*scriptedServer, calls)
			for i := range servers {
				_, _, servers[i] = watch(t, pacer, time.Now())
			}
			time.Sleep(length)
			synctest.Wait()
			count := 0
			for _, server := range servers {
				count += server.count
				if server.longest > timeout/2 || time.Since(server.last) > timeout/2 {
					t.Fatalf("of %d calls, one was silent for %s", calls, server.longest)
				}
			}
			if count > mostPerSecond*int(length.Seconds()) {
				t.Errorf("%d calls sent %d heartbeats in %s", calls, count, length)
			}
		})
	}
}
