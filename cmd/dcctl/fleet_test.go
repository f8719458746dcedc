package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
	"github.com/durableclause/durableclause/workflows"
)

// fleet is a shell that takes the world's stack for a team's servers, with a task queue that only its own workers poll.
func (w *world) fleet(queue string) *world {
	w.dcctl("up").exits(0)
	return w.with(append(w.stack().Variables(), "DCCTL_TASK_QUEUE="+queue, "DCCTL_HEARTBEAT_SECONDS=7", "DCCTL_HOME="+w.TempDir(), "DCCTL_BLOBS="+stack.FolderIn(w.home).Blobs())...)
}

// member is a worker's process.
type member struct {
	*world
	process *exec.Cmd
	logFile string
	address string
	// lastAnswer explains a worker that the harness has killed for want of patience.
	lastAnswer string
}

type logLine struct {
	Msg, Level, Run, Address, Traceparent string
}

// join starts a worker with the world's settings file in a home of its own, and waits until it is ready.
func (w *world) join(env ...string) *member {
	w.Helper()
	m := w.launch(env...)
	m.untilStatus("/readyz", http.StatusOK)
	return m
}

// launch is join, but waits only until the worker listens.
func (w *world) launch(env ...string) *member {
	w.Helper()
	m := &member{world: w, logFile: filepath.Join(w.TempDir(), "log")}
	home := w.TempDir()
	if shared, err := os.ReadFile(filepath.Join(w.home, settings.FileName)); err == nil {
		w.must(os.WriteFile(filepath.Join(home, settings.FileName), shared, 0o600))
	}
	m.process = w.with(append(env, "DCCTL_HOME="+home)...).command("worker", "--listen", "127.0.0.1:0", "--log-format", "json")
	log, err := os.Create(m.logFile)
	w.must(err)
	defer log.Close()
	m.process.Stderr = log
	w.must(m.process.Start())
	w.Cleanup(m.kill)
	w.until("the worker to listen", func() bool {
		for _, line := range m.logged("serving health and metrics") {
			m.address = line.Address
		}
		return m.address != ""
	})
	return m
}

// logged requires the whole log to be JSON, and returns the lines with this message.
func (m *member) logged(message string) (lines []logLine) {
	m.Helper()
	data, err := os.ReadFile(m.logFile)
	m.must(err)
	for text := range strings.Lines(string(data)) {
		var line logLine
		if err := json.Unmarshal([]byte(text), &line); err != nil && strings.HasSuffix(text, "\n") {
			m.Fatalf("the log has a line that is not JSON: %s", text)
		}
		if line.Msg == message {
			lines = append(lines, line)
		}
	}
	return lines
}

