package telemetry

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"strings"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/workflows/run"
)

// A span of a run may begin on one worker and end on another, days later. So it is only made once it has ended,
// under ids that every worker derives alike from the run and the span's key.

type spanIDs struct {
	trace trace.TraceID
	span  trace.SpanID
}

func idsOf(run run.Observed, key string) spanIDs {
	ofRun := sha256.Sum256([]byte(run.FirstHistory))
	ofSpan := sha256.Sum256([]byte(run.FirstHistory + "\x00" + key))
	return spanIDs{trace.TraceID(ofRun[:16]), trace.SpanID(ofSpan[:8])}
}

type idsKey struct{}

// withIDs returns a context in which the next span gets these ids. With a parent, it keeps that one's trace.
func withIDs(ctx context.Context, ids spanIDs) context.Context {
	return context.WithValue(ctx, idsKey{}, ids)
}

// chosenIDs gives a span those of withIDs, or else random ones.
type chosenIDs struct{}

func (chosenIDs) NewIDs(ctx context.Context) (trace.TraceID, trace.SpanID) {
	ids, isChosen := ctx.Value(idsKey{}).(spanIDs)
	if !isChosen {
		_, _ = rand.Read(ids.trace[:]) // It never fails.
		_, _ = rand.Read(ids.span[:])
	}
	return ids.trace, ids.span
}

func (c chosenIDs) NewSpanID(ctx context.Context, _ trace.TraceID) trace.SpanID {
	_, id := c.NewIDs(ctx)
	return id
}

const traceparentHeader = "traceparent"

func under(ctx context.Context, traceparent string) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{traceparentHeader: traceparent})
}

// within returns a context whose span is the run's of this key.
func (t *Telemetry) within(run run.Observed, key string) context.Context {
	// Only starting a span asks the sampler. One that is never ended is never sent.
	_, root := t.tracer.Start(withIDs(under(context.Background(), run.Caller), idsOf(run, api.RunKey)), runSpanName(run))
	return trace.ContextWithRemoteSpanContext(context.Background(), root.SpanContext().WithSpanID(idsOf(run, key).span))
}

// Traceparent implements run.Observer.
func (t *Telemetry) Traceparent(run run.Observed, key string) string {
	if t.tracer == nil {
		return ""
	}
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(t.within(run, key), carrier)
	return carrier[traceparentHeader]
}

// instanceID keeps apart the metrics of two workers on one host.
func instanceID() string { return strings.ToLower(rand.Text()) }
