package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

const studySkill = `agent_main(City) :- prompt("Study <{City}> in R", string(R)), answer(R).`

var studied = regexp.MustCompile(`(?s)<(.*)>`)

func echoCity(r modeltest.Request) http.HandlerFunc {
	return modeltest.Finish(`"R":` + modeltest.Quote(studied.FindStringSubmatch(r.Task)[1]))
}

// cities returns a table whose rows are the numbers from 1.
func cities(count int) string {
	lines := []string{"City"}
	for i := range count {
		lines = append(lines, fmt.Sprint(i+1))
	}
	return strings.Join(lines, "\n")
}

func (w *world) batch(id, source, rows string, flags ...string) result {
	return w.dcctl(append([]string{"batch", "submit", w.skill(source), "--input", w.file("rows.csv", rows), "--id", id}, flags...)...)
}

// column joins one field of each line of JSON that a command prints.
func (r result) column(field string) string {
	r.Helper()
	var values []string
	for line := range strings.Lines(r.exits(0).stdout) {
		var fields map[string]json.RawMessage
		r.must(json.Unmarshal([]byte(line), &fields))
		text := string(fields[field])
		_ = json.Unmarshal(fields[field], &text) // Anything but a string stays as JSON.
		values = append(values, text)
	}
	return strings.Join(values, " ")
}

func (w *world) results(id, field string) string {
	return w.dcctl("batch", "results", id).column(field)
}

func (w *world) untilBatch(id string, holds func(durableclause.BatchState) bool) (state durableclause.BatchState) {
	w.Helper()
	batch := w.client().Batch(id)
	w.until("batch "+id, func() bool {
		var err error
		state, err = batch.State(w.Context())
		w.must(err)
		if state.Status.Final() && !holds(state) {
			w.Fatalf("the batch has ended: %+v", state)
		}
		return holds(state)
	})
	return state
}

