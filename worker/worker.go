// Package worker runs skills: it takes a task queue's workflows and activities from Temporal.
package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/internal/limits"
	"github.com/durableclause/durableclause/internal/live"
	"github.com/durableclause/durableclause/internal/machines"
	"github.com/durableclause/durableclause/tool"
	"github.com/durableclause/durableclause/workflows"
)

const (
	// DefaultMemory is what the machines of a worker's runs may hold.
	DefaultMemory = 4 << 30
	// LeastMemory is enough for one run at its limit.
	LeastMemory = 2 << 30
	// DefaultCachedRuns is how many runs a worker keeps in memory. The others are replayed when they have work.
	DefaultCachedRuns = 500

	concurrentTasks = 32
	// concurrentActivities leaves room beside a batch with 1,000 calls in flight.
	concurrentActivities = 2000
)

// Limit is what all workers of a task queue together may ask of one model.
type Limit = limits.Limit

// Options are what a worker needs beyond its client's.
type Options struct {
	// Provider holds the keys and addresses of models, which no run ever carries.
	Provider provider.Access
	// Tools are the settings of the built-in tools, and the rules on all.
	Tools activities.ToolSettings
	// GoTools are functions for exec/2. Give all workers of a task queue the same.
	GoTools []tool.Tool
	// Limits are by the model's name. Give all workers of a task queue the same.
	Limits map[string]Limit
	// WorkDir holds the working copies of runs' files.
	WorkDir string
	// Memory is about the most bytes that the machines of all runs may hold, DefaultMemory if zero.
	Memory int64
	// CachedRuns is DefaultCachedRuns if nil. The first worker of a process sets it for all. With New, nil leaves Temporal's setting alone.
	CachedRuns *uint16
	// Retention is how long after its end a run is deleted. Zero keeps runs.
	Retention time.Duration
	// NotifyAnywhere lets webhooks reach private addresses beyond Tools.AllowPrivate, for a worker whose submitters are its operators.
	NotifyAnywhere bool
	// Log is slog.Default() if nil.
	Log *slog.Logger
}

// Worker runs skills, or only tools.
type Worker struct {
	client  *durableclause.Client
	options Options
	world   *activities.Activities
	// polling are the Temporal workers that it has started itself.
	polling   []worker.Worker
	bus       *live.Bus
	publisher *live.Publisher
	// stopChores ends its work in the background.
	stopChores context.CancelFunc
	closeOnce  sync.Once
}

var temporalOptions = worker.Options{
	// A machine may compute for a second or so inside a workflow task, and far longer on a busy host.
	DeadlockDetectionTimeout: time.Minute,
	// The SDK would measure a local activity's result before moving it to the blob store, and fail the task for ever.
	DisablePayloadErrorLimit: true,
	// After a crash, a run waits this long for the dead worker that had it in memory.
	StickyScheduleToStartTimeout: 2 * time.Second,
	MaxHeartbeatThrottleInterval: 2 * activities.HeartbeatEvery,
	// Calls that are nearly done get to finish, so that they are not paid for twice.
	WorkerStopTimeout:                      3 * time.Second,
	MaxConcurrentWorkflowTaskExecutionSize: concurrentTasks,
	MaxConcurrentActivityExecutionSize:     concurrentActivities,
	MaxConcurrentWorkflowTaskPollers:       8,
	MaxConcurrentActivityTaskPollers:       4,
}

// Start starts a worker on the client's task queue. Stop it before closing the client.
func Start(ctx context.Context, client *durableclause.Client, options Options) (*Worker, error) {
	options.CachedRuns = cmp.Or(options.CachedRuns, new(uint16(DefaultCachedRuns)))
	w, err := New(ctx, client, options)
	if err != nil {
		return nil, err
	}
	polling := worker.New(client.Temporal(), client.Options().TaskQueue, temporalOptions)
	w.register(polling)
	if err := w.poll(polling); err != nil {
		return nil, err
	}
	w.startChores()
	return w, nil
}

