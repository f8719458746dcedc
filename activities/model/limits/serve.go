package limits

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"github.com/durableclause/durableclause/internal/heartbeat"
)

const pollers = 16

var errStopping = errors.New("the worker is stopping, and leaves the line to another")

// Serve is the body of a gate's activity. It runs the calls in a model's queue until that has been idle for a while.
// The options are for the Temporal worker that does so, and register gives it the activity that calls the model.
func (qs *Queues) Serve(ctx context.Context, model string, options worker.Options, register func(worker.ActivityRegistry)) error {
	d := &dispatcher{queue: qs.use(model), busyUntil: time.Now()}
	if _, err := qs.readGate(d.queue); err != nil {
		return err
	}
	if activity.GetInfo(ctx).Attempt > 1 {
		// The worker before may have started a call just now.
		d.nextStart = time.Now().Add(d.limit.gap())
	}
	server, err := qs.startServer(context.WithValue(qs.life, dispatcherKey{}, d), d, options, register)
	if err != nil {
		return err
	}
	// A pacer of its own keeps the queue's status fresh, however many calls there are.
	beating, attempt := heartbeat.Start(ctx, &heartbeat.Pacer{}, func() status {
		status, _ := d.report()
		return status
	})
	defer attempt.Stop(nil)
	err = qs.awaitIdle(beating, attempt, d)

	// Calls that are being paid for go on, whatever has become of the queue.
	stopped := make(chan struct{})
	qs.serving.Go(func() {
		defer close(stopped)
		server.Stop()
	})
	// The next worker could not count a stopping one's calls, so that keeps the queue until they have ended or been handed back.
	if d.limit.CallsAtOnce > 0 && errors.Is(err, errStopping) {
		select {
		case <-stopped:
		case <-beating.Done():
		}
	}
	return err
}

func (qs *Queues) startServer(calls context.Context, d *dispatcher, options worker.Options, register func(worker.ActivityRegistry)) (worker.Worker, error) {
	// Only activities are polled for, but the SDK wants a supplier for each kind of task.
	unused, err := worker.NewFixedSizeSlotSupplier(pollers)
	if err != nil {
		return nil, err
	}
	options.Tuner, err = worker.NewCompositeTuner(worker.CompositeTunerOptions{
		ActivitySlotSupplier:        d,
		WorkflowSlotSupplier:        unused,
		LocalActivitySlotSupplier:   unused,
		NexusSlotSupplier:           unused,
		SessionActivitySlotSupplier: unused,
	})
	if err != nil {
		return nil, err
	}
	options.DisableWorkflowWorker = true
	options.MaxConcurrentActivityTaskPollers = pollers
	// A call ends by itself, or when its worker hands it back.
	options.BackgroundActivityContext = calls
	options.WorkerStopTimeout = 24 * time.Hour
	server := worker.New(qs.options.Client, d.name, options)
	register(server)
	return server, server.Start()
}

// awaitIdle waits until the queue is idle, or is no longer this worker's to serve.
func (qs *Queues) awaitIdle(ctx context.Context, attempt *heartbeat.Attempt, d *dispatcher) error {
	for {
		qs.use(d.model)
		if _, idle := d.report(); idle {
			return nil
		}
		select {
		case <-time.After(refreshEvery):
		case <-activity.GetWorkerStopChannel(ctx):
			return errStopping
		case <-attempt.Lost():
			// If the gate was ended from outside, the calls that still wait need another.
			d.change(d.need)
			return heartbeat.ErrLost
		case <-ctx.Done():
			d.change(d.need)
			return ctx.Err()
		}
	}
}
