package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
	"github.com/durableclause/durableclause/workflows"
)

const study = "study(X, R) :- prompt(\"Study <{X}> in R\", string(R)).\n"

var studiedItem = regexp.MustCompile(`<(.*)>`)

func subjectOf(r modeltest.Request) string { return studiedItem.FindStringSubmatch(r.Task)[1] }

func echoSubject(r modeltest.Request) http.HandlerFunc {
	return modeltest.Finish(`"R":` + modeltest.Quote(subjectOf(r)))
}

// gates is a model that holds its answer on each of some subjects until that is let through.
type gates map[string]chan struct{}

func newGates(subjects ...string) gates {
	g := gates{}
	for _, subject := range subjects {
		g[subject] = make(chan struct{})
	}
	return g
}

func (g gates) script(r modeltest.Request) http.HandlerFunc {
	if gate := g[subjectOf(r)]; gate != nil {
		select {
		case <-gate:
		case <-r.Context().Done():
		}
	}
	return echoSubject(r)
}

func (w *world) calls() int { return len(w.model.Requests("")) }

func (w *world) branchesOfSteps(run *durableclause.Run) (branches []string) {
	for entry, err := range run.Steps(w.Context()) {
		w.must(err)
		branches = append(branches, entry.Branch)
	}
	return branches
}

// openRequests waits until a run has so many.
func (w *world) openRequests(run *durableclause.Run, count int) (requests []durableclause.Request) {
	w.Helper()
	w.until(fmt.Sprint(count, " open requests"), func() bool {
		state, err := run.State(w.Context())
		w.must(err)
		if state.Status.Final() {
			w.Fatalf("the run has ended: %+v", state)
		}
		requests = state.Pending
		return len(requests) == count
	})
	return requests
}

func (w *world) startRollingOver(client *durableclause.Client, id, source string, stepsPerHistory int) *durableclause.Run {
	input := durableclause.Input{Skill: engine.Skill{Name: "skill.dml", Files: map[string]string{"skill.dml": source}}, StepsPerHistory: stepsPerHistory}
	input.Model.Name = "scripted"
	run, err := client.Submit(w.Context(), id, input)
	w.must(err)
	return run
}

