package compat

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

// storedSkill takes a step of every kind before it waits. Runs of it are in every stored data folder.
const storedSkill = `count(0) :- !.
count(N) :- M is N - 1, count(M).
tool(shout(Text, Loud), "Shout") :- exec(pi_bash("printf", ["%s!", Text]), R), Loud = R.stdout.
agent_main(Work) :-
	system("Be brief."), get_time(_), sleep(1), random_between(1, 1000000, Lot), number_string(Lot, Text), write_file("lot", Text),
	task("Shout {Lot}, and store it in Said.", string(Said)), output(Said),
	number_string(N, Work), count(N),
	input("Go on?", Reply), read_file("lot", Kept), number_string(Lot, Kept),
	string_length(Said, Length), answer("{Reply} {Length}").`

const (
	storedRow      = `agent_main(City) :- ( City == "2" -> input("Go on?", Reply) ; Reply = "at once" ), answer("{City} {Reply}").`
	storedBriefing = `agent_main :- param(previous_answer, Last), answer("{Last}+").`
)

// TestStoredDataOpens goes on with the runs of each data folder in testdata. A folder is never made again:
// docs/compatibility.md says when to add one.
func TestStoredDataOpens(t *testing.T) {
	archives, err := filepath.Glob(filepath.Join("testdata", "data-*.tar.gz"))
	if err != nil || len(archives) == 0 {
		t.Fatal("there are no stored data folders", err)
	}
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			w := e2e.NewWorld(t).With(e2e.AdmitSites)
			w.Must(os.MkdirAll(w.Home, 0o700))
			w.Must(exec.Command("tar", "-xzf", archive, "-C", w.Home).Run())
			w.Dcctl("result", "ended").Prints("then 5000")
			for page, text := range map[string]string{
				"inbox":                       "3 open requests",
				"run?id=ended":                "then 5000",
				"step?id=ended&step=4":        "Be brief.<",
				"run?id=rolled-over":          "1 question",
				"batch?id=batch":              "1 at once",
				"batch?id=batch&show=waiting": "batch%402",
				"schedules":                   "Last answer",
			} {
				w.RequireMentions("the console's "+page, consolePage(w, page), text)
			}
			for _, id := range []string{"first-history", "rolled-over"} {
				w.Dcctl("reply", id, "now").Exits(0)
				w.Dcctl("result", id).Prints("now 5000")
				e2e.Equal(w, "the length of its output", len(e2e.Contents(w.Events(id), event.Output)), 5000)
			}
			w.Dcctl("fork", "ended").Prints("then 5000")
			w.Dcctl("eval", w.Skill(storedSkill), "--replay", filepath.Join(w.Home, "ended.jsonl")).Prints("then 5000")
			w.Dcctl("reply", "batch@2", "later").Exits(0)
			w.Dcctl("batch", "watch", "batch").Exits(0)
			e2e.Equal(w, "the batch's answers", w.BatchColumn("batch", "answer"), "1 at once 2 later")
			w.Dcctl("result", w.Fire("briefing")).Prints("++")
			e2e.Equal(w, "model calls", len(w.Model.Requests("")), 0)
		})
	}
}

func consolePage(w *e2e.World, page string) string {
	request, err := http.NewRequestWithContext(w.Context(), http.MethodGet, string(w.Stack().Console())+"/"+page, nil)
	w.Must(err)
	request.Header.Set("Authorization", w.Stack().Secret.Bearer())
	response, err := http.DefaultClient.Do(request)
	w.Must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	w.Must(err)
	return string(body)
}

func TestStoreDataFolder(t *testing.T) {
	archive := os.Getenv("STORE_DATA_FOLDER")
	if archive == "" {
		t.Skip("STORE_DATA_FOLDER names the archive to make")
	}
	w := e2e.NewWorld(t).With(e2e.AdmitSites)
	for id, work := range map[string]int{"ended": 0, "first-history": 0, "rolled-over": 2_000_000} {
		w.Model.Use(modeltest.InTurn(modeltest.Say("", "shout", `{"Text":"hey"}`), modeltest.Finish(`"Said":"`+strings.Repeat("x", 5000)+`"`)))
		w.Start(storedSkill, fmt.Sprint(work), "--id", id)
		w.Pending(id, "req-1")
		w.Dcctl("approve", id).Exits(0)
		w.Pending(id, "req-2")
	}
	w.Dcctl("reply", "ended", "then").Exits(0)
	w.Dcctl("result", "ended").Prints("then 5000")
	w.Must(os.WriteFile(filepath.Join(w.Home, "ended.jsonl"), []byte(w.Dcctl("export", "ended").Exits(0).Stdout), 0o600))
	w.Batch("batch", storedRow, e2e.Cities(2), "--detach").Exits(0)
	w.UntilBatch("batch", func(state durableclause.BatchState) bool { return state.Rows.Completed == 1 && state.Rows.Waiting == 1 })
	w.Dcctl("schedule", "create", "briefing", w.Skill(storedBriefing), "--cron=0 7 1 6 *").Exits(0)
	w.Dcctl("schedule", "pause", "briefing").Exits(0)
	w.Dcctl("result", w.Fire("briefing")).Prints("+")
	w.Dcctl("down").Exits(0)
	storeDataFolder(w, archive)
}

