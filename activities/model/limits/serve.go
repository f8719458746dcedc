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

// Serve is the body of a gate's activity. It runs the calls in a model's line until that has been idle for a while.
// The options are for the Temporal worker that does so, and register gives it the activity that calls the model.
func (ls *Lines) Serve(ctx context.Context, model string, options worker.Options, register func(worker.ActivityRegistry)) error {
	d := &desk{line: ls.use(model), busyUntil: time.Now()}
	if _, err := ls.look(d.line); err != nil {
		return err
	}
	if activity.GetInfo(ctx).Attempt > 1 {
		// The worker before may have started a call just now.
		d.nextStart = time.Now().Add(d.limit.gap())
	}
	server, err := ls.startServer(context.WithValue(ls.life, deskKey{}, d), d, options, register)
	if err != nil {
		return err
	}
	// A pacer of its own keeps the line's status fresh, however many calls there are.
	beating, attempt := heartbeat.Start(ctx, &heartbeat.Pacer{}, func() status {
		status, _ := d.report()
		return status
	})
	defer attempt.Stop(nil)
	err = ls.attend(beating, attempt, d)

	// Calls that are being paid for go on, whatever has become of the line.
	stopped := make(chan struct{})
	ls.serving.Go(func() {
		defer close(stopped)
		server.Stop()
	})
	// The next worker could not count a stopping one's calls, so that keeps the line until they have ended or been handed back.
	if d.limit.CallsAtOnce > 0 && errors.Is(err, errStopping) {
		select {
		case <-stopped:
		case <-beating.Done():
		}
	}
	return err
}

func (ls *Lines) startServer(calls context.Context, d *desk, options worker.Options, register func(worker.ActivityRegistry)) (worker.Worker, error) {
	// Only activities are polled for, but the SDK wants a supplier for each kind of task.
	unused, err := worker.NewFixedSizeSlotSupplier(pollers)
	if err != nil {
		return nil, err
	}
	options.Tuner, err = worker.NewCompositeTuner(worker.CompositeTunerOptions{
		ActivitySlotSupplier: d,
		WorkflowSlotSupplier: unused, LocalActivitySlotSupplier: unused, NexusSlotSupplier: unused, SessionActivitySlotSupplier: unused,
	})
	if err != nil {
		return nil, err
	}
	options.DisableWorkflowWorker = true
	options.MaxConcurrentActivityTaskPollers = pollers
	// A call ends by itself, or when its worker hands it back.
	options.BackgroundActivityContext = calls
	options.WorkerStopTimeout = 24 * time.Hour
	server := worker.New(ls.options.Client, d.name, options)
	register(server)
	return server, server.Start()
}

// attend waits until the line is idle, or is no longer this worker's to serve.
func (ls *Lines) attend(ctx context.Context, attempt *heartbeat.Attempt, d *desk) error {
	for {
		ls.use(d.model)
		if _, idle := d.report(); idle {
			return nil
		}
		select {
		case <-time.After(lookEvery):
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
