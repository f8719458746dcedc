package main

import (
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

	"github.com/durableclause/durableclause/internal/modeltest"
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

// callRecords returns the contents of those that the workers keep.
func (w *world) callRecords() string {
	var all strings.Builder
	w.must(filepath.WalkDir(w.home, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && strings.HasPrefix(entry.Name(), "call-") {
			data, _ := os.ReadFile(path) // It may have just been cleared.
			all.Write(data)
		}
		return nil
	}))
	return all.String()
}

func TestCallsGoOnThroughAStallOfTheirWorker(t *testing.T) {
	w := newWorld(t).fleet("stall")
	only := w.join()
	calls := w.holdCalls()
	w.must(only.process.Process.Signal(syscall.SIGSTOP))
	time.Sleep(worker.LocalHeartbeatTimeout + 4*time.Second)
	w.must(only.process.Process.Signal(syscall.SIGCONT))
	calls.awaitSecondAttempts()
	close(calls.release)
	calls.requireMadeOnce()
	equal(w, "records left", w.callRecords(), "")
}

func TestAResultThatTemporalNeverHeardOfOutlivesItsWorker(t *testing.T) {
	local := newWorld(t)
	w := local.fleet("unheard")
	first := w.join()
	calls := w.holdCalls()
	temporal := w.stack().PID
	w.must(syscall.Kill(temporal, syscall.SIGSTOP))
	close(calls.release)
	w.until("the results to be stored", func() bool { return strings.Count(w.callRecords(), `"state":"done"`) == 2 })
	w.must(first.process.Process.Kill())
	local.crash()
	// The stack may have other ports now.
	calls.world = local.fleet("unheard")
	calls.join()
	calls.requireMadeOnce()
}
