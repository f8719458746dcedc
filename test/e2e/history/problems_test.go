package history

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

func TestProblems(t *testing.T) {
	w := e2e.NewWorld(t).With(e2e.AdmitSites)
	site := w.Site(http.NotFound)
	source := fmt.Sprintf(`tool(look(In, Out), "Looks.") :- throw("no such firm"), Out = In.
		agent_main :- exec(url_fetch("%s/a"), _), task("Look."), exec(url_fetch("%[1]s/b"), _),
			ignore(exec(read_document("absent.pdf"), _)), answer(done).`, site)
	w.Model.Use(func(r modeltest.Request) http.HandlerFunc {
		if len(r.Results) > 0 {
			return modeltest.Say("", "finish", `{"success":true}`)
		}
		return modeltest.Say("", "look", `{"In":"a"}`)
	})
	listed := func(w *e2e.World, id string) string {
		var lines []string
		for _, problem := range w.Show(id).Problems {
			lines = append(lines, fmt.Sprintf("%d %s %d", problem.Step, problem.Tool, problem.Count))
		}
		return strings.Join(lines, ", ")
	}
	const want = "1 url_fetch 2, 2 look 1, 5 read_document 1"

	w.Subtest("they reach the person who submits, show and a webhook", func(w *e2e.World) {
		webhook := w.StartWebhook()
		w.Dcctl("submit", w.Skill(source), "--id", "first", "--notify", webhook.URL).Exits(0, "4 tool calls failed or were refused", "dcctl show first").Prints("done")
		e2e.Equal(w, "the problems", listed(w, "first"), want)
		w.RequireMentions("the run", w.Dcctl("show", "first").Stdout,
			"step 1, url_fetch "+site+"/a: HTTP 404 Not Found (and 1 more like it)", `step 2, look {"In":"a"}: no such firm`, "absent.pdf")
		notice := <-webhook.Notices
		e2e.Equal(w, "the notice", w.Words(notice), "first is completed; 4 tool calls failed or were refused. Answer: done")
		e2e.Equal(w, "its problems", notice.Problems.Calls(), 4)

		w.Dcctl("submit", w.Skill(`agent_main :- answer(done).`), "--id", "clean").Exits(0)
		w.RequireMentions("a run that has none", w.Dcctl("show", "clean", "--json").Stdout, `"problems": []`)
	})

	w.Subtest("a fork has those of the steps that it reuses", func(w *e2e.World) {
		w.Dcctl("fork", "first", "--id", "forked").Prints("done")
		e2e.Equal(w, "the problems", listed(w, "forked"), want)
	})

	w.Subtest("rollovers change nothing", func(w *e2e.World) {
		input := durableclause.Input{Skill: engine.SkillOf(source), StepsPerHistory: 1}
		input.Model.Name = "scripted"
		run, err := w.Client().Submit(w.Context(), "rolled", input)
		w.Must(err)
		_, err = run.Wait(w.Context())
		w.Must(err)
		e2e.Equal(w, "the problems", listed(w, "rolled"), want)
	})

	w.Subtest("a retry drops that of a call which it makes again", func(w *e2e.World) {
		var isBack atomic.Bool
		flaky := w.Site(func(out http.ResponseWriter, in *http.Request) {
			if isBack.Load() {
				fmt.Fprint(out, "Here.")
			} else {
				http.NotFound(out, in)
			}
		})
		skill := fmt.Sprintf(`agent_main :- exec(url_fetch("%s/page"), Page), Page.status == 200, answer(done).`, flaky)
		w.Dcctl("submit", w.Skill(skill), "--id", "flaky").Exits(1)
		e2e.Equal(w, "the problems", listed(w, "flaky"), "1 url_fetch 1")
		isBack.Store(true)
		w.Dcctl("retry", "flaky", "--id", "mended").Prints("done")
		e2e.Equal(w, "the retry's", listed(w, "mended"), "")
	})

	w.Subtest("a host that a command was refused is one, whatever its exit", func(w *e2e.World) {
		w.NeedsSandbox()
		skill := fmt.Sprintf(`agent_main :- exec(bash("curl -s --noproxy '' %s; true"), _), answer(done).`, site)
		w.Dcctl("submit", w.Skill(skill), "--id", "offline", "--allow", "bash", "--network", "only.test").Prints("done")
		w.RequireMentions("the run", w.Dcctl("show", "offline").Stdout, "refused a connection to 127.0.0.1")
	})
}
