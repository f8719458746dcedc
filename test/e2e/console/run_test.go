package console

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

func TestARunsPage(t *testing.T) {
	w := e2e.NewWorld(t).With(e2e.AdmitSites)
	w.Configure("prices:\n  scripted: {input: 1000, output: 1000}")
	site := w.Site(func(out http.ResponseWriter, _ *http.Request) { fmt.Fprint(out, "words of the site") })
	release := make(chan bool)
	w.Model.Use(func(r modeltest.Request) http.HandlerFunc {
		if strings.Contains(r.Task, "Sum up") {
			return modeltest.Once(release, modeltest.Finish(`"R":"## Tides\n\nThey are **high**."`))
		}
		return modeltest.Finish(`"R":"about ` + e2e.Subject(r) + `"`)
	})
	background := strings.Repeat("Much background. ", 200)
	id := w.Start(`look(Topic, R) :- prompt("Look at <{Topic}>, in R.", string(R)).
agent_main(Site, Background) :-
    pmap(look, ["moon", "sun"], _),
    exec(url_fetch(Site), _),
    task("Sum up in R. {Background}", string(R)),
    open("notes.html", write, Out), write(Out, "<script>saved</script>"), close(Out),
    answer(R).`, site, background)
	p := signedIn(w)
	p.visit("run?id=" + id)
	p.reads(".in-progress .place", "skill.dml:5")
	close(release)
	p.reads("h1 .status, .markdown h2, .markdown strong", "completed|Tides|high")
	p.reads(".timeline details .kind", "model|model|tool|model|file|file")
	p.reads(".timeline details .cost", "0.030|0.030||0.030||")
	w.RequireMentions("the branches", p.texts(".branch"), "branch 1.1", "branch 1.2")

	p.click("summary .number", "3")
	p.Shows("exec(url_fetch(Site), _),", "words of the site")
	p.click("summary .number", "3")
	p.click("summary .number", "4")
	p.Shows(strings.TrimSpace(background), "They are **high**.", "20 tokens in, 10 out")
	e2e.Equal(w, "the file", string(p.download("notes.html", "notes.html")), "<script>saved</script>")

	p.click("details[open] button", "Fork from this step")
	p.Shows("does step 4 and all after it anew")
	p.reads("h1 .status", "completed")
	w.RequireMentions("the fork's times", p.texts(".timeline details .time"), "reused|reused|reused|")
	e2e.Equal(w, "the fork's origin", w.Show(p.id()).Origin, id)
	e2e.Equal(w, "model calls", w.ModelCalls(), 4)
}

func TestARunIsCancelledAndRetriedFromItsPage(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Model.Use(modeltest.Always(modeltest.Finish(`"R":"r"`)))
	p := signedIn(w)

	first := w.Start(asks, "Go on?")
	p.visit("run?id=" + first)
	p.Shows("Go on?")
	p.press("Cancel")
	p.reads("h1 .status", "cancelled")
	p.press("Retry")
	p.Shows("goes on from where " + first + " stopped")
	p.fill("textarea", "yes")
	p.press("Reply")
	p.reads("h1 .status, .markdown", "completed|yes")
	retry := p.id()
	p.visit("run?id=" + first)
	p.Shows("This run was retried as " + retry)

	// Only a larger budget lets this one go on. It also has more steps than a page.
	spent := w.Start(`agent_main :- forall(between(1, 110, _), get_time(_)), forall(between(1, 2, I), prompt("Say {I} in R", string(_R))).`, "--budget-calls", "1")
	p.visit("run?id=" + spent)
	p.Shows("Why it failed", "the budget of 1 model calls", "12–111 of 111")
	p.press("First")
	p.Shows("1–100 of 111")
	p.fill("#budget", "1")
	p.press("Retry")
	p.Shows("Enter a larger number")
	p.fill("#budget", "0")
	p.press("Retry")
	p.reads("h1 .status", string(event.Completed))
	e2e.Equal(w, "model calls", w.ModelCalls(), 2)

	p.visit("run?id=unheard-of")
	p.Shows("Not found")
}

func TestLookingStoresNothing(t *testing.T) {
	w := e2e.NewWorld(t)
	// The question is too long for a history, and so is each answer to a query that has it.
	w.Batch("rows", asks, "Question\n"+strings.Repeat("Why? ", 1000), "--param", "long="+strings.Repeat("x", 5000), "--detach").Exits(0)
	client := w.Client()
	w.Until("the request to be listed", func() bool {
		inbox, err := client.Inbox(t.Context(), durableclause.InboxQuery{})
		w.Must(err)
		return len(inbox.Requests) == 1
	})
	w.UntilBatch("rows", func(state durableclause.BatchState) bool { return state.Rows.Waiting == 1 })
	stored := func() string {
		ofBatch, err := client.Blobs().List(t.Context(), "rows")
		w.Must(err)
		ofRow, err := client.Blobs().List(t.Context(), "rows@1")
		w.Must(err)
		return fmt.Sprint(len(ofBatch), len(ofRow))
	}
	before := stored()
	for _, page := range []string{"inbox", "batch?id=rows", "run?id=rows@1", "output?id=rows@1"} {
		status, _ := send(w, http.MethodGet, string(w.Stack().Console())+"/"+page, "", "Authorization", w.Stack().Secret.Bearer())
		e2e.Equal(w, "the status of "+page, status, http.StatusOK)
	}
	e2e.Equal(w, "the blobs of the batch and its row", stored(), before)
}
