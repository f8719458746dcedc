package main

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

const askOnce = `agent_main :- task("Say it, in R.", string(R)), answer(R).
agent_main :- answer("fallback").`

func TestSubmit(t *testing.T) {
	w := newWorld(t)

	w.run("the first example needs no key", func(w *world) {
		got := w.with("OPENAI_API_KEY=", "OPENAI_BASE_URL=", "DCCTL_MODEL=").dcctl("submit", w.example("river_crossing.dml")).exits(0, "plan of 7 crossings")
		lines := strings.Split(strings.TrimSpace(got.stdout), "\n")
		equal(w, "the last crossing", lines[len(lines)-1], "7. Cross with the goat")
	})

	w.run("the research example plans, asks, searches and reports", func(w *world) {
		encyclopedia := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			fmt.Fprint(out, "about "+r.URL.Query().Get("gsrsearch"))
		}))
		defer encyclopedia.Close()
		w.model.Use(func(r modeltest.Request) http.HandlerFunc {
			switch {
			case strings.Contains(r.Task, "Draft"):
				return modeltest.Finish(`"Draft":["tides"]`)
			case strings.Contains(r.Task, "feedback: add costs"):
				return modeltest.Finish(`"Searches":["tides","cost & risk"]`)
			case r.Results == nil:
				return modeltest.Say("", "search", `{"Query":"tides"}`, "search", `{"Query":"cost & risk"}`)
			}
			return modeltest.Finish(`"Report":` + modeltest.Quote(strings.Join(r.Results, " ")))
		})
		w.dcctl("submit", w.example("research.dml"), "Tidal power?", "--param", "api="+encyclopedia.URL, "--id", "research", "--detach").prints("research")
		equal(w, "the kind of request", w.pending("research", "req-1").Kind, "input")
		w.dcctl("reply", "research", "add costs").exits(0)
		for _, request := range []string{"req-2", "req-3"} {
			w.pending("research", request)
			w.dcctl("approve", "research", request).exits(0, "curl --silent")
		}
		w.dcctl("result", "research").prints(`"about tides" "about cost & risk"`)
		equal(w, "tokens", w.show("research").Usage.TotalTokens, 4*30)
	})

	w.run("outcomes have their exit codes", func(w *world) {
		equal(w, "output", w.dcctl("submit", w.skill("agent_main.")).exits(0, "without an answer").stdout, "")
		w.dcctl("submit", w.skill("agent_main :-\n  X = 1,\n  X > 2.")).exits(1, "skill.dml:3", "X > 2")
		w.dcctl("submit", w.skill("p :-\n  throw(oops).\nagent_main :- p.")).exits(1, "oops", "skill.dml:2", "skill.dml:3")
		w.dcctl("submit", w.skill("agent_main :- repeat, fail."), "--gas", "1000").exits(1, "Gas exhausted")
		w.dcctl("result", "no-such-run").exits(2, "no such run")
	})

	w.run("an id names one run", func(w *world) {
		const id = "a run/with.odd * > characters"
		w.model.Use(modeltest.Always(modeltest.Finish(`"R":"once"`)))
		for range 2 {
			w.dcctl("submit", w.skill(askOnce), "--id", id).prints("once")
		}
		w.dcctl("submit", w.skill(askOnce), "--id", id, "--param", "x=1").exits(2, "other inputs")
		equal(w, "model calls", len(w.model.Requests("")), 1)
		w.until("the run to be listed", func() bool { return strings.Contains(w.dcctl("list").stdout, id+"  run   completed  skill.dml") })
		equal(w, "completion", strings.Split(w.dcctl("__complete", "show", "a run").stdout, "\n")[0], id+"\tcompleted")
	})

	w.run("passing faults are retried, and an event says so", func(w *world) {
		w.model.Use(modeltest.InTurn(modeltest.Fail(429, "", "slow down", "Retry-After", "2"), modeltest.Fail(503, "", "busy"), modeltest.Say("Hm.", "finish", `{"R":"ok"}`)))
		id := w.start(askOnce)
		w.dcctl("result", id).prints("ok")
		if requests := w.model.Requests(""); requests[1].At.Sub(requests[0].At) < 2*time.Second {
			w.Error("Retry-After was not honoured")
		}
		events := w.events(id)
		equal(w, "retries", contents(events, event.Retry), "HTTP 429: slow down|HTTP 503: busy")
		equal(w, "streamed text", strings.Trim(contents(events, event.Stream), "|"), "Hm.")
	})

	w.run("a lasting fault is thrown, and not retried", func(w *world) {
		w.model.Use(modeltest.Always(modeltest.Fail(401, "", "Incorrect API key "+apiKey)))
		equal(w, "output", w.dcctl("submit", w.skill(askOnce)).exits(1, "authentication", "Incorrect API key").stdout, "")
		equal(w, "model calls", len(w.model.Requests("")), 1)
	})

	w.run("a budget cannot be caught", func(w *world) {
		w.model.Use(modeltest.Always(modeltest.Finish(`"R":"x"`)))
		loop := w.skill(`agent_main :- repeat, catch(prompt("Again, in R.", R), _, true), R == "y".`)
		w.dcctl("submit", loop, "--budget-calls", "3").exits(1, "budget of 3 model calls")
		w.dcctl("submit", loop, "--budget-tokens", "50").exits(1, "budget of 50 tokens")
		equal(w, "model calls", len(w.model.Requests("")), 3+2)
	})

	w.run("a large answer passes through history, NATS and the journal", func(w *world) {
		large := strings.Repeat("é", 2_500_000)
		w.model.Use(modeltest.Always(modeltest.Finish(`"R":"` + large + `"`)))
		id := w.start(askOnce)
		w.dcctl("result", id).prints(large)
		equal(w, "the answer event is whole", contents(w.events(id), event.Answer) == large, true)
	})

	w.run("files are captured at submit", func(w *world) {
		w.file("lib/facts.pl", "\ufeffcolour(blue).\r\n")
		id := w.start(":- consult('lib/facts').\n" + `agent_main :- input("Go?", _), colour(C), answer(C).`)
		w.pending(id, "req-1")
		w.must(os.RemoveAll(filepath.Join(w.dir, "lib")))
		w.dcctl("reply", id, "yes").exits(0)
		w.dcctl("result", id).prints("blue")
	})

	w.run("the key reaches no command and no file", func(w *world) {
		env := w.dcctl("submit", w.skill(`agent_main :- exec(bash("env"), R), answer(R.stdout).`), "--allow", "bash").exits(0).stdout
		if !strings.Contains(env, "PATH=") || strings.Contains(env, "OPENAI") || strings.Contains(env, "DCCTL_HOME") {
			w.Errorf("a command's environment is\n%s", env)
		}
		w.must(filepath.WalkDir(w.home, func(path string, _ fs.DirEntry, err error) error {
			if data, _ := os.ReadFile(path); strings.Contains(string(data), apiKey) {
				w.Errorf("%s holds the key", path)
			}
			return err
		}))
	})
}

