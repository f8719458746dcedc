package workers

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	taskqueuepb "go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/activities/model/limits"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

var finishesOK = modeltest.Finish(`"R":"ok"`)

func setLimits(w *e2e.World, yaml string) {
	w.Configure("limits: " + yaml)
}

// addWorker starts a worker, whose calls the model can tell by their key.
func addWorker(w *e2e.World, key string) *exec.Cmd {
	worker := w.With("OPENAI_API_KEY=" + key).Command("worker")
	w.Must(worker.Start())
	w.Cleanup(func() {
		_ = worker.Process.Kill()
		_ = worker.Wait()
	})
	return worker
}

func keyOf(r modeltest.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

// callers starts runs that each ask one model once, with their id as the task.
type callers struct {
	*e2e.World
	*durableclause.Client
	modelName string
}

// ask starts runs with the priority of a batch's rows, or if batch is empty, with none. They call from their second history.
func (c callers) ask(batch, prefix string, count int) (ids []string) {
	options := client.StartWorkflowOptions{TaskQueue: api.DefaultTaskQueue}
	if batch != "" {
		options.Priority = temporal.Priority{PriorityKey: 4, FairnessKey: batch}
	}
	for i := range count {
		options.ID = fmt.Sprint(prefix, "-", i)
		input := api.Input{StepsPerHistory: 1, Skill: engine.Skill{Name: "s", Files: map[string]string{
			"s": `agent_main(Id) :- get_time(_), task("{Id} in R.", R), answer(R).`,
		}}}
		input.Args = []json.RawMessage{[]byte(modeltest.Quote(options.ID))}
		input.Model.Name = c.modelName
		_, err := c.Temporal().ExecuteWorkflow(c.Context(), options, api.RunName, input)
		c.Must(err)
		ids = append(ids, options.ID)
	}
	return ids
}

func (c callers) complete(ids ...string) {
	c.Helper()
	for _, id := range ids {
		state, err := c.Client.Run(id).Wait(c.Context())
		c.Must(err)
		e2e.Equal(c.World, "the status of "+id, state.Status, event.Completed)
	}
}

func (c callers) line() string { return limits.Name(api.DefaultTaskQueue, c.modelName) }

func (c callers) untilQueued(count int64) {
	c.Helper()
	c.Until(fmt.Sprint(count, " calls to be in line"), func() bool {
		queue, err := c.Temporal().WorkflowService().DescribeTaskQueue(c.Context(), &workflowservice.DescribeTaskQueueRequest{
			Namespace: client.DefaultNamespace, TaskQueue: &taskqueuepb.TaskQueue{Name: c.line()}, TaskQueueType: enums.TASK_QUEUE_TYPE_ACTIVITY, ReportStats: true,
		})
		return err == nil && queue.GetStats().GetApproximateBacklogCount() == count
	})
}

func (c callers) eventsInHistory(id string, kind enums.EventType) (count int) {
	for history := c.Temporal().GetWorkflowHistory(c.Context(), id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); history.HasNext(); {
		e, err := history.Next()
		c.Must(err)
		if e.GetEventType() == kind {
			count++
		}
	}
	return count
}

func TestLimitsHoldAcrossWorkers(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Dcctl("up").Exits(0)
	setLimits(w, "{narrow: {calls_at_once: 2}, slow: {requests_per_minute: 600}}")
	w.Dcctl("up").Exits(0, "Restarting", "has other limits")
	addWorker(w, "second")
	connection := w.Client()

	w.Subtest("with no limit, a call is one activity on either worker", func(w *e2e.World) {
		c := callers{World: w, Client: connection, modelName: "free"}
		w.Model.Use(modeltest.Always(finishesOK))
		keys := map[string]bool{}
		w.Until("both workers to call", func() bool {
			c.complete(c.ask("", fmt.Sprint("free", len(w.Model.Requests(""))), 1)...)
			for _, r := range w.Model.Requests("") {
				keys[keyOf(r)] = true
			}
			return len(keys) == 2
		})
		id := w.Start(e2e.AskOnce, "--model", c.modelName)
		c.complete(id)
		e2e.Equal(w, "activities", c.eventsInHistory(id, enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED), 1)
		_, err := c.Temporal().DescribeWorkflowExecution(w.Context(), c.line(), "")
		e2e.Equal(w, "there is a gate", err == nil, false)
	})

	w.Subtest("one 429 pauses both workers, which come back one call at a time", func(w *e2e.World) {
		const pause = 4 * time.Second
		c := callers{World: w, Client: connection, modelName: "free"}
		w.Model.Use(modeltest.InTurn(modeltest.Fail(429, "", "slow down", "Retry-After", "4"), finishesOK))
		ids := c.ask("", "refused", 1)
		w.Until("the pause to be in the gate's heartbeat", func() bool {
			gate, _ := c.Temporal().DescribeWorkflowExecution(w.Context(), c.line(), "")
			serving := gate.GetPendingActivities()
			// By its second heartbeat, every worker has had several looks.
			return len(serving) > 0 && serving[0].GetLastHeartbeatTime().AsTime().Sub(serving[0].GetLastStartedTime().AsTime()) > time.Second
		})
		c.complete(append(ids, c.ask("", "after", 8)...)...)
		requests := w.Model.Requests("")
		before := func(span time.Duration) int {
			return len(slices.DeleteFunc(slices.Clone(requests[1:]), func(r modeltest.Request) bool { return r.At.Sub(requests[0].At) >= span }))
		}
		e2e.Equal(w, "requests", len(requests), 10)
		e2e.Equal(w, "requests in the pause", before(pause), 0)
		e2e.Equal(w, "at most 3 requests in the second after it", before(pause+time.Second) <= 3, true)
		e2e.Equal(w, "signals to the gate", c.eventsInHistory(c.line(), enums.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED), 1)
		events := w.Events(ids[0])
		turn := events[slices.IndexFunc(events, func(e event.Event) bool { return e.Type == event.Queued && e.Done })]
		e2e.Equal(w, "the attempt that followed the wait", turn.Attempt, 2)
	})

	w.Subtest("retries count as requests", func(w *e2e.World) {
		c := callers{World: w, Client: connection, modelName: "slow"}
		w.Model.Use(func(r modeltest.Request) http.HandlerFunc {
			if len(w.Model.Requests(r.Task)) == 1 {
				return modeltest.Fail(503, "", "busy")
			}
			return finishesOK
		})
		c.complete(c.ask("", "paced", 20)...)
		e2e.Equal(w, "requests", len(w.Model.Requests("")), 40)
		// A busy host may deliver a few requests late, and so close to later ones.
		if most := w.Model.MostWithin(2 * time.Second); most > 20+4 {
			w.Errorf("%d requests came within two seconds, at a limit of 10 a second", most)
		}
	})

	w.Subtest("a single run goes first, batches take turns, and a wait can be cancelled", func(w *e2e.World) {
		c := callers{World: w, Client: connection, modelName: "narrow"}
		release := make(chan struct{})
		w.Model.Use(modeltest.Always(modeltest.Once(release, finishesOK)))
		ids := c.ask("a", "a", 14)
		w.Until("two calls", func() bool { return len(w.Model.Requests("")) == 2 })
		c.untilQueued(12)
		ids = append(ids, c.ask("b", "b", 4)...)
		c.untilQueued(16)
		ids = append(ids, c.ask("", "single", 1)...)
		unwanted := c.ask("", "unwanted", 1)[0]
		c.untilQueued(18)
		w.Dcctl("cancel", unwanted).Exits(0)
		w.Dcctl("result", unwanted).Exits(3)

		for calls := 2; calls < len(ids); calls++ {
			release <- struct{}{}
			w.Until("the next call", func() bool { return len(w.Model.Requests("")) > calls })
		}
		close(release)
		c.complete(ids...)
		var order string
		for _, r := range w.Model.Requests("") {
			order += strings.TrimPrefix(r.Task, "Subtask: ")[:1]
		}
		if !strings.HasPrefix(order, "aas") || strings.Count(order[:3+2*4+1], "b") != 4 || strings.Contains(order, "bbb") || len(order) != len(ids) {
			w.Errorf("the calls came in the order %s", order)
		}
		e2e.Equal(w, "calls at once", w.Model.Peak(), 2)
		e2e.Equal(w, "what a watcher is told", e2e.Contents(w.Events("single-0"), event.Queued), "the limit is 2 calls at once|")
		e2e.Equal(w, "activities of the gate", c.eventsInHistory(c.line(), enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED), 1)
	})
}

func TestADeadWorkersPlacesComeBack(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Dcctl("up").Exits(0)
	// From another home, the stack is a Temporal like any other, here without NATS.
	team := w.With(w.Stack().Variables()...).With("NATS_URL=", "DCCTL_TASK_QUEUE=team")
	team.Home = t.TempDir()
	team = team.With("DCCTL_HOME=" + team.Home)
	setLimits(team, "{scripted: {calls_at_once: 1}}")
	workers := map[string]*exec.Cmd{"first": addWorker(team, "first"), "second": addWorker(team, "second")}

	w.Model.Use(modeltest.InTurn(modeltest.Hang, finishesOK))
	ids := []string{team.Start(e2e.AskOnce), team.Start(e2e.AskOnce), team.Start(e2e.AskOnce)}
	w.Until("a call", func() bool { return len(w.Model.Requests("")) > 0 })
	killed := keyOf(w.Model.Requests("")[0])
	w.Must(workers[killed].Process.Kill())

	for _, id := range ids {
		team.Dcctl("result", id).Prints("ok")
	}
	requests := w.Model.Requests("")
	e2e.Equal(w, "requests", len(requests), len(ids)+1)
	e2e.Equal(w, "the dead worker called again", slices.ContainsFunc(requests[1:], func(r modeltest.Request) bool { return keyOf(r) == killed }), false)
	e2e.Equal(w, "calls at once", w.Model.Peak(), 1)
}
