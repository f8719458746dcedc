package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/sdk/worker"

	"github.com/durableclause/durableclause/api"
)

// Plugin adds a worker from New to one Temporal worker, among whose Options.Plugins it goes. That one must be made from
// the client's Temporal() and on its task queue. The plugin changes the options that runs depend on, and makes Start fail if it cannot.
func (w *Worker) Plugin() worker.Plugin { return &plugin{ours: w} }

type plugin struct {
	worker.PluginBase
	ours *Worker
	// configErr waits for the start, since Temporal makes a panic of an error in configuring.
	configErr error
	isAdded   bool
}

func (*plugin) Name() string { return "durableclause" }

func (p *plugin) ConfigureWorker(_ context.Context, host worker.PluginConfigureWorkerOptions) error {
	theirs := host.WorkerOptions
	queue := p.ours.client.Options().TaskQueue
	switch {
	case p.ours.polling != nil:
		p.configErr = errors.New("the plugin must be that of a worker from New, and this one polls by itself")
	case !p.ours.has(api.WorkflowsRole):
		p.configErr = errors.New("the plugin's worker must have the role workflows")
	case host.TaskQueue != queue:
		p.configErr = fmt.Errorf("the Temporal worker takes task queue %s, and the client's TaskQueue is %s; they must be the same", host.TaskQueue, queue)
	case theirs.WorkflowPanicPolicy == worker.FailWorkflow:
		p.configErr = errors.New("the Temporal worker's WorkflowPanicPolicy must be BlockWorkflow, since a run that is short of memory fails its task to be replayed")
	case theirs.DisableWorkflowWorker || theirs.LocalActivityWorkerOnly:
		p.configErr = errors.New("the Temporal worker must take both workflows and activities")
	}
	ours := p.ours.temporalOptions()
	theirs.DisablePayloadErrorLimit = ours.DisablePayloadErrorLimit
	theirs.DeadlockDetectionTimeout = max(theirs.DeadlockDetectionTimeout, ours.DeadlockDetectionTimeout)
	theirs.Interceptors = slices.Concat(theirs.Interceptors, ours.Interceptors)
	return nil
}

func (p *plugin) StartWorker(ctx context.Context, host worker.PluginStartWorkerOptions, next func(context.Context, worker.PluginStartWorkerOptions) error) error {
	err := p.configErr
	if err == nil {
		err = p.register(host.WorkerRegistry)
	}
	if err == nil {
		p.isAdded = true
		err = p.ours.pollRoles()
	}
	if err != nil {
		return fmt.Errorf("adding skills to a Temporal worker: %w", err)
	}
	p.ours.startMaintenance()
	return next(ctx, host)
}

// register makes an error of Temporal's panic at a name that is taken.
func (p *plugin) register(r registry) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v; register yours under another name", cause)
		}
	}()
	p.ours.register(r)
	return nil
}

func (p *plugin) StopWorker(ctx context.Context, host worker.PluginStopWorkerOptions, next func(context.Context, worker.PluginStopWorkerOptions)) {
	next(ctx, host)
	if p.isAdded || p.ours.polling == nil {
		p.ours.Stop()
	}
}
