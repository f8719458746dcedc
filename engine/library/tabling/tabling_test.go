package tabling_test

import (
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/version"
)

func TestScripts(t *testing.T) { script.Run(t, "testdata/*.pl") }

func TestVersion1(t *testing.T) { script.RunAs(t, version.First, "testdata/version1/*.pl") }

func TestAModelIsAskedOnceInARecursiveClauseAndUnderItsScope(t *testing.T) {
	const source = `
		:- table topic/1, related/1.
		topic(T) :- with_model("small", related(T)).
		topic("tides").
		related(T) :- topic(Known), prompt("What goes with {Known}? Store it in T.", string(T)).
		agent_main :- findall(T, topic(T), Ts), atomic_list_concat(Ts, ' ', All), answer(All).`
	replies := []effect.Result{script.Finish(`"T":"moon"`), script.Finish(`"T":"orbit"`), script.Finish(`"T":"tides"`)}
	did := script.Drive(t, source, engine.Inputs{}, 10, script.InTurn(t, replies...))
	if did.String() != "tides moon orbit" || len(did.Requests) != len(replies) {
		t.Fatalf("%s, after %d requests", did, len(did.Requests))
	}
	for _, request := range did.Requests {
		if request.Model.Choice.Name != "small" {
			t.Errorf("asked %+v", request.Model.Choice)
		}
	}
}

func TestTablesCountAsMemoryUntilTheyAreAbolished(t *testing.T) {
	const tables = `
		:- table answers/1, calls/1, waits/1.
		answers(X) :- between(1, 10000, N), numlist(1, 10, L), X = N-L.
		calls(_).
		waits(X) :- between(1, inf, _), numlist(1, 50, L), waits(Y), X = Y-L.
	`
	for goal, want := range map[string]string{
		"forall(between(1, 20, _), (answers(_), abolish_all_tables)), answer(fits)":                 "fits",
		"forall(between(1, 20, _), (answers(_), abolish_table_subgoals(answers(_)))), answer(fits)": "fits",
		"between(1, inf, N), calls(N), fail":                                                        "Memory exhausted",
		"waits(_)":                                                                                  "Memory exhausted",
	} {
		got := script.Drive(t, tables+"agent_main :- "+goal+".", engine.Inputs{Memory: 16 << 20}, 1_000_000, script.InTurn(t)).String()
		if !strings.Contains(got, want) {
			t.Errorf("%s gave %s", goal, got)
		}
	}
}

func TestTheErrorSaysWhatCannotWait(t *testing.T) {
	for body, want := range map[string]string{
		`\+ p(_)`:              "negation",
		"findall(Y, p(Y), X)":  "findall",
		"call_det(p(X), _)":    "cleanup",
		"pmap([_]>>p, [a], X)": "pmap",
	} {
		got := script.Drive(t, ":- table p/1. p(X) :- "+body+". agent_main :- p(_).", engine.Inputs{}, 1000, script.InTurn(t)).String()
		if !strings.Contains(got, "incomplete_table p(") || !strings.Contains(got, want) {
			t.Errorf("%s gave %s", body, got)
		}
	}
}

func TestTablesLambdasAndLimitsKeepToTheirModule(t *testing.T) {
	skill := script.Skill(version.Current, `
		:- use_module('graph.pl').
		edge(9, 9). add(_, _, wrong).
		agent_main :- setof(Y, path(1, Y), Ys), total(Sum), inside(Next, Depth), tnot(path(3, _)), answer(Ys-Sum-Next-Depth).`)
	skill.Files["graph.pl"] = `
		:- module(graph, [path/2, total/1, inside/2]).
		:- table path/2, total(lattice(add/3)).
		path(X, Y) :- path(X, Z), edge(Z, Y).
		path(X, Y) :- edge(X, Y).
		edge(1, 2). edge(2, 3).
		total(1). total(5).
		add(A, B, C) :- C is A + B.
		inside(Next, Depth) :-
			maplist([X, Y]>>edge(X, Y), [1, 2, 1], Next), maplist(\X^Y^edge(X, Y), [1, 2, 1], Next), maplist(edge, [1, 2, 1], Next),
			call_with_depth_limit(add(1, 2, 3), 5, Depth),
			abolish_table_subgoals(path(_, _)), \+ current_table(path(1, _), _).`
	if got := script.DriveSkill(t, skill, engine.Inputs{}, 1000, script.InTurn(t), script.OldestFirst).String(); got != "[2,3]-6-[2,3,2]-2" {
		t.Error(got)
	}
}
