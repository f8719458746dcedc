package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/durableclause/durableclause/internal/calls"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
	"github.com/durableclause/durableclause/worker"
)

// heldCalls are a model call and an approved command that end when they are released.
type heldCalls struct {
	*world
	call, command string
	visits        atomic.Int32
	release       chan struct{}
}

func (w *world) holdCalls() *heldCalls {
	h := &heldCalls{world: w, release: make(chan struct{})}
	w.model.Use(modeltest.Always(modeltest.Once(h.release, modeltest.Finish(`"N":1`))))
	site := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		h.visits.Add(1)
		modeltest.Once(h.release, func(out http.ResponseWriter, _ *http.Request) { fmt.Fprint(out, "paid") })(out, r)
	}))
	w.Cleanup(site.Close)
	w.Cleanup(site.CloseClientConnections)
	h.call = w.start(`agent_main :- task("Count, in N.", integer(N)), answer(N).`)
	h.command = w.start(`agent_main(Url) :- exec(pi_bash(curl, ["-s", Url]), R), answer(R.stdout).`, site.URL)
	w.pending(h.command, "req-1")
	w.dcctl("approve", h.command).exits(0)
	w.until("the calls to be in flight", func() bool { return len(w.model.Requests("")) == 1 && h.visits.Load() == 1 })
	return h
}

// awaitSecondAttempts waits until Temporal has timed both attempts out, and a worker has taken the next.
func (h *heldCalls) awaitSecondAttempts() {
	client := h.client()
	for _, id := range []string{h.call, h.command} {
		h.until("a second attempt of "+id, func() bool {
			description, err := client.Temporal().DescribeWorkflowExecution(h.Context(), id, "")
			h.must(err)
			tasks := description.GetPendingActivities()
			return len(tasks) == 1 && tasks[0].GetLastStartedTime() != nil && (tasks[0].GetAttempt() > 1 || tasks[0].GetActivityType().GetName() == "CollectCall")
		})
	}
}

func (h *heldCalls) requireMadeOnce() {
	h.dcctl("result", h.call).prints("1")
	h.dcctl("result", h.command).prints("paid")
	equal(h.world, "model calls", len(h.model.Requests("")), 1)
	equal(h.world, "calls counted", h.show(h.call).Usage.Calls, 1)
	equal(h.world, "commands", h.visits.Load(), 1)
}

// recordedStates returns the state of each record that workers keep of these calls.
func (h *heldCalls) recordedStates() string {
	blobs := stack.FolderIn(h.home).Blobs()
	vault, err := blob.Open(h.Context(), blobs, "default")
	h.must(err)
	files, err := fs.Glob(os.DirFS(blobs), "v1/calls/*/call-*")
	h.must(err)
	var states []string
	for _, file := range files {
		for _, id := range []string{h.call, h.command} {
			data, err := vault.Records(id).Get(h.Context(), filepath.Base(file))
			h.must(err)
			var record calls.Record
			if json.Unmarshal(data, &record) == nil {
				states = append(states, string(record.State))
			}
		}
	}
	return strings.Join(states, " ")
}

func TestCallsGoOnThroughAStallOfTheirWorker(t *testing.T) {
	w := newWorld(t).fleet("stall")
	only := w.join()
	held := w.holdCalls()
	w.must(only.process.Process.Signal(syscall.SIGSTOP))
	time.Sleep(worker.LocalHeartbeatTimeout + 4*time.Second)
	w.must(only.process.Process.Signal(syscall.SIGCONT))
	held.awaitSecondAttempts()
	close(held.release)
	held.requireMadeOnce()
	equal(w, "records left", held.recordedStates(), "")
}

func TestAResultThatTemporalNeverHeardOfOutlivesItsWorker(t *testing.T) {
	local := newWorld(t)
	w := local.fleet("unheard")
	first := w.join()
	held := w.holdCalls()
	temporal := w.stack().PID
	w.must(syscall.Kill(temporal, syscall.SIGSTOP))
	close(held.release)
	w.until("the results to be stored", func() bool { return held.recordedStates() == "done done" })
	w.must(first.process.Process.Kill())
	local.crash()
	// The stack may have other ports now.
	held.world = local.fleet("unheard")
	held.join()
	held.requireMadeOnce()
}
