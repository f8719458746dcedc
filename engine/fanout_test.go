package engine_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/jsonterm"
)

// echo answers a request from its fingerprint alone.
func echo(request *effect.Request) effect.Result {
	switch {
	case request.Kind != effect.ModelKind:
		return effect.Result{}
	case strings.Contains(request.Model.Description, "bad key"):
		return effect.Result{Fault: &effect.Fault{Kind: "authentication", Message: request.Model.Description}}
	case strings.Contains(request.Model.Description, "give up"):
		return script.Calls("finish", `{"success":false,"reason":"no idea"}`)
	case len(request.Model.Tools) > 1 && request.Model.Turn == 1:
		return script.Calls(request.Model.Tools[0].Name, `{"In":"x"}`)
	}
	return script.Finish(`"R":` + string(jsonterm.Quote(request.Fingerprint()[:4])))
}

func newestFirst(open []*effect.Request) int { return len(open) - 1 }

const tangled = `
:- dynamic(seen/1).
seen(start).
ask(X, R) :- prompt("{X} in R", string(R)).
tool(split(In, Out), "Split") :- pmap(ask, [In, again], Out).
leaf(N, _) :- N mod 5 =:= 0, !, sleep(1), throw(five(N, _)).
leaf(N, _) :- N mod 7 =:= 0, !, ask("give up", _).
leaf(N, leaf(R, Dice, Seen, Free, Name, Limit)) :-
    random_between(1, 1000000, Dice), ask(N-Dice, R), retract(seen(start)), assertz(seen(R)), sleep(N),
    findall(S, seen(S), Seen), term_to_atom(Free, Name), atom_concat(f, N, File), write_file(File, R),
    call_with_inference_limit((ask(again, _), numlist(1, 20, _)), 2000, Limit).
tree(N, Rs-R-Inner) :-
    assertz(seen(N)), Last is N + 4, numlist(N, Last, Ns), swarm(leaf, Ns, Rs, 3),
    system("Rule {N}"), task("Tool {N} in R", string(R)),
    catch(pmap(leaf, [1, 7, N, 10, 2, 15, 3], Inner), Inner, true).
agent_main :- pmap(tree, [1, 5, 9, 20, 33], Trees), random(After), findall(S, seen(S), Seen), format(string(A), "~q", [Trees-After-Seen]), answer(A).
`

func TestAnyOrderOfResultsGivesTheSameAnswer(t *testing.T) {
	merges := func(did script.Transcript) string { return did.Requests[len(did.Requests)-1].Fingerprint() }
	for seed := range uint32(4) {
		inputs := engine.Inputs{Seed: seed}
		want := script.Drive(t, tangled, inputs, engine.DefaultGas, echo)
		if want.Error != "" || !strings.Contains(want.String(), "failed(five(5,") || !strings.Contains(want.String(), "ok(leaf(") {
			t.Fatal(want)
		}
		for order := range uint64(25) {
			random := rand.New(rand.NewPCG(uint64(seed), order))
			got := script.DriveInOrder(t, tangled, inputs, 1+random.Int64N(300), echo, func(open []*effect.Request) int { return random.IntN(len(open)) })
			if got.String() != want.String() || merges(got) != merges(want) {
				t.Fatalf("seed %d, order %d gave\n%s\nwant\n%s", seed, order, got, want)
			}
		}
	}
}

func TestBranchesOverlapUpToTheLimits(t *testing.T) {
	for goal, want := range map[string]int{
		"pmap(nap, Ns, _)":                                          4,
		"swarm(nap, Ns, _, 7)":                                      7,
		"pmap([_, Y]>>pmap(nap, [1, 2, 3], Y), Ns, _)":              12,
		"swarm([_, Y]>>swarm(nap, Ns, Y, 30), Ns, _, 30)":           engine.MaxRequests,
		"pmap([N, _]>>(N mod 10 =:= 0 -> nap(N, _) ; true), Ns, _)": 3,
	} {
		most := 0
		did := script.DriveInOrder(t, "nap(_, _) :- sleep(1).\nagent_main :- numlist(1, 30, Ns), "+goal+".", engine.Inputs{}, 1000, echo, func(open []*effect.Request) int {
			most = max(most, len(open))
			return len(open) - 1
		})
		if most != want || did.Error != "" {
			t.Errorf("%s had %d requests open, want %d: %s", goal, most, want, did)
		}
	}
}

