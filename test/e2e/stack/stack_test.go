package stack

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

	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

const echoReply = `agent_main :- input("Well?", Reply), answer("[{Reply}]").`

func TestLocalStack(t *testing.T) {
	w := e2e.NewWorld(t)

	w.Subtest("commands that start it at once share one", func(w *e2e.World) {
		skill := w.Skill(`agent_main(N) :- answer(N).`)
		results := make([]e2e.Result, 4)
		var all sync.WaitGroup
		for i := range results {
			all.Go(func() { results[i] = w.Dcctl("submit", skill, fmt.Sprint(i)) })
		}
		all.Wait()
		for i, r := range results {
			r.Prints(fmt.Sprint(i))
		}
		w.Dcctl("up", "--foreground").Exits(1, "already running")
	})

	w.Subtest("it is private, and keeps runs", func(w *e2e.World) {
		for _, folder := range []string{w.Home, filepath.Join(w.Home, "data")} {
			stat, err := os.Stat(folder)
			w.Must(err)
			e2e.Equal(w, "the mode of "+folder, stat.Mode().Perm(), 0o700)
		}
		namespace, err := w.Client().Temporal().WorkflowService().DescribeNamespace(w.Context(), &workflowservice.DescribeNamespaceRequest{Namespace: "default"})
		w.Must(err)
		e2e.Equal(w, "runs are kept for decades", namespace.GetConfig().GetWorkflowExecutionRetentionTtl().AsDuration() > 50*365*24*time.Hour, true)
	})

	w.Subtest("it listens on loopback only", func(w *e2e.World) {
		addresses := listeningAddresses(w)
		e2e.Equal(w, "how many ports it opens", len(addresses), 7)
		for _, address := range addresses {
			e2e.Equal(w, address+" is on loopback", strings.HasPrefix(address, "127.0.0.1:"), true)
		}
	})

	w.Subtest("status and ui say where it is", func(w *e2e.World) {
		var status struct {
			PID int
			UI  string
		}
		w.Must(json.Unmarshal([]byte(w.Dcctl("status", "--json").Exits(0).Stdout), &status))
		e2e.Equal(w, "the process", status.PID, w.Stack().PID)
		e2e.Equal(w, "the UI's link is at its address", strings.HasPrefix(w.Dcctl("ui").Exits(0).Stdout, status.UI+"/?token="), true)
	})

	w.Subtest("it takes new model settings only when no run is open", func(w *e2e.World) {
		w.Model.Use(func(r modeltest.Request) http.HandlerFunc {
			return modeltest.Finish(`"R":` + modeltest.Quote(r.Header.Get("Authorization")))
		})
		open := w.Start(`agent_main :- input("Name?", Name), answer(Name).`)
		w.Until("the run to be listed", func() bool { return strings.Contains(w.Dcctl("inbox").Stdout, open) })
		other := w.With("OPENAI_API_KEY=second")
		other.Dcctl("submit", w.Skill(e2e.AskOnce)).Exits(2, "dcctl up --restart")
		w.Dcctl("reply", open, "done").Exits(0)
		w.Dcctl("result", open).Prints("done")
		other.Dcctl("submit", "skill.dml").Exits(0, "Restarting").Prints("Bearer second")
		w.With("OPENAI_API_KEY=", "OPENAI_BASE_URL=").Dcctl("submit", "skill.dml").Prints("Bearer second")
		w.Dcctl("result", open).Prints("done")
	})

	w.Subtest("of two shells that submit at once, neither gets the other's key", func(w *e2e.World) {
		w.Skill(`agent_main :- input("Go?", _), task("In R.", R), answer(R).`)
		keys := []string{"second", "third"}
		results := make([]e2e.Result, 2)
		var both sync.WaitGroup
		for i, key := range keys {
			both.Go(func() { results[i] = w.With("OPENAI_API_KEY="+key).Dcctl("submit", "skill.dml", "--detach", "--json") })
		}
		both.Wait()
		first := 0
		if results[0].Code != 0 {
			first = 1
		}
		var run struct{ ID string }
		w.Must(json.Unmarshal([]byte(results[first].Exits(0).Stdout), &run))
		results[1-first].Exits(2, run.ID+" is still open")
		w.Pending(run.ID, "req-1")
		w.Dcctl("reply", run.ID, "go").Exits(0)
		w.Dcctl("result", run.ID).Prints("Bearer " + keys[first])
	})

	w.Subtest("it takes another queue or memory limit", func(w *e2e.World) {
		open := w.Start(echoReply)
		other := w.With("DCCTL_TASK_QUEUE=other")
		skill := w.Skill(`agent_main :- answer("done").`)
		other.Dcctl("submit", skill).Exits(2, "DCCTL_TASK_QUEUE=dml")
		w.Dcctl("cancel", open).Exits(0)
		w.Dcctl("result", open).Exits(3)
		other.Dcctl("submit", skill).Exits(0, "Restarting").Prints("done")
		other.With("DCCTL_WORKER_MEMORY_MIB=900").Dcctl("submit", skill).Exits(2, "at least")
		other.With("DCCTL_WORKER_MEMORY_MIB=3000").Dcctl("submit", skill).Exits(0, "another memory limit")
		e2e.Equal(w, "the worker's limit", w.Stack().Settings.MemoryMiB, 3000)
	})

	w.Subtest("a typo in the settings blocks neither status nor down", func(w *e2e.World) {
		config := filepath.Join(w.Home, "config.yaml")
		w.Must(os.WriteFile(config, []byte("modell: x\n"), 0o600))
		defer os.Remove(config)
		e2e.Equal(w, "status sees the stack", strings.Contains(w.Dcctl("status").Exits(0, "modell").Stdout, "is running"), true)
		w.Dcctl("down").Exits(0, "stopped")
		w.Must(os.Remove(config))
		w.Dcctl("up").Exits(0)
	})

	w.Subtest("it refuses the folder of a newer build", func(w *e2e.World) {
		w.Dcctl("down").Exits(0, "stopped")
		w.Dcctl("down").Exits(0, "not running")
		w.Must(os.WriteFile(filepath.Join(w.Home, "data", "format.json"), []byte(`{"version":99}`), 0o600))
		w.Must(os.Remove(filepath.Join(w.Home, "data", "stack.log")))
		w.Dcctl("up").Exits(4, "newer dcctl")
		w.Dcctl("up", "--foreground").Exits(4, "newer dcctl")
		_, err := os.Stat(filepath.Join(w.Home, "data", "stack.log"))
		e2e.Equal(w, "no log was started", os.IsNotExist(err), true)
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
	w := e2e.NewWorld(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	w.Must(err)
	server := grpc.NewServer()
	workflowservice.RegisterWorkflowServiceServer(server, refusingTemporal{})
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	w.With("TEMPORAL_ADDRESS="+listener.Addr().String()).Dcctl("watch", "any").Exits(4, "Request unauthorized")
}

// listeningAddresses returns the address of each listening TCP socket of the world's stack. A host other than 127.0.0.1 is as /proc writes it.
func listeningAddresses(w *e2e.World) (addresses []string) {
	if runtime.GOOS != "linux" {
		w.Skip("this reads /proc")
	}
	descriptors, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", w.Stack().PID))
	w.Must(err)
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
				w.Must(err)
				if host == "0100007F" {
					host = "127.0.0.1"
				}
				addresses = append(addresses, fmt.Sprintf("%s:%d", host, port))
			}
		}
	}
	return addresses
}
