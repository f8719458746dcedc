package compat

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/version"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

// What these skills ask and answer depends on the version of the engine.
const (
	sums = recordedRules + `count(0) :- !. count(N) :- M is N - 1, count(M).
agent_main(A, B, Work) :- ask(paid, _), Product is A * B, ask(Product, First), number_string(N, Work), count(N),
	input("Go on?", _), Sum is A + B, ask(Sum, Second), answer([First, Second]).`
	oldSums = "[2703,104]"
	newSums = `["15","8"]`

	sumsRow      = `agent_main(A, B) :- ( A == "3" -> input("Go on?", _) ; true ), Product is A * B, answer([x, Product]).`
	sumsRows     = "A,B\n3,5\n2,4"
	sumsLastStep = `agent_main :- findall(Answer, row(_, _, Answer), All), answer(All).`
	sumsBriefing = recordedRules + `agent_main :- ask(weekly, R), answer([R, b]).`

	// firstEngineArchive is a data folder in which a build of that version has done leaveFirstEngineRuns and leaveFirstEngineJobs.
	firstEngineArchive = "testdata/engine-1.tar.gz"
)

func TestRunsOfTheFirstEngineKeepTheirMeaning(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Model.Use(recordedModel())
	w.Must(os.MkdirAll(w.Home, 0o700))
	w.Must(exec.Command("tar", "-xzf", firstEngineArchive, "-C", w.Home).Run())
	finishFirstEngineRuns(recorder{World: w})
	finishFirstEngineJobs(recorder{World: w})
}

// TestUpgradeFromTheFirstEngine does the same with the build itself. STORE_DATA_FOLDER keeps what that leaves.
func TestUpgradeFromTheFirstEngine(t *testing.T) {
	earlier := os.Getenv("FIRST_ENGINE")
	if earlier == "" {
		t.Skip("FIRST_ENGINE names a dcctl that has only version 1 of the engine")
	}
	w := e2e.NewWorld(t)
	w.Model.Use(recordedModel())
	old := w.With()
	old.Program = earlier
	leaveFirstEngineRuns(recorder{World: old})
	hasLastSteps := strings.Contains(old.Dcctl("batch", "submit", "--help").Stdout, "--then")
	if hasLastSteps {
		leaveFirstEngineJobs(recorder{World: old})
	}
	old.Dcctl("down").Exits(0)
	if archive := os.Getenv("STORE_DATA_FOLDER"); archive != "" {
		storeDataFolder(w, archive)
	}
	w.Dcctl("up").Exits(0)
	finishFirstEngineRuns(recorder{World: w})
	if hasLastSteps {
		finishFirstEngineJobs(recorder{World: w})
	}

	// On the local stack, it would put its own worker in the place of this build's.
	old = w.AsCluster(api.DefaultTaskQueue)
	old.Program = earlier
	old.Start(sums, "3", "5", "0", "--id", "older-client")
	finishSums(recorder{World: w}, "older-client", newSums)
	old.Batch("older-batch", sumsRow, "A,B\n2,4").Exits(0)
	e2e.Equal(w, "an older client's batch", w.BatchColumn("older-batch", "answer"), `["x",8]`)
}

func leaveFirstEngineRuns(r recorder) {
	for id, work := range map[string]string{"ended": "0", "cancelled": "0", "first-history": "0", "rolled-over": "2000000"} {
		r.Start(sums, "3", "5", work, "--id", id)
		r.Pending(id, "req-1")
	}
	startWithJSON(r.World, "by-hand", sumsInJSON("0"), nil)
	r.Pending("by-hand", "req-1")
	finishSums(r, "ended", oldSums)
	r.cancel("cancelled")
	r.Must(os.WriteFile(filepath.Join(r.Home, "ended.jsonl"), []byte(r.Dcctl("export", "ended").Exits(0).Stdout), 0o600))
	startSumsBatch(r, "batch")
	createBriefing(r, "briefing")
}

