package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

const oneCall = `agent_main(Id) :- task("{Id} in R.", R), answer(R).`

// measureLimits has two workers share 1,000 runs of a batch's priority, at 5 requests a second.
// Every tenth request fails and is retried, and halfway the worker that is making the calls is killed.
func measureLimits(r *testbed) []row {
	const runs, perSecond, callTakes = 1000, 5, 500 * time.Millisecond
	r.file("home/"+settings.FileName, fmt.Sprintf("limits: {scripted: {requests_per_minute: %d}}", 60*perSecond))
	r.dcctl("up")
	home := filepath.Join(r.dir, "home")
	info, _ := stack.FolderIn(home).Running()
	// The stack's own worker stays out of it, so that either worker can be killed.
	r.env = append(append(r.env, info.Variables()...), "DCCTL_TASK_QUEUE=shared")
	workers := map[string]*exec.Cmd{}
	for _, key := range []string{"first", "second"} {
		worker := exec.Command(r.program, "worker")
		worker.Env = append([]string{"OPENAI_API_KEY=" + key}, r.env...)
		must(worker.Start())
		workers["Bearer "+key] = worker
		defer func() {
			_ = worker.Process.Kill()
			_ = worker.Wait()
		}()
	}
	connection, err := durableclause.Dial(context.Background(), info.ClientOptions(settings.Settings{Home: home, TaskQueue: "shared"}))
	must(err)
	defer connection.Close()

	var count atomic.Int64
	r.model.Use(func(modeltest.Request) http.HandlerFunc {
		if count.Add(1)%10 == 0 {
			return modeltest.Fail(http.StatusServiceUnavailable, "", "busy")
		}
		return modeltest.Once(time.After(callTakes), modeltest.Finish(`"R":"r"`))
	})
	for i := range runs {
		startCall(connection, fmt.Sprint("row-", i), temporal.Priority{PriorityKey: 4, FairnessKey: "batch"})
	}
	waitFor(func() bool { return count.Load() >= runs/4 })
	singles := 0
	single := median(11, func() float64 {
		singles++
		id, started := fmt.Sprint("single-", singles), time.Now()
		startCall(connection, id, temporal.Priority{})
		requireCompleted(connection, id)
		return r.model.Requests(id + " ")[0].At.Sub(started).Seconds()
	})
	waitFor(func() bool { return count.Load() >= runs/2 })
	early := r.model.Requests("")
	must(workers[early[len(early)-1].Header.Get("Authorization")].Process.Kill())
	for i := range runs {
		requireCompleted(connection, fmt.Sprint("row-", i))
	}

	requests := r.model.Requests("")
	var longestGap float64
	for i := 1; i < len(requests); i++ {
		longestGap = max(longestGap, requests[i].At.Sub(requests[i-1].At).Seconds())
	}
	rate := float64(len(early)-1) / early[len(early)-1].At.Sub(early[0].At).Seconds()
	mostIn := func(seconds int) row {
		// A request that arrives a moment late falls into the next span.
		most := r.model.MostWithin(time.Duration(seconds) * time.Second)
		limit := seconds*perSecond + 1
		return row{
			what:   fmt.Sprintf("Most of those requests in any %d s", seconds),
			result: fmt.Sprint(most),
			target: fmt.Sprint("at most ", limit),
			met:    most <= limit,
		}
	}
	return []row{
		{
			what:   "Requests a second from 1,000 runs on two workers, at a limit of 5",
			result: fmt.Sprintf("%.2f", rate),
			target: "4.75 to 5.01",
			met:    rate >= 4.75 && rate <= 5.01,
		},
		mostIn(1), mostIn(10), mostIn(60),
		under("From the start of a single run to its request, with hundreds of those calls waiting", single, 1, "s"),
		under("The longest gap between them, with `kill -9` of the worker that makes them", longestGap, 15, "s"),
	}
}

func startCall(connection *durableclause.Client, id string, priority temporal.Priority) {
	input := api.Input{Skill: engine.Skill{Name: "call.dml", Files: map[string]string{"call.dml": oneCall}}}
	input.Args = []json.RawMessage{[]byte(modeltest.Quote(id))}
	input.Model.Name = "scripted"
	options := client.StartWorkflowOptions{ID: id, TaskQueue: connection.Options().TaskQueue, Priority: priority}
	// With this, it counts as submitted, and the worker does not check it first.
	options.Memo = map[string]any{api.InputMemo: id}
	_, err := connection.Temporal().ExecuteWorkflow(context.Background(), options, api.RunName, input)
	must(err)
}

func requireCompleted(connection *durableclause.Client, id string) {
	state, err := connection.Run(id).Wait(context.Background())
	must(err)
	if state.Status != event.Completed {
		panic(id + " ended with " + state.Error)
	}
}
