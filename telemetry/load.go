package telemetry

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
)

// Load is how much there is to do in a task queue, for all its workers together.
type Load struct {
	// Runs counts those that are running, and those that wait for a person.
	Runs   map[event.Status]int64
	Queues map[api.Role]Queue
}

// Queue is what Temporal holds for the workers of one role.
type Queue struct {
	Backlog int64
	Oldest  time.Duration
	Workers int
}

// loadTime keeps a scrape within Prometheus's patience while Temporal is away.
const loadTime = 3 * time.Second

// WatchLoad has the load measured whenever metrics are read, until ctx ends. If that fails, its gauges are left out.
func (t *Telemetry) WatchLoad(ctx context.Context, measure func(context.Context) (Load, error)) {
	if t == nil {
		return
	}
	meter := t.metrics.Meter(scope)
	runs, runsErr := meter.Int64ObservableGauge("dml.runs.open", metric.WithDescription("Open runs of the task queue; one that is waiting has an open request"))
	backlog, backlogErr := meter.Int64ObservableGauge("dml.queue.backlog", metric.WithDescription("Tasks that no worker has taken yet"))
	age, ageErr := meter.Float64ObservableGauge("dml.queue.backlog_age", metric.WithUnit("s"), metric.WithDescription("The age of the oldest of them"))
	workers, workersErr := meter.Int64ObservableGauge("dml.queue.workers", metric.WithDescription("Workers that have lately asked for tasks"))
	watch, err := meter.RegisterCallback(func(ctx context.Context, o metric.Observer) error {
		ctx, cancel := context.WithTimeout(ctx, loadTime)
		defer cancel()
		load, err := measure(ctx)
		if err != nil {
			// Returning it would cost the reader all other metrics too.
			otel.Handle(err)
		}
		for status, count := range load.Runs {
			o.ObserveInt64(runs, count, metric.WithAttributes(statusLabel.String(string(status))))
		}
		for role, queue := range load.Queues {
			label := metric.WithAttributes(roleLabel.String(string(role)))
			o.ObserveInt64(backlog, queue.Backlog, label)
			o.ObserveFloat64(age, queue.Oldest.Seconds(), label)
			o.ObserveInt64(workers, int64(queue.Workers), label)
		}
		return nil
	}, runs, backlog, age, workers)
	if err := errors.Join(runsErr, backlogErr, ageErr, workersErr, err); err != nil {
		otel.Handle(err)
		return
	}
	context.AfterFunc(ctx, func() { _ = watch.Unregister() }) // It fails for no callback that was registered.
}