// leaveFirstEngineJobs uses what the first release lacks: a last step, and a schedule that reuses steps.
func leaveFirstEngineJobs(r recorder) {
	startSumsBatch(r, "summed", "--then", r.WriteFile("then.dml", sumsLastStep))
	createBriefing(r, "reusing", "--reuse")
}

// startSumsBatch returns once its first row waits.
func startSumsBatch(r recorder, id string, flags ...string) {
	r.Batch(id, sumsRow, sumsRows, append(flags, "--detach", "--concurrency=1")...).Exits(0)
	r.UntilBatch(id, func(state durableclause.BatchState) bool { return state.Rows.Waiting == 1 })
}

func createBriefing(r recorder, name string, flags ...string) {
	r.Dcctl(append([]string{"schedule", "create", name, r.Skill(sumsBriefing), "--cron=0 7 1 6 *"}, flags...)...).Exits(0)
	r.Dcctl("schedule", "pause", name).Exits(0)
	r.Dcctl("result", r.Fire(name)).Prints("[weekly,b]")
}

// finishSums answers the question of a run of sums, and requires its answer of the run and of its readers.
func finishSums(r recorder, id, want string) {
	r.Helper()
	r.Until("the question of "+id, func() bool { return len(r.Show(id).Pending) > 0 })
	r.Dcctl("reply", id, "yes").Exits(0)
	r.Dcctl("result", id).Prints(want)
	r.Dcctl("transcript", id).Exits(0)
	recording := r.WriteFile("run.jsonl", r.Dcctl("export", id).Exits(0).Stdout)
	r.Dcctl("eval", r.Skill(sums), "--replay", recording).Prints(want)
}

func finishFirstEngineRuns(r recorder) {
	r.Dcctl("result", "ended").Prints(oldSums)
	r.RequireMentions("the console's step", consolePage(r.World, "step?id=ended&step=4"), "104")
	r.Dcctl("sources", "ended").Exits(0)
	r.Dcctl("eval", r.Skill(sums), "--replay", filepath.Join(r.Home, "ended.jsonl")).Exits(0, "version 1").Prints(oldSums)
	r.Dcctl("submit", r.Skill(sums), "3", "5", "0", "--id", "ended").Prints(oldSums)
	paid := len(r.Model.Requests("<paid>"))
	for _, id := range []string{"first-history", "rolled-over", "by-hand"} {
		finishSums(r, id, oldSums)
	}
	r.Dcctl("retry", "cancelled", "--id", "retried", "--detach").Exits(0, "version 1")
	finishSums(r, "retried", oldSums)
	r.Dcctl("fork", "ended").Exits(0, "--skill").Prints(oldSums)
	r.Dcctl("fork", "ended", "--skill", r.Skill(sums), "--id", "upgraded", "--detach").Exits(0)
	finishSums(r, "upgraded", newSums)
	e2e.Equal(r.World, "calls that could be reused", len(r.Model.Requests("<paid>")), paid)

	startSumsBatch(r, "batch")
	r.Dcctl("reply", "batch@1", "yes").Exits(0)
	r.Dcctl("batch", "watch", "batch").Exits(0)
	r.Dcctl("batch", "fork", "batch", "--id", "kept", "--input", r.WriteFile("more.csv", sumsRows+"\n1,1")).Exits(0, "version 1")
	r.Dcctl("batch", "fork", "batch", "--id", "new", "--skill", r.Skill(sumsRow)).Exits(0)
	for id, want := range map[string]string{"batch": "[x,2703] [x,2600]", "kept": "[x,2703] [x,2600] [x,2401]", "new": `["x",15] ["x",8]`} {
		e2e.Equal(r.World, "the answers of "+id, r.BatchColumn(id, "answer"), want)
	}
	r.Dcctl("result", r.Fire("briefing")).Prints(`["weekly","b"]`)
}