func (m *member) get(path string) (status int, body string) {
	m.Helper()
	response, err := http.Get("http://" + m.address + path)
	if err != nil {
		m.Fatalf("%v; the worker last answered %.300q", err, m.lastAnswer)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	m.must(err)
	m.lastAnswer = string(data)
	return response.StatusCode, m.lastAnswer
}

func (m *member) untilStatus(path string, want int) {
	m.Helper()
	m.until(path+" to change", func() bool {
		status, _ := m.get(path)
		return status == want
	})
}

func (m *member) untilMetric(line string) {
	m.Helper()
	m.until("the metric "+line, func() bool {
		_, metrics := m.get("/metrics")
		return strings.Contains(metrics, "\n"+line+"\n")
	})
}

func (m *member) kill() {
	_ = m.process.Process.Kill() // It may have ended.
	_ = m.process.Wait()
}

func (m *member) terminate() { m.must(m.process.Process.Signal(syscall.SIGTERM)) }

func (m *member) stop() {
	m.Helper()
	m.terminate()
	m.must(m.process.Wait())
}

func (w *world) untilCalls(count int) {
	w.Helper()
	w.until("the model to be called", func() bool { return len(w.model.Requests("")) >= count })
}

// failuresOf returns the types of the failures that a run's history knows of, "timeout" for a timeout.
func failuresOf(w *world, client *durableclause.Client, id string) (types []string) {
	for history := client.Temporal().GetWorkflowHistory(w.Context(), id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); history.HasNext(); {
		e, err := history.Next()
		w.must(err)
		failure := e.GetActivityTaskStartedEventAttributes().GetLastFailure()
		if ended := e.GetActivityTaskFailedEventAttributes(); ended != nil {
			failure = ended.GetFailure()
		}
		if failure.GetTimeoutFailureInfo() != nil {
			types = append(types, "timeout")
		} else if failure != nil {
			types = append(types, failure.GetApplicationFailureInfo().GetType())
		}
	}
	return types
}

var withoutKey = []string{"OPENAI_API_KEY=", "OPENAI_BASE_URL="}

func TestRoles(t *testing.T) {
	w := newWorld(t)
	w.run("each role does only its own work", func(w *world) {
		team := w.fleet("split")
		w.model.Use(modeltest.Always(finishesOK))
		runner := team.join(append(withoutKey, "DCCTL_ROLES=workflows")...)
		team.start(`agent_main :- task("Ask.", string(R)), exec(bash(command: "echo ran"), Ran), get_dict(stdout, Ran, Out), answer("{R} {Out}").`, "--id", "r", "--allow", "bash")
		runner.untilMetric(`dml_queue_backlog{role="model"} 1`)
		runner.untilMetric(`dml_queue_workers{role="model"} 0`)
		if shown := team.dcctl("show", "r").exits(0).stdout; !strings.Contains(shown, "waits for a worker with the role model") {
			w.Errorf("dcctl show printed %s", shown)
		}
		team.join("DCCTL_ROLES=model")
		runner.untilMetric(`dml_queue_backlog{role="tools"} 1`)
		runner.untilMetric(`dml_runs_open{status="running"} 1`)
		team.join(append(withoutKey, "DCCTL_ROLES=tools")...)
		equal(w, "the answer", strings.TrimSpace(team.dcctl("result", "r").exits(0).stdout), "ok ran")
		equal(w, "failures", len(failuresOf(w, w.client(), "r")), 0)
		equal(w, "the run in the log", runner.logged("run completed")[0].Run, "r")
		if listed := team.dcctl("tools").exits(0).stdout; !strings.Contains(listed, "url_fetch") {
			w.Errorf("dcctl tools printed %s", listed)
		}
	})
	w.run("a call outlives a change from whole workers to roles", func(w *world) {
		team := w.fleet("changing")
		// Temporal retries a call that cost nothing, on the queue where it was put.
		w.model.Use(func(r modeltest.Request) http.HandlerFunc {
			if keyOf(r) != "split" {
				return modeltest.Fail(http.StatusServiceUnavailable, "", "away")
			}
			return finishesOK
		})
		whole := team.join()
		team.start(askOnce, "--id", "c")
		w.until("a call", func() bool { return len(w.model.Requests("")) > 0 })
		whole.stop()
		team.join(append(withoutKey, "DCCTL_ROLES=workflows")...)
		team.join("DCCTL_ROLES=model", "OPENAI_API_KEY=split")
		team.dcctl("result", "c").prints("ok")
		equal(w, "failures", strings.Join(failuresOf(w, w.client(), "c"), " "), "unavailable "+workflows.WrongRoleType)
	})
	w.run("mistaken settings", func(w *world) {
		w.dcctl("worker", "--roles", "workflows,models").exits(2, "--roles", `"models" is not a role`)
		w.with("DCCTL_DRAIN_SECONDS=soon").dcctl("worker").exits(2, "DCCTL_DRAIN_SECONDS", "whole number")
		w.dcctl("worker", "--listen", "8080").exits(2, "like :8080")
		w.with("OTEL_EXPORTER_OTLP_ENDPOINT=collector:4318").dcctl("worker").exits(2, "OTEL_EXPORTER_OTLP_ENDPOINT must start with")
	})
}

func TestStoppingWorker(t *testing.T) {
	w := newWorld(t)
	finishes := func(w *world, team *world) {
		release := make(chan struct{})
		w.model.Use(modeltest.Always(modeltest.Once(release, finishesOK)))
		leaving := team.join("DCCTL_DRAIN_SECONDS=600")
		id := team.start(askOnce)
		w.untilCalls(1)
		leaving.terminate()
		leaving.untilStatus("/readyz", http.StatusServiceUnavailable)
		leaving.untilStatus("/healthz", http.StatusOK)
		team.join()
		close(release)
		w.must(leaving.process.Wait())
		team.dcctl("result", id).prints("ok")
		equal(w, "calls", len(w.model.Requests("")), 1)
	}
	w.run("finishes its call", func(w *world) { finishes(w, w.fleet("finishing")) })
	w.run("finishes a call that had to wait its turn", func(w *world) {
		team := w.fleet("limited")
		team.home = w.TempDir()
		team.setLimits("{scripted: {calls_at_once: 1}}")
		finishes(w, team)
	})
	w.run("hands a model call back, which counts", func(w *world) {
		team := w.fleet("cutting")
		w.model.Use(modeltest.InTurn(modeltest.Hang, finishesOK))
		leaving := team.join("DCCTL_DRAIN_SECONDS=0")
		id := team.start(askOnce)
		w.untilCalls(1)
		leaving.stop()
		team.join()
		team.dcctl("result", id).prints("ok")
		equal(w, "calls counted", team.show(id).Usage.Calls, 2)
		equal(w, "a timeout", slices.Contains(failuresOf(w, w.client(), id), "timeout"), false)
	})
	w.run("hands an approved command back, which asks again", func(w *world) {
		team := w.fleet("handing")
		leaving := team.join("DCCTL_DRAIN_SECONDS=0")
		id := team.start(`agent_main :- exec(bash(command: "sleep 600"), _).`)
		team.pending(id, "req-1")
		team.dcctl("approve", id).exits(0)
		leaving.untilMetric(`dml_calls_in_flight{role="tools"} 1`)
		leaving.stop()
		team.join()
		if again := team.pending(id, "req-2"); !strings.Contains(again.Prompt, "was cut off") {
			w.Errorf("the second request says %q", again.Prompt)
		}
		if failures := failuresOf(w, w.client(), id); !slices.Equal(failures, []string{activities.HandedBackType}) {
			w.Errorf("the failures are %q", failures)
		}
	})
	w.run("hands an allowed command back more often than a tool may fail", func(w *world) {
		team, visits := w.fleet("rolling"), make(chan struct{})
		var count atomic.Int32
		site := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if count.Add(1) > activities.ToolAttempts {
				_, _ = io.WriteString(out, "at last")
				return
			}
			visits <- struct{}{}
			modeltest.Hang(out, r)
		}))
		w.Cleanup(site.Close)
		w.needsSandbox()
		id := team.start(`agent_main(Url) :- exec(pi_bash(curl, ["-s", Url]), R), answer(R.stdout).`, site.URL, "--allow", "bash")
		for range activities.ToolAttempts {
			leaving := team.join("DCCTL_DRAIN_SECONDS=0")
			select {
			case <-visits:
			case <-time.After(patience):
				w.Fatal("the command did not start")
			}
			leaving.stop()
		}
		team.join()
		team.dcctl("result", id).prints("at last")
	})
	w.run("is not ready without Temporal", func(w *world) {
		team := w.fleet("alone")
		waiting := team.join()
		address := w.stack().Temporal
		w.dcctl("down", "--now").exits(0)
		waiting.untilStatus("/readyz", http.StatusServiceUnavailable)
		waiting.untilStatus("/healthz", http.StatusOK)
		waiting.untilStatus("/metrics", http.StatusOK)
		late, impatient := team.launch(), team.launch()
		for _, m := range []*member{late, impatient} {
			w.until("the worker to wait", func() bool { return len(m.logged("waiting for Temporal")) > 0 })
			m.untilStatus("/readyz", http.StatusServiceUnavailable)
		}
		impatient.stop()

		// A new stack that starts meanwhile must leave the first one its port.
		neighbour := w.with("DCCTL_HOME=" + w.TempDir())
		neighbour.dcctl("up").exits(0)
		defer neighbour.dcctl("down", "--now")
		w.dcctl("up").exits(0)
		if moved := w.stack().Temporal; moved != address {
			w.Fatalf("Temporal has moved from %s to %s", address, moved)
		}
		waiting.untilStatus("/readyz", http.StatusOK)
		late.untilStatus("/readyz", http.StatusOK)
	})
}
