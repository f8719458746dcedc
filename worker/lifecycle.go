package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/worker"

	"github.com/durableclause/durableclause/internal/remote"
)

const (
	// DefaultDrain lets calls that are nearly done finish, so that they are not paid for twice.
	DefaultDrain = 3 * time.Second
	// handBackTime is for the calls that were cut off to tell Temporal.
	handBackTime = 2 * time.Second

	// DefaultHeartbeatTimeout lets 1,000 calls share 70 heartbeats a second, and outlasts the usual stall of a database.
	DefaultHeartbeatTimeout = 30 * time.Second
	// LocalHeartbeatTimeout is the local stack's, whose only worker knows its own calls, and so loses nothing by a timeout.
	LocalHeartbeatTimeout = 6 * time.Second

	concurrentTasks = 32
	// DefaultCalls leaves room beside a batch with 1,000 calls in flight.
	DefaultCalls = 2000
)

// temporalOptions returns those for each Temporal worker that w starts.
func (w *Worker) temporalOptions() worker.Options {
	return worker.Options{
		// A machine may compute for a second or so inside a workflow task, and far longer on a busy host.
		DeadlockDetectionTimeout: time.Minute,
		// The SDK would measure a local activity's result before moving it to the blob store, and fail the task for ever.
		DisablePayloadErrorLimit: true,
		// After a crash, a run waits this long for the dead worker that had it in memory.
		StickyScheduleToStartTimeout:     2 * time.Second,
		WorkerStopTimeout:                w.drain() + handBackTime,
		Tuner:                            newTuner(cmp.Or(w.options.Calls, DefaultCalls), &w.lag),
		Interceptors:                     []interceptor.WorkerInterceptor{&queryInterceptor{}},
		MaxConcurrentWorkflowTaskPollers: 8,
		MaxConcurrentActivityTaskPollers: 4,
		OnFatalError:                     func(err error) { w.end(fmt.Errorf("the worker cannot go on: %w", err)) },
	}
}

func (w *Worker) drain() time.Duration { return *cmp.Or(w.options.Drain, new(DefaultDrain)) }

// poll starts a Temporal worker. If that fails, it stops all of w.
func (w *Worker) poll(polling worker.Worker) error {
	err := polling.Start()
	if err != nil {
		w.Stop()
	} else {
		w.polling = append(w.polling, polling)
	}
	return err
}

// ErrStopped is the Err of a worker that was told to stop.
var ErrStopped = errors.New("the worker is stopping")

// Done is closed once the worker takes no more work: it was told to stop, or met an error that no retry mends, such as a deleted namespace.
func (w *Worker) Done() <-chan struct{} { return w.life.Done() }

// Err says why the worker is Done, and is nil before.
func (w *Worker) Err() error { return context.Cause(w.life) }

// Ready returns an error unless the worker takes work, and Temporal and the blob store answer it. NATS does not count, since runs go on without.
func (w *Worker) Ready(ctx context.Context) error {
	if err := w.Err(); err != nil {
		return err
	}
	return remote.CheckServers(ctx, w.client.Temporal(), w.client.Options().Temporal.Namespace, w.client.Blobs())
}

// Stop stops taking work, and waits for the calls in flight. After Options.Drain it hands them back to Temporal for the next worker.
// A worker that is a Plugin stops with the one that it was added to.
func (w *Worker) Stop() {
	w.closeOnce.Do(func() {
		w.end(ErrStopped)
		handingBack := time.AfterFunc(w.drain(), w.HandBack)
		defer handingBack.Stop()
		var stopping sync.WaitGroup
		for _, polling := range w.polling {
			stopping.Go(polling.Stop)
		}
		stopping.Wait()
		if w.model.Queues != nil {
			w.model.Queues.Close()
		}
		w.tools.Toolbox.Close()
		if w.bus != nil {
			w.publisher.Close()
			w.bus.Close()
		}
	})
}

// HandBack cuts the calls in flight off, so that a Stop waits for them no longer. The next worker makes them again.
func (w *Worker) HandBack() {
	w.handBackOnce.Do(func() { close(w.handBack) })
}
