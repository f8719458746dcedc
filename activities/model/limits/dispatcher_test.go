package limits

import (
	"context"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// fakeWorker stands in for a Temporal worker on a queue that is never empty. These tests run on synctest's clock.
type fakeWorker struct {
	*dispatcher
	began time.Time

	record sync.Mutex
	starts []time.Duration
}

func serveFullQueue(t *testing.T, limit Limit, callTakes time.Duration) *fakeWorker {
	c := &fakeWorker{dispatcher: &dispatcher{queue: newQueue("m", "queue", limit), busyUntil: time.Now()}, began: time.Now()}
	var calls sync.WaitGroup
	t.Cleanup(calls.Wait)
	for range pollers {
		calls.Go(func() {
			for t.Context().Err() == nil {
				if _, err := c.ReserveSlot(t.Context(), nil); err == nil {
					time.Sleep(20 * time.Millisecond)
					calls.Go(func() { c.call(t.Context(), callTakes) })
				}
			}
		})
	}
	return c
}

func (c *fakeWorker) call(ctx context.Context, takes time.Duration) {
	defer c.ReleaseSlot(nil)
	if redirect, err := c.admit(ctx); redirect == nil && err == nil {
		defer c.leave()
		c.record.Lock()
		c.starts = append(c.starts, time.Since(c.began))
		c.record.Unlock()
		time.Sleep(takes)
	}
}

// startsIn lets some time pass, and returns how many calls started in it.
func (c *fakeWorker) startsIn(span time.Duration) (count int) {
	from := time.Since(c.began)
	time.Sleep(span)
	c.record.Lock()
	defer c.record.Unlock()
	for _, start := range c.starts {
		if start >= from && start < from+span {
			count++
		}
	}
	return count
}

func between(t *testing.T, what string, got, least, most int) {
	t.Helper()
	if got < least || got > most {
		t.Errorf("%s: got %d, want %d to %d", what, got, least, most)
	}
}

func TestALimitIsUsedInFullAndNeverPassed(t *testing.T) {
	for limit, want := range map[Limit]int{
		{RequestsPerMinute: 1}:                     1,
		{RequestsPerMinute: 300}:                   300,
		{RequestsPerMinute: 6000}:                  6000,
		{CallsAtOnce: 3}:                           18,
		{RequestsPerMinute: 12, CallsAtOnce: 8}:    12,
		{RequestsPerMinute: 6000, CallsAtOnce: 20}: 120,
	} {
		synctest.Test(t, func(t *testing.T) {
			c := serveFullQueue(t, limit, 10*time.Second)
			for range 3 {
				between(t, "calls in a minute at "+limit.String(), c.startsIn(time.Minute), want-want/50, want)
			}
		})
	}
}

func TestAPauseIsKeptAndEndsGently(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := serveFullQueue(t, Limit{RequestsPerMinute: 1200}, time.Second)
		time.Sleep(time.Second)
		// Calls that were under way together are refused together, which counts once.
		for range 50 {
			time.Sleep(time.Millisecond)
			c.refuse(30*time.Second, true)
		}
		between(t, "calls in the pause", c.startsIn(30*time.Second), 0, 0)
		between(t, "calls in the second after it", c.startsIn(time.Second), 1, 3)
		between(t, "calls in the next four seconds", c.startsIn(4*time.Second), 30, 50)
		time.Sleep(10 * time.Second)
		between(t, "calls in a second, once recovered", c.startsIn(time.Second), 20, 20)
	})
}

func TestEachRefusalHalvesThePace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := serveFullQueue(t, Limit{CallsAtOnce: 100}, time.Second)
		for range 10 {
			c.refuse(0, true)
			time.Sleep(shortestPause + time.Millisecond)
		}
		between(t, "calls in ten seconds", c.startsIn(10*time.Second), 1, 2)
		time.Sleep(recovery - 10*time.Second)
		between(t, "calls in a second, once recovered", c.startsIn(time.Second), 90, 100)
	})
}

func TestAQueueIsIdleOnlyWhenNoCallCanBeExpected(t *testing.T) {
	for what, keepBusy := range map[string]func(*dispatcher){
		"a pause":         func(d *dispatcher) { d.refuse(time.Hour, true) },
		"a planned retry": func(d *dispatcher) { d.expect(time.Hour) },
		"a long call": func(d *dispatcher) {
			_, _ = d.admit(context.Background())
			time.AfterFunc(time.Hour, d.leave)
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			d := &dispatcher{queue: newQueue("m", "queue", Limit{})}
			keepBusy(d)
			for _, want := range []bool{false, true} {
				time.Sleep(30*time.Minute + idleFor/3)
				if want {
					time.Sleep(idleFor)
				}
				if _, idle := d.report(); idle != want {
					t.Errorf("with %s, idle is %t", what, idle)
				}
			}
		})
	}
}

func TestAGateHearsOfFewRefusalsInAYear(t *testing.T) {
	var p pace
	began := time.Now()
	// The worst provider refuses the first call that goes around the queue.
	for now := began; now.Sub(began) < 365*24*time.Hour; now = p.Recovered.Add(time.Second) {
		p.pause(now, now.Add(shortestPause), Limit{})
	}
	between(t, "slowdowns", p.Slowdowns, 1, 600)
}

func TestAnyModelHasAName(t *testing.T) {
	long := strings.Repeat("é", 600)
	if got := Name("dml", "meta/llama 3:8b"); got != "dml/limits/meta%2Fllama%203:8b" {
		t.Errorf("got %s", got)
	}
	if first, second := Name("dml", long+"1"), Name("dml", long+"2"); first == second || len(first) > 300 {
		t.Errorf("got %s and %s", first, second)
	}
}