func TestBatches(t *testing.T) {
	w := newWorld(t)

	w.run("rows are checked against the skill before anything runs", func(w *world) {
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
			w.batch("refused", c.skill, c.rows, strings.Fields(c.flags)...).exits(2, c.want)
		}
		w.dcctl("batch", "submit", w.skill(studySkill), "--input", w.file("r.jsonl", `{"city":"a"}`+"\n"+`{"zip":1}`)).exits(2, "city", "line 2")
		w.batch("dry", `:- param(tone, "", dry). agent_main(_CompanyName).`, "\ufeffCompany Name;Zip;Tone;Unit\r\nA;08001;;\r\n;;;\r\nB;;warm;m\r\nC;3;;", "--dry-run", "--limit=2", "--param=unit=km").prints(
			`{"row":1,"args":["A"],"params":{"company_name":"A","unit":"km","zip":"08001"}}` + "\n" +
				`{"row":2,"args":["B"],"params":{"company_name":"B","tone":"warm","unit":"m","zip":""}}`)
		equal(w, "the stack has started", !strings.Contains(w.dcctl("status").stdout, "not running"), false)
	})

	w.run("the example gives a column for each key of its answers", func(w *world) {
		w.model.Use(answerExamples)
		w.dcctl("batch", "submit", w.example("company.dml"), "--input", w.example("companies.csv"), "--id", "demo", "--label", "it's").exits(0, "at most 5000 model calls", "5/5 done")
		equal(w, "calls for Biogen", len(w.model.Requests("Biogen Inc., based in United States")), 1)
		w.dcctl("batch", "results", "demo", "-o", "out.csv").exits(0)
		w.dcctl("batch", "results", "demo", "-o", "out.csv").exits(2, "exists")
		if out := w.read("out.csv"); !strings.Contains(out, "industry,profile,source") || !strings.Contains(out, "Biogen Inc.,United States,02142,completed") {
			w.Errorf("the results are\n%s", out)
		}
		w.dcctl("batch", "submit", w.example("company.dml"), "--input", w.example("companies.csv"), "--id", "demo", "--label", "it's").exits(0)
		w.dcctl("batch", "submit", w.example("company.dml"), "--input", w.example("companies.csv"), "--id", "demo", "--limit", "1").exits(2, "exists")
		equal(w, "calls", len(w.model.Requests("")), 5)
		w.dcctl("show", "demo").exits(2, "demo is a batch")
		w.until("the list", func() bool {
			return w.dcctl("list", "--json", "--label", "it's", "--skill", "company", "--status", "completed", "--since", "1d").column("id") == "demo"
		})
		equal(w, "rows", w.dcctl("list", "--json", "--batch", "demo").column("kind"), "run run run run run")
		for _, filter := range []string{"--label=it", "--skill=other", "--status=failed", "--older-than=1h", "--schedule=demo"} {
			equal(w, filter, w.dcctl("list", "--json", filter).column("id"), "")
		}
	})

	w.run("a retry takes only the failed rows, from their last good step", func(w *world) {
		const twoSteps = `agent_main(City) :- prompt("First <{City}> in R", string(R)), prompt("Second <{R}> in R2", string(R2)), %s answer(R2).`
		script := func(r modeltest.Request) http.HandlerFunc {
			if strings.Contains(r.Task, "R2") {
				return modeltest.Finish(`"R2":"done"`)
			}
			return echoCity(r)
		}
		w.model.Use(func(r modeltest.Request) http.HandlerFunc {
			if strings.Contains(r.Task, "Second <2>") {
				return modeltest.Fail(400, "", "not this one")
			}
			return script(r)
		})
		w.batch("again", fmt.Sprintf(twoSteps, `City \== "3",`), cities(3)).exits(1, "2 of 3 rows failed", "not this one")
		w.model.Use(script)
		w.dcctl("batch", "retry", "again", "--skill", w.file("mended.dml", fmt.Sprintf(twoSteps, ""))).exits(0)
		equal(w, "calls", len(w.model.Requests("")), 1)
		equal(w, "runs", w.results("again", "run"), "again@1 again@2.2 again@3.2")
		equal(w, "answers", w.results("again", "answer"), "done done done")
		equal(w, "calls in all", w.untilBatch("again", func(durableclause.BatchState) bool { return true }).Usage.Calls, 7)
		w.dcctl("batch", "retry", "again").exits(2, "every row")

		w.dcctl("delete", "again@1").exits(2, "is deleted with it")
		before := w.countBlobFolders()
		w.dcctl("batch", "delete", "again").exits(0)
		equal(w, "folders freed", before-w.countBlobFolders(), 6)
		w.until("the rows to go", func() bool { return w.dcctl("show", "again@2").code == 2 })
	})

	w.run("a revoked key pauses the batch, and resuming loses no row", func(w *world) {
		hook := w.receiver()
		w.model.Use(modeltest.Always(modeltest.Fail(401, "invalid_api_key", "Incorrect API key")))
		w.batch("key", studySkill, cities(12), "--concurrency=2", "--detach", "--notify", hook.URL, "--budget-calls=12").exits(0)
		state := w.untilBatch("key", func(s durableclause.BatchState) bool { return s.Paused != "" && s.Rows.Running == 0 })
		if !strings.Contains(state.Paused, "Incorrect API key") || state.Rows.Pending < 6 {
			w.Errorf("the batch is %+v", state)
		}
		equal(w, "notice", (<-hook.notices).Type, "batch.paused")
		w.model.Use(echoCity)
		w.dcctl("batch", "resume", "key").exits(0)
		w.dcctl("batch", "watch", "key").exits(0, "12/12 done")
		equal(w, "rows in the notice", (<-hook.notices).Rows.Completed, 12)
	})

	w.run("rows that merely fail do not pause it", func(w *world) {
		w.batch("picky", `agent_main(City) :- City == "8".`, cities(8), "--concurrency=1").exits(1, "7 of 8 rows failed")
	})

	w.run("one budget covers all rows exactly", func(w *world) {
		w.model.Use(echoCity)
		w.batch("thrift", studySkill, cities(12), "--budget-calls=5").exits(1, "at most 5 model calls", "budget of 5 model calls is spent")
		equal(w, "calls", len(w.model.Requests("")), 5)
		w.dcctl("batch", "retry", "thrift").exits(2, "--budget-calls raises it")
		w.dcctl("batch", "retry", "thrift", "--budget-calls=12").exits(0)
		equal(w, "calls after the retry", len(w.model.Requests("")), 12)
		w.batch("loop", `agent_main(City) :- repeat, prompt("<{City}> R", string(_R)), fail.`, cities(1), "--row-calls=2").exits(1, "--row-calls")
	})

	w.run("a row that waits gives up its place, and takes one to go on", func(w *world) {
		var now, peak atomic.Int32
		w.model.Use(func(r modeltest.Request) http.HandlerFunc {
			return func(out http.ResponseWriter, in *http.Request) {
				peak.Store(max(peak.Load(), now.Add(1)))
				w.dcctl("status")
				now.Add(-1)
				echoCity(r)(out, in)
			}
		})
		w.batch("asks", `agent_main(City) :- (City @< "4" -> exec(bash("true"), _) ; input("Go?", _)), prompt("<{City}> R", string(R)), answer(R).`,
			cities(5), "--concurrency=1", "--detach").exits(0)
		w.untilBatch("asks", func(s durableclause.BatchState) bool { return s.Rows.Waiting == 5 })
		equal(w, "midway", w.results("asks", "status"), "waiting waiting waiting waiting waiting")
		w.until("the inbox", func() bool { return strings.Contains(w.dcctl("inbox").stdout, "Batch asks has 2 more rows waiting") })
		w.dcctl("inbox", "--batch=asks", "--approve").exits(2, "--yes")
		w.dcctl("inbox", "--batch=asks", "--approve", "--yes", "--match=false").exits(0, "No run is waiting")
		w.dcctl("batch", "pause", "asks").exits(0)
		w.dcctl("inbox", "--batch=asks", "--approve", "--yes").exits(0, "Settled 3 of 3")
		w.dcctl("inbox", "--batch=asks", "--reply=go").exits(0, "Settled 2 of 2")
		w.untilBatch("asks", func(s durableclause.BatchState) bool { return s.Rows.Pending == 5 })
		equal(w, "calls while paused", len(w.model.Requests("")), 0)
		w.dcctl("batch", "resume", "asks").exits(0)
		w.dcctl("batch", "watch", "asks").exits(0)
		equal(w, "calls at once", peak.Load(), 1)
	})

	w.run("a row keeps its place while any branch is at work, and each answered branch needs one", func(w *world) {
		release := make(chan struct{})
		w.model.Use(func(r modeltest.Request) http.HandlerFunc { return modeltest.Once(release, echoCity(r)) })
		w.batch("mixed", `do(say, R) :- prompt("<x> R", string(R)). do(ask, R) :- input("Go?", _), do(say, R).
			agent_main :- pmap(do, [ask, ask, say], _).`, cities(2), "--concurrency=1", "--detach").exits(0)
		w.until("a call and two requests", func() bool { return len(w.model.Requests("")) == 1 && len(w.show("mixed@1").Pending) == 2 })
		equal(w, "statuses", w.results("mixed", "status"), "running pending")
		close(release)
		w.untilBatch("mixed", func(s durableclause.BatchState) bool { return s.Rows.Waiting == 2 })
		w.dcctl("batch", "pause", "mixed").exits(0)
		w.dcctl("reply", "mixed@1", "--request=req-1", "go").exits(0)
		w.untilBatch("mixed", func(s durableclause.BatchState) bool { return s.Rows.Pending == 1 })
		equal(w, "calls while paused", len(w.model.Requests("")), 2)
		w.dcctl("inbox", "--batch=mixed", "--reply=go").exits(0, "Settled 3 of 3")
		w.dcctl("batch", "resume", "mixed").exits(0)
		w.dcctl("batch", "watch", "mixed").exits(0)
	})

	w.run("cancelling stops open rows, and a retry goes on", func(w *world) {
		w.model.Use(modeltest.Always(modeltest.Hang))
		w.batch("stop", studySkill, cities(4), "--concurrency=2", "--budget-calls=6", "--detach").exits(0)
		w.until("two calls", func() bool { return len(w.model.Requests("")) == 2 })
		w.dcctl("batch", "cancel", "stop").exits(0)
		w.dcctl("batch", "watch", "stop").exits(3, "cancelled")
		equal(w, "statuses", w.results("stop", "status"), "cancelled cancelled pending pending")
		w.model.Use(echoCity)
		w.dcctl("batch", "retry", "stop").exits(0)
		equal(w, "answers", w.results("stop", "answer"), "1 2 3 4")
		state, err := w.client().Batch("stop").State(w.Context())
		w.must(err)
		equal(w, "calls, with the two that were cancelled", state.Usage.Calls, 6)
	})

	w.run("each row's files come back", func(w *world) {
		w.file("ws/head.txt", "Dear ")
		w.batch("files", `agent_main(City) :- read_file("head.txt", H), string_concat(H, City, Text), string_concat(City, ".txt", Name), write_file(Name, Text).`,
			cities(3), "--workspace=ws").exits(0)
		equal(w, "files", w.read("ws/1.txt")+w.read("ws/3.txt"), "Dear 1Dear 3")
		w.batch("clash", `agent_main(City) :- write_file("all.txt", City).`, cities(3), "--workspace=ws").exits(5, "changes of 2 rows were left out", "dcctl files clash@")
	})
}

