package main

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"syscall"
	"testing"

	"go.temporal.io/api/enums/v1"

	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

func TestAThawedWorkerMakesNoCallThatAnotherHasMade(t *testing.T) {
	w := newWorld(t).fleet("frozen")
	w.model.Use(modeltest.Always(modeltest.Finish(`"N":1`)))
	var visits atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
	defer site.Close()
	const (
		calling = `agent_main :- task("Count, in N.", integer(N)), answer(N).`
		running = `agent_main(Url) :- exec(pi_bash(curl, ["-s", Url]), R), answer(R.exitCode).`
	)
	w.join("DCCTL_ROLES=workflows")
	frozen := w.join("DCCTL_ROLES=model,tools")
	// After a call of each kind, it is sure to be polling for more.
	w.dcctl("result", w.start(calling)).prints("1")
	w.dcctl("result", w.start(running, site.URL, "--allow", "bash:curl")).prints("0")

	w.must(frozen.process.Process.Signal(syscall.SIGSTOP))
	call := w.start(calling)
	command := w.start(running, site.URL, "--allow", "bash:curl")
	client := w.client()
	for _, id := range []string{call, command} {
		w.until("the frozen worker to be given a task", func() bool {
			description, err := client.Temporal().DescribeWorkflowExecution(w.Context(), id, "")
			w.must(err)
			tasks := description.GetPendingActivities()
			return len(tasks) > 0 && (tasks[0].GetState() == enums.PENDING_ACTIVITY_STATE_STARTED || tasks[0].GetAttempt() > 1)
		})
	}
	w.join("DCCTL_ROLES=model,tools")
	w.dcctl("result", call).prints("1")
	w.dcctl("result", command).prints("0")

	w.must(frozen.process.Process.Signal(syscall.SIGCONT))
	w.until("the thawed worker to drop its tasks", func() bool {
		return len(frozen.logged("Activity error."))+len(w.model.Requests(""))+int(visits.Load()) >= 6
	})
	frozen.stop()
	equal(w, "model calls", len(w.model.Requests("")), 2)
	equal(w, "commands", visits.Load(), 2)
}