func storeDataFolder(w *e2e.World, archive string) {
	w.Must(exec.Command("tar", "-czf", archive, "-C", w.Home, "--owner=0", "--group=0",
		"--exclude=secret", "--exclude=stack.*", "--exclude=*.lock", "--exclude=data/runs", "data", "ended.jsonl").Run())
}

// TestUpgrade has an earlier build leave runs open in every way, and this one finish them.
func TestUpgrade(t *testing.T) {
	earlier := os.Getenv("UPGRADE_FROM")
	if earlier == "" {
		t.Skip("UPGRADE_FROM names the dcctl of an earlier release")
	}
	for name, stop := range map[string]func(old *e2e.World){
		"after kill -9": (*e2e.World).KillStack,
		"after down":    func(old *e2e.World) { old.Dcctl("down").Exits(0) },
	} {
		t.Run(name, func(t *testing.T) {
			w := e2e.NewWorld(t).With(e2e.AdmitSites)
			w.NeedsSandbox()
			w.Configure(recordedSettings)
			w.Model.Use(recordedModel())
			old := w.With("DCCTL_DRAIN_SECONDS=1")
			old.Program = earlier
			calls := leaveRunsOpen(recorder{World: old})
			stop(old)
			w.Dcctl("up").Exits(0)
			finishOpenRuns(recorder{World: w})
			for word, want := range calls {
				e2e.Equal(w, "calls for "+word, len(w.Model.Requests("<"+word+">")), want)
			}
		})
	}
}

// leaveRunsOpen returns how often the model is to have been asked each word, once the runs have finished.
func leaveRunsOpen(r recorder) map[string]int {
	var visited sync.Map
	// A command's first visit to a path hangs.
	site := r.Site(func(out http.ResponseWriter, in *http.Request) {
		if _, again := visited.LoadOrStore(in.URL.Path, true); !again {
			modeltest.Hang(out, in)
		}
		fmt.Fprint(out, in.URL.Path)
	})
	const visits = `agent_main(Word, Url) :- ask(Word, A), exec(pi_bash(curl, ["-s", Url]), R), write_file("out.txt", A), Out = R.stdout, answer("{A} {Out}").`
	r.WriteFile("folder/in.txt", "old")
	r.begin("in-command", visits, "b", site+"/allowed", "--allow", "bash", "--workspace=folder")
	r.begin("in-approved", visits, "c", site+"/approved")
	r.settle("approve", "in-approved", "req-1")
	r.begin("asking", `agent_main :- ask(d, A), sh("printf approved", Out), ask(e, B), answer("{A} {Out} {B}").`, "--budget-tokens=1000")
	r.begin("in-call", `agent_main :- ask(a, A), ask("hang-once a", B), ask(z, C), answer("{A} {B} {C}").`, "--budget-tokens=1000", "--budget-cost=100")
	r.begin("in-fan-out", `agent_main :- pmap(ask, [f, "hang-once f", "hang-once g", h, i, j], Rs), atomic_list_concat(Rs, ",", All), answer(All).`, "--budget-calls=20")
	r.begin("in-line", `agent_main :- pmap(ask, ["hang-once k"], [A]), ask(l, B), answer("{A} {B}").`, "--model=limited")
	r.begin("rolled-over", `count(0) :- !. count(N) :- M is N - 1, count(M). agent_main :- ask(m, A), count(2000000), ask("hang-once m", B), answer("{A} {B}").`)
	r.Batch("metered", recordedRules+`agent_main(City) :- ( City == "waits" -> input("Go on?", _) ; true ), ask(City, R), answer(R).`,
		"City\nn\nrefused-once n\nwaits\nhang-once n\nhang-once o\np\nq", "--budget-calls=20", "--budget-tokens=100000", "--concurrency=2", "--detach").Exits(0)

	calls := map[string]int{"refused-once n": 2, "waits": 1}
	for _, letter := range "abcdefhijlmnpqz" {
		calls[string(letter)] = 1
	}
	for _, letter := range "afgkmno" {
		word := "hang-once " + string(letter)
		calls[word] = 2
		r.untilAsked(word)
	}
	r.Pending("asking", "req-1")
	r.Until("both commands, and the fan-out's other items", func() bool {
		_, allowed := visited.Load("/allowed")
		_, approved := visited.Load("/approved")
		return allowed && approved && r.Show("in-fan-out").Usage.Calls == 4
	})
	return calls
}

func finishOpenRuns(r recorder) {
	r.settle("approve", "asking", "req-1")
	r.settle("approve", "in-approved", "req-2")
	for id, answer := range map[string]string{
		"in-command":  "b /allowed",
		"in-approved": "c /approved",
		"asking":      "d approved e",
		"in-call":     "a hang-once a z",
		"in-fan-out":  "f,hang-once f,hang-once g,h,i,j",
		"in-line":     "hang-once k l",
		"rolled-over": "m hang-once m",
	} {
		r.Dcctl("result", id).Prints(answer)
		r.Events(id)
	}
	e2e.Equal(r.World, "the file that came back", r.ReadFileOrNone("folder/out.txt"), "b")
	r.settle("reply", "metered@3", "req-1", "yes")
	r.Dcctl("batch", "watch", "metered").Exits(1, "1 of 7 rows failed")
	r.Dcctl("batch", "retry", "metered").Exits(0)
	e2e.Equal(r.World, "the batch's answers", r.BatchColumn("metered", "answer"), "n refused-once n waits hang-once n hang-once o p q")
}
