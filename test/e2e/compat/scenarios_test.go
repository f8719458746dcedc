package compat

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/activities/model/limits"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
	"github.com/durableclause/durableclause/worker"
)

const recordedSettings = `
prices: {scripted: {input: 10000, output: 20000}}
limits: {limited: {calls_at_once: 1}}
tools: {served: [weather]}`

// recordedRules start each skill. The model does what the word of ask/2 says.
const recordedRules = `ask(Word, R) :- prompt("Say <{Word}> in R", string(R)).
sh(Line, Out) :- exec(bash(Line), R), Out = R.stdout.
`

// recordedModel answers with the word in the task, unless that word asks for something else.
func recordedModel() modeltest.Script {
	var asked sync.Map
	return func(r modeltest.Request) http.HandlerFunc {
		word := e2e.Subject(r)
		if word == "" {
			return modeltest.Finish(`"R":"reminded"`)
		}
		kind, _, _ := strings.Cut(word, " ")
		_, isRepeat := asked.LoadOrStore(word, true)
		switch {
		case kind == "hang":
			return modeltest.Hang
		case kind == "refused":
			return modeltest.Fail(400, "", "not this one")
		case kind == "filtered":
			return modeltest.Frames(modeltest.Ending("content_filter")...)
		case isRepeat:
		case kind == "hang-once":
			return modeltest.Hang
		case kind == "refused-once":
			return modeltest.Fail(400, "", "not this time")
		case kind == "revoked":
			return modeltest.Fail(401, "invalid_api_key", "Incorrect API key")
		case kind == "overflows":
			return modeltest.Fail(400, "context_length_exceeded", "This model's maximum context length is 8000 tokens.")
		case kind == "flaky":
			return modeltest.Fail(500, "", "try again")
		case kind == "broken":
			return modeltest.Frames(modeltest.Delta(`{"content":"half a"}`))
		case kind == "busy":
			return modeltest.Fail(429, "rate_limit_exceeded", "slow down", "Retry-After", "2")
		case kind == "chatty":
			return modeltest.Say("I call no tool.")
		case kind == "wrong":
			return modeltest.Finish(`"Other":1`)
		case kind == "shout":
			return modeltest.Say("", "shout", `{"Text":"hey"}`)
		case kind == "throw":
			return modeltest.Say("", slices.Repeat([]string{"throws", `{"X":"1"}`}, 18)...)
		}
		return modeltest.Finish(`"R":` + modeltest.Quote(word))
	}
}

func (r recorder) begin(id, source string, flags ...string) {
	r.Helper()
	r.Start(recordedRules+source, append(flags, "--id", id)...)
}

func (r recorder) ends(id string, want event.Status) {
	r.Helper()
	state, err := r.Client().Run(id).Wait(r.Context())
	r.Must(err)
	if state.Status != want {
		r.Errorf("%s is %s, and not %s: %s", id, state.Status, want, state.Error)
	}
}

func (r recorder) completes(id, source string, flags ...string) {
	r.Helper()
	r.begin(id, source, flags...)
	r.ends(id, event.Completed)
}

func (r recorder) fails(id, source string, flags ...string) {
	r.Helper()
	r.begin(id, source, flags...)
	r.ends(id, event.Failed)
}

func (r recorder) cancel(id string) {
	r.Helper()
	r.Dcctl("cancel", id).Exits(0)
	r.ends(id, event.Cancelled)
}

func (r recorder) settle(verb, id, request string, words ...string) {
	r.Helper()
	r.Pending(id, request)
	r.Dcctl(append([]string{verb, id}, words...)...).Exits(0)
}

func (r recorder) untilAsked(word string) {
	r.Until("the call for "+word, func() bool { return len(r.Model.Requests("<"+word+">")) > 0 })
}

// untilInCommand waits for a command that has written this file in its working copy.
func (r recorder) untilInCommand(marker string) {
	r.Until("the command that writes "+marker, func() (found bool) {
		_ = filepath.WalkDir(filepath.Join(r.Home, "data", "runs"), func(path string, _ os.DirEntry, _ error) error {
			found = found || filepath.Base(path) == marker
			return nil
		}) // Working copies come and go meanwhile.
		return found
	})
}

