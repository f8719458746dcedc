package stack

import (
	"net"
	"syscall"
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

func TestLosingNATSLosesNothing(t *testing.T) {
	w := e2e.NewWorld(t)
	store, port := t.TempDir(), natsserver.RANDOM_PORT
	startNATS := func() *natsserver.Server {
		server, err := natsserver.NewServer(&natsserver.Options{Host: "127.0.0.1", Port: port, JetStream: true, StoreDir: store, NoSigs: true})
		w.Must(err)
		server.Start()
		if !server.ReadyForConnections(e2e.Timeout) {
			t.Fatal("NATS did not start")
		}
		t.Cleanup(server.Shutdown)
		port = server.Addr().(*net.TCPAddr).Port
		return server
	}
	server := startNATS()
	url := server.ClientURL()

	// The local stack lends its Temporal to a separate worker with a NATS that can be stopped.
	w.Dcctl("up").Exits(0)
	// From another home, it is a Temporal like any other.
	team := w.With(w.Stack().Variables()...).With("DCCTL_HOME="+t.TempDir(), "DCCTL_TASK_QUEUE=team", "NATS_URL="+url)
	worker := team.Command("worker")
	w.Must(worker.Start())
	defer func() {
		w.Must(worker.Process.Signal(syscall.SIGTERM))
		w.Must(worker.Wait())
	}()

	const skill = `agent_main :- forall(member(N, [one, two, three]), (output(N), input("Next?", _))), answer(done).`
	id := team.Start(skill)
	team.Pending(id, "req-1")
	server.Shutdown()
	server.WaitForShutdown()
	for _, request := range []string{"req-1", "req-2", "req-3"} {
		team.Pending(id, request)
		team.Dcctl("reply", id, "go").Exits(0)
	}
	team.Dcctl("result", id).Prints("done")
	e2e.Equal(w, "outputs without NATS", e2e.Contents(team.Events(id), event.Output), "one|two|three")

	startNATS()
	published := w.Published(url, id)
	w.RequireWhole(published)
	e2e.Equal(w, "outputs in the stream", e2e.Contents(published, event.Output), "one|two|three")
}
