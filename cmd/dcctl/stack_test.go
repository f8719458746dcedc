package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

func TestLocalStack(t *testing.T) {
	w := newWorld(t)

	w.run("commands that start it at once share one", func(w *world) {
		skill := w.skill(`agent_main(N) :- answer(N).`)
		results := make([]result, 4)
		var all sync.WaitGroup
		for i := range results {
			all.Go(func() { results[i] = w.dcctl("submit", skill, fmt.Sprint(i)) })
		}
		all.Wait()
		for i, r := range results {
			r.prints(fmt.Sprint(i))
		}
		w.dcctl("up", "--foreground").exits(1, "already running")
	})

	w.run("it is private, and keeps runs", func(w *world) {
		for _, folder := range []string{w.home, filepath.Join(w.home, "data")} {
			stat, err := os.Stat(folder)
			w.must(err)
			equal(w, "the mode of "+folder, stat.Mode().Perm(), 0o700)
		}
		namespace, err := w.client().Temporal().WorkflowService().DescribeNamespace(w.Context(), &workflowservice.DescribeNamespaceRequest{Namespace: "default"})
		w.must(err)
		equal(w, "runs are kept for decades", namespace.GetConfig().GetWorkflowExecutionRetentionTtl().AsDuration() > 50*365*24*time.Hour, true)
	})

	w.run("it listens on loopback only", func(w *world) {
		addresses := w.listeningAddresses()
		equal(w, "how many ports it opens", len(addresses), 7)
		for _, address := range addresses {
			equal(w, address+" is on loopback", strings.HasPrefix(address, "127.0.0.1:"), true)
		}
	})

	w.run("status and ui say where it is", func(w *world) {
		var status struct {
			PID int
			UI  string
		}
		w.must(json.Unmarshal([]byte(w.dcctl("status", "--json").exits(0).stdout), &status))
		equal(w, "the process", status.PID, w.stack().PID)
		equal(w, "the UI's link is at its address", strings.HasPrefix(w.dcctl("ui").exits(0).stdout, status.UI+"/?token="), true)
	})

	w.run("it takes new model settings only when no run is open", func(w *world) {
		w.model.Use(func(r modeltest.Request) http.HandlerFunc {
			return modeltest.Finish(`"R":` + modeltest.Quote(r.Header.Get("Authorization")))
		})
		open := w.start(`agent_main :- input("Name?", Name), answer(Name).`)
		w.until("the run to be listed", func() bool { return strings.Contains(w.dcctl("inbox").stdout, open) })
		other := w.with("OPENAI_API_KEY=second")
		other.dcctl("submit", w.skill(askOnce)).exits(2, "dcctl up --restart")
		w.dcctl("reply", open, "done").exits(0)
		w.dcctl("result", open).prints("done")
		other.dcctl("submit", "skill.dml").exits(0, "Restarting").prints("Bearer second")
		w.with("OPENAI_API_KEY=", "OPENAI_BASE_URL=").dcctl("submit", "skill.dml").prints("Bearer second")
		w.dcctl("result", open).prints("done")
	})

	w.run("of two shells that submit at once, neither gets the other's key", func(w *world) {
		w.skill(`agent_main :- input("Go?", _), task("In R.", R), answer(R).`)
		keys := []string{"second", "third"}
		results := make([]result, 2)
		var both sync.WaitGroup
		for i, key := range keys {
			both.Go(func() { results[i] = w.with("OPENAI_API_KEY="+key).dcctl("submit", "skill.dml", "--detach", "--json") })
		}
		both.Wait()
		first := 0
		if results[0].code != 0 {
			first = 1
		}
		var run struct{ ID string }
		w.must(json.Unmarshal([]byte(results[first].exits(0).stdout), &run))
		results[1-first].exits(2, run.ID+" is still open")
		w.pending(run.ID, "req-1")
		w.dcctl("reply", run.ID, "go").exits(0)
		w.dcctl("result", run.ID).prints("Bearer " + keys[first])
	})

	w.run("it takes another queue or memory limit", func(w *world) {
		open := w.start(echoReply)
		other := w.with("DCCTL_TASK_QUEUE=other")
		skill := w.skill(`agent_main :- answer("done").`)
		other.dcctl("submit", skill).exits(2, "DCCTL_TASK_QUEUE=dml")
		w.dcctl("cancel", open).exits(0)
		w.dcctl("result", open).exits(3)
		other.dcctl("submit", skill).exits(0, "Restarting").prints("done")
		other.with("DCCTL_WORKER_MEMORY_MIB=900").dcctl("submit", skill).exits(2, "at least")
		other.with("DCCTL_WORKER_MEMORY_MIB=3000").dcctl("submit", skill).exits(0, "another memory limit")
		equal(w, "the worker's limit", w.stack().Settings.MemoryMiB, 3000)
	})

	w.run("a typo in the settings blocks neither status nor down", func(w *world) {
		config := filepath.Join(w.home, "config.yaml")
		w.must(os.WriteFile(config, []byte("modell: x\n"), 0o600))
		defer os.Remove(config)
		equal(w, "status sees the stack", strings.Contains(w.dcctl("status").exits(0, "modell").stdout, "is running"), true)
		w.dcctl("down").exits(0, "stopped")
		w.must(os.Remove(config))
		w.dcctl("up").exits(0)
	})

	w.run("it refuses the folder of a newer build", func(w *world) {
		w.dcctl("down").exits(0, "stopped")
		w.dcctl("down").exits(0, "not running")
		w.must(os.WriteFile(filepath.Join(w.home, "data", "format.json"), []byte(`{"version":99}`), 0o600))
		w.must(os.Remove(filepath.Join(w.home, "data", "stack.log")))
		w.dcctl("up").exits(4, "newer dcctl")
		w.dcctl("up", "--foreground").exits(4, "newer dcctl")
		_, err := os.Stat(filepath.Join(w.home, "data", "stack.log"))
		equal(w, "no log was started", os.IsNotExist(err), true)
	})
}

