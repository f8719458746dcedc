package runs

import (
	"strings"
	"testing"

	"go.temporal.io/sdk/converter"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

const twoCommands = `
say(Word, Said) :- ( exec(pi_bash("echo", ["-n", Word]), R) -> Said = R.stdout ; Said = denied ).
agent_main :- say(one, A), say(two, B), answer("{A} {B}").`

func TestRequests(t *testing.T) {
	w := e2e.NewWorld(t)

	w.Subtest("an answer settles only its own request, once", func(w *e2e.World) {
		id := w.Start(twoCommands)
		e2e.Equal(w, "the command", w.Pending(id, "req-1").Command, "echo -n one")
		w.Until("the inbox to show it", func() bool { return strings.Contains(w.Dcctl("inbox").Stdout, "$ echo -n one") })
		w.Dcctl("reply", id, "yes").Exits(2, "approved or denied")
		w.Dcctl("approve", id, "").Exits(2, "empty")

		client := w.Client()
		signal := func(name, data string) {
			payload, err := converter.GetDefaultDataConverter().ToPayload("")
			w.Must(err)
			payload.Data = []byte(data)
			w.Must(client.Temporal().SignalWorkflow(w.Context(), id, "", name, converter.NewRawValue(payload)))
		}
		for _, useless := range []string{`{"id":"req-2","approved":true}`, `{"id":"req-1"}`, `{"approved":true}`, `"yes"`, `{`} {
			signal(api.ApprovalSignal, useless)
		}
		signal(api.InputSignal, `{"id":"req-1","text":"y"}`)
		e2e.Equal(w, "the open request", w.Show(id).Pending[0].ID, "req-1")

		signal(api.ApprovalSignal, `{"id":"req-1","approved":true,"by":"ops"}`)
		signal(api.ApprovalSignal, `{"id":"req-1","approved":true}`)
		w.Pending(id, "req-2")
		w.Dcctl("approve", id, "req-1").Exits(2, "too late", "approved by ops")
		w.Dcctl("deny", id, "--reason", "enough").Exits(0)
		w.Dcctl("result", id).Prints("one denied")
		w.Dcctl("watch", id).Exits(0, "Approved by ops", "enough")
	})

	w.Subtest("rules spare the question", func(w *e2e.World) {
		w.Dcctl("submit", w.Skill(twoCommands), "--allow", "bash:echo").Prints("one two")
		w.Dcctl("submit", w.Skill(twoCommands), "--allow", "bash", "--deny", "pi_*").Prints("denied denied")
	})

	w.Subtest("a question can be declined", func(w *e2e.World) {
		id := w.Start(`agent_main :- exec(ask_user(prompt: "Name?"), R), answer(R).`)
		e2e.Equal(w, "the question", w.Pending(id, "req-1").Prompt, "Name?")
		w.Dcctl("approve", id).Exits(2, "needs a reply")
		w.Dcctl("deny", id).Exits(0)
		w.Dcctl("result", id).Prints(`{"cancelled":true}`)
	})

	w.Subtest("cancel ends a waiting run, past any catch", func(w *e2e.World) {
		id := w.Start(`agent_main :- catch(input("Name?", _), _, true), answer(escaped).`)
		w.Pending(id, "req-1")
		w.Dcctl("cancel", id).Exits(0, "is cancelled")
		w.Dcctl("result", id).Exits(3)
		w.Dcctl("cancel", id).Exits(2, "already ended")
		events := w.Events(id)
		e2e.Equal(w, "the last event's status", events[len(events)-1].Status, event.Cancelled)
	})

	w.Subtest("a run terminated in Temporal still has a story", func(w *e2e.World) {
		id := w.Start(`agent_main :- output(before), input("Name?", _).`)
		w.Pending(id, "req-1")
		w.Must(w.Client().Temporal().TerminateWorkflow(w.Context(), id, "", "test"))
		w.Dcctl("result", id).Exits(3, "terminated")
		e2e.Equal(w, "outputs", e2e.Contents(w.Events(id), event.Output), "before")
	})

	w.Subtest("each run has its own folder", func(w *e2e.World) {
		touch := w.Skill(`agent_main(Name) :- exec(pi_bash(touch, [Name]), _), exec(pi_workspace_list("."), R),
			\+ exec(pi_workspace_list(".."), _), \+ exec(pi_workspace_list("/"), _), answer(R.entries).`)
		w.Dcctl("submit", touch, "a", "--allow", "bash").Prints(`["a"]`)
		w.Dcctl("submit", touch, "b", "--allow", "bash").Prints(`["b"]`)
	})
}
