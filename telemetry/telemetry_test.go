package telemetry

import (
	"context"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	tracespb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/journal"
	"github.com/durableclause/durableclause/workflows/run"
)

func setAll(t *testing.T, variables string) {
	for pair := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv("OTEL_"+name, value)
	}
}

func TestVariablesChooseTheExporter(t *testing.T) {
	const endpoint = "EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:1 "
	for variables, want := range map[string]string{
		"":                     "|",
		endpoint:               "http/protobuf|http/protobuf",
		"TRACES_EXPORTER=otlp": "http/protobuf|",
		"EXPORTER_OTLP_METRICS_ENDPOINT=http://127.0.0.1:1/m": "|http/protobuf",
		endpoint + "EXPORTER_OTLP_TRACES_PROTOCOL=grpc":       "grpc|http/protobuf",
		endpoint + "METRICS_EXPORTER=prometheus":              "http/protobuf|",
		endpoint + "TRACES_EXPORTER=none":                     "|http/protobuf",
		endpoint + "SDK_DISABLED=TRUE":                        "|",
		endpoint + "TRACES_EXPORTER=zipkin":                   `OTEL_TRACES_EXPORTER must be otlp or none, not "zipkin"`,
		endpoint + "EXPORTER_OTLP_PROTOCOL=http/json":         `OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf or grpc, not "http/json"`,
	} {
		t.Run(variables, func(t *testing.T) {
			setAll(t, variables)
			traces, err := protocolFor("TRACES")
			metrics, _ := protocolFor("METRICS")
			got := string(traces + "|" + metrics)
			if err != nil {
				got = err.Error()
			}
			if got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

type grpcCollector struct {
	tracespb.UnimplementedTraceServiceServer
	// spans gets the trace and the parent of each.
	spans chan [2]string
}

func (c grpcCollector) Export(_ context.Context, request *tracespb.ExportTraceServiceRequest) (*tracespb.ExportTraceServiceResponse, error) {
	for _, span := range request.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans() {
		c.spans <- [2]string{fmt.Sprintf("%x", span.GetTraceId()), fmt.Sprintf("%x", span.GetParentSpanId())}
	}
	return &tracespb.ExportTraceServiceResponse{}, nil
}

// export has one worker end a task of each run and another the run, and returns the parents of the spans by their trace.
func export(t *testing.T, variables string, runs ...run.Observed) map[string][]string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer()
	collector := grpcCollector{spans: make(chan [2]string, 2*len(runs))}
	tracespb.RegisterTraceServiceServer(server, collector)
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	setAll(t, variables+" METRICS_EXPORTER=none EXPORTER_OTLP_PROTOCOL=grpc EXPORTER_OTLP_ENDPOINT=http://"+listener.Addr().String())
	for _, span := range []api.Span{{Kind: api.TaskSpan, Key: "task"}, {Kind: api.RunSpan}} {
		worker, err := Start(t.Context(), Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, run := range runs {
			span.Since = time.Now()
			span.Until = time.Now()
			worker.Ended(run, span)
		}
		if err := worker.Close(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	parents := map[string][]string{}
	for close(collector.spans); len(collector.spans) > 0; {
		span := <-collector.spans
		parents[span[0]] = append(parents[span[0]], span[1])
	}
	return parents
}

func TestWorkersSampleARunAlike(t *testing.T) {
	var runs []run.Observed
	for i := range 200 {
		runs = append(runs, run.Observed{FirstHistory: fmt.Sprint(i)})
	}
	traces := export(t, "TRACES_SAMPLER=parentbased_traceidratio TRACES_SAMPLER_ARG=0.25", runs...)
	if len(traces) < 30 || len(traces) > 70 {
		t.Errorf("a quarter of 200 runs came to %d traces", len(traces))
	}
	for trace, parents := range traces {
		if len(parents) != 2 {
			t.Errorf("trace %s has %d of its 2 spans", trace, len(parents))
		}
	}
}

func TestRunJoinsItsCallersTrace(t *testing.T) {
	const trace, caller = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
	sampled := run.Observed{FirstHistory: "a", Caller: "00-" + trace + "-" + caller + "-01"}
	dropped := run.Observed{FirstHistory: "b", Caller: "00-" + trace + "-" + caller + "-00"}
	got := export(t, "", sampled, dropped)
	want := map[string][]string{trace: {idsOf(sampled, api.RunKey).span.String(), caller}}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestContentIsBoundedText(t *testing.T) {
	if cut := clip("a" + strings.Repeat("é", longestText)); !utf8.ValidString(cut) || len(cut) > longestText+len("…") {
		t.Errorf("a long text was cut to %d bytes, valid: %v", len(cut), utf8.ValidString(cut))
	}
	var conversation []effect.Message
	for i := range 1000 {
		conversation = append(conversation, effect.Message{Role: effect.User, Content: fmt.Sprint(strings.Repeat("x", 500), i)})
	}
	if kept := inputMessages(conversation); len(kept) > longestConversation+longestText || !strings.HasSuffix(kept, `x999"}]}]`) {
		t.Errorf("%d bytes were kept, which end in %s", len(kept), kept[len(kept)-20:])
	}
}

func TestEveryKindOfStepHasItsSpanOrNone(t *testing.T) {
	names := map[effect.Kind]string{
		effect.ModelKind: "", // Its attempts have spans.
		effect.ToolKind:  "execute_tool bash",
		effect.FileKind:  "",
		effect.ClockKind: "",
		effect.SleepKind: "wait sleep",
	}
	for _, kind := range effect.Kinds {
		span := api.Span{Kind: api.StepSpan, Name: "bash", Entry: journal.Entry{Kind: kind}}
		if want, isListed := names[kind]; !isListed {
			t.Errorf("decide in describe whether the kind %q has a span, and add it to names", kind)
		} else if got, _ := new(Telemetry).describe(run.Observed{}, span); got != want {
			t.Errorf("%s: the span is named %q, want %q", kind, got, want)
		}
	}
}