func TestFanOut(t *testing.T) {
	w := newWorld(t)
	w.dcctl("up").exits(0)
	client := w.client()

	w.run("calls overlap and keep input order, also in a recording and a fork", func(w *world) {
		held := newGates("a", "b", "c")
		w.model.Use(held.script)
		const source = study + `agent_main :- pmap(study, [a, b, c], Rs), atomic_list_concat(Rs, All), study(All, R), answer(R).`
		run := client.Run(w.start(source))
		w.until("three calls at once", func() bool { return w.calls() == 3 })
		for done, subject := range []string{"c", "b", "a"} {
			close(held[subject])
			w.until("the step of "+subject, func() bool { return len(w.branchesOfSteps(run)) > done })
		}
		w.dcctl("result", run.ID).prints("abc")
		equal(w, "the order of the steps", fmt.Sprintf("%q", w.branchesOfSteps(run)), `["1.3" "1.2" "1.1" ""]`)
		w.dcctl("eval", "skill.dml", "--replay", w.file("run.jsonl", w.dcctl("export", run.ID).exits(0).stdout)).prints("abc")

		w.dcctl("fork", run.ID, "--at", "3").prints("abc")
		equal(w, "calls after a fork at the last branch's step", w.calls(), 4+2)
		edited := w.file("edited.dml", strings.Replace(source, "[a, b, c]", "[a, b, z]", 1))
		w.dcctl("fork", run.ID, "--skill", edited).prints("abz")
		equal(w, "calls after a fork that changes the branch which finished first", w.calls(), 6+2)
		w.dcctl("eval", edited, "--replay", "run.jsonl").exits(1, "<z>", "run.jsonl:2")
	})

	w.run("eval wakes sleepers in the order of their alarms", func(w *world) {
		w.dcctl("eval", w.skill(`nap(N, N) :- sleep(N), ( N < 10 -> throw(awake) ; true ). agent_main :- swarm(nap, [20, 1], Rs), term_string(Rs, S), answer(S).`)).
			prints("[ok(20),failed(awake)]")
	})

	w.run("a retry pays only for the items that failed, though they outnumber the places", func(w *world) {
		w.model.Use(func(r modeltest.Request) http.HandlerFunc {
			if strings.ContainsAny(subjectOf(r), "123457") {
				return modeltest.Say("", "finish", `{"success":false,"reason":"too hard"}`)
			}
			return echoSubject(r)
		})
		skill := w.skill(study + `work(N, R) :- study(first, _), study(N, R), atom_concat(f, N, File), write_file(File, R).
			agent_main :- numlist(1, 9, Ns), pmap(work, Ns, _), maplist(read_file, [f1, f6, f9], Texts), atomic_list_concat(Texts, All), answer(All).`)
		w.dcctl("submit", skill, "--id", "uneven").exits(1, "item 1 failed", "too hard")
		w.model.Use(echoSubject)
		w.dcctl("retry", "uneven", "--id", "evened").prints("169")
		equal(w, "calls", w.calls(), 6)
		w.dcctl("eval", skill, "--replay", w.file("run.jsonl", w.dcctl("export", "evened").exits(0).stdout)).prints("169")
	})

	w.run("a bad key is an error, and a retry keeps what the others finished", func(w *world) {
		w.model.Use(func(r modeltest.Request) http.HandlerFunc {
			if subjectOf(r) == "c" {
				return modeltest.Fail(401, "", "revoked")
			}
			return echoSubject(r)
		})
		w.dcctl("submit", "--id", "revoked", w.skill(study+`agent_main :- swarm(study, [a, b, c, d], Rs), answer(Rs). agent_main :- answer(fallback).`)).exits(1, "revoked", "skill.dml:1")
		w.model.Use(echoSubject)
		w.dcctl("retry", "revoked").prints("[ok(a),ok(b),ok(c),ok(d)]")
		equal(w, "calls", w.calls(), 1)
	})

	w.run("a retry takes only the command that was denied, whichever item ended last", func(w *world) {
		w.model.Use(echoSubject)
		id := w.start(study + `touch(F, F) :- exec(pi_bash(touch, [F]), _). agent_main :- study(plan, _), pmap(touch, [a, b, c], Fs), answer(Fs).`)
		w.until("three requests", func() bool { return len(w.show(id).Pending) == 3 })
		w.dcctl("deny", id, "req-2").exits(0)
		w.dcctl("approve", id, "req-1").exits(0)
		w.dcctl("approve", id, "req-3").exits(0)
		w.dcctl("result", id).exits(1)
		w.dcctl("retry", id, "--allow=bash", "--id=touched").prints("[a,b,c]")
		equal(w, "calls", w.calls(), 1)
		equal(w, "what was reused", contents(w.events("touched"), event.Log), "The first 3 steps are those of run "+id+".")
		equal(w, "steps names the branch", strings.Contains(w.dcctl("steps", "touched").stdout, " 1."), true)
	})

	w.run("a run that ends inside a fan-out keeps its items' files", func(w *world) {
		w.model.Use(echoSubject)
		w.file("partial/base", "base")
		skill := w.skill(study + `note(X, _) :- study(X, R), write_file(X, R). agent_main :- swarm(note, [a, b, c, d], _, 1), answer(all).`)
		w.dcctl("submit", skill, "--workspace=partial", "--budget-calls=2", "--id=partial").exits(1, "2 model calls")
		equal(w, "files", w.dcctl("files", "partial", "a", "b").exits(0).stdout, "ab")
		w.dcctl("retry", "partial", "--budget-calls=3", "--id=fuller").exits(1, "3 model calls")
		equal(w, "files after a retry", w.dcctl("files", "fuller", "a", "c").exits(0).stdout, "ac")
		equal(w, "the folder before the end", w.read("partial/a"), "(none)")
		w.dcctl("retry", "fuller", "--budget-calls=4").prints("all")
		equal(w, "files at the end", w.read("partial/a")+w.read("partial/d"), "ad")
	})

	w.run("the budget of calls is exact, and none that it paid for is lost", func(w *world) {
		w.model.Use(echoSubject)
		w.dcctl("submit", "--id", "thrifty", "--budget-calls", "7", w.skill(study+`agent_main :- numlist(1, 12, Ns), swarm(study, Ns, Rs, 5), length(Rs, N), answer(N).`)).exits(1, "7 model calls")
		equal(w, "calls", w.calls(), 7)
		w.dcctl("retry", "thrifty", "--budget-calls", "12").prints("12")
		equal(w, "calls with the retry", w.calls(), 12)
	})

	w.run("several requests are open, and are settled in any order", func(w *world) {
		run := client.Run(w.start(`do(ask(Q), R) :- input(Q, R).
			do(say(Word), R) :- exec(pi_bash("echo", ["-n", Word]), Out), R = Out.stdout.
			agent_main :- swarm(do, [ask("One?"), say("two"), say("three")], Rs), term_string(Rs, S), answer(S).`))
		ids := map[string]string{}
		for _, request := range w.openRequests(run, 3) {
			ids[request.Branch] = request.ID
		}
		w.until("the inbox", func() bool { return strings.Contains(w.dcctl("inbox").stdout, "--request "+ids["1.1"]) })
		w.dcctl("approve", run.ID).exits(2, "several")
		w.dcctl("deny", run.ID, ids["1.3"]).exits(0)
		w.dcctl("reply", run.ID, "--request", ids["1.1"], "one").exits(0)
		equal(w, "the status", w.show(run.ID).Status, event.Waiting)
		w.dcctl("approve", run.ID).exits(0)
		w.dcctl("result", run.ID).prints(`[ok("one"),ok("two"),failed]`)
	})

	w.run("a terminal asks one request at a time, and shows each turn's text whole", func(w *world) {
		var bothBegun sync.WaitGroup
		bothBegun.Add(2)
		w.model.Use(func(r modeltest.Request) http.HandlerFunc {
			return func(out http.ResponseWriter, request *http.Request) {
				modeltest.Frames(modeltest.Delta(`{"content":"about "}`))(out, request)
				out.(http.Flusher).Flush()
				bothBegun.Done()
				bothBegun.Wait()
				modeltest.Say(subjectOf(r), "finish", `{"success":true,"R":"r"}`)(out, request)
			}
		})
		s := w.onTerminal("submit", "--id", "asking", w.skill(study+`agent_main :- input("Ready?", _), pmap(study, [tides, winds], _), pmap(input, ["One?", "Two?", "Three?"], Rs), atomic_list_concat(Rs, All), answer(All).`))
		s.sees("Ready?").sees("> ").types("\n").sees("One?").sees("> ")
		w.openRequests(client.Run("asking"), 3)
		equal(w, "the second is shown early", strings.Contains(s.screen(), "│ Two?"), false)
		w.dcctl("reply", "asking", "--request", "req-3", "b").exits(0)
		s.types("a\n").sees("Three?").sees("> ").types("c\n").sees("abc").exits(0)
		for _, text := range []string{"[1.1] about tides", "[1.2] about winds"} {
			equal(w, "the screen has "+text, strings.Contains(s.screen(), text), true)
		}
	})

	w.run("each command has its own files and key, and the changes merge", func(w *world) {
		w.file("folder/base", "base")
		w.dcctl("submit", "--allow", "bash", "--workspace", "folder", w.skill(`
			key(Name, Seen) :- format(string(Line), "mkdir -p out; echo $DCCTL_IDEMPOTENCY_KEY > out/~w; ls out", [Name]), exec(bash(Line), Out), Seen = Out.stdout.
			agent_main :- pmap(pmap(key), [[a, b], [c]], Seen), maplist(read_file, ["out/a", "out/b", "out/c"], Keys), sort(Keys, [_, _, _]), answer(Seen).`)).
			prints("[[a\n,b\n],[c\n]]")
		equal(w, "the length of a key that came back", len(w.read("folder/out/c")), 33)
		w.dcctl("submit", w.skill(`agent_main :- pmap([X, _]>>write_file("notes.txt", X), [same, same, other], _).`)).exits(1, "notes.txt", "items 1 and 3")
	})

	w.run("a cancellation or the timeout ends every command and request", func(w *world) {
		const source = `do(ask, R) :- input("Well?", R). do(wait, R) :- exec(bash("sleep 600"), R). agent_main :- pmap(do, [wait, ask, wait, wait], _).`
		run := client.Run(w.start(source, "--allow", "bash"))
		var pids []int
		for e, err := range run.Events(w.Context()) {
			w.must(err)
			if e.ToolState == event.ToolRunning {
				pids = append(pids, e.ToolPid)
			}
			if len(pids) == 3 {
				break
			}
		}
		w.dcctl("cancel", run.ID).exits(0)
		w.dcctl("result", run.ID).exits(3)
		equal(w, "a command lives", slices.ContainsFunc(pids, func(pid int) bool { return syscall.Kill(pid, 0) == nil }), false)
		equal(w, "open requests", len(w.show(run.ID).Pending), 0)
		w.dcctl("submit", w.skill(source), "--allow", "bash", "--timeout", "1s").exits(1, "time budget")
	})

	const busy = study + `
		do(ask(Q), R) :- input(Q, R), output(R).
		do(run, R) :- exec(bash("echo -n ran | tee log"), Out), R = Out.stdout.
		do(nap, up) :- sleep(300).
		do(work(Names), R) :- pmap([N, S]>>(study(N, S), write_file(N, S), output(S)), Names, Ss), atomic_list_concat(Ss, R).
		agent_main :- swarm(do, [ask("One?"), ask("Two?"), run, nap, work([a, b, c]), work([d, e])], Rs, 6),
			maplist(read_file, [a, e, log], Texts), term_string(Rs-Texts, S), answer(S).`
	// finishBusy answers one request while the other branches work, and two once they have done all that they can.
	finishBusy := func(w *world, run *durableclause.Run) {
		w.until("the first question", func() bool {
			_, err := run.Reply(w.Context(), "req-1", "one")
			return err == nil
		})
		w.until("the other branches", func() bool { return len(w.branchesOfSteps(run)) == 14 })
		w.openRequests(run, 2)
		w.until("the inbox", func() bool { return strings.Count(w.dcctl("inbox").stdout, run.ID+", waiting") == 2 })
		w.dcctl("approve", run.ID, "req-3").exits(0)
		w.dcctl("reply", run.ID, "two").exits(0)
		w.dcctl("result", run.ID).prints(`[ok("one"),ok("two"),ok("ran"),ok(up),ok(abc),ok(de)]-["a","e","ran"]`)
		events := w.events(run.ID)
		said := strings.Split(contents(events, event.Output), "|")
		slices.Sort(said)
		equal(w, "the output", strings.Join(said, " "), "a b c d e one two")
		equal(w, "the questions", len(slices.DeleteFunc(events, func(e event.Event) bool { return e.Type != event.InputRequired })), 2)
	}

	w.run("requests and sleeps outlive a rollover after every step", func(w *world) {
		w.model.Use(echoSubject)
		finishBusy(w, w.startRollingOver(client, "rolled", busy, 1))
		equal(w, "calls", w.calls(), 5)
	})

	// A query that arrives during a rollover is answered by the history that ends.
	w.run("a history that has rolled over still shows its open requests", func(w *world) {
		run := w.startRollingOver(client, "handed-over", `do(ask) :- input("Well?", _). do(tick) :- forall(between(1, 5, _), get_time(_)).
			agent_main :- pmap([Job, done]>>do(Job), [ask, tick], _), answer(ok).`, 1)
		w.until("the ticks", func() bool { return w.show(run.ID).Steps == 6 })
		history := client.Temporal().GetWorkflowHistory(w.Context(), run.ID, "", false, 0)
		history.HasNext()
		first, err := history.Next()
		w.must(err)
		previous := first.GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId()
		equal(w, "it has rolled over", previous != "", true)
		answer, err := client.Temporal().QueryWorkflow(w.Context(), run.ID, previous, workflows.StateQuery)
		w.must(err)
		var state durableclause.State
		w.must(answer.Get(&state))
		equal(w, "open requests", len(state.Pending), 1)
		w.dcctl("cancel", run.ID).exits(0)
	})

	w.run("replies that arrive during rollovers are all taken", func(w *world) {
		run := w.startRollingOver(client, "hurried", `do(ask, R) :- input("Well?", R). do(tick, t) :- forall(between(1, 10, _), get_time(_)).
			agent_main :- findall(ask, between(1, 8, _), Asks), swarm(do, [tick|Asks], Rs, 9), findall(R, member(ok(R), Rs), Said), atomic_list_concat(Said, All), answer(All).`, 1)
		var replies sync.WaitGroup
		for _, request := range w.openRequests(run, 8) {
			replies.Go(func() {
				if _, err := run.Reply(w.Context(), request.ID, request.Branch[2:]); err != nil {
					w.Error(err)
				}
			})
		}
		replies.Wait()
		if w.Failed() {
			return
		}
		w.dcctl("result", run.ID).prints("t23456789")
	})

	w.run("a branch that computes for long rolls over under calls in flight", func(w *world) {
		w.model.Use(echoSubject)
		w.dcctl("submit", w.skill(study+`count(0) :- !. count(N) :- M is N - 1, count(M).
			do(heavy, R) :- !, study(h, _), count(2000000), study(h, R).
			do(X, R) :- study(X, _), study(X, R).
			agent_main :- pmap(do, [heavy, a, b], Rs), answer(Rs).`)).prints("[h,a,b]")
		equal(w, "calls", w.calls(), 6)
	})

	w.run("after kill -9 and with no cache, only the call in flight is made again", func(w *world) {
		held := newGates("b")
		w.model.Use(held.script)
		run := w.startRollingOver(client, "crashed", busy, 0)
		w.until("all but the held branch", func() bool { return len(w.branchesOfSteps(run)) == 10 && w.calls() == 5 })
		w.must(os.WriteFile(filepath.Join(w.home, "config.yaml"), []byte("cached_runs: 0\n"), 0o600))
		w.crash()
		close(held["b"])
		finishBusy(w, w.client().Run(run.ID))
		equal(w, "calls", w.calls(), 6)
	})

	w.run("eviction after every task changes nothing", func(w *world) {
		w.model.Use(echoSubject)
		finishBusy(w, w.startRollingOver(w.client(), "evicted", busy, 6))
		equal(w, "calls", w.calls(), 5)
	})
}
