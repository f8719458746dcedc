package limits

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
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
	calls, cutCalls := context.WithCancel(context.WithValue(ls.life, deskKey{}, d))
	server, err := ls.startServer(calls, d, options, register)
	if err != nil {
		cutCalls()
		return err
	}
	err = ls.attend(ctx, d)

	stopped := make(chan struct{})
	ls.serving.Go(func() {
		defer close(stopped)
		defer cutCalls()
		server.Stop()
	})
	if d.limit.CallsAtOnce == 0 {
		// The next worker counts no places, so calls that are being paid for can go on.
		return err
	}
	// A stopping worker keeps the line until its calls have ended, or it has handed them back.
	for errors.Is(err, errStopping) && ctx.Err() == nil {
		select {
		case <-stopped:
			return err
		case <-time.After(lookEvery):
			status, _ := d.report()
			activity.RecordHeartbeat(ctx, status)
		}
	}
	cutCalls()
	<-stopped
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
	options.DisableWorkflowWorker, options.MaxConcurrentActivityTaskPollers = true, pollers
	// Serve decides when calls are cut off, through their context.
	options.BackgroundActivityContext, options.WorkerStopTimeout = calls, 24*time.Hour
	server := worker.New(ls.options.Client, d.name, options)
	register(server)
	return server, server.Start()
}

// attend heartbeats until the line is idle, or is no longer this worker's to serve.
func (ls *Lines) attend(ctx context.Context, d *desk) error {
	for {
		ls.use(d.model)
		status, idle := d.report()
		if idle {
			return nil
		}
		activity.RecordHeartbeat(ctx, status)
		select {
		case <-time.After(lookEvery):
		case <-activity.GetWorkerStopChannel(ctx):
			return errStopping
		case <-ctx.Done():
			// If the gate was ended from outside, the calls that still wait need another.
			d.change(d.need)
			return ctx.Err()
		}
	}
}