func TestMistakesAreRefusedBeforeAnythingStarts(t *testing.T) {
	w := newWorld(t)
	w.dcctl("submit", w.skill("agent_main :-\n    answer(\"a\" \"b\").")).exits(2, "skill.dml:2:16", `answer("a" "b")`)
	w.dcctl("check", "skill.dml").exits(2, "skill.dml:2:16")
	w.dcctl("submit", "absent.dml").exits(2, "absent.dml", "no such file")
	w.dcctl("submit", w.skill("agent_main(_)."), "a", "b").exits(2, "takes 1 argument, not 2")
	w.dcctl("submit", "skill.dml", "a", "--deny", "curl").exits(2, "bash:PROGRAM")
	w.dcctl("submit", "skill.dml", "a", "--param", "city").exits(2, "KEY=VALUE")
	w.dcctl("submit", "skill.dml", "\xff").exits(2, "UTF-8")
	w.dcctl("submit", "skill.dml", "a", "--id", "é").exits(2, "ASCII")
	w.dcctl("submit", "--no-such-flag").exits(2, "--help")
	w.dcctl("sumbit").exits(2, "submit")
	w.with("DCCTL_MODEL=").dcctl("submit", w.skill(askOnce)).exits(2, "DCCTL_MODEL")
	w.with("OPENAI_API_KEY=", "OPENAI_BASE_URL=").dcctl("submit", "skill.dml").exits(2, "OPENAI_API_KEY")
	w.dcctl("eval", "skill.dml").exits(1, "skill.dml:1", "dcctl submit")
	w.dcctl("eval", w.skill(`agent_main(A) :- answer("{A} {city}").`), "in", "--param", "City=Oslo").prints("in Oslo")
	w.with("TEMPORAL_ADDRESS=127.0.0.1:1").dcctl("list").exits(4, "127.0.0.1:1")
	if _, err := os.Stat(w.home); err == nil {
		t.Error("the home folder was made")
	}
}