var recordedScenarios = []struct {
	name   string
	record func(r recorder)
}{
	{"model calls", func(r recorder) {
		r.completes("model", `agent_main :- output(begun), ask(a, A), ask(flaky, B), ask(broken, C), ask(wrong, D), ask(chatty, E), answer("{A} {B} {C} {D} {E}").`, "--label", "kept")
		r.completes("faults", `agent_main :- catch(ask(refused, _), _, output(refused)), catch(ask(filtered, _), _, output(filtered)), ask(b, B), answer(B).`)
		r.fails("filtered", `agent_main :- ask(filtered, _).`)
		r.completes("long-messages", "agent_main :- format(string(Long), \"long ~`xt~3000|\", []), system(Long), task(\"Say <{Long}> in R\", string(R)), ask(c, _), ask(d, _), string_length(R, N), answer(N).")
		r.completes("window", "agent_main :- format(string(Long), \"~`xt~9000|\", []), user(Long), user(Long), user(Long), user(Long),"+
			`catch(task("Say <overflows> in R", string(R)), _, R = "too long"), answer(R).`)
		r.completes("skill-tool", `tool(shout(Text, Loud), "Shout") :- exec(pi_bash("printf", ["%s!", Text]), R), Loud = R.stdout.
			agent_main :- task("Say <shout> in R", string(R)), answer(R).`, "--allow", "bash")
		// The engine's words for these errors make the turn long, and what the skill threw does not.
		r.completes("worded-errors", `tool(throws(_X, N), "Throw") :- atom_length(_, N). agent_main :- task("Say <throw> in R", string(R)), answer(R).`)
		r.begin("in-model-call", `agent_main :- ask(e, _), ask("hang 1", _).`)
		r.untilAsked("hang 1")
		r.saveOpen("in-call", "in-model-call")
		r.cancel("in-model-call")
	}},
	{"commands", func(r recorder) {
		r.completes("allowed", `:- require_sandbox. agent_main :- exec(pi_bash("touch", ["f"]), _), exec(pi_bash("ls", ["f", "missing"]), R), Out = R.stdout, \+ exec(pi_bash("rm", ["f"]), _), answer(Out).`, "--allow", "bash", "--deny", "bash:rm")
		r.begin("approved", `agent_main :- sh("echo yes", Out), \+ sh("echo no", _), answer(Out).`)
		r.Pending("approved", "req-1")
		r.saveOpen("asking", "approved")
		r.settle("approve", "approved", "req-1")
		r.settle("deny", "approved", "req-2", "--reason", "no need")
		r.ends("approved", event.Completed)
		r.fails("approval-timeout", `agent_main :- sh("true", _).`, "--approval-timeout", "1s")
		r.WriteFile("echo.sh", `echo "$1"`)
		r.completes("script", `script_file(echo, "echo.sh"). agent_main :- run_script(echo, ["hi"], Out), answer(Out).`, "--allow", "bash")
		r.begin("in-command", `agent_main :- sh("touch allowed-marker; sleep 600", _).`, "--allow", "bash")
		r.untilInCommand("allowed-marker")
		r.saveOpen("in-call", "in-command")
		r.cancel("in-command")
	}},
	{"a served tool", func(r recorder) {
		r.begin("served", e2e.AsksForWeather, "--allow", "weather")
		r.Dcctl("tools").Exits(0)
		r.Until("the wait for the program", func() bool {
			return strings.Contains(r.Dcctl("show", "served").Stdout, "the program that serves")
		})
		r.saveOpen("unserved", "served")
		serving, err := worker.ServeTools(r.Context(), r.Client(), e2e.WeatherTool)
		r.Must(err)
		defer serving.Stop()
		r.ends("served", event.Completed)
		r.begin("served-approved", e2e.AsksForWeather)
		r.settle("approve", "served-approved", "req-1")
		r.ends("served-approved", event.Completed)
		r.Dcctl("tools").Exits(0)
	}},
	{"questions and the clock", func(r recorder) {
		r.begin("question", `agent_main :- input("Go on?", Reply), \+ input("And?", _), get_time(T0), sleep(200), get_time(T1), T1 > T0, random_between(1, 1000000, Lot), answer("{Reply} {Lot} {T1}").`)
		r.settle("reply", "question", "req-1", "yes")
		r.settle("deny", "question", "req-2")
		r.ends("question", event.Completed)
		r.begin("asleep", `agent_main :- ask(asleep, _), sleep(86400000).`)
		r.Until("the sleep", func() bool { return r.Show("asleep").Steps == 2 })
		r.saveOpen("asleep", "asleep")
		r.cancel("asleep")
		r.fails("throws", `agent_main :- throw(oops).`)
		r.fails("gas", `agent_main :- repeat, fail.`, "--gas", "10000")
		r.begin("terminated", `agent_main :- input("Go on?", _).`)
		r.Pending("terminated", "req-1")
		r.Must(r.temporal.TerminateWorkflow(r.Context(), "terminated", "", ""))
	}},
	{"files", func(r recorder) {
		const edits = `edit :- read_file("in.txt", In), write_file("out.txt", In), write_file("/tmp/note", x), sh("rm gone.txt; echo run > both.txt", _). `
		folder := func(name string) string {
			for _, file := range []string{"in.txt", "gone.txt", "both.txt"} {
				r.WriteFile(name+"/"+file, "old")
			}
			return "--workspace=" + name
		}
		r.completes("files-completed", edits+`agent_main :- edit, answer(done).`, folder("completed"), "--allow", "bash")
		r.completes("files-unchanged", `agent_main :- read_file("in.txt", In), answer(In).`, folder("unchanged"))
		r.fails("files-failed", edits+`agent_main :- edit, ask("refused-once files", _).`, folder("failed"), "--allow", "bash")
		r.Dcctl("retry", "files-failed", "--id", "files-retried").Exits(0)
		for _, id := range []string{"files-cancelled", "files-conflict"} {
			r.begin(id, edits+`agent_main :- edit, input("Go on?", _).`, folder(id), "--allow", "bash")
			r.Pending(id, "req-1")
		}
		r.saveOpen("asking", "files-cancelled")
		r.cancel("files-cancelled")
		r.WriteFile("files-conflict/both.txt", "edited meanwhile")
		r.settle("reply", "files-conflict", "req-1", "yes")
		r.ends("files-conflict", event.Completed)
		r.completes("many-local-steps", `agent_main :- forall(between(1, 130, _), get_time(_)), answer(done).`)
	}},
	{"fan-outs", func(r recorder) {
		r.completes("fan-out", `item(N, R) :- ask(N, R), sh("true", _), write_file(R, R). pair(N, Rs) :- pmap(ask, [N, N], Rs).
			agent_main :- pmap(item, [f1, f2, f3, f4, f5], A), swarm(ask, [refused, f6, f7], [failed(_)|B], 2), pmap(pair, [f8, f9], C), answer("{A} {B} {C}").`, "--allow", "bash")
		r.WriteFile("fan/in.txt", "old")
		r.begin("in-fan-out", `item(write, _) :- write_file("new.txt", x), input("Go on?", _). item(call, R) :- ask("hang 2", R). item(nap, _) :- sleep(86400000). item(run, R) :- sh("true", R).
			agent_main :- pmap(item, [write, call, nap, run], _).`, "--workspace=fan")
		r.untilAsked("hang 2")
		r.Until("two requests", func() bool { return len(r.Show("in-fan-out").Pending) == 2 })
		r.saveOpen("in-call", "in-fan-out")
		r.cancel("in-fan-out")
	}},
	{"budgets", func(r recorder) {
		const (
			inTurn = `agent_main :- ask(g, _), ask(h, _), ask(i, _), ask(j, R), answer(R).`
			atOnce = `agent_main :- swarm(ask, [k, l, m, n, o, p], Rs, 3), length(Rs, N), answer(N).`
		)
		for name, flag := range map[string]string{"calls": "--budget-calls=2", "tokens": "--budget-tokens=50", "cost": "--budget-cost=0.7"} {
			r.fails(name+"-spent", inTurn, flag)
			r.fails(name+"-spent-in-fan-out", atOnce, flag)
		}
		r.completes("ample-budget", atOnce, "--budget-tokens=1000000", "--budget-cost=100000", "--timeout=1h")
		r.fails("time-spent", `agent_main :- ask("hang 3", _).`, "--timeout=2s")
		r.begin("budget-in-call", `agent_main :- swarm(ask, ["hang 4", "hang 5", "hang 6"], _).`, "--budget-tokens=50")
		r.untilAsked("hang 4")
		r.saveOpen("in-call", "budget-in-call")
		r.cancel("budget-in-call")
	}},
	{"rollover, retry and fork", func(r recorder) {
		r.begin("rollover", `count(0) :- !. count(N) :- M is N - 1, count(M).
			item(ask, R) :- input("Go on?", R). item(work, R) :- ask(q, _), count(2000000), ask(s, R).
			agent_main :- ask(t, _), pmap(item, [ask, work], Rs), sh("echo later", Out), get_time(_), sleep(10), write_file(f, Out), answer("{Rs} {Out}").`, "--allow", "bash", "--budget-tokens=1000000")
		r.Until("the work", func() bool { return r.Show("rollover").Usage.Calls == 3 })
		r.saveOpen("asking", "rollover")
		r.settle("reply", "rollover", "req-1", "yes")
		r.ends("rollover", event.Completed)
		r.Dcctl("retry", "calls-spent", "--id", "retry", "--budget-calls=9").Prints("j")
		r.Dcctl("retry", "tokens-spent-in-fan-out", "--id", "retry-in-fan-out", "--budget-tokens=1000000").Prints("6")
		r.Dcctl("fork", "retry", "--id", "fork", "--at=2", "--model=other", "--budget-calls=9").Prints("j")
		r.Dcctl("fork", "retry", "--id", "fork-edited", "--detach", "--skill", r.Skill(recordedRules+`agent_main :- ask(g, _), ask("hang 7", _).`)).Exits(0)
		r.untilAsked("hang 7")
		r.saveOpen("in-call", "fork-edited")
		r.cancel("fork-edited")
	}},
	{"gates", func(r recorder) {
		r.completes("limited", `agent_main :- pmap(ask, [u, v, "busy 1"], Rs), answer("{Rs}").`, "--model=limited")
		r.begin("in-line", `agent_main :- pmap(ask, ["hang 8", "hang 8"], _).`, "--model=limited")
		r.untilAsked("hang 8")
		r.saveOpen("in-call", "in-line", limits.Name(api.DefaultTaskQueue, "limited"))
		r.cancel("in-line")
		r.completes("rate-limited", `agent_main :- ask("busy 2", R), answer(R).`, "--model=busy")
	}},
	{"batches", func(r recorder) {
		const row = recordedRules + `agent_main(City) :- ( City == "waits" -> input("Go on?", _) ; true ), ask(first, _), ask(City, R), answer(R).`
		hook := r.Site(func(http.ResponseWriter, *http.Request) {})
		r.Batch("metered", row, "City\nw\nrefused-once row\nwaits\nhang-once row", "--budget-calls=20", "--budget-tokens=1000000", "--concurrency=2", "--notify", hook, "--detach").Exits(0)
		r.untilAsked("hang-once row")
		r.UntilBatch("metered", func(s durableclause.BatchState) bool {
			return s.Rows.Completed == 1 && s.Rows.Failed == 1 && s.Rows.Waiting == 1
		})
		r.saveOpen("in-call", "metered", "metered@3", "metered@4")
		r.rollOverBatch("metered")
		r.Dcctl("batch", "retry", "metered", "--detach").Exits(0)
		r.settle("reply", "metered@3", "req-1", "yes")
		r.UntilBatch("metered", func(s durableclause.BatchState) bool { return s.Rows.Completed == 3 })
		r.Dcctl("batch", "cancel", "metered").Exits(0)
		r.Dcctl("batch", "watch", "metered").Exits(3)
		r.Dcctl("batch", "retry", "metered").Exits(0)

		r.Batch("calls-spent-batch", row, e2e.Cities(3), "--budget-calls=3", "--concurrency=2").Exits(1)
		r.Dcctl("batch", "retry", "calls-spent-batch", "--budget-calls=9").Exits(0)
		const swarms = recordedRules + `agent_main(City) :- swarm(ask, [City, x, y], _).`
		r.Batch("tokens-spent-batch", swarms, e2e.Cities(3), "--budget-tokens=50", "--concurrency=2").Exits(1)
		r.Batch("cost-spent-batch", row, e2e.Cities(2), "--budget-cost=0.7", "--concurrency=1").Exits(1)

		r.WriteFile("rows/in.txt", "old")
		r.Batch("files-batch", `agent_main(City) :- write_file(City, City), append_file("all.txt", City).`, e2e.Cities(2), "--workspace=rows", "--detach").Exits(0)
		r.UntilBatch("files-batch", func(s durableclause.BatchState) bool { return s.Status.Final() })
		r.Batch("large-answer", "agent_main(\"1\") :- format(string(Long), \"~`xt~1100000|\", []), answer(Long). agent_main(_City).", e2e.Cities(2), "--concurrency=1", "--arg=City").Exits(0)

		r.Batch("paused", row, "City\nrevoked 1\nrevoked 2\nrevoked 3\nrevoked 4\nrevoked 5\nwaits", "--concurrency=1", "--notify", hook, "--detach").Exits(0)
		r.UntilBatch("paused", func(s durableclause.BatchState) bool { return s.Paused != "" && s.Rows.Running == 0 })
		r.saveOpen("paused", "paused")
		r.Dcctl("batch", "resume", "paused").Exits(0)
		r.UntilBatch("paused", func(s durableclause.BatchState) bool {
			return s.Rows.Waiting == 1 && s.Rows.Running+s.Rows.Pending == 0
		})
		r.Dcctl("batch", "pause", "paused").Exits(0)
		r.Must(r.temporal.TerminateWorkflow(r.Context(), "paused@6", "", ""))
		r.UntilBatch("paused", func(s durableclause.BatchState) bool { return s.Rows.Waiting == 0 })
	}},
	{"schedules and webhooks", func(r recorder) {
		create := func(name, source string, flags ...string) {
			r.Dcctl(append([]string{"schedule", "create", name, r.Skill(source), "--cron=0 7 1 6 *", "--time-zone=Europe/Oslo"}, flags...)...).Exits(0)
		}
		create("briefing", storedBriefing)
		r.Fire("briefing")
		r.Dcctl("result", r.Fire("briefing")).Prints("++")
		for range 2 {
			r.Dcctl("schedule", "backfill", "briefing", "--start-time=2020-06-01", "--end-time=2020-06-01").Exits(0)
			r.Until("the backfill", func() bool { return r.Dcctl("result", "briefing@2020-06-01T05:00:00Z").Code == 0 })
		}
		create("rows", `agent_main(City) :- City == "1", answer("{previous_answer}{City}").`, "--input", r.WriteFile("rows.csv", e2e.Cities(2)))
		r.Fire("rows")
		create("asks", `agent_main :- input("Go on?", Reply), answer(Reply).`, "--notify", r.StartWebhook().URL)
		id := strings.TrimSpace(r.Dcctl("schedule", "trigger", "asks").Exits(0).Stdout)
		firing, _ := api.FiringOf(id)
		r.Until("the run to start", func() bool { return r.Dcctl("show", id).Code == 0 })
		r.Pending(id, "req-1")
		r.saveOpen("asking", firing)
		r.Must(r.temporal.CancelWorkflow(r.Context(), firing, ""))
		r.ends(id, event.Cancelled)

		r.completes("notice-unheard", `agent_main :- answer(done).`, "--notify", r.Site(modeltest.Fail(503, "", "away")))
		r.saveOpen("in-call", api.NoticeID("notice-unheard", 1))
	}},
	{"workers that stop", func(r recorder) {
		for _, how := range []string{"killed", "stopped"} {
			r.begin(how+"-in-model-call", fmt.Sprintf(`agent_main :- ask("hang-once %s", R), answer(R).`, how))
			r.begin(how+"-in-allowed", fmt.Sprintf(`agent_main :- sh("touch %s-allowed; sleep 600", _).`, how), "--allow", "bash")
			r.begin(how+"-in-approved", fmt.Sprintf(`agent_main :- \+ sh("touch %s-approved; sleep 600", _).`, how))
			r.settle("approve", how+"-in-approved", "req-1")
			r.untilAsked("hang-once " + how)
			r.untilInCommand(how + "-allowed")
			r.untilInCommand(how + "-approved")
			r.saveOpen("in-call", how+"-in-approved")
			if how == "killed" {
				r.Crash()
			} else {
				r.Dcctl("up", "--restart").Exits(0)
			}
			r = newRecorder(r.World, r.folder)
			r.ends(how+"-in-model-call", event.Completed)
			r.settle("deny", how+"-in-approved", "req-2")
			r.ends(how+"-in-approved", event.Completed)
			r.cancel(how + "-in-allowed")
		}
	}},
}

// rollOverBatch fills a batch's history with signals that change nothing, until it goes on in a new one.
func (r recorder) rollOverBatch(id string) {
	first := r.temporal.GetWorkflow(r.Context(), id, "").GetRunID()
	r.Until("the batch to roll over", func() bool {
		var sending errgroup.Group
		for range 50 {
			sending.Go(func() error {
				return r.temporal.SignalWorkflow(r.Context(), id, "", api.ControlSignal, api.Control{Action: api.ResumeAction})
			})
		}
		r.Must(sending.Wait())
		return r.temporal.GetWorkflow(r.Context(), id, "").GetRunID() != first
	})
}
