package engine_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/version"
)

const builders = `
left(0, z) :- !.
left(N, f(T, a)) :- M is N - 1, left(M, T).
shared(0, T, T) :- !.
shared(N, T, U) :- M is N - 1, shared(M, f(T, T), U).
double(S) :- string_concat(S, S, T), double(T).
grow(L) :- grow([a|L]).
deep :- deep, true, ok.
ok.
branch :- ( true ; true ), branch.
spin :- spin.
`

func run(t *testing.T, source string, inputs engine.Inputs) string {
	t.Helper()
	return script.Drive(t, source, inputs, engine.DefaultGas, script.InTurn(t)).String()
}

func TestBadProgramsEndWithAClearError(t *testing.T) {
	for goal, want := range map[string]string{
		`catch(spin, _, true)`:                    "Gas exhausted",
		`( repeat, fail ; true )`:                 "Gas exhausted",
		`between(1, inf, X), X < 0`:               "Gas exhausted",
		`X in 1..100000000000, label([X]), fail`:  "Gas exhausted",
		`X = [a|X], maplist(atom, X)`:             "Gas exhausted",
		`catch(grow([]), _, true)`:                "Memory exhausted",
		`deep`:                                    "Memory exhausted",
		`branch`:                                  "Memory exhausted",
		`double("x")`:                             "Memory exhausted",
		`between(1, inf, I), assertz(f(I)), fail`: "Memory exhausted",
		`shared(100, a, T), findall(T, true, _)`:  "Memory exhausted",
		`numlist(1, 1000000000000, _)`:            "Memory exhausted",
		`repeat, output(again), fail`:             "too much output",
		`_ is 2 ** (2 ** 40)`:                     "an integer may have at most",
		`X = f(X), answer(X)`:                     "contains itself",
		`X = f(X), throw(X)`:                      "contains itself",
		`X = (true, X), call(X)`:                  "contains itself",
		`X = f(X), Y = f(Y), X = Y`:               "contains itself",
		`X = f(X, X), assertz(p(X))`:              "cyclic or nested",
		`X = 1 + X, _ is X`:                       "cyclic or nested",
		`X = _{a: X}, answer(X)`:                  "cyclic or nested",
		`left(110000, T), answer(T)`:              "cyclic or nested",
		`between(1, inf, I), atom_concat(f, I, F), functor(_, F, 1), fail`: "functor_names",
	} {
		t.Run(goal, func(t *testing.T) {
			t.Parallel()
			source := ":- use_module(library(clpfd))." + builders + "agent_main :- " + goal + "."
			if got := run(t, source, engine.Inputs{Gas: 4_000_000, Memory: 16 << 20}); !strings.HasPrefix(got, "error: ") || !strings.Contains(got, want) {
				t.Errorf("got %.300s, want an error with %q", got, want)
			}
		})
	}
}

func TestLoopsRunInConstantMemory(t *testing.T) {
	for name, step := range map[string]string{
		"plain":                 "true",
		"a cut choice":          "member(_, [a, b]), !",
		"a binding under a cut": "( same(X, N) -> true ; X = 0 )",
		"a catch":               "catch(true, _, fail)",
		"a global":              "b_setval(k, N)",
		"the database":          "retractall(last(_)), assertz(last(N))",
		"text":                  "atom_concat(a, N, _)",
		"memory":                "with_fresh_memory(true)",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := fmt.Sprintf(`same(X, X).
				ping(N) :- N > 0, !, %s, M is N - 1, call(pong, M).
				ping(_).
				pong(N) :- ping(N).
				agent_main :- catch(ping(200000), _, fail), answer(done).`, step)
			if got := run(t, source, engine.Inputs{Memory: 1 << 20}); got != "done" {
				t.Error(got)
			}
		})
	}
}

func TestALoopThroughARecoveryKeepsNothingUncounted(t *testing.T) {
	program, err := engine.Load(script.Skill(version.Current, `retry(N) :- M is N + 1, catch(throw(M), K, retry(K)).
		agent_main :- retry(0).`))
	if err != nil {
		t.Fatal(err)
	}
	loop, err := program.Start(engine.Inputs{})
	if err != nil {
		t.Fatal(err)
	}
	before := liveHeap()
	step := loop.Advance(3_000_000)
	if grown := liveHeap() - before; step.Outcome != nil || grown > 16<<20 {
		t.Errorf("the heap grew by %d MiB, and the outcome is %v", grown>>20, step.Outcome)
	}
	runtime.KeepAlive(loop)
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestOversizedSourceIsRefused(t *testing.T) {
	for source, want := range map[string]string{
		strings.Repeat(" ", loader.MaxSourceBytes+1):                                  "at most 4 MiB",
		"a(" + strings.Repeat("[", 1_000_000) + strings.Repeat("]", 1_000_000) + ").": "nested more than",
		"a :- " + strings.Repeat("b, ", 200_000) + "b.":                               "nested",
	} {
		_, err := engine.Load(engine.Skill{Name: "s", Files: map[string]string{"s": source}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.300v, want an error with %q", err, want)
		}
	}
}
