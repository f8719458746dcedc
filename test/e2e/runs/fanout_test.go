package runs

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/e2e"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
)

const study = "study(X, R) :- prompt(\"Study <{X}> in R\", string(R)).\n"

func echoSubject(r modeltest.Request) http.HandlerFunc {
	return modeltest.Finish(`"R":` + modeltest.Quote(e2e.Subject(r)))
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
	if gate := g[e2e.Subject(r)]; gate != nil {
		select {
		case <-gate:
		case <-r.Context().Done():
		}
	}
	return echoSubject(r)
}

func branchesOfSteps(w *e2e.World, run *durableclause.Run) (branches []string) {
	for entry, err := range run.Steps(w.Context()) {
		w.Must(err)
		branches = append(branches, entry.Branch)
	}
	return branches
}

func startRollingOver(w *e2e.World, client *durableclause.Client, id, source string, stepsPerHistory int) *durableclause.Run {
	input := durableclause.Input{Skill: engine.Skill{Name: "skill.dml", Files: map[string]string{"skill.dml": source}}, StepsPerHistory: stepsPerHistory}
	input.Model.Name = "scripted"
	run, err := client.Submit(w.Context(), id, input)
	w.Must(err)
	return run
}

func TestFanOut(t *testing.T) {
	w := e2e.NewWorld(t)
	w.Dcctl("up").Exits(0)
	client := w.Client()

	w.Subtest("calls overlap and keep input order, also in a recording and a fork", func(w *e2e.World) {
		held := newGates("a", "b", "c")
		w.Model.Use(held.script)
		const source = study + `agent_main :- pmap(study, [a, b, c], Rs), atomic_list_concat(Rs, All), study(All, R), answer(R).`
		run := client.Run(w.Start(source))
		w.Until("three calls at once", func() bool { return w.ModelCalls() == 3 })
		for done, subject := range []string{"c", "b", "a"} {
			close(held[subject])
			w.Until("the step of "+subject, func() bool { return len(branchesOfSteps(w, run)) > done })
		}
		w.Dcctl("result", run.ID).Prints("abc")
		e2e.Equal(w, "the order of the steps", fmt.Sprintf("%q", branchesOfSteps(w, run)), `["1.3" "1.2" "1.1" ""]`)
		w.Dcctl("eval", "skill.dml", "--replay", w.WriteFile("run.jsonl", w.Dcctl("export", run.ID).Exits(0).Stdout)).Prints("abc")

		w.Dcctl("fork", run.ID, "--at", "3").Prints("abc")
		e2e.Equal(w, "calls after a fork at the last branch's step", w.ModelCalls(), 4+2)
		edited := w.WriteFile("edited.dml", strings.Replace(source, "[a, b, c]", "[a, b, z]", 1))
		w.Dcctl("fork", run.ID, "--skill", edited).Prints("abz")
		e2e.Equal(w, "calls after a fork that changes the branch which finished first", w.ModelCalls(), 6+2)
		w.Dcctl("eval", edited, "--replay", "run.jsonl").Exits(1, "<z>", "run.jsonl:2")
	})

	w.Subtest("eval wakes sleepers in the order of their alarms", func(w *e2e.World) {
		w.Dcctl("eval", w.Skill(`nap(N, N) :- sleep(N), ( N < 10 -> throw(awake) ; true ). agent_main :- swarm(nap, [20, 1], Rs), term_string(Rs, S), answer(S).`)).
			Prints("[ok(20),failed(awake)]")
	})

	w.Subtest("a retry pays only for the items that failed, though they outnumber the places", func(w *e2e.World) {
		w.Model.Use(func(r modeltest.Request) http.HandlerFunc {
			if strings.ContainsAny(e2e.Subject(r), "123457") {
				return modeltest.Say("", "finish", `{"success":false,"reason":"too hard"}`)
			}
			return echoSubject(r)
		})
		skill := w.Skill(study + `work(N, R) :- study(first, _), study(N, R), atom_concat(f, N, File), write_file(File, R).
			agent_main :- numlist(1, 9, Ns), pmap(work, Ns, _), maplist(read_file, [f1, f6, f9], Texts), atomic_list_concat(Texts, All), answer(All).`)
		w.Dcctl("submit", skill, "--id", "uneven").Exits(1, "item 1 failed", "too hard")
		w.Model.Use(echoSubject)
		w.Dcctl("retry", "uneven", "--id", "evened").Prints("169")
		e2e.Equal(w, "calls", w.ModelCalls(), 6)
		w.Dcctl("eval", skill, "--replay", w.WriteFile("run.jsonl", w.Dcctl("export", "evened").Exits(0).Stdout)).Prints("169")
	})

	w.Subtest("a bad key is an error, and a retry keeps what the others finished", func(w *e2e.World) {
		w.Model.Use(func(r modeltest.Request) http.HandlerFunc {
			if e2e.Subject(r) == "c" {
				return modeltest.Fail(401, "", "revoked")
			}
			return echoSubject(r)
		})
		w.Dcctl("submit", "--id", "revoked", w.Skill(study+`agent_main :- swarm(study, [a, b, c, d], Rs), answer(Rs). agent_main :- answer(fallback).`)).Exits(1, "revoked", "skill.dml:1")
		w.Model.Use(echoSubject)
		w.Dcctl("retry", "revoked").Prints(`["ok(a)","ok(b)","ok(c)","ok(d)"]`)
		e2e.Equal(w, "calls", w.ModelCalls(), 1)
	})

	w.Subtest("a retry takes only the command that was denied, whichever item ended last", func(w *e2e.World) {
		w.Model.Use(echoSubject)
		id := w.Start(study + `touch(F, F) :- exec(pi_bash(touch, [F]), _). agent_main :- study(plan, _), pmap(touch, [a, b, c], Fs), answer(Fs).`)
		w.Until("three requests", func() bool { return len(w.Show(id).Pending) == 3 })
		w.Dcctl("deny", id, "req-2").Exits(0)
		w.Dcctl("approve", id, "req-1").Exits(0)
		w.Dcctl("approve", id, "req-3").Exits(0)
		w.Dcctl("result", id).Exits(1)
		w.Dcctl("retry", id, "--allow=bash", "--id=touched").Prints(`["a","b","c"]`)
		e2e.Equal(w, "calls", w.ModelCalls(), 1)
		e2e.Equal(w, "what was reused", e2e.Contents(w.Events("touched"), event.Log), "The first 3 steps are those of run "+id+".")
		e2e.Equal(w, "steps names the branch", strings.Contains(w.Dcctl("steps", "touched").Stdout, " 1."), true)
	})

	w.Subtest("a run that ends inside a fan-out keeps its items' files", func(w *e2e.World) {
		w.Model.Use(echoSubject)
		w.WriteFile("partial/base", "base")
		skill := w.Skill(study + `note(X, _) :- study(X, R), write_file(X, R). agent_main :- swarm(note, [a, b, c, d], _, 1), answer(all).`)
		w.Dcctl("submit", skill, "--workspace=partial", "--budget-calls=2", "--id=partial").Exits(1, "2 model calls")
		e2e.Equal(w, "files", w.Dcctl("files", "partial", "a", "b").Exits(0).Stdout, "ab")
		w.Dcctl("retry", "partial", "--budget-calls=3", "--id=fuller").Exits(1, "3 model calls")
		e2e.Equal(w, "files after a retry", w.Dcctl("files", "fuller", "a", "c").Exits(0).Stdout, "ac")
		e2e.Equal(w, "the folder before the end", w.ReadFileOrNone("partial/a"), "(none)")
		w.Dcctl("retry", "fuller", "--budget-calls=4").Prints("all")
		e2e.Equal(w, "files at the end", w.ReadFileOrNone("partial/a")+w.ReadFileOrNone("partial/d"), "ad")
	})

	w.Subtest("the budget of calls is exact, and none that it paid for is lost", func(w *e2e.World) {
		w.Model.Use(echoSubject)
		w.Dcctl("submit", "--id", "thrifty", "--budget-calls", "7", w.Skill(study+`agent_main :- numlist(1, 12, Ns), swarm(study, Ns, Rs, 5), length(Rs, N), answer(N).`)).Exits(1, "7 model calls")
		e2e.Equal(w, "calls", w.ModelCalls(), 7)
		w.Dcctl("retry", "thrifty", "--budget-calls", "12").Prints("12")
		e2e.Equal(w, "calls with the retry", w.ModelCalls(), 12)
	})

	w.Subtest("several requests are open, and are settled in any order", func(w *e2e.World) {
		run := client.Run(w.Start(`do(ask(Q), R) :- input(Q, R).
			do(say(Word), R) :- exec(pi_bash("echo", ["-n", Word]), Out), R = Out.stdout.
			agent_main :- swarm(do, [ask("One?"), say("two"), say("three")], Rs), term_string(Rs, S), answer(S).`))
		ids := map[string]string{}
		for _, request := range w.OpenRequests(run, 3) {
			ids[request.Branch] = request.ID
		}
		w.Until("the inbox", func() bool { return strings.Contains(w.Dcctl("inbox").Stdout, "--request "+ids["1.1"]) })
		w.Dcctl("approve", run.ID).Exits(2, "several")
		w.Dcctl("deny", run.ID, ids["1.3"]).Exits(0)
		w.Dcctl("reply", run.ID, "--request", ids["1.1"], "one").Exits(0)
		e2e.Equal(w, "the status", w.Show(run.ID).Status, event.Waiting)
		w.Dcctl("approve", run.ID).Exits(0)
		w.Dcctl("result", run.ID).Prints(`[ok("one"),ok("two"),failed]`)
	})

	w.Subtest("each command has its own files and key, and the changes merge", func(w *e2e.World) {
		w.WriteFile("folder/base", "base")
		w.Dcctl("submit", "--allow", "bash", "--workspace", "folder", w.Skill(`
			key(Name, Seen) :- format(string(Line), "mkdir -p out; echo $DCCTL_IDEMPOTENCY_KEY > out/~w; ls out", [Name]), exec(bash(Line), Out), Seen = Out.stdout.
			agent_main :- pmap(pmap(key), [[a, b], [c]], Seen), maplist(read_file, ["out/a", "out/b", "out/c"], Keys), sort(Keys, [_, _, _]), answer(Seen).`)).
			Prints(`[["a\n","b\n"],["c\n"]]`)
		e2e.Equal(w, "the length of a key that came back", len(w.ReadFileOrNone("folder/out/c")), 33)
		w.Dcctl("submit", w.Skill(`agent_main :- pmap([X, _]>>write_file("notes.txt", X), [same, same, other], _).`)).Exits(1, "notes.txt", "items 1 and 3")
	})

	w.Subtest("a cancellation or the timeout ends every command and request", func(w *e2e.World) {
		const source = `do(ask, R) :- input("Well?", R). do(wait, R) :- exec(bash("sleep 600"), R). agent_main :- pmap(do, [wait, ask, wait, wait], _).`
		run := client.Run(w.Start(source, "--allow", "bash"))
		var pids []int
		for e, err := range run.Events(w.Context()) {
			w.Must(err)
			if e.ToolState == event.ToolRunning {
				pids = append(pids, e.ToolPid)
			}
			if len(pids) == 3 {
				break
			}
		}
		w.Dcctl("cancel", run.ID).Exits(0)
		w.Dcctl("result", run.ID).Exits(3)
		e2e.Equal(w, "a command lives", slices.ContainsFunc(pids, func(pid int) bool { return syscall.Kill(pid, 0) == nil }), false)
		e2e.Equal(w, "open requests", len(w.Show(run.ID).Pending), 0)
		w.Dcctl("submit", w.Skill(source), "--allow", "bash", "--timeout", "1s").Exits(1, "time budget")
	})

	const busy = study + `
		do(ask(Q), R) :- input(Q, R), output(R).
		do(run, R) :- exec(bash("echo -n ran | tee log"), Out), R = Out.stdout.
		do(nap, up) :- sleep(300).
		do(work(Names), R) :- pmap([N, S]>>(study(N, S), write_file(N, S), output(S)), Names, Ss), atomic_list_concat(Ss, R).
		agent_main :- swarm(do, [ask("One?"), ask("Two?"), run, nap, work([a, b, c]), work([d, e])], Rs, 6),
			maplist(read_file, [a, e, log], Texts), term_string(Rs-Texts, S), answer(S).`
	// finishBusy answers one request while the other branches work, and two once they have done all that they can.
	finishBusy := func(w *e2e.World, run *durableclause.Run) {
		w.Until("the first question", func() bool {
			_, err := run.Reply(w.Context(), "req-1", "one")
			return err == nil
		})
		w.Until("the other branches", func() bool { return len(branchesOfSteps(w, run)) == 14 })
		w.OpenRequests(run, 2)
		w.Until("the inbox", func() bool { return strings.Count(w.Dcctl("inbox").Stdout, run.ID+", waiting") == 2 })
		w.Dcctl("approve", run.ID, "req-3").Exits(0)
		w.Dcctl("reply", run.ID, "two").Exits(0)
		w.Dcctl("result", run.ID).Prints(`[ok("one"),ok("two"),ok("ran"),ok(up),ok(abc),ok(de)]-["a","e","ran"]`)
		events := w.Events(run.ID)
		said := strings.Split(e2e.Contents(events, event.Output), "|")
		slices.Sort(said)
		e2e.Equal(w, "the output", strings.Join(said, " "), "a b c d e one two")
		e2e.Equal(w, "the questions", len(slices.DeleteFunc(events, func(e event.Event) bool { return e.Type != event.InputRequired })), 2)
	}

	w.Subtest("requests and sleeps outlive a rollover after every step", func(w *e2e.World) {
		w.Model.Use(echoSubject)
		finishBusy(w, startRollingOver(w, client, "rolled", busy, 1))
		e2e.Equal(w, "calls", w.ModelCalls(), 5)
	})

	// A query that arrives during a rollover is answered by the history that ends.
	w.Subtest("a history that has rolled over still shows its open requests", func(w *e2e.World) {
		run := startRollingOver(w, client, "handed-over", `do(ask) :- input("Well?", _). do(tick) :- forall(between(1, 5, _), get_time(_)).
			agent_main :- pmap([Job, done]>>do(Job), [ask, tick], _), answer(ok).`, 1)
		w.Until("the ticks", func() bool { return w.Show(run.ID).Steps == 6 })
		history := client.Temporal().GetWorkflowHistory(w.Context(), run.ID, "", false, 0)
		history.HasNext()
		first, err := history.Next()
		w.Must(err)
		previous := first.GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId()
		e2e.Equal(w, "it has rolled over", previous != "", true)
		answer, err := client.Temporal().QueryWorkflow(w.Context(), run.ID, previous, api.StateQuery)
		w.Must(err)
		var state durableclause.State
		w.Must(answer.Get(&state))
		e2e.Equal(w, "open requests", len(state.Pending), 1)
		w.Dcctl("cancel", run.ID).Exits(0)
	})

	w.Subtest("replies that arrive during rollovers are all taken", func(w *e2e.World) {
		run := startRollingOver(w, client, "hurried", `do(ask, R) :- input("Well?", R). do(tick, t) :- forall(between(1, 10, _), get_time(_)).
			agent_main :- findall(ask, between(1, 8, _), Asks), swarm(do, [tick|Asks], Rs, 9), findall(R, member(ok(R), Rs), Said), atomic_list_concat(Said, All), answer(All).`, 1)
		var replies sync.WaitGroup
		for _, request := range w.OpenRequests(run, 8) {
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
		w.Dcctl("result", run.ID).Prints("t23456789")
	})

	w.Subtest("a branch that computes for long rolls over under calls in flight", func(w *e2e.World) {
		w.Model.Use(echoSubject)
		w.Dcctl("submit", w.Skill(study+`count(0) :- !. count(N) :- M is N - 1, count(M).
			do(heavy, R) :- !, study(h, _), count(2000000), study(h, R).
			do(X, R) :- study(X, _), study(X, R).
			agent_main :- pmap(do, [heavy, a, b], Rs), answer(Rs).`)).Prints(`["h","a","b"]`)
		e2e.Equal(w, "calls", w.ModelCalls(), 6)
	})

	w.Subtest("after kill -9 and with no cache, only the call in flight is made again", func(w *e2e.World) {
		held := newGates("b")
		w.Model.Use(held.script)
		run := startRollingOver(w, client, "crashed", busy, 0)
		w.Until("all but the held branch", func() bool { return len(branchesOfSteps(w, run)) == 10 && w.ModelCalls() == 5 })
		w.Configure("cached_runs: 0\n")
		w.Crash()
		close(held["b"])
		finishBusy(w, w.Client().Run(run.ID))
		e2e.Equal(w, "calls", w.ModelCalls(), 6)
	})

	w.Subtest("eviction after every task changes nothing", func(w *e2e.World) {
		w.Model.Use(echoSubject)
		finishBusy(w, startRollingOver(w, w.Client(), "evicted", busy, 6))
		e2e.Equal(w, "calls", w.ModelCalls(), 5)
	})
}
