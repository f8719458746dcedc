package durableclause_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/worker"
)

func TestATranscriptHasTheCallsThatWereInFlightWhenTheRunEnded(t *testing.T) {
	p := newProgram(t, false)
	run := p.submit(`
		agent_main :- user("Keep this."), pmap(item, [ask, spin], _).
		item(ask, Text) :- task("In flight. Store it in Text.", string(Text)).
		item(spin, _) :- get_time(_), repeat, fail.`, durableclause.RunOptions{Gas: 100_000})
	_, err := run.Result(p.ctx)
	p.says(err, "gas")

	var asked []string
	for turn, err := range run.Transcript(p.ctx) {
		p.must(err)
		asked = append(asked, turn.Call.Conversation.Last.Content)
	}
	equal(p, "the transcript has the call", len(asked) == 1 && strings.Contains(asked[0], "In flight"), true)
	equal(p, "the messages in memory", len(must(run.Memory(p.ctx))), 1)
}

// lateQuery makes a worker's next query as late as one that has waited for a worker: Temporal hands it
// over with the history as it is by then, which ends in a timer that has fired and no workflow task.
type lateQuery struct {
	mutex sync.Mutex
	run   *durableclause.Run
}

func (l *lateQuery) arm(run *durableclause.Run) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.run = run
}

func (l *lateQuery) take() *durableclause.Run {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	run := l.run
	l.run = nil
	return run
}

func (l *lateQuery) interceptor(p *program) grpc.UnaryClientInterceptor {
	return func(ctx context.Context, method string, request, response any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
		err := invoke(ctx, method, request, response, conn, options...)
		task, isTask := response.(*workflowservice.PollWorkflowTaskQueueResponse)
		if !isTask || task.GetQuery() == nil {
			return err
		}
		if run := l.take(); run != nil {
			task.History = &historypb.History{Events: p.historyUpTo(run, enums.EVENT_TYPE_TIMER_FIRED)}
		}
		return err
	}
}

// historyUpTo waits for the first event of a type.
func (p *program) historyUpTo(run *durableclause.Run, last enums.EventType) (events []*historypb.HistoryEvent) {
	history := p.client.Temporal().GetWorkflowHistory(p.ctx, run.ID, "", true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for history.HasNext() {
		e, err := history.Next()
		if err != nil {
			p.Error(err)
			break
		}
		events = append(events, e)
		if e.GetEventType() == last {
			break
		}
	}
	return events
}

func TestAQueryThatReplaysPastATimerShowsNothingThatNeverHappens(t *testing.T) {
	p := newProgram(t, true)
	late := &lateQuery{}
	options := p.config.Client
	// Without NATS the worker asks for no story of its own.
	options.NATSURL = ""
	dialing := &options.Temporal.ConnectionOptions.DialOptions
	*dialing = append(slices.Clone(*dialing), grpc.WithChainUnaryInterceptor(late.interceptor(p)))
	theirs := must(durableclause.Dial(p.ctx, options))
	defer theirs.Close()
	defer must(worker.Start(p.ctx, theirs, p.config.Worker)).Stop()

	asleep := func() *durableclause.Run {
		run := p.submit(`agent_main :- get_time(Before), sleep(1500), get_time(After), After - Before >= 1.5, input("Go on?", _).`, durableclause.RunOptions{})
		p.historyUpTo(run, enums.EVENT_TYPE_TIMER_STARTED)
		late.arm(run)
		return run
	}

	run := asleep()
	story, err := run.Story(p.ctx, 0)
	for errors.Is(err, durableclause.ErrUnreachable) && p.ctx.Err() == nil {
		story, err = run.Story(p.ctx, 0)
	}
	p.must(err)
	for _, e := range story {
		if e.Type == event.Error || e.Type == event.Finished {
			p.Errorf("the story of a run that goes on has the event %s %q", e.Type, e.Content)
		}
	}
	p.must(run.Cancel(p.ctx))

	run = asleep()
	steps := func() (results []string) {
		for entry, err := range run.Steps(p.ctx) {
			p.must(err)
			results = append(results, string(entry.Result.Value))
		}
		return results
	}
	early := strings.Join(steps(), " ")
	p.historyUpTo(run, enums.EVENT_TYPE_TIMER_FIRED)
	if later := strings.Join(steps(), " "); !strings.HasPrefix(later, early) {
		p.Errorf("the steps gave %s, and later %s", early, later)
	}
	p.must(run.Cancel(p.ctx))

	run = asleep()
	equal(p, "the error in the state", must(run.State(p.ctx)).Error, "")
	p.must(run.Cancel(p.ctx))
}