func TestHowAFanOutEnds(t *testing.T) {
	const ask = "ask(X, R) :- prompt(\"{X} in R\", string(R)).\n"
	for _, c := range []struct {
		name, source string
		inputs       engine.Inputs
		want         []string
	}{
		{"the first error in input order, and not a failure before it", ask + `agent_main :- pmap(ask, ["give up", "bad key 1", "bad key 2"], _).
			agent_main :- answer(fallback).`, engine.Inputs{}, []string{"bad key 1", "test.dml:1, in ask/2", "test.dml:2, in agent_main/0"}},
		{"a failure names its item", ask + `agent_main :- pmap(ask, [fine, "give up"], _).`, engine.Inputs{}, []string{"item 2 failed at test.dml:1", "no idea"}},
		{"gas is shared", `burn(_, _) :- forall(between(1, 20000, _), true). agent_main :- numlist(1, 20, Ns), swarm(burn, Ns, _).`,
			engine.Inputs{Gas: 200_000}, []string{"Gas exhausted", "burn/2"}},
		{"memory is shared", `hold(_, N) :- numlist(1, 50000, L), sleep(1), length(L, N). agent_main :- numlist(1, 20, Ns), swarm(hold, Ns, _, 20).`,
			engine.Inputs{Memory: 16 << 20}, []string{"Memory exhausted"}},
		{"the memory of a branch that has ended is free", `hold(_, N) :- numlist(1, 50000, L), sleep(1), length(L, N). agent_main :- numlist(1, 20, Ns), swarm(hold, Ns, _, 2), answer(fits).`,
			engine.Inputs{Memory: 16 << 20}, []string{"fits"}},
		{"output is bounded over all branches", `say(_, _) :- forall(between(1, 60000, N), log(N)). agent_main :- pmap(say, [a, b], _).`, engine.Inputs{}, []string{"too much output"}},
	} {
		for _, order := range []script.Order{newestFirst, func([]*effect.Request) int { return 0 }} {
			got := script.DriveInOrder(t, c.source, c.inputs, engine.DefaultGas, echo, order).String()
			if slices.ContainsFunc(c.want, func(text string) bool { return !strings.Contains(got, text) }) {
				t.Errorf("%s: got %s, want %q", c.name, got, c.want)
			}
		}
	}
	did := script.Drive(t, ask+`agent_main :- findall("bad key", between(1, 100, _), Keys), pmap(ask, Keys, _).`, engine.Inputs{}, engine.DefaultGas, echo)
	if len(did.Requests) != 4 {
		t.Errorf("%d items were started, and all but four after the first error", len(did.Requests))
	}
}

func TestABranchInheritsMemoryAndToolsAndKeepsItsOwn(t *testing.T) {
	did := script.Drive(t, `tool(a(In, In), "A") :- true. tool(b(In, In), "B") :- true.
		work(X, R) :- user(X), task("Do R", string(R)).
		agent_main :- system("Rule"), with_tools([b], pmap(work, [one, two], _)), get_memory(M), length(M, N), answer(N).`, engine.Inputs{}, engine.DefaultGas, echo)
	second := did.Requests[1].Model
	messages := second.Conversation.Messages()
	if did.String() != "1" || len(messages) != 3 || messages[0].Content != "Rule" || messages[1].Content != "two" || len(second.Tools) != 2 || second.Tools[0].Name != "b" {
		t.Errorf("the answer is %s, and the second branch saw %+v with %+v", did, messages, second.Tools)
	}
}

func TestEachBranchHasItsOwnRandomNumbers(t *testing.T) {
	const source = `roll(_, X) :- random(X). agent_main :- numlist(1, 50, Ns), pmap(roll, Ns, A), pmap(roll, Ns, B), append(A, B, All), sort(All, Set), length(Set, N), answer(N-A).`
	first, _ := script.Eval(t, source, engine.Inputs{Seed: 1})
	second, _ := script.Eval(t, source, engine.Inputs{Seed: 2})
	if !strings.HasPrefix(*first.Answer, "100-") || *first.Answer == *second.Answer {
		t.Errorf("got %s and %s", *first.Answer, *second.Answer)
	}
}

