package jobs

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

func TestBatchesAreComparedAndShown(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Model.Use(echoCity)

	w.Subtest("compare scores both, and fails below a threshold", func(w *e2e.World) {
		const skill = `agent_main(City) :- prompt("Study <{City}> in R", string(R)), answer(_{name: R}).`
		w.Batch("a", skill, "city,expected_name\nOslo,oslo\nRome,Roma\nBern,Bern\nGone,").Exits(0)
		w.Model.Use(func(r modeltest.Request) http.HandlerFunc {
			return modeltest.Finish(`"R":` + strings.NewReplacer("Rome", "Roma", "Bern", `\u001b[2J\nBerne`).Replace(modeltest.Quote(e2e.Subject(r))))
		})
		w.Batch("b", skill, "city\nBern\nOslo\nRome").Exits(0)
		shown := w.Dcctl("batch", "compare", "a", "b", "--min-correct", "name=66%").Exits(0).Stdout
		w.RequireMentions("the comparison", shown, "2/3 (66.6%)  2/3 (66.6%)", "Only in a, 1 row: 4", "4 calls",
			"Regressions in name\n"+`  row 1 (3 in a), Bern: "Bern" → "\x1b[2J\nBerne", expected "Bern"`)
		var comparison durableclause.Comparison
		w.Must(json.Unmarshal([]byte(w.Dcctl("batch", "compare", "a", "b", "--json", "--fail-on-regression").Exits(1, "name regressed in 1 of 3").Stdout), &comparison))
		e2e.Equal(w, "the rows that changed", comparison.Fields["name"].Changed, 2)
		w.Dcctl("batch", "compare", "a", "--min-correct", "0.7").Exits(1, "2/3 (66.6%), below 70%")
		w.Dcctl("batch", "compare", "b", "--min-correct", "0").Exits(1, "nothing to score")
		w.Dcctl("batch", "compare", "a", "--min-correct", "90").Exits(2, "90%")
		w.Dcctl("batch", "compare", "a", "none").Exits(2, "none")
	})

	w.Subtest("what a fork has reused stands apart from what it has paid", func(w *e2e.World) {
		const skill = `agent_main(City) :- prompt("Study <{City}> in R", string(R)), prompt("Sum up <{R}> in Q", string(Q)), answer(Q).`
		w.Model.Use(func(modeltest.Request) http.HandlerFunc { return modeltest.Finish(`"R":"r","Q":"q"`) })
		w.Batch("pilot", skill, "city\nOslo\nRome").Exits(0)
		last := w.WriteFile("last.dml", `agent_main :- findall(A, row(_, _, A), All), prompt("Rank {All} in R", string(R)), answer(R).`)
		webhook := w.StartWebhook()
		edited := w.WriteFile("edited.dml", strings.Replace(skill, "Sum up", "Rate", 1))
		w.Dcctl("batch", "fork", "pilot", "--id", "rated", "--skill", edited, "--then", last, "--notify", webhook.URL).Exits(0, "reused: ")
		w.RequireMentions("the report", w.Dcctl("batch", "show", "rated").Exits(0).Stdout, "From:    pilot", "Paid:    2 calls", "Reused:  2 calls", "is completed; paid 1 call")
		e2e.Equal(w, "the reused calls in the notice", (<-webhook.Notices).Reused.Calls, 2)
		w.RequireMentions("the comparison", w.Dcctl("batch", "compare", "pilot", "rated").Exits(0).Stdout, "REUSED", "Nothing is scored")
		w.RequireMentions("the run", w.Dcctl("show", "rated@1").Exits(0).Stdout, "Model:   1 call", "Reused:  1 call")
		e2e.Equal(w, "the reused steps", strings.Count(w.Dcctl("steps", "rated@1").Exits(0, "Paid: 1 call").Stdout, "(reused)"), 1)
		w.Dcctl("fork", "pilot@1", "--skill", edited).Exits(0, "Paid: 1 call", "Reused: 1 call")
		e2e.Equal(w, "the rows with a reused call", strings.Count(w.BatchColumn("rated", "reused"), `"calls":1`), 2)
		w.Dcctl("batch", "fork", "pilot", "--id", "anew", "--redo", "1-2").Exits(0)
		w.RequireMentions("the results", w.Dcctl("batch", "results", "anew", "--format", "csv").Exits(0).Stdout, "reused_calls")
	})

	w.Subtest("show groups the failures of an open batch", func(w *e2e.World) {
		const skill = `agent_main("Oslo") :- !, input("Go?", _).
			agent_main("Rome") :- !, throw("\e[2Jclosed").
			agent_main(City) :- throw(no_port(City)).`
		w.Batch("ports", skill, "city\nBern\nOslo\nRome\nLa Paz\nVaduz", "--arg=city", "--detach").Exits(0)
		w.UntilBatch("ports", func(s durableclause.BatchState) bool { return s.Rows.Failed == 4 && s.Rows.Waiting == 1 })
		shown := w.Dcctl("batch", "show", "ports").Exits(0).Stdout
		w.RequireMentions("the report", shown, "0 of 5 completed, 4 failed, 1 waiting", "3 rows: ", `no_port("…")`, "rows:    1,4-5\n", "example: ports@1")
		e2e.Equal(w, "it has an escape", strings.Contains(shown, "\x1b"), false)
	})
}

