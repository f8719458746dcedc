package main

import (
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/testkit/cpuload"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// batchWidth is the size of a batch whose rows all run at once, with one model call each.
type batchWidth struct {
	rows      int
	callTakes time.Duration
}

// measureOverload requires that a local stack which is short of CPU pays for no call twice, and counts all that it makes.
func measureOverload(r *testbed) []row {
	const busyCores = 2
	rows := r.width.rows
	r.model.Use(func(modeltest.Request) http.HandlerFunc {
		return modeltest.Once(time.After(r.width.callTakes), modeltest.Finish(`"R":"r"`))
	})
	client := r.client()
	defer client.Close()
	stop, err := cpuload.Start(busyCores)
	must(err)
	defer stop()

	started := time.Now()
	state := awaitBatch(client, r.submitWideBatch())
	took := time.Since(started).Seconds()
	requests := len(r.model.Requests(""))
	return []row{
		exactly(fmt.Sprintf("Requests from %d rows at once with calls of %s, beside two busy cores", rows, amount(r.width.callTakes.Seconds(), "s")), requests, rows),
		exactly("Model calls that the batch reports", state.Usage.Calls, requests),
		{what: "Its time, and the most calls in flight", result: fmt.Sprintf("%s, %d", amount(took, "s"), r.model.Peak()), met: true},
	}
}

// measureHeartbeats has a worker in a process of its own reach Temporal through a proxy, so that it takes Temporal as remote.
// The model answers no call until the count is done.
func measureHeartbeats(r *testbed) []row {
	const callsPerHeartbeat = 10
	rows := r.width.rows
	counted := make(chan struct{})
	r.model.Use(modeltest.Always(modeltest.Once(counted, modeltest.Finish(`"R":"r"`))))
	client := r.client()
	defer client.Close()
	info, _ := stack.FolderIn(filepath.Join(r.dir, "home")).Running()
	proxy := startCountingProxy(info.Temporal)
	defer proxy.close()

	localEnv := r.env
	defer func() { r.env = localEnv }()
	r.env = append(r.env, info.Variables()...)
	// The last value of a variable counts. The stack's own worker does not take this queue.
	r.env = append(r.env, "TEMPORAL_ADDRESS="+proxy.address, "DCCTL_TASK_QUEUE=remote")
	worker := exec.Command(r.program, "worker")
	worker.Env = r.env
	must(worker.Start())
	defer func() {
		_ = worker.Process.Kill()
		_ = worker.Wait()
	}()

	id := r.submitWideBatch()
	waitFor(func() bool { return r.model.Peak() >= rows })
	window := 2 * r.width.callTakes
	before := proxy.heartbeats.Load()
	time.Sleep(window)
	perSecond := float64(proxy.heartbeats.Load()-before) / window.Seconds()
	close(counted)
	awaitBatch(client, id)

	limit := float64(rows) / callsPerHeartbeat
	return []row{
		{
			what:   fmt.Sprintf("Heartbeats a second from %d calls in flight, to a remote Temporal", rows),
			result: amount(perSecond, ""), target: fmt.Sprintf("at most %g", limit),
			// With none, the proxy has missed them.
			met: perSecond > 0 && perSecond <= limit,
		},
		exactly("Requests that those calls made", len(r.model.Requests("")), rows),
	}
}

func (r *testbed) submitWideBatch() (id string) {
	table := []string{"name"}
	for i := range r.width.rows {
		table = append(table, fmt.Sprint("row", i+1))
	}
	skill := r.file("row.dml", `agent_main(Name) :- prompt("{Name} in R", string(R)), answer(R).`)
	input := r.file("rows.csv", strings.Join(table, "\n"))
	return r.dcctl("batch", "submit", skill, "--input", input, "--concurrency", fmt.Sprint(r.width.rows), "--detach").output
}

// awaitBatch returns the final state of a batch whose rows all complete.
func awaitBatch(client *durableclause.Client, id string) durableclause.BatchState {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Minute)
	defer cancel()
	state, err := client.Batch(id).Wait(ctx)
	must(err)
	if state.Rows.Completed != state.Rows.Total || state.Error != "" {
		panic("the batch ended with " + state.Error)
	}
	return state
}