// New returns a worker that takes no work by itself. Its Plugin adds it to a Temporal worker of your own.
func New(ctx context.Context, client *durableclause.Client, options Options) (*Worker, error) {
	connection := client.Options()
	if err := options.check(connection); err != nil {
		return nil, err
	}
	w, err := assemble(ctx, client, options)
	if err != nil {
		return nil, err
	}
	if err := addSearchAttributes(ctx, client, w.options.Log); err != nil {
		w.Stop()
		return nil, err
	}
	cached := DefaultCachedRuns
	if options.CachedRuns != nil {
		cached = int(*options.CachedRuns)
		worker.SetStickyWorkflowCacheSize(cached)
	}
	// The machine of a long run outlives its place in the cache, since it is costly to build again.
	w.world.Machines = machines.NewPool(cmp.Or(options.Memory, DefaultMemory), cached+DefaultCachedRuns)
	w.world.Lines = limits.New(limits.Options{
		Client: client.Temporal(), Namespace: connection.Temporal.Namespace, TaskQueue: connection.TaskQueue, Limits: options.Limits, Log: w.options.Log,
	})
	w.world.Provider, w.world.WorkDir, w.world.Returns = &provider.Client{Access: options.Provider}, options.WorkDir, recordsOf(client)
	return w, nil
}

func (o Options) check(connection durableclause.Options) error {
	switch {
	case o.WorkDir == "":
		return errors.New("worker: Options.WorkDir is empty")
	case o.Memory != 0 && o.Memory < LeastMemory:
		return fmt.Errorf("a worker needs at least %d MiB of memory, enough for one run at its limit", LeastMemory>>20)
	case len(o.GoTools) > 0 && connection.TaskQueue == connection.StackQueue:
		return fmt.Errorf("the local stack's own worker also takes task queue %s, and lacks these Go tools; "+
			"give the client a TaskQueue of its own, or use ServeTools", connection.TaskQueue)
	}
	return limits.ByModel(o.Limits).Check()
}

// assemble returns a worker with what tools need.
func assemble(ctx context.Context, client *durableclause.Client, options Options) (*Worker, error) {
	names, err := namesOf(options.GoTools)
	if err = errors.Join(err, options.Tools.Check(names...)); err != nil {
		return nil, err
	}
	options.Log = cmp.Or(options.Log, slog.Default())
	w := &Worker{client: client, options: options, stopChores: func() {}}
	w.world = &activities.Activities{Vault: client.Blobs(), Tools: activities.NewToolbox(options.Tools, slices.Clone(options.GoTools)...)}
	return w, w.connectEvents(ctx)
}

// registry is what a Temporal worker and its plugins have in common.
type registry interface {
	RegisterWorkflowWithOptions(function any, options workflow.RegisterOptions)
	RegisterActivityWithOptions(function any, options activity.RegisterOptions)
}

func (w *Worker) register(r registry) {
	runs := &workflows.Workflows{NewLease: func() workflows.Lease { return w.world.Machines.Lease("") }}
	r.RegisterWorkflowWithOptions(runs.Run, workflow.RegisterOptions{Name: workflows.RunName})
	r.RegisterWorkflowWithOptions(workflows.ListTools, workflow.RegisterOptions{Name: workflows.ListToolsName})
	r.RegisterWorkflowWithOptions(workflows.Gate, workflow.RegisterOptions{Name: limits.GateName})
	r.RegisterActivityWithOptions(w.world, activity.RegisterOptions{})
	registerJobs(r, w.client, w.options)
}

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

// Stop stops taking work. Temporal gives what was in flight to the next worker.
// A worker that is a Plugin stops with the one that it was added to.
func (w *Worker) Stop() {
	w.closeOnce.Do(func() {
		var stopping sync.WaitGroup
		for _, polling := range w.polling {
			stopping.Go(polling.Stop)
		}
		stopping.Wait()
		if w.world.Lines != nil {
			w.world.Lines.Close()
		}
		w.stopChores()
		w.world.Tools.Close()
		if w.bus != nil {
			w.publisher.Close()
			w.bus.Close()
		}
	})
}
