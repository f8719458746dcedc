package durableclause_test

import (
	"context"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	tracespb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/telemetry"
	"github.com/durableclause/durableclause/worker"
)

func TestAQueryThatAWorkflowTaskOvertakesIsAskedAgain(t *testing.T) {
	p := newProgram(t, true)
	var overtaken atomic.Pointer[historypb.History]
	// The next query gets a history that has come further than its task says.
	overtake := func(ctx context.Context, method string, request, response any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
		err := invoke(ctx, method, request, response, conn, options...)
		if task, ok := response.(*workflowservice.PollWorkflowTaskQueueResponse); ok && task.GetQuery() != nil && overtaken.Load() != nil {
			task.History = overtaken.Swap(nil)
			task.PreviousStartedEventId = 3
		}
		return err
	}
	options := p.config.Client
	options.NATSURL = ""
	dialing := &options.Temporal.ConnectionOptions.DialOptions
	*dialing = append(slices.Clone(*dialing), grpc.WithChainUnaryInterceptor(overtake))
	theirs := must(durableclause.Dial(p.ctx, options))
	defer theirs.Close()
	defer must(worker.Start(p.ctx, theirs, p.config.Worker)).Stop()

	run := p.submit(`agent_main :- ask(one), ask(two), input("Go on?", _). ask(Word) :- task("{Word}. Store it in Text.", string(Text)), output(Text).`, durableclause.RunOptions{})
	overtaken.Store(&historypb.History{Events: p.historyUpTo(run, enums.EVENT_TYPE_TIMER_STARTED)})
	state, err := run.State(p.ctx)
	p.must(err)
	equal(p, "open requests", len(state.Pending), 1)
	equal(p, "a query was overtaken", overtaken.Load() == nil, true)
	p.must(run.Cancel(p.ctx))
}

// taskCounter is a collector that counts the spans of tasks.
type taskCounter struct {
	tracespb.UnimplementedTraceServiceServer
	spans atomic.Int32
}

func (c *taskCounter) Export(_ context.Context, request *tracespb.ExportTraceServiceRequest) (*tracespb.ExportTraceServiceResponse, error) {
	for _, span := range request.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans() {
		if strings.HasPrefix(span.GetName(), "invoke_agent") {
			c.spans.Add(1)
		}
	}
	return &tracespb.ExportTraceServiceResponse{}, nil
}

// start returns telemetry that sends to it. The environment is changed meanwhile, so the test must not be parallel yet.
func (c *taskCounter) start(t *testing.T) (traces *telemetry.Telemetry) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	server := grpc.NewServer()
	tracespb.RegisterTraceServiceServer(server, c)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	// A test that has set a variable cannot be parallel, but its parent can.
	t.Run("settings", func(inner *testing.T) {
		inner.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "http://"+listener.Addr().String())
		inner.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")
		traces = must(telemetry.Start(t.Context(), telemetry.Options{}))
	})
	return traces
}

func TestATaskWhoseNextTurnIsQueuedHasOneSpan(t *testing.T) {
	var tasks taskCounter
	traces := tasks.start(t)
	p := newProgram(t, true)
	p.config.Worker.Telemetry = traces
	p.work()
	// The model never gives Other, so each task has several turns.
	p.answers(p.submit(`
		agent_main :- pmap(group, [0, 70, 140], _), answer(done).
		group(Before, Results) :- From is Before + 1, To is Before + 70, numlist(From, To, Ns), swarm(item, Ns, Results, 70).
		item(N, Other) :- N =< 2, !, task("Crowded. Store it in Other.", string(Other)).
		item(_, slept) :- sleep(2000).`, runOptions{}), followOptions{}, "done")
	p.must(traces.Close(p.ctx))
	equal(p, "spans of the two tasks", tasks.spans.Load(), 2)
}