func TestAnItemCostsTheSameWhateverTheSizeOfTheDatabase(t *testing.T) {
	perItem := func(facts, items int) int64 {
		gas := func(items int) int64 {
			did := script.Drive(t, fmt.Sprintf(`:- dynamic(row/2).
				work(N, V) :- row(N, V), retract(row(N, _)), assertz(row(N, new)), asserta(row(0, N)), once(row(_, _)), row(N, new), param(small, _).
				agent_main :- forall(between(1, %d, N), assertz(row(N, N))), numlist(1, %d, Ns), pmap(work, Ns, Ns), answer(ok).`, facts, items),
				engine.Inputs{Params: map[string]json.RawMessage{"small": []byte("1"), "large": []byte("[" + strings.Repeat("1,", facts) + "1]")}}, engine.DefaultGas, echo)
			if did.String() != "ok" {
				t.Fatal(did)
			}
			return did.Gas
		}
		return (gas(items) - gas(1)) / int64(items)
	}
	// Counting memory adds up to about 100 gas an item, however large the database.
	if small, large := perItem(1000, 1000), perItem(50_000, 10_000); large > 3*small {
		t.Errorf("an item costs %d gas among 1,000, and %d among 10,000 over 50,000 facts", small, large)
	}
}

// The oracle is the same changes made one after another on the main line.
func TestABranchsDatabaseBehavesLikeTheMainLines(t *testing.T) {
	const source = `:- dynamic(f/2).
		do(a(K, V), _) :- asserta(f(K, V)).
		do(z(K, V), _) :- assertz(f(K, V)).
		do(r(K, _), V) :- ( retract(f(K, V)) -> true ; V = none ).
		do(all(_, V), _) :- retractall(f(_, V)).
		do(walk(K, V), L) :- findall(A-B, (f(A, B), ignore(retract(f(K, _))), ( B == V -> assertz(f(B, A)) ; true )), L).
		do(q(K, V), L-M-N) :- findall(B, f(K, B), L), findall(A, f(A, V), M), predicate_property(f(_, _), number_of_clauses(N)).
		go(_, [], []).
		go(How, [Ops|More], [Seen|Rest]) :- maplist(do, Ops, Seen), call(How, go(How), [More], [Rest]).
		agent_main :- forall(between(1, 120, N), (K is N mod 30, V is N mod 11, assertz(f(K, V)))),
			findall(Ops, (between(1, 4, _), findall(Op, (between(1, 40, _), random_member(Name, [a, z, z, r, r, r, r, all, walk, q, q]),
				random_between(0, 30, K), random_between(0, 25, V), Op =.. [Name, K, V]), Ops)), Plan),
			go(pmap, [[]|Plan], Branched), go(maplist, [[]|Plan], Plain), ( Branched =@= Plain -> answer(same) ; answer(different) ).`
	for seed := range uint32(40) {
		if got := script.Drive(t, source, engine.Inputs{Seed: seed}, engine.DefaultGas, echo).String(); got != "same" {
			t.Fatalf("seed %d: %s", seed, got)
		}
	}
}

func TestAnItemReachedEarlyWaitsForItsTurn(t *testing.T) {
	program, err := engine.Load(engine.Skill{Name: "s", Files: map[string]string{"s": `nap(N, N) :- sleep(1), sleep(2).
		agent_main :- swarm(pmap(nap), [[1], [2]], Rs, 1), answer(Rs).`}})
	if err != nil {
		t.Fatal(err)
	}
	run, err := program.Start(engine.Inputs{})
	if err != nil {
		t.Fatal(err)
	}
	for run.Advance(engine.DefaultGas); run.StartEarly("1.2/1.1"); {
		run.Advance(engine.DefaultGas)
	}
	run.Resume("1.2/1.1", effect.Result{})
	var asked []string
	for run.Advance(engine.DefaultGas).Outcome == nil {
		for _, request := range run.Requests() {
			asked = append(asked, request.Branch+" "+request.Summary())
		}
		run.Resume(run.Requests()[0].Branch, effect.Result{})
	}
	if want := []string{"1.1/1.1 sleep 1ms", "1.1/1.1 sleep 2ms", "1.2/1.1 sleep 2ms"}; !slices.Equal(asked, want) {
		t.Errorf("got %q, want %q", asked, want)
	}
}
