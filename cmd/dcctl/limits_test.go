package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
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
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
	"github.com/durableclause/durableclause/workflows"
)

var finishesOK = modeltest.Finish(`"R":"ok"`)

func (w *world) setLimits(yaml string) {
	w.must(os.MkdirAll(w.home, 0o700))
	w.must(os.WriteFile(filepath.Join(w.home, settings.FileName), []byte("limits: "+yaml), 0o600))
}

// addWorker starts a worker, whose calls the model can tell by their key.
func (w *world) addWorker(key string) *exec.Cmd {
	worker := w.with("OPENAI_API_KEY=" + key).command("worker")
	w.must(worker.Start())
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
	*world
	*durableclause.Client
	modelName string
}

// ask starts runs with the priority of a batch's rows, or if batch is empty, with none. They call from their second history.
func (c callers) ask(batch, prefix string, count int) (ids []string) {
	options := client.StartWorkflowOptions{TaskQueue: workflows.DefaultTaskQueue}
	if batch != "" {
		options.Priority = temporal.Priority{PriorityKey: 4, FairnessKey: batch}
	}
	for i := range count {
		options.ID = fmt.Sprint(prefix, "-", i)
		input := workflows.Input{StepsPerHistory: 1, Skill: engine.Skill{Name: "s", Files: map[string]string{
			"s": `agent_main(Id) :- get_time(_), task("{Id} in R.", R), answer(R).`,
		}}}
		input.Args = []json.RawMessage{[]byte(modeltest.Quote(options.ID))}
		input.Model.Name = c.modelName
		_, err := c.Temporal().ExecuteWorkflow(c.Context(), options, workflows.RunName, input)
		c.must(err)
		ids = append(ids, options.ID)
	}
	return ids
}

func (c callers) complete(ids ...string) {
	c.Helper()
	for _, id := range ids {
		state, err := c.Client.Run(id).Wait(c.Context())
		c.must(err)
		equal(c.world, "the status of "+id, state.Status, event.Completed)
	}
}

func (c callers) line() string { return limits.Name(workflows.DefaultTaskQueue, c.modelName) }

func (c callers) untilInLine(count int64) {
	c.Helper()
	c.until(fmt.Sprint(count, " calls to be in line"), func() bool {
		queue, err := c.Temporal().WorkflowService().DescribeTaskQueue(c.Context(), &workflowservice.DescribeTaskQueueRequest{
			Namespace: client.DefaultNamespace, TaskQueue: &taskqueuepb.TaskQueue{Name: c.line()}, TaskQueueType: enums.TASK_QUEUE_TYPE_ACTIVITY, ReportStats: true,
		})
		return err == nil && queue.GetStats().GetApproximateBacklogCount() == count
	})
}

func (c callers) eventsInHistory(id string, kind enums.EventType) (count int) {
	for history := c.Temporal().GetWorkflowHistory(c.Context(), id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); history.HasNext(); {
		e, err := history.Next()
		c.must(err)
		if e.GetEventType() == kind {
			count++
		}
	}
	return count
}

