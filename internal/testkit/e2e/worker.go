package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// AsCluster is a shell that takes the world's stack for a team's servers, with a task queue that only its own workers poll.
func (w *World) AsCluster(queue string) *World {
	w.Dcctl("up").Exits(0)
	return w.With(append(w.Stack().Variables(), "DCCTL_TASK_QUEUE="+queue, "DCCTL_HEARTBEAT_SECONDS=7", "DCCTL_HOME="+w.TempDir(), "DCCTL_BLOBS="+stack.FolderIn(w.Home).Blobs())...)
}

// Worker is a worker's process.
type Worker struct {
	*World
	Process *exec.Cmd
	LogFile string
	address string
	// lastAnswer explains a worker that the harness has killed for want of patience.
	lastAnswer string
}

type LogLine struct {
	Msg, Level, Run, Address, Traceparent string
}

// StartWorker starts a worker with the world's settings file in a home of its own, and waits until it is ready.
func (w *World) StartWorker(env ...string) *Worker {
	w.Helper()
	m := w.LaunchWorker(env...)
	m.UntilStatus("/readyz", http.StatusOK)
	return m
}

// LaunchWorker is join, but waits only until the worker listens.
func (w *World) LaunchWorker(env ...string) *Worker {
	w.Helper()
	m := &Worker{World: w, LogFile: filepath.Join(w.TempDir(), "log")}
	home := w.TempDir()
	if shared, err := os.ReadFile(filepath.Join(w.Home, settings.FileName)); err == nil {
		w.Must(os.WriteFile(filepath.Join(home, settings.FileName), shared, 0o600))
	}
	m.Process = w.With(append(env, "DCCTL_HOME="+home)...).Command("worker", "--listen", "127.0.0.1:0", "--log-format", "json")
	log, err := os.Create(m.LogFile)
	w.Must(err)
	defer log.Close()
	m.Process.Stderr = log
	w.Must(m.Process.Start())
	w.Cleanup(m.Kill)
	w.Until("the worker to listen", func() bool {
		for _, line := range m.Logged("serving health and metrics") {
			m.address = line.Address
		}
		return m.address != ""
	})
	return m
}

// Logged requires the whole log to be JSON, and returns the lines with this message.
func (m *Worker) Logged(message string) (lines []LogLine) {
	m.Helper()
	data, err := os.ReadFile(m.LogFile)
	m.Must(err)
	for text := range strings.Lines(string(data)) {
		var line LogLine
		if err := json.Unmarshal([]byte(text), &line); err != nil && strings.HasSuffix(text, "\n") {
			m.Fatalf("the log has a line that is not JSON: %s", text)
		}
		if line.Msg == message {
			lines = append(lines, line)
		}
	}
	return lines
}

func (m *Worker) Get(path string) (status int, body string) {
	m.Helper()
	response, err := http.Get("http://" + m.address + path)
	if err != nil {
		m.Fatalf("%v; the worker last answered %.300q", err, m.lastAnswer)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	m.Must(err)
	m.lastAnswer = string(data)
	return response.StatusCode, m.lastAnswer
}

func (m *Worker) UntilStatus(path string, want int) {
	m.Helper()
	m.Until(path+" to change", func() bool {
		status, _ := m.Get(path)
		return status == want
	})
}

func (m *Worker) Kill() {
	_ = m.Process.Process.Kill() // It may have ended.
	_ = m.Process.Wait()
}

func (m *Worker) Terminate() { m.Must(m.Process.Process.Signal(syscall.SIGTERM)) }

func (m *Worker) Stop() {
	m.Helper()
	m.Terminate()
	m.Must(m.Process.Wait())
}
