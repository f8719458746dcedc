package jobs

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// saveSheet writes a file as if that was long ago, so that a firing does not wait for it to settle.
func saveSheet(w *e2e.World, text string) string {
	const name = "rows.csv"
	w.WriteFile(name, text)
	w.Must(os.Chtimes(filepath.Join(w.Dir, name), time.Time{}, time.Now().Add(-time.Hour)))
	return name
}

func trigger(w *e2e.World, name string) string {
	return strings.TrimSpace(w.Dcctl("schedule", "trigger", name).Exits(0).Stdout)
}

func TestMonitors(t *testing.T) {
	w := e2e.NewWorld(t).With(e2e.AdmitSites)
	create := func(w *e2e.World, name, source string, flags ...string) {
		w.Dcctl(append([]string{"schedule", "create", name, w.Skill(source), "--cron=0 7 1 6 *"}, flags...)...).Exits(0)
	}

	w.Subtest("facts come from completed runs and retries, and go with the schedule", func(w *e2e.World) {
		const counts = `agent_main :- aggregate_all(count, remembered(told(_)), N), remember(told(N)), prompt("Go on, in R.", boolean(R)), R == true, answer(N).`
		w.Model.Use(modeltest.Always(modeltest.Finish(`"R":true`)))
		create(w, "news", counts)
		w.Dcctl("result", trigger(w, "news")).Prints("0")
		w.Dcctl("result", trigger(w, "news")).Prints("1")

		w.Model.Use(modeltest.Always(modeltest.Fail(400, "", "no")))
		failed := w.Fire("news")
		w.Dcctl("schedule", "remembered", "news").Prints("told(0)\ntold(1)")
		w.Model.Use(modeltest.Always(modeltest.Finish(`"R":true`)))
		w.Dcctl("retry", failed).Prints("2")
		last := w.Fire("news")
		w.Dcctl("result", last).Prints("3")
		w.Dcctl("fork", last).Prints("3")
		w.RequireMentions("show", w.Dcctl("schedule", "show", "news").Stdout, "Facts:    4")

		w.Dcctl("schedule", "delete", "news").Exits(0)
		create(w, "news", counts)
		w.Dcctl("result", trigger(w, "news")).Prints("0")
	})

	w.Subtest("the sheet is read anew, and a row's past follows the cells that are read", func(w *e2e.World) {
		const source = `agent_main(City) :- findall(X, remembered(X), Xs), length(Xs, N), remember(N), answer("{previous_answer}{City}{N}").`
		hook := w.StartWebhook()
		create(w, "rows", source, "--input", saveSheet(w, "city,note\nA,x\nB,y\nC,z\n"), "--limit=2")
		e2e.Equal(w, "answers", w.BatchColumn(w.Fire("rows"), "answer"), "A0 B0")
		saveSheet(w, "note,city\nnew,D\nedited,A\ny,B\n")
		e2e.Equal(w, "answers", w.BatchColumn(w.Fire("rows"), "answer"), "D0 A0A1")
		w.Dcctl("schedule", "update", "rows", "--limit=3", "--notify", hook.URL).Exits(0, "3, read anew each time from", "rows.csv")

		saveSheet(w, "town,note\nA,x\n")
		const reason = "rows.csv no longer fits the skill: no column is named City"
		w.Dcctl("schedule", "trigger", "rows").Exits(2, reason)
		w.RequireMentions("show", w.Dcctl("schedule", "show", "rows").Stdout, "A firing would fail now", "failed  ", reason)
		notice := <-hook.Notices
		w.RequireMentions("the notice", notice.Type+notice.Error, "batch.failed", reason)

		saveSheet(w, "city\nA\nB\nD\n")
		e2e.Equal(w, "answers", w.BatchColumn(w.Fire("rows"), "answer"), "A0A1A2 B0B1 D0D1")
		w.RequireMentions("the facts", w.Dcctl("schedule", "remembered", "rows").Stdout, "Row 2 (B):\n  0\n  1\n")

		// As on another machine.
		w.Must(os.RemoveAll(filepath.Join(w.Home, "data", "sheets")))
		e2e.Equal(w, "the stored rows", w.BatchColumn(w.Fire("rows"), "answer"), "D0D1D2 A0A1A2A3 B0B1B2")
		w.Dcctl("schedule", "delete", "rows").Exits(0)
	})

	var pages sync.Map
	site := w.Site(func(out http.ResponseWriter, in *http.Request) {
		text, _ := pages.LoadOrStore(in.URL.Path, "old")
		fmt.Fprint(out, text)
	})
	watch := `agent_main(Name) :- format(string(Url), "` + site + `/~w", [Name]), exec(url_fetch(Url), Page), Text = Page.body,
		prompt("Sum up <{Text}> of {Name} in R", string(R)), remember(saw(R)), answer(_{name: Name, state: R}).`
	echo := func(r modeltest.Request) http.HandlerFunc {
		return modeltest.Finish(`"R":` + modeltest.Quote(e2e.Subject(r)))
	}
	// fire returns the id and the notice of a firing that calls the model so often.
	fire := func(w *e2e.World, name string, hook e2e.Webhook, calls int) (string, api.Notice) {
		w.Helper()
		before := w.ModelCalls()
		id := w.Fire(name)
		e2e.Equal(w, "model calls", w.ModelCalls()-before, calls)
		return id, <-hook.Notices
	}

	w.Subtest("with reuse, a run pays and speaks only for what changed", func(w *e2e.World) {
		w.Model.Use(echo)
		hook := w.StartWebhook()
		create(w, "page", watch, "one", "--reuse", "--notify", hook.URL)
		_, notice := fire(w, "page", hook, 1)
		e2e.Equal(w, "the first", notice.Changes.IsFirst, true)
		second, notice := fire(w, "page", hook, 0)
		w.RequireMentions("the text", notice.Text, "nothing changed")
		w.Dcctl("delete", second).Exits(0)
		fire(w, "page", hook, 0)

		pages.Store("/one", "new")
		_, notice = fire(w, "page", hook, 1)
		e2e.Equal(w, "the fields", fmt.Sprint(notice.Changes.Fields), "[{state old new}]")
		w.RequireMentions("the text", notice.Text, "1 field changed", "state: old → new")
	})

	w.Subtest("the first firing reuses the batch or run that the schedule starts from", func(w *e2e.World) {
		w.Model.Use(echo)
		hook := w.StartWebhook()
		w.Dcctl("batch", "submit", w.Skill(watch), "--input", saveSheet(w, "name\nx\ny\n"), "--id", "study").Exits(0)
		w.Dcctl("submit", w.Skill(watch), "x", "--id", "single").Exits(0)
		refused := []string{"schedule", "create", "refused", w.Skill(watch), "x", "--every=7d"}
		w.Dcctl(append(refused, "--from=study")...).Exits(2, "study is a batch, and each firing of this schedule is a run")
		w.Dcctl(append(refused, "--from=single", "--reuse=false")...).Exits(2, "reuses nothing")
		w.Dcctl(append(refused, "--from=mistyped")...).Exits(2, "mistyped")

		create(w, "single", watch, "x", "--from=single", "--notify", hook.URL)
		fire(w, "single", hook, 0)

		create(w, "study", watch, "--input", saveSheet(w, "name\nx\ny\nz\n"), "--from=study")
		w.Dcctl("schedule", "update", "study", "--notify", hook.URL).Exits(0)
		pages.Store("/y", "new")
		id, _ := fire(w, "study", hook, 2)
		w.RequireMentions("the answers", w.BatchColumn(id, "answer"), `"x","state":"old"`, `"y","state":"new"`, `"z","state":"old"`)
		fire(w, "study", hook, 0)
		w.Dcctl("batch", "delete", "study").Exits(0)
		fire(w, "study", hook, 0)
	})

	w.Subtest("with reuse, so does a batch, and its last step remembers", func(w *e2e.World) {
		w.Model.Use(echo)
		hook := w.StartWebhook()
		last := w.WriteFile("last.dml", `agent_main :- aggregate_all(count, row(_, _, _), Rows), aggregate_all(count, remembered(_), N),
			remember(N), answer("{previous_answer}{Rows}:{N} ").`)
		create(w, "pages", watch, "--input", saveSheet(w, "name\na\nb\nc\n"), "--then", last, "--reuse", "--notify", hook.URL)
		fire(w, "pages", hook, 3)

		pages.Store("/b", "new")
		saveSheet(w, "name\nb\nd\na\n")
		id, notice := fire(w, "pages", hook, 2)
		w.RequireMentions("the text", notice.Text, "1 row changed, 1 row added, 1 row gone", "Row 1 (b): state: old → new", "Added: row 2 (d)", "Gone: c")
		e2e.Equal(w, "the last step's answer", *notice.Answer, "3:0 3:1 ")
		w.RequireMentions("the facts", w.Dcctl("schedule", "remembered", "pages").Stdout, "(b):\n  saw(\"old\")\n  saw(\"new\")\n")
		_, notice = fire(w, "pages", hook, 0)
		w.RequireMentions("the text", notice.Text, "nothing changed")

		settings, rows, err := w.Client().Batch(id).Settings(w.Context())
		w.Must(err)
		settings.Run.Skill = durableclause.Source(`agent_main(Name) :- findall(X, remembered(saw(X)), Xs), answer("{Name}{Xs}").`)
		needsFacts := settings
		needsFacts.Run.Skill = durableclause.Source(`agent_main(Name) :- remembered(saw(_)), answer(Name).`)
		estimate, err := w.Client().Batch(id).EstimateFork(w.Context(), needsFacts, rows, durableclause.ForkOptions{})
		w.Must(err)
		e2e.Equal(w, "rows that a dry run finds to have facts", estimate.Rows.Unchanged, 2)
		fork, err := w.Client().Batch(id).Fork(w.Context(), "forked", settings, rows, durableclause.ForkOptions{})
		w.Must(err)
		_, err = fork.Wait(w.Context())
		w.Must(err)
		e2e.Equal(w, "what a fork's rows remember", w.BatchColumn("forked", "answer"), `b["old"] d[] a["old"]`)
	})
}