func TestTheResultsUsageAddsUpToTheBatchs(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Model.Use(func(r modeltest.Request) http.HandlerFunc {
		switch e2e.Subject(r) {
		case "hangs":
			return modeltest.Hang
		case "breaks":
			return modeltest.Frames(modeltest.Delta(`{"content":"Half a"}`), `{"error":{"message":"no","type":"invalid_request_error","code":400}}`)
		}
		return echoCity(r)
	})
	const skill = `agent_main(City) :- prompt("First <it> in R", string(R)), ask(City), City == "fine", answer(R).
		ask(City) :- prompt("Then <{City}> in R", string(R)), nonvar(R).`
	w.Batch("sums", skill, "city\nfine\noutside\nhangs\nhangs\nbreaks", "--detach").Exits(0)
	client := w.Client()
	batch := client.Batch("sums")
	wantCalls := func(when string, want ...int) {
		w.Helper()
		state, err := batch.State(w.Context())
		w.Must(err)
		_, results, err := batch.Results(w.Context())
		w.Must(err)
		var sum api.Tally
		for i, result := range results {
			sum = sum.Plus(result.Usage.Tally())
			if i < len(want) && result.Usage.Calls != want[i] {
				w.Errorf("%s, row %d has %d calls, want %d", when, i+1, result.Usage.Calls, want[i])
			}
		}
		e2e.Equal(w, "the rows' usage "+when, sum, state.Usage)
	}
	w.Until("the calls that hang", func() bool { return len(w.Model.Requests("<hangs>")) == 2 })
	w.Must(client.Temporal().TerminateWorkflow(w.Context(), "sums@3", "", ""))
	w.UntilBatch("sums", func(s durableclause.BatchState) bool { return s.Rows.Failed == 2 && s.Rows.Cancelled == 1 })
	wantCalls("with a row terminated", 2, 2, 1)
	w.Dcctl("batch", "cancel", "sums").Exits(0)
	w.UntilBatch("sums", func(s durableclause.BatchState) bool { return s.Status == event.Cancelled })
	wantCalls("with a row cancelled", 2, 2, 1)

	w.Model.Use(echoCity)
	w.Dcctl("retry", "sums@2", "--id", "alone").Exits(1)
	outside := w.Show("alone").Usage.Calls
	w.Dcctl("batch", "retry", "sums", "--skill", w.Skill(strings.Replace(skill, `City == "fine", `, "", 1))).Exits(0)
	wantCalls("after the retries", 2, w.Show("sums@2.2").Usage.Calls, 2)
	e2e.Equal(w, "the retry outside has paid", outside > 2, true)
}