func finishFirstEngineJobs(r recorder) {
	lastStep := r.WriteFile("then.dml", sumsLastStep)
	startSumsBatch(r, "summed", "--then", lastStep)
	r.Dcctl("reply", "summed@1", "yes").Exits(0)
	r.Dcctl("batch", "watch", "summed").Exits(0)
	r.Dcctl("result", "summed@then").Prints("[[x,2703],[x,2600]]")
	r.Dcctl("batch", "fork", "summed", "--id", "resummed", "--skill", r.Skill(sumsRow), "--then", lastStep).Exits(0)
	r.Dcctl("result", "resummed@then").Prints(`[["x",15],["x",8]]`)

	weekly := len(r.Model.Requests("<weekly>"))
	r.Dcctl("result", r.Fire("reusing")).Prints(`["weekly","b"]`)
	e2e.Equal(r.World, "the firing's calls", len(r.Model.Requests("<weekly>")), weekly)
}

func sumsInJSON(work string) string {
	return fmt.Sprintf(`{"skill": {"name": "s", "files": {"s": %q}}, "args": ["3", "5", %q], "model": {"name": "scripted"}}`, sums, work)
}

// startWithJSON starts a run as the Temporal UI does, or with a memo as an older client does.
func startWithJSON(w *e2e.World, id, input string, memo map[string]any) {
	options := client.StartWorkflowOptions{ID: id, TaskQueue: api.DefaultTaskQueue, Memo: memo}
	_, err := w.Client().Temporal().ExecuteWorkflow(w.Context(), options, api.RunName, json.RawMessage(input))
	w.Must(err)
}

func TestANewRunGetsTheCurrentEngineHoweverItStarts(t *testing.T) {
	w := e2e.NewWorld(t)
	r := recorder{World: w}
	w.Model.Use(recordedModel())
	w.Start(sums, "3", "5", "0", "--id", "dcctl")
	for id, number := range map[string]version.Number{"go": 0, "go-again": version.First} {
		skill := durableclause.Skill{Name: "s.dml", Files: map[string]string{"s.dml": sums}, Engine: number}
		_, err := w.Client().SubmitSkill(w.Context(), skill, durableclause.RunOptions{ID: id, Model: "scripted", Args: []any{"3", "5", "0"}})
		w.Must(err)
	}
	ofClient := map[string]any{api.InputMemo: "hash"}
	startWithJSON(w, "by-hand", sumsInJSON("0"), nil)
	startWithJSON(w, "older-client", sumsInJSON("0"), ofClient)
	startWithJSON(w, "older-client-long", sumsInJSON("4000000"), ofClient)

	for id, wantsMarker := range map[string]bool{"dcctl": false, "go": false, "go-again": false, "by-hand": true, "older-client": true} {
		finishSums(r, id, newSums)
		e2e.Equal(w, "the marker in "+id, strings.Contains(historyOf(w, id), `"\"engine\""`), wantsMarker)
	}
	finishSums(r, "older-client-long", newSums)
	w.Dcctl("fork", "older-client").Prints(newSums)
}

func TestAWorkerHoldsUpARunOfANewerEngine(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Dcctl("up").Exits(0)
	input := fmt.Sprintf(`{"skill": {"name": "s", "files": {"s": "agent_main."}, "engine": %d}, "checksAddresses": true}`, version.Current+1)
	startWithJSON(w, "newer", input, map[string]any{api.InputMemo: "hash"})
	w.Until("a failed task", func() bool {
		return strings.Contains(historyOf(w, "newer"), fmt.Sprint("needs version ", version.Current+1))
	})
	isOpen, err := w.Client().Run("newer").IsOpen(w.Context())
	w.Must(err)
	e2e.Equal(w, "whether it is open", isOpen, true)
}

// historyOf returns the events of a run's newest history as text.
func historyOf(w *e2e.World, id string) string {
	var text strings.Builder
	events := w.Client().Temporal().GetWorkflowHistory(w.Context(), id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for events.HasNext() {
		next, err := events.Next()
		w.Must(err)
		text.WriteString(next.String())
	}
	return text.String()
}
