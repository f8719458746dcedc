package jobs

import (
	"encoding/json"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/shares"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

func TestNoticesInAChat(t *testing.T) {
	w := e2e.NewWorld(t)

	w.Subtest("a long command is said to be cut, and show has all of it", func(w *e2e.World) {
		messages := make(chan string, 2)
		discord := w.Site(func(out http.ResponseWriter, in *http.Request) {
			var message struct{ Content string }
			_ = json.NewDecoder(in.Body).Decode(&message) // The test then misses its words.
			messages <- message.Content
			out.WriteHeader(http.StatusNoContent)
		})
		command := "echo " + strings.Repeat("x", 3000) + "; echo the end"
		id := w.Start(`agent_main(Line) :- exec(bash(Line), _).`, command, "--notify", discord+"/api/webhooks/1/token")
		w.RequireMentions("the message", <-messages, id+" waits for approval", "echo xxx", "The command is cut short", "dcctl show "+id)
		w.RequireMentions("the run", w.Dcctl("show", id).Stdout, "; echo the end")
	})

	w.Subtest("the next attempt waits as long as the receiver asks", func(w *e2e.World) {
		busy := w.Site(func(out http.ResponseWriter, _ *http.Request) {
			out.Header().Set("Retry-After", "1800")
			out.WriteHeader(http.StatusTooManyRequests)
		})
		w.Dcctl("submit", w.Skill(`agent_main :- answer(up).`), "--id=busy", "--notify", busy).Prints("up")
		client := w.Client().Temporal()
		w.Until("the second attempt to be put off", func() bool {
			delivery, err := client.DescribeWorkflowExecution(w.Context(), api.NoticeID("busy", 1), "")
			w.Must(err)
			tasks := delivery.GetPendingActivities()
			return len(tasks) == 1 && tasks[0].GetAttempt() == 2 && time.Until(tasks[0].GetNextAttemptScheduleTime().AsTime()) > 20*time.Minute
		})
	})
}

func TestLinksInNotices(t *testing.T) {
	w := e2e.NewWorld(t)
	const asks = `agent_main :- input("Go?", A), answer(A).`
	open := func(w *e2e.World, notice api.Notice) durableclause.Share {
		share, err := w.Client().OpenShare(w.Context(), path.Base(notice.Link))
		w.Must(err)
		e2e.Equal(w, "what the link opens", share.ID, notice.ID)
		e2e.Equal(w, "the notice says whether it settles", notice.LinkSettles, share.Settles)
		return share
	}

	w.Subtest("a link reads, has one marker after a second attempt, and is in no history", func(w *e2e.World) {
		hook := w.StartWebhook()
		id := w.Start(asks, "--notify", hook.URL)
		share := open(w, <-hook.Notices)
		e2e.Equal(w, "it settles", share.Settles, false)
		markers, err := w.Client().Blobs().List(w.Context(), shares.MarkersOf(id))
		w.Must(err)
		e2e.Equal(w, "the markers", len(markers), 1)

		history := w.Client().Temporal().GetWorkflowHistory(w.Context(), api.NoticeID(id, 1), "", true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		var text strings.Builder
		for history.HasNext() {
			e, err := history.Next()
			w.Must(err)
			text.WriteString(e.String())
		}
		w.RequireMentions("the delivery's history", text.String(), "run.waiting")
		e2e.Equal(w, "it has the token", strings.Contains(text.String(), share.Token), false)
	})

	w.Subtest("a schedule keeps the kind of link, and so does a retry", func(w *e2e.World) {
		hook := w.StartWebhook()
		w.Dcctl("schedule", "create", "asks", w.Skill(asks), "--every=365d", "--notify", hook.URL, "--notify-link=settle").Exits(0)
		w.Dcctl("schedule", "update", "asks", "--label=later").Exits(0)
		fired := w.Dcctl("schedule", "trigger", "asks").Exits(0)
		id := strings.TrimSpace(fired.Stdout)
		fired.Exits(0, w.Stack().Console().Run(id))
		e2e.Equal(w, "the link of a request settles", open(w, <-hook.Notices).Settles, true)
		w.Dcctl("cancel", id).Exits(0)
		e2e.Equal(w, "the link of the end settles", open(w, <-hook.Notices).Settles, false)
		w.Dcctl("retry", id, "--detach").Exits(0)
		e2e.Equal(w, "the retry's link settles", open(w, <-hook.Notices).Settles, true)
	})

	w.Subtest("a batch's link is to the batch", func(w *e2e.World) {
		hook := w.StartWebhook()
		w.Batch("linked", `agent_main(City) :- answer(City).`, e2e.Cities(1), "--notify", hook.URL).Exits(0)
		e2e.Equal(w, "it is of a batch", open(w, <-hook.Notices).IsBatch, true)
	})

	w.Subtest("no link", func(w *e2e.World) {
		hook := w.StartWebhook()
		skill := w.Skill(`agent_main :- answer(up).`)
		w.Dcctl("submit", skill, "--id=bare", "--notify", hook.URL, "--notify-link=none").Prints("up")
		notice := <-hook.Notices
		e2e.Equal(w, "the notice", notice.Text+notice.Link, "bare is completed. Answer: up")
		w.Dcctl("submit", skill, "--notify", hook.URL, "--notify-link=all").Exits(2, "view, settle or none")
		w.Dcctl("submit", skill, "--notify-link=settle").Exits(2, "goes with --notify")
	})
}