// refusingTemporal lets a client connect, and then turns it away.
type refusingTemporal struct {
	workflowservice.UnimplementedWorkflowServiceServer
}

func (refusingTemporal) DescribeWorkflowExecution(context.Context, *workflowservice.DescribeWorkflowExecutionRequest) (*workflowservice.DescribeWorkflowExecutionResponse, error) {
	return nil, status.Error(codes.PermissionDenied, "Request unauthorized.")
}

func TestBeingTurnedAwayIsNoFailureOfTheRun(t *testing.T) {
	w := newWorld(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	w.must(err)
	server := grpc.NewServer()
	workflowservice.RegisterWorkflowServiceServer(server, refusingTemporal{})
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	w.with("TEMPORAL_ADDRESS="+listener.Addr().String()).dcctl("watch", "any").exits(4, "Request unauthorized")
}

// listeningAddresses returns the address of each listening TCP socket of the world's stack. A host other than 127.0.0.1 is as /proc writes it.
func (w *world) listeningAddresses() (addresses []string) {
	if runtime.GOOS != "linux" {
		w.Skip("this reads /proc")
	}
	descriptors, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", w.stack().PID))
	w.must(err)
	own := map[string]bool{}
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		own[target] = true
	}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		data, _ := os.ReadFile(table)
		for line := range strings.Lines(string(data)) {
			const listening = "0A"
			if fields := strings.Fields(line); fields[3] == listening && own["socket:["+fields[9]+"]"] {
				host, hexPort, _ := strings.Cut(fields[1], ":")
				port, err := strconv.ParseUint(hexPort, 16, 16)
				w.must(err)
				if host == "0100007F" {
					host = "127.0.0.1"
				}
				addresses = append(addresses, fmt.Sprintf("%s:%d", host, port))
			}
		}
	}
	return addresses
}
