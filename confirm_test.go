package durableclause_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"

	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"

	"github.com/durableclause/durableclause"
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
