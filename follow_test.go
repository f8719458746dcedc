package durableclause_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	commandpb "go.temporal.io/api/command/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// loseFirstWait drops the report of the first workflow task that ends in a wait for a person, as a crash would, and closes lost.
func loseFirstWait(lost chan<- struct{}) grpc.DialOption {
	var once sync.Once
	startsTimer := func(command *commandpb.Command) bool { return command.GetStartTimerCommandAttributes() != nil }
	return grpc.WithChainUnaryInterceptor(func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) (err error) {
		if report, ok := request.(*workflowservice.RespondWorkflowTaskCompletedRequest); ok && slices.ContainsFunc(report.GetCommands(), startsTimer) {
			once.Do(func() {
				close(lost)
				err = status.Error(codes.NotFound, "the report is lost")
			})
		}
		if err != nil {
			return err
		}
		return invoke(ctx, method, request, reply, conn, options...)
	})
}

func TestNATSGetsNoEventOfATaskThatIsDoneAgainDifferently(t *testing.T) {
	for name, skill := range map[string]string{
		"clock": `agent_main :- get_time(Now), output(Now), input("Go on?", _), answer(done).`,
		"fan-out": `item(quick, _) :- prompt("Be quick, in N.", integer(N)), input("Go on?", _).
			item(slow, _) :- prompt("Be slow, in N.", integer(N)).
			agent_main :- pmap(item, [quick, slow], _), answer(done).`,
	} {
		t.Run(name, func(t *testing.T) {
			p, lost := newProgram(t, true), make(chan struct{})
			model := modeltest.Start(func(r modeltest.Request) http.HandlerFunc {
				if strings.Contains(r.Task, "slow") {
					return modeltest.Once(lost, modeltest.Finish(`"N":2`))
				}
				return modeltest.Finish(`"N":1`)
			})
			defer model.Close()
			p.config.Worker.Provider.Accounts = map[provider.Name]provider.Account{provider.OpenAI: {BaseURL: model.URL}}
			p.config.Client.Temporal.ConnectionOptions.DialOptions = append(p.config.Client.Temporal.ConnectionOptions.DialOptions, loseFirstWait(lost))
			p.client = p.dial()
			p.work()

			run := p.submit(skill, durableclause.RunOptions{})
			p.answers(run, durableclause.FollowOptions{OnInput: func(context.Context, durableclause.Request) (string, error) { return "yes", nil }}, "done")

			var watched []event.Event
			for e, err := range run.Events(p.ctx) {
				p.must(err)
				if e.Seq > 0 {
					watched = append(watched, e)
				}
			}
			equal(p, "the events", timeless(watched), timeless(must(run.Story(p.ctx, 0))))
		})
	}
}

func timeless(events []event.Event) string {
	for i := range events {
		events[i].Time = time.Time{}
	}
	return string(must(json.Marshal(events)))
}

func TestFollowAsksOnlyWhatIsOpen(t *testing.T) {
	p := newProgram(t, false)
	run := p.submit(`agent_main :- input("one", A), \+ input("two", _), input("three", B), input("four", C), answer("{A}{B}{C}").`, runOptions{})
	busy := errors.New("not now")
	_, err := run.Follow(p.ctx, followOptions{OnInput: func(_ context.Context, request durableclause.Request) (string, error) {
		return "a", map[string]error{"two": durableclause.ErrDeclined, "three": busy}[request.Prompt]
	}})
	equal(p, "the callback's error ends Follow", err, busy)

	p.answers(p.dial().Run(run.ID), followOptions{OnInput: func(ctx context.Context, request durableclause.Request) (string, error) {
		if request.Prompt == "four" {
			return "c", nil
		}
		equal(p, "the first question after attaching", request.Prompt, "three")
		// Someone else answers while this callback waits, and so ends its context.
		_, err := run.Reply(p.ctx, request.ID, "b")
		equal(p, "the other reply's error", err, nil)
		<-ctx.Done()
		return "", ctx.Err()
	}}, "abc")
}

func TestAContextCancelsARunOnlyIfAsked(t *testing.T) {
	p := newProgram(t, false)
	run := p.submit(`agent_main :- input("Well?", _).`, runOptions{})
	for _, cancels := range []bool{false, true} {
		equal(p, "the run is open", must(run.IsOpen(p.ctx)), true)
		ctx, cancel := context.WithCancel(p.ctx)
		_, err := run.Follow(ctx, followOptions{CancelWithContext: cancels, OnEvent: func(e event.Event) {
			if e.Type == event.InputRequired {
				cancel()
			}
		}})
		cancel()
		equal(p, "Follow gives the context's error", errors.Is(err, context.Canceled), true)
	}
	_, err := run.Result(p.ctx)
	if ended, ok := errors.AsType[*durableclause.RunError](err); !ok || ended.State.Status != event.Cancelled {
		t.Errorf("got %v, want a cancelled run", err)
	}
}
