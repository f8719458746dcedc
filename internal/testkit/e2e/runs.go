package e2e

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/live"
)

// Start submits a skill, and returns the run's id.
func (w *World) Start(source string, args ...string) string {
	w.Helper()
	return strings.TrimSpace(w.Dcctl(append([]string{"submit", "--detach", w.Skill(source)}, args...)...).Exits(0).Stdout)
}

// Show returns the state that dcctl show prints.
func (w *World) Show(id string) (state durableclause.State) {
	w.Helper()
	w.Must(json.Unmarshal([]byte(w.Dcctl("show", id, "--json").Exits(0).Stdout), &state))
	return state
}

// Pending waits for a run to open the request of this id.
func (w *World) Pending(run, id string) (request durableclause.Request) {
	w.Helper()
	w.Until("request "+id, func() bool {
		state := w.Show(run)
		if state.Status.Final() {
			w.Fatalf("the run ended without %s: %+v", id, state)
		}
		if len(state.Pending) > 0 {
			request = state.Pending[0]
		}
		return request.ID == id
	})
	return request
}

// Events returns all that watch prints, having checked that its numbered events are whole.
func (w *World) Events(id string) (events []event.Event) {
	w.Helper()
	for line := range strings.Lines(w.Dcctl("watch", id, "--json").Stdout) {
		var e event.Event
		w.Must(json.Unmarshal([]byte(line), &e))
		events = append(events, e)
	}
	w.RequireWhole(events)
	return events
}

// RequireWhole requires the numbered events to have no gap, and the last event to be finished.
func (w *World) RequireWhole(events []event.Event) {
	w.Helper()
	var seq int64
	for _, e := range events {
		if e.Seq != 0 {
			seq++
			if e.Seq != seq {
				w.Fatalf("event %d is numbered %d", seq, e.Seq)
			}
		}
	}
	if len(events) == 0 || events[len(events)-1].Type != event.Finished {
		w.Fatalf("the events do not end with finished: %+v", events)
	}
}

// Contents joins the contents of the events of one type.
func Contents(events []event.Event, kind event.Type) string {
	var texts []string
	for _, e := range events {
		if e.Type == kind {
			texts = append(texts, e.Content)
		}
	}
	return strings.Join(texts, "|")
}

// Published returns what JetStream itself holds of a run, once that ends with finished.
func (w *World) Published(url, run string) (events []event.Event) {
	w.Helper()
	if local := w.Stack(); url == local.NATS {
		url = local.NATSWithToken()
	}
	bus, err := live.Dial(live.Options{URL: url})
	w.Must(err)
	defer bus.Close()
	w.Until("the stream to have the run's end", func() bool {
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
			w.Must(json.Unmarshal(message.Data, &e))
			events = append(events, e)
			next = message.Sequence + 1
		}
	})
	return events
}

// OpenRequests waits until a run has so many open requests.
func (w *World) OpenRequests(run *durableclause.Run, count int) (requests []durableclause.Request) {
	w.Helper()
	w.Until(fmt.Sprint(count, " open requests"), func() bool {
		state, err := run.State(w.Context())
		w.Must(err)
		if state.Status.Final() {
			w.Fatalf("the run has ended: %+v", state)
		}
		requests = state.Pending
		return len(requests) == count
	})
	return requests
}
