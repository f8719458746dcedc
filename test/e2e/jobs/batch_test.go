package jobs

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

const studySkill = `agent_main(City) :- prompt("Study <{City}> in R", string(R)), answer(R).`

func echoCity(r modeltest.Request) http.HandlerFunc {
	return modeltest.Finish(`"R":` + modeltest.Quote(e2e.Subject(r)))
}

func TestBatches(t *testing.T) {
	w := e2e.NewWorld(t)

	w.Subtest("rows are checked against the skill before anything runs", func(w *e2e.World) {
		for _, c := range []struct{ skill, rows, flags, want string }{
			{studySkill, "town\na", "", "no column is named City"},
			{studySkill, "town\na", "--arg=village", "no column is named village"},
			{studySkill, "city", "", "no rows"},
			{studySkill, "city\na", "--concurrency=1001", "from 1 to 1000"},
			{studySkill, "city\na", "--budget-cost=1", "price"},
			{studySkill, "city\na", "--notify=ftp://example.com", "https://"},
			{studySkill, "city\na", "--id=a@1", "kept for"},
			{`agent_main :- greet. greet :- output("Hello {who}").`, "town\na", "", "parameter who"},
		} {
			w.Batch("refused", c.skill, c.rows, strings.Fields(c.flags)...).Exits(2, c.want)
		}
		w.Dcctl("batch", "submit", w.Skill(studySkill), "--input", w.WriteFile("r.jsonl", `{"city":"a"}`+"\n"+`{"zip":1}`)).Exits(2, "city", "line 2")
		w.Batch("dry", `:- param(tone, "", dry). agent_main(_CompanyName).`, "\ufeffCompany Name;Zip;Tone;Unit\r\nA;08001;;\r\n;;;\r\nB;;warm;m\r\nC;3;;", "--dry-run", "--limit=2", "--param=unit=km").Prints(
			`{"row":1,"args":["A"],"params":{"company_name":"A","unit":"km","zip":"08001"}}` + "\n" +
				`{"row":2,"args":["B"],"params":{"company_name":"B","tone":"warm","unit":"m","zip":""}}`)
		e2e.Equal(w, "the stack has started", !strings.Contains(w.Dcctl("status").Stdout, "not running"), false)
	})

	w.Subtest("the example gives a column for each key of its answers", func(w *e2e.World) {
		w.Model.Use(e2e.AnswerExamples)
		w.Dcctl("batch", "submit", w.Example("company.dml"), "--input", w.Example("companies.csv"), "--id", "demo", "--label", "it's").Exits(0, "at most 5000 model calls", "5/5 done")
		e2e.Equal(w, "calls for Biogen", len(w.Model.Requests("Biogen Inc., based in United States")), 1)
		w.Dcctl("batch", "results", "demo", "-o", "out.csv").Exits(0)
		w.Dcctl("batch", "results", "demo", "-o", "out.csv").Exits(2, "exists")
		if out := w.ReadFileOrNone("out.csv"); !strings.Contains(out, "industry,ownership,revenue,revenue_source,revenue_quote,currency") || !strings.Contains(out, "Biogen Inc.,United States,02142,https://investors.biogen.com,completed") {
			w.Errorf("the results are\n%s", out)
		}
		w.Dcctl("batch", "submit", w.Example("company.dml"), "--input", w.Example("companies.csv"), "--id", "demo", "--label", "it's").Exits(0)
		w.Dcctl("batch", "submit", w.Example("company.dml"), "--input", w.Example("companies.csv"), "--id", "demo", "--limit", "1").Exits(2, "exists")
		e2e.Equal(w, "calls", len(w.Model.Requests("")), 5)
		w.Dcctl("show", "demo").Exits(2, "demo is a batch")
		w.Until("the list", func() bool {
			return w.Dcctl("list", "--json", "--label", "it's", "--skill", "company", "--status", "completed", "--since", "1d").Column("id") == "demo"
		})
		e2e.Equal(w, "rows", w.Dcctl("list", "--json", "--batch", "demo").Column("kind"), "run run run run run")
		for _, filter := range []string{"--label=it", "--skill=other", "--status=failed", "--older-than=1h", "--schedule=demo"} {
			e2e.Equal(w, filter, w.Dcctl("list", "--json", filter).Column("id"), "")
		}
	})

	w.Subtest("a retry takes only the failed rows, from their last good step", func(w *e2e.World) {
		const twoSteps = `agent_main(City) :- prompt("First <{City}> in R", string(R)), prompt("Second <{R}> in R2", string(R2)), %s answer(R2).`
		script := func(r modeltest.Request) http.HandlerFunc {
			if strings.Contains(r.Task, "R2") {
				return modeltest.Finish(`"R2":"done"`)
			}
			return echoCity(r)
		}
		w.Model.Use(func(r modeltest.Request) http.HandlerFunc {
			if strings.Contains(r.Task, "Second <2>") {
				return modeltest.Fail(400, "", "not this one")
			}
			return script(r)
		})
		w.Batch("again", fmt.Sprintf(twoSteps, `City \== "3",`), e2e.Cities(3)).Exits(1, "2 of 3 rows failed", "not this one")
		w.Model.Use(script)
		w.Dcctl("batch", "retry", "again", "--skill", w.WriteFile("mended.dml", fmt.Sprintf(twoSteps, ""))).Exits(0)
		e2e.Equal(w, "calls", len(w.Model.Requests("")), 1)
		e2e.Equal(w, "runs", w.BatchColumn("again", "run"), "again@1 again@2.2 again@3.2")
		e2e.Equal(w, "answers", w.BatchColumn("again", "answer"), "done done done")
		e2e.Equal(w, "calls in all", w.UntilBatch("again", func(durableclause.BatchState) bool { return true }).Usage.Calls, 7)
		w.Dcctl("batch", "retry", "again").Exits(2, "every row")

		w.Dcctl("delete", "again@1").Exits(2, "is deleted with it")
		before := countBlobFolders(w)
		w.Dcctl("batch", "delete", "again").Exits(0)
		e2e.Equal(w, "folders freed", before-countBlobFolders(w), 6)
		w.Until("the rows to go", func() bool { return w.Dcctl("show", "again@2").Code == 2 })
	})

	w.Subtest("the rows of a terminated batch leave the inbox, and are deleted with it", func(w *e2e.World) {
		w.Batch("cut", `agent_main(City) :- (City == "1" -> true ; input("Go on?", _)), answer(City).`, e2e.Cities(3), "--detach").Exits(0)
		w.UntilBatch("cut", func(s durableclause.BatchState) bool { return s.Rows.Waiting == 2 && s.Rows.Completed == 1 })
		listed := func(flags ...string) int {
			return strings.Count(w.Dcctl(append([]string{"inbox", "--json"}, flags...)...).Exits(0).Stdout, `"run":"cut@`)
		}
		w.Until("the inbox", func() bool { return listed() == 2 })
		w.Must(w.Client().Temporal().TerminateWorkflow(w.Context(), "cut", "", ""))
		e2e.Equal(w, "rows in the inbox", listed(), 0)
		e2e.Equal(w, "rows in the batch's own", listed("--batch=cut"), 2)
		w.Dcctl("batch", "delete", "cut").Exits(0)
		for _, row := range []string{"cut@1", "cut@2", "cut@3"} {
			w.Dcctl("show", row).Exits(2)
		}
	})

	w.Subtest("a revoked key pauses the batch, and resuming loses no row", func(w *e2e.World) {
		hook := w.StartWebhook()
		w.Model.Use(modeltest.Always(modeltest.Fail(401, "invalid_api_key", "Incorrect API key")))
		w.Batch("key", studySkill, e2e.Cities(12), "--concurrency=2", "--detach", "--notify", hook.URL, "--budget-calls=12").Exits(0)
		state := w.UntilBatch("key", func(s durableclause.BatchState) bool { return s.Paused != "" && s.Rows.Running == 0 })
		if !strings.Contains(state.Paused, "Incorrect API key") || state.Rows.Pending < 6 {
			w.Errorf("the batch is %+v", state)
		}
		e2e.Equal(w, "notice", (<-hook.Notices).Type, "batch.paused")
		w.Model.Use(echoCity)
		w.Dcctl("batch", "resume", "key").Exits(0)
		w.Dcctl("batch", "watch", "key").Exits(0, "12/12 done")
		e2e.Equal(w, "rows in the notice", (<-hook.Notices).Rows.Completed, 12)
	})

	w.Subtest("rows that merely fail do not pause it", func(w *e2e.World) {
		w.Batch("picky", `agent_main(City) :- City == "8".`, e2e.Cities(8), "--concurrency=1").Exits(1, "7 of 8 rows failed")
	})

	w.Subtest("one budget covers all rows exactly", func(w *e2e.World) {
		w.Model.Use(echoCity)
		w.Batch("thrift", studySkill, e2e.Cities(12), "--budget-calls=5").Exits(1, "at most 5 model calls", "budget of 5 model calls is spent")
		e2e.Equal(w, "calls", len(w.Model.Requests("")), 5)
		w.Dcctl("batch", "retry", "thrift").Exits(2, "--budget-calls raises it")
		w.Dcctl("batch", "retry", "thrift", "--budget-calls=12").Exits(0)
		e2e.Equal(w, "calls after the retry", len(w.Model.Requests("")), 12)
		w.Batch("loop", `agent_main(City) :- repeat, prompt("<{City}> R", string(_R)), fail.`, e2e.Cities(1), "--row-calls=2").Exits(1, "--row-calls")
	})

	w.Subtest("a row that waits gives up its place, and takes one to go on", func(w *e2e.World) {
		var now, peak atomic.Int32
		w.Model.Use(func(r modeltest.Request) http.HandlerFunc {
			return func(out http.ResponseWriter, in *http.Request) {
				peak.Store(max(peak.Load(), now.Add(1)))
				w.Dcctl("status")
				now.Add(-1)
				echoCity(r)(out, in)
			}
		})
		w.Batch("asks", `agent_main(City) :- (City @< "4" -> exec(bash("true"), _) ; input("Go?", _)), prompt("<{City}> R", string(R)), answer(R).`,
			e2e.Cities(5), "--concurrency=1", "--detach").Exits(0)
		w.UntilBatch("asks", func(s durableclause.BatchState) bool { return s.Rows.Waiting == 5 })
		e2e.Equal(w, "midway", w.BatchColumn("asks", "status"), "waiting waiting waiting waiting waiting")
		w.Until("the inbox", func() bool { return strings.Contains(w.Dcctl("inbox").Stdout, "Batch asks has 2 more rows waiting") })
		w.Dcctl("inbox", "--batch=asks", "--approve").Exits(2, "--yes")
		w.Dcctl("inbox", "--batch=asks", "--approve", "--yes", "--match=false").Exits(0, "No run is waiting")
		w.Dcctl("batch", "pause", "asks").Exits(0)
		w.Dcctl("inbox", "--batch=asks", "--approve", "--yes").Exits(0, "Settled 3 of 3")
		w.Dcctl("inbox", "--batch=asks", "--reply=go").Exits(0, "Settled 2 of 2")
		w.UntilBatch("asks", func(s durableclause.BatchState) bool { return s.Rows.Pending == 5 })
		e2e.Equal(w, "calls while paused", len(w.Model.Requests("")), 0)
		w.Dcctl("batch", "resume", "asks").Exits(0)
		w.Dcctl("batch", "watch", "asks").Exits(0)
		e2e.Equal(w, "calls at once", peak.Load(), 1)
	})

	w.Subtest("a row keeps its place while any branch is at work, and each answered branch needs one", func(w *e2e.World) {
		release := make(chan struct{})
		w.Model.Use(func(r modeltest.Request) http.HandlerFunc { return modeltest.Once(release, echoCity(r)) })
		w.Batch("mixed", `do(say, R) :- prompt("<x> R", string(R)). do(ask, R) :- input("Go?", _), do(say, R).
			agent_main(_City) :- pmap(do, [ask, ask, say], _).`, e2e.Cities(2), "--concurrency=1", "--detach").Exits(0)
		w.Until("a call and two requests", func() bool { return len(w.Model.Requests("")) == 1 && len(w.Show("mixed@1").Pending) == 2 })
		e2e.Equal(w, "statuses", w.BatchColumn("mixed", "status"), "running pending")
		close(release)
		w.UntilBatch("mixed", func(s durableclause.BatchState) bool { return s.Rows.Waiting == 2 })
		w.Dcctl("batch", "pause", "mixed").Exits(0)
		w.Dcctl("reply", "mixed@1", "--request=req-1", "go").Exits(0)
		w.UntilBatch("mixed", func(s durableclause.BatchState) bool { return s.Rows.Pending == 1 })
		e2e.Equal(w, "calls while paused", len(w.Model.Requests("")), 2)
		w.Dcctl("inbox", "--batch=mixed", "--reply=go").Exits(0, "Settled 3 of 3")
		w.Dcctl("batch", "resume", "mixed").Exits(0)
		w.Dcctl("batch", "watch", "mixed").Exits(0)
	})

	w.Subtest("cancelling stops open rows, and a retry goes on", func(w *e2e.World) {
		w.Model.Use(modeltest.Always(modeltest.Hang))
		w.Batch("stop", studySkill, e2e.Cities(4), "--concurrency=2", "--budget-calls=6", "--detach").Exits(0)
		w.Until("two calls", func() bool { return len(w.Model.Requests("")) == 2 })
		w.Dcctl("batch", "cancel", "stop").Exits(0)
		w.Dcctl("batch", "watch", "stop").Exits(3, "cancelled")
		e2e.Equal(w, "statuses", w.BatchColumn("stop", "status"), "cancelled cancelled pending pending")
		w.Model.Use(echoCity)
		w.Dcctl("batch", "retry", "stop").Exits(0)
		e2e.Equal(w, "answers", w.BatchColumn("stop", "answer"), "1 2 3 4")
		state, err := w.Client().Batch("stop").State(w.Context())
		w.Must(err)
		e2e.Equal(w, "calls, with the two that were cancelled", state.Usage.Calls, 6)
	})

	w.Subtest("each row's files come back", func(w *e2e.World) {
		w.WriteFile("ws/head.txt", "Dear ")
		w.Batch("files", `agent_main(City) :- read_file("head.txt", H), string_concat(H, City, Text), string_concat(City, ".txt", Name), write_file(Name, Text).`,
			e2e.Cities(3), "--workspace=ws").Exits(0)
		e2e.Equal(w, "files", w.ReadFileOrNone("ws/1.txt")+w.ReadFileOrNone("ws/3.txt"), "Dear 1Dear 3")
		w.Batch("clash", `agent_main(City) :- write_file("all.txt", City).`, e2e.Cities(3), "--workspace=ws").Exits(5, "changes of 2 rows were left out", "dcctl files clash@")
	})
}

