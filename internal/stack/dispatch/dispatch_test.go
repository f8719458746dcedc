package dispatch

import (
	"context"
	"reflect"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	commandpb "go.temporal.io/api/command/v1"
	commonpb "go.temporal.io/api/common/v1"
	schedulepb "go.temporal.io/api/schedule/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/durableclause/durableclause/api"
)

type storedPause struct{ resumed atomic.Bool }

func (p *storedPause) IsPaused() bool { return !p.resumed.Load() }

func (p *storedPause) Resume() error {
	p.resumed.Store(true)
	return nil
}

func task(token, activity, run string) *workflowservice.PollActivityTaskQueueResponse {
	return &workflowservice.PollActivityTaskQueueResponse{
		TaskToken:         []byte(token),
		ActivityType:      &commonpb.ActivityType{Name: activity},
		WorkflowExecution: &commonpb.WorkflowExecution{WorkflowId: run},
		HeartbeatTimeout:  durationpb.New(5 * time.Second),
	}
}

// send passes a request to a server that gives this response, and returns what the caller gets.
func send(t *testing.T, d *Dispatcher, request, response proto.Message) proto.Message {
	t.Helper()
	got, err := d.Intercept(t.Context(), request, nil, func(context.Context, any) (any, error) { return response, nil })
	if err != nil {
		t.Fatal(err)
	}
	message, _ := got.(proto.Message)
	return message
}

func handsOut(t *testing.T, d *Dispatcher) bool {
	offered := task("offered", api.PublishName, "run")
	return proto.Equal(send(t, d, &workflowservice.PollActivityTaskQueueRequest{}, offered), offered)
}

func startsAtOnce(t *testing.T, d *Dispatcher, name string) bool {
	activity := &commandpb.ScheduleActivityTaskCommandAttributes{ActivityType: &commonpb.ActivityType{Name: name}, RequestEagerExecution: true}
	command := &commandpb.Command{Attributes: &commandpb.Command_ScheduleActivityTaskCommandAttributes{ScheduleActivityTaskCommandAttributes: activity}}
	send(t, d, &workflowservice.RespondWorkflowTaskCompletedRequest{Commands: []*commandpb.Command{command}}, nil)
	return activity.GetRequestEagerExecution()
}

func TestOnlyARequestForWorkEndsAPause(t *testing.T) {
	start := func(name string) proto.Message {
		return &workflowservice.StartWorkflowExecutionRequest{WorkflowType: &commonpb.WorkflowType{Name: name}}
	}
	for name, test := range map[string]struct {
		request proto.Message
		resumes bool
	}{
		"submit":           {start(api.RunName), true},
		"approve":          {&workflowservice.SignalWorkflowExecutionRequest{SignalName: api.ApprovalSignal}, true},
		"schedule trigger": {&workflowservice.PatchScheduleRequest{Patch: &schedulepb.SchedulePatch{TriggerImmediately: &schedulepb.TriggerImmediatelyRequest{}}}, true},
		"schedule pause":   {&workflowservice.PatchScheduleRequest{Patch: &schedulepb.SchedulePatch{Pause: "why"}}, false},
		"a firing":         {start(api.FireName), false},
		"delete":           {start(api.DeleteLockName), false},
		"batch pause":      {&workflowservice.SignalWorkflowExecutionRequest{SignalName: api.ControlSignal}, false},
		"cancel":           {&workflowservice.RequestCancelWorkflowExecutionRequest{}, false},
		"show":             {&workflowservice.QueryWorkflowRequest{}, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				pause := &storedPause{}
				d := New(pause)
				defer d.Close()
				send(t, d, test.request, nil)
				got := []bool{!pause.IsPaused(), handsOut(t, d), startsAtOnce(t, d, api.ModelTurnName)}
				if want := []bool{test.resumes, test.resumes, test.resumes}; !reflect.DeepEqual(got, want) {
					t.Errorf("resumed, hands out and starts at once are %v", got)
				}
				if !startsAtOnce(t, d, api.ListToolsName) || !startsAtOnce(t, d, api.ReturnFilesName) {
					t.Error("work that costs nothing is held up")
				}
			})
		})
	}
}

func TestClosingEndsWaitingPollsAndKeepsThePause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pause := &storedPause{}
		pause.resumed.Store(true)
		d := New(pause)
		ended := make(chan error)
		go func() {
			_, err := d.Intercept(t.Context(), &workflowservice.PollActivityTaskQueueRequest{}, nil, func(ctx context.Context, _ any) (any, error) {
				<-ctx.Done()
				return nil, ctx.Err()
			})
			ended <- err
		}()
		synctest.Wait()
		pause.resumed.Store(false)
		d.Close()
		if err := <-ended; err != nil {
			t.Errorf("the poll ended with %v", err)
		}
		send(t, d, &workflowservice.SignalWorkflowExecutionRequest{SignalName: api.InputSignal}, nil)
		if !pause.IsPaused() || handsOut(t, d) || startsAtOnce(t, d, api.RunToolName) {
			t.Error("a reply has set a stopping stack going")
		}
	})
}

func TestACallCountsUntilItEndsOrFallsSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pause := &storedPause{}
		pause.resumed.Store(true)
		d := New(pause)
		want := func(want Calls) {
			t.Helper()
			if got := d.Calls(); !reflect.DeepEqual(got, want) {
				t.Errorf("the calls are %+v, want %+v", got, want)
			}
		}
		send(t, d, &workflowservice.PollActivityTaskQueueRequest{}, task("1", api.ModelTurnName, "b"))
		send(t, d, &workflowservice.RespondWorkflowTaskCompletedRequest{}, &workflowservice.RespondWorkflowTaskCompletedResponse{
			ActivityTasks: []*workflowservice.PollActivityTaskQueueResponse{
				task("2", api.ModelTurnName, "a"), task("3", api.RunToolName, "a"), task("4", api.ServeLineName, "gate"),
			},
		})
		want(Calls{Model: 2, Tool: 1, Runs: []string{"a", "b"}})

		send(t, d, &workflowservice.RespondActivityTaskCompletedRequest{TaskToken: []byte("1")}, nil)
		want(Calls{Model: 1, Tool: 1, Runs: []string{"a"}})

		time.Sleep(4 * time.Second)
		send(t, d, &workflowservice.RecordActivityTaskHeartbeatRequest{TaskToken: []byte("3")}, nil)
		time.Sleep(4 * time.Second)
		want(Calls{Tool: 1, Runs: []string{"a"}})

		quiet := []bool{d.IsQuietFor(time.Second)}
		send(t, d, &workflowservice.RespondActivityTaskFailedRequest{TaskToken: []byte("3")}, nil)
		quiet = append(quiet, d.IsQuietFor(time.Second))
		time.Sleep(time.Second)
		quiet = append(quiet, d.IsQuietFor(time.Second))
		if !reflect.DeepEqual(quiet, []bool{false, false, true}) {
			t.Errorf("with a call, just after it and a second later, quiet is %v", quiet)
		}
	})
}