func TestLimitsHoldAcrossWorkers(t *testing.T) {
	w := newWorld(t)
	w.dcctl("up").exits(0)
	w.setLimits("{narrow: {calls_at_once: 2}, slow: {requests_per_minute: 600}}")
	w.dcctl("up").exits(0, "Restarting", "has other limits")
	w.addWorker("second")
	connection := w.client()

	w.run("with no limit, a call is one activity on either worker", func(w *world) {
		c := callers{w, connection, "free"}
		w.model.Use(modeltest.Always(finishesOK))
		keys := map[string]bool{}
		w.until("both workers to call", func() bool {
			c.complete(c.ask("", fmt.Sprint("free", len(w.model.Requests(""))), 1)...)
			for _, r := range w.model.Requests("") {
				keys[keyOf(r)] = true
			}
			return len(keys) == 2
		})
		id := w.start(askOnce, "--model", c.modelName)
		c.complete(id)
		equal(w, "activities", c.eventsInHistory(id, enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED), 1)
		_, err := c.Temporal().DescribeWorkflowExecution(w.Context(), c.line(), "")
		equal(w, "there is a gate", err == nil, false)
	})

	w.run("one 429 pauses both workers, which come back one call at a time", func(w *world) {
		const pause = 4 * time.Second
		c := callers{w, connection, "free"}
		w.model.Use(modeltest.InTurn(modeltest.Fail(429, "", "slow down", "Retry-After", "4"), finishesOK))
		ids := c.ask("", "refused", 1)
		w.until("the pause to be in the gate's heartbeat", func() bool {
			gate, _ := c.Temporal().DescribeWorkflowExecution(w.Context(), c.line(), "")
			serving := gate.GetPendingActivities()
			// By its second heartbeat, every worker has had several looks.
			return len(serving) > 0 && serving[0].GetLastHeartbeatTime().AsTime().Sub(serving[0].GetLastStartedTime().AsTime()) > time.Second
		})
		c.complete(append(ids, c.ask("", "after", 8)...)...)
		requests := w.model.Requests("")
		before := func(span time.Duration) int {
			return len(slices.DeleteFunc(slices.Clone(requests[1:]), func(r modeltest.Request) bool { return r.At.Sub(requests[0].At) >= span }))
		}
		equal(w, "requests", len(requests), 10)
		equal(w, "requests in the pause", before(pause), 0)
		equal(w, "at most 3 requests in the second after it", before(pause+time.Second) <= 3, true)
		equal(w, "signals to the gate", c.eventsInHistory(c.line(), enums.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED), 1)
		events := w.events(ids[0])
		turn := events[slices.IndexFunc(events, func(e event.Event) bool { return e.Type == event.Queued && e.Done })]
		equal(w, "the attempt that followed the wait", turn.Attempt, 2)
	})

	w.run("retries count as requests", func(w *world) {
		c := callers{w, connection, "slow"}
		w.model.Use(func(r modeltest.Request) http.HandlerFunc {
			if len(w.model.Requests(r.Task)) == 1 {
				return modeltest.Fail(503, "", "busy")
			}
			return finishesOK
		})
		c.complete(c.ask("", "paced", 20)...)
		equal(w, "requests", len(w.model.Requests("")), 40)
		// A busy host may deliver a few requests late, and so close to later ones.
		if most := w.model.MostWithin(2 * time.Second); most > 20+4 {
			w.Errorf("%d requests came within two seconds, at a limit of 10 a second", most)
		}
	})

	w.run("a single run goes first, batches take turns, and a wait can be cancelled", func(w *world) {
		c := callers{w, connection, "narrow"}
		release := make(chan struct{})
		w.model.Use(modeltest.Always(modeltest.Once(release, finishesOK)))
		ids := c.ask("a", "a", 14)
		w.until("two calls", func() bool { return len(w.model.Requests("")) == 2 })
		c.untilInLine(12)
		ids = append(ids, c.ask("b", "b", 4)...)
		c.untilInLine(16)
		ids = append(ids, c.ask("", "single", 1)...)
		unwanted := c.ask("", "unwanted", 1)[0]
		c.untilInLine(18)
		w.dcctl("cancel", unwanted).exits(0)
		w.dcctl("result", unwanted).exits(3)

		for calls := 2; calls < len(ids); calls++ {
			release <- struct{}{}
			w.until("the next call", func() bool { return len(w.model.Requests("")) > calls })
		}
		close(release)
		c.complete(ids...)
		var order string
		for _, r := range w.model.Requests("") {
			order += strings.TrimPrefix(r.Task, "Subtask: ")[:1]
		}
		if !strings.HasPrefix(order, "aas") || strings.Count(order[:3+2*4+1], "b") != 4 || strings.Contains(order, "bbb") || len(order) != len(ids) {
			w.Errorf("the calls came in the order %s", order)
		}
		equal(w, "calls at once", w.model.Peak(), 2)
		equal(w, "what a watcher is told", contents(w.events("single-0"), event.Queued), "the limit is 2 calls at once|")
		equal(w, "activities of the gate", c.eventsInHistory(c.line(), enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED), 1)
	})
}

func TestADeadWorkersPlacesComeBack(t *testing.T) {
	w := newWorld(t)
	w.dcctl("up").exits(0)
	// From another home, the stack is a Temporal like any other, here without NATS.
	team := w.with(w.stack().Variables()...).with("NATS_URL=", "DCCTL_TASK_QUEUE=team")
	team.home = t.TempDir()
	team = team.with("DCCTL_HOME=" + team.home)
	team.setLimits("{scripted: {calls_at_once: 1}}")
	workers := map[string]*exec.Cmd{"first": team.addWorker("first"), "second": team.addWorker("second")}

	w.model.Use(modeltest.InTurn(modeltest.Hang, finishesOK))
	ids := []string{team.start(askOnce), team.start(askOnce), team.start(askOnce)}
	w.until("a call", func() bool { return len(w.model.Requests("")) > 0 })
	victim := keyOf(w.model.Requests("")[0])
	w.must(workers[victim].Process.Kill())

	for _, id := range ids {
		team.dcctl("result", id).prints("ok")
	}
	requests := w.model.Requests("")
	equal(w, "requests", len(requests), len(ids)+1)
	equal(w, "the dead worker called again", slices.ContainsFunc(requests[1:], func(r modeltest.Request) bool { return keyOf(r) == victim }), false)
	equal(w, "calls at once", w.model.Peak(), 1)
}
