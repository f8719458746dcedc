// Package telemetry sends a worker's traces and metrics over OTLP, as the standard OTEL_* variables say, and offers its
// metrics to Prometheus. Give the result of Start to a worker as its Options.Telemetry. It sets none of OpenTelemetry's
// global providers, so a program's own telemetry goes on beside it.
package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel"
	promexporter "go.opentelemetry.io/otel/exporters/prometheus"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"
)

const scope = "github.com/durableclause/durableclause"

// Options are what the environment does not say.
type Options struct {
	// Prometheus keeps metrics for the handler that Metrics returns.
	Prometheus bool
	// Log, if set, gets the errors of all of this process's OpenTelemetry exporters.
	Log *slog.Logger
}

// Telemetry observes workers. Nil is one that does nothing.
type Telemetry struct {
	// traces and tracer are nil unless spans are exported.
	traces *sdktrace.TracerProvider
	tracer trace.Tracer
	// withContent says that spans may hold prompts, replies, arguments, results and messages of errors.
	withContent bool

	metrics  *sdkmetric.MeterProvider
	meters   meters
	registry *prometheus.Registry
}

// Start returns nil if neither the environment nor the options ask for anything. It contacts nothing yet.
func Start(ctx context.Context, options Options) (*Telemetry, error) {
	spans, spansErr := spanExporter(ctx)
	measures, measuresErr := metricExporter(ctx)
	if err := errors.Join(spansErr, measuresErr); err != nil || spans == nil && measures == nil && !options.Prometheus {
		return nil, err
	}
	if options.Log != nil {
		otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { options.Log.Warn("telemetry was lost; runs go on", "error", err) }))
	}
	self, err := resource.New(ctx, resource.WithAttributes(semconv.ServiceName("durable-clause"), semconv.ServiceInstanceID(instanceID())),
		resource.WithHost(), resource.WithProcessPID(), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	t := &Telemetry{withContent: capturesContent()}
	readers := []sdkmetric.Option{sdkmetric.WithResource(self), sdkmetric.WithCardinalityLimit(mostSeries)}
	if measures != nil {
		readers = append(readers, sdkmetric.WithReader(sdkmetric.NewPeriodicReader(measures)))
	}
	if options.Prometheus {
		t.registry = prometheus.NewRegistry()
		t.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
		reader, err := promexporter.New(promexporter.WithRegisterer(t.registry), promexporter.WithoutScopeInfo())
		if err != nil {
			return nil, err
		}
		readers = append(readers, sdkmetric.WithReader(reader))
	}
	t.metrics = sdkmetric.NewMeterProvider(readers...)
	t.meters, err = newMeters(t.metrics.Meter(scope))
	if err != nil {
		return nil, err
	}
	if spans != nil {
		// A batch's rows end in bursts, which the usual queue of 2,048 would drop. OTEL_BSP_MAX_QUEUE_SIZE still decides.
		var batching []sdktrace.BatchSpanProcessorOption
		if variable("OTEL_BSP_MAX_QUEUE_SIZE") == "" {
			batching = append(batching, sdktrace.WithMaxQueueSize(32_768))
		}
		t.traces = sdktrace.NewTracerProvider(sdktrace.WithResource(self), sdktrace.WithBatcher(spans, batching...), sdktrace.WithIDGenerator(chosenIDs{}))
		t.tracer = t.traces.Tracer(scope)
	}
	return t, nil
}

func capturesContent() bool {
	asked := strings.ToLower(variable("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"))
	return asked == "true" || asked == "span_only" || asked == "span_and_event"
}

// Metrics serves Prometheus, if the Options asked for that.
func (t *Telemetry) Metrics() http.Handler {
	return promhttp.HandlerFor(cmp.Or(cmp.Or(t, &Telemetry{}).registry, prometheus.NewRegistry()), promhttp.HandlerOpts{})
}

// Close sends what is waiting, until ctx ends.
func (t *Telemetry) Close(ctx context.Context) (err error) {
	if t == nil {
		return nil
	}
	if t.traces != nil {
		err = t.traces.Shutdown(ctx)
	}
	return errors.Join(err, t.metrics.Shutdown(ctx))
}
