package main

import (
	"encoding/json"
	"net"
	"syscall"
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/live"
)

// published returns what JetStream itself holds of a run, once that ends with finished.
func (w *world) published(url, run string) (events []event.Event) {
	w.Helper()
	if local := w.stack(); url == local.NATS {
		url = local.NATSWithToken()
	}
	bus, err := live.Connect(url)
	w.must(err)
	defer bus.Close()
	w.until("the stream to have the run's end", func() bool {
		stream, err := bus.EnsureStream(w.Context())
		if err != nil {
			return false
		}
		events = nil
		for next := uint64(1); ; {
			message, err := stream.GetMsg(w.Context(), next, jetstream.WithGetMsgSubject(live.Subject(run, "*")))
			if err != nil {
				return len(events) > 0 && events[len(events)-1].Type == event.Finished
			}
			var e event.Event
			w.must(json.Unmarshal(message.Data, &e))
			events = append(events, e)
			next = message.Sequence + 1
		}
	})
	return events
}

func TestLosingNATSLosesNothing(t *testing.T) {
	w := newWorld(t)
	store, port := t.TempDir(), natsserver.RANDOM_PORT
	startNATS := func() *natsserver.Server {
		server, err := natsserver.NewServer(&natsserver.Options{Host: "127.0.0.1", Port: port, JetStream: true, StoreDir: store, NoSigs: true})
		w.must(err)
		server.Start()
		if !server.ReadyForConnections(patience) {
			t.Fatal("NATS did not start")
		}
		t.Cleanup(server.Shutdown)
		port = server.Addr().(*net.TCPAddr).Port
		return server
	}
	server := startNATS()
	url := server.ClientURL()

	// The local stack lends its Temporal to a separate worker with a NATS that can be stopped.
	w.dcctl("up").exits(0)
	// From another home, it is a Temporal like any other.
	team := w.with(w.stack().Variables()...).with("DCCTL_HOME="+t.TempDir(), "DCCTL_TASK_QUEUE=team", "NATS_URL="+url)
	worker := team.command("worker")
	w.must(worker.Start())
	defer func() {
		w.must(worker.Process.Signal(syscall.SIGTERM))
		w.must(worker.Wait())
	}()

	const skill = `agent_main :- forall(member(N, [one, two, three]), (output(N), input("Next?", _))), answer(done).`
	id := team.start(skill)
	team.pending(id, "req-1")
	server.Shutdown()
	server.WaitForShutdown()
	for _, request := range []string{"req-1", "req-2", "req-3"} {
		team.pending(id, request)
		team.dcctl("reply", id, "go").exits(0)
	}
	team.dcctl("result", id).prints("done")
	equal(w, "outputs without NATS", contents(team.events(id), event.Output), "one|two|three")

	startNATS()
	published := w.published(url, id)
	w.requireWhole(published)
	equal(w, "outputs in the stream", contents(published, event.Output), "one|two|three")
}