func countBlobFolders(w *e2e.World) int {
	folders, err := os.ReadDir(filepath.Join(w.Home, "data", "blobs", "v1", "runs"))
	w.Must(err)
	return len(folders)
}

func TestBatchOutlivesItsHistoryAndItsWorker(t *testing.T) {
	const rows = 700
	w := e2e.NewWorld(t)
	w.Model.Use(echoCity)
	w.Batch("long", `agent_main(City) :- (memberchk(City, ["1", "2"]) -> input("Go?", _) ; true), prompt("<{City}> R", string(R)), answer(R).`,
		e2e.Cities(rows), "--concurrency=2", "--detach").Exits(0)
	w.Until("some rows", func() bool { return len(w.Model.Requests("")) >= 20 })
	w.Crash()
	client := w.Client()
	w.Must(client.Temporal().TerminateWorkflow(w.Context(), "long@2", "", ""))
	// On a busy host, all rows take longer than one wait allows.
	for calls := 100; calls < rows; calls += 100 {
		w.Until("more rows", func() bool { return len(w.Model.Requests("")) >= calls })
	}
	w.UntilBatch("long", func(s durableclause.BatchState) bool { return s.Rows.Completed == rows-2 && s.Rows.Cancelled == 1 })
	description, err := client.Temporal().DescribeWorkflowExecution(w.Context(), "long", "")
	w.Must(err)
	info := description.GetWorkflowExecutionInfo()
	e2e.Equal(w, "it has rolled over", info.GetFirstRunId() != info.GetExecution().GetRunId(), true)

	w.Dcctl("batch", "retry", "long", "--detach").Exits(0)
	w.UntilBatch("long", func(s durableclause.BatchState) bool { return s.Rows.Waiting == 2 })
	w.Dcctl("reply", "long@1", "go").Exits(0)
	w.Dcctl("reply", "long@2.2", "go").Exits(0)
	w.UntilBatch("long", func(s durableclause.BatchState) bool { return s.Status == event.Completed })
	e2e.Equal(w, "answers", "City "+w.BatchColumn("long", "answer"), strings.ReplaceAll(e2e.Cities(rows), "\n", " "))
	if calls := len(w.Model.Requests("")); calls > rows+2 {
		w.Errorf("%d rows took %d calls", rows, calls)
	}
	_, results, err := client.Batch("long").Results(w.Context())
	w.Must(err)
	for _, result := range results {
		if result.Journal == nil {
			w.Errorf("the batch did not hear of the end of %s, and had to look for it", result.Run)
		}
	}
}