func (w *world) countBlobFolders() int {
	folders, err := os.ReadDir(filepath.Join(w.home, "data", "blobs", "v1", "runs"))
	w.must(err)
	return len(folders)
}

func TestBatchOutlivesItsHistoryAndItsWorker(t *testing.T) {
	const rows = 450
	w := newWorld(t)
	w.model.Use(echoCity)
	w.batch("long", `agent_main(City) :- (memberchk(City, ["1", "2"]) -> input("Go?", _) ; true), prompt("<{City}> R", string(R)), answer(R).`,
		cities(rows), "--concurrency=2", "--detach").exits(0)
	w.until("some rows", func() bool { return len(w.model.Requests("")) >= 20 })
	w.crash()
	client := w.client()
	w.must(client.Temporal().TerminateWorkflow(w.Context(), "long@2", "", ""))
	w.untilBatch("long", func(s durableclause.BatchState) bool { return s.Rows.Completed == rows-2 && s.Rows.Failed == 1 })
	description, err := client.Temporal().DescribeWorkflowExecution(w.Context(), "long", "")
	w.must(err)
	info := description.GetWorkflowExecutionInfo()
	equal(w, "it has rolled over", info.GetFirstRunId() != info.GetExecution().GetRunId(), true)

	w.dcctl("batch", "retry", "long", "--detach").exits(0)
	w.untilBatch("long", func(s durableclause.BatchState) bool { return s.Rows.Waiting == 2 })
	w.dcctl("reply", "long@1", "go").exits(0)
	w.dcctl("reply", "long@2.2", "go").exits(0)
	w.untilBatch("long", func(s durableclause.BatchState) bool { return s.Status == event.Completed })
	equal(w, "answers", "City "+w.results("long", "answer"), strings.ReplaceAll(cities(rows), "\n", " "))
	if calls := len(w.model.Requests("")); calls > rows+2 {
		w.Errorf("%d rows took %d calls", rows, calls)
	}
}
