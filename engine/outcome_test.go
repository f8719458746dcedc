package engine_test

import (
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
)

func TestAFailedRunSaysWhy(t *testing.T) {
	for source, want := range map[string]string{
		"agent_main :-\n  member(X, [1, 2]),\n  big(X).\nbig(N) :-\n  N > 5.": "the skill failed at test.dml:5, in big/1:\n  N > 5\n  that is: 2 > 5\n" +
			"  at test.dml:3, in agent_main/0: big(2)",
		"agent_main :-\n  \\+ true.":    "the skill failed at test.dml:2, in agent_main/0:\n  \\+ true",
		"agent_main :- param(city, _).": "the skill failed at test.dml:1, in agent_main/0:\n  param(city, _)\nbecause the run was given no parameter city",
		"agent_main :- pmap(w, [1, 2], _).\nw(X, X) :- X < 2.": "the skill failed at test.dml:1, in agent_main/0:\n  pmap(w, [1, 2], _)\n" +
			"because item 2 failed at test.dml:2, in w/2:\n  X < 2\n  that is: 2 < 2",
		"agent_main :- pmap(w, [a, \"b\"], _).\nw(a, 1).": "the skill failed at test.dml:1, in agent_main/0:\n  pmap(w, [a, \"b\"], _)\n" +
			"because item 2 failed:\n  the item is \"b\"",
		"agent_main :-\n  findall(Y,\n    half(0, Y), _).\nhalf(N, Y) :-\n  Y is 1 / N.": "arithmetic error: zero_divisor\n  at test.dml:5, in half/2: Y is 1 / 0\n" +
			"  at test.dml:3, in agent_main/0: half(0, Y)\n  at test.dml:2, in agent_main/0: findall(Y, half(0, Y), _)",
		"agent_main :-\n  output(\"{X}\"), X = 1.": "a variable is unbound where a value is needed: {X} has no value yet\n  at test.dml:2, in agent_main/0: output(\"{X}\")",
	} {
		if got := run(t, source, engine.Inputs{}); got != "error: "+want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

// shownGoal returns the goal that a failed run blames, with its values.
func shownGoal(t *testing.T, source string) string {
	t.Helper()
	report := run(t, source, engine.Inputs{})
	if _, filled, ok := strings.Cut(report, "\n  that is: "); ok {
		report = "\n" + filled
	}
	return strings.TrimSpace(strings.Split(report+"\n", "\n")[1])
}

func TestTheFailureThatCameFurthestIsShown(t *testing.T) {
	const ok = `ok(X) :- atom_length(X, N), N < 3. ok(X) :- X == none. `
	for name, c := range map[string]struct{ source, want string }{
		"no fact":          {`price("milk", 3). agent_main :- I = "tea", price(I, X), answer(X).`, `price("tea", X)`},
		"a library goal":   {`agent_main :- X = "c", member(X, ["a", "b"]).`, `member("c", ["a", "b"])`},
		"a later item":     {`agent_main :- member(K-S, [firm-40, person-90]), K == firm, S >= 70.`, `40 >= 70`},
		"a redo":           {ok + `all([]). all([H|T]) :- ok(H), all(T). agent_main :- all([a, b, long]).`, `4 < 3`},
		"a redo, mapped":   {ok + `agent_main :- maplist(ok, [a, b, long]).`, `4 < 3`},
		"overcome":         {ok + `agent_main :- ok(none), X = 1, X > 1.`, `1 > 1`},
		"in a loop":        {ok + `all([]). all([H|T]) :- H \== stop, ok(H), all(T). agent_main :- all([none, stop]).`, `stop \== stop`},
		"in forall":        {ok + `agent_main :- forall(member(X, [none, stop]), (X \== stop, ok(X))).`, `stop \== stop`},
		"forall's test":    {`agent_main :- forall(member(X, [3, 0, 5]), X > 0).`, `0 > 0`},
		"findall itself":   {`agent_main :- N = 1, findall(X, (member(X, [1, 2, 3]), X > N), [_]).`, `findall(X, (member(X, [1, 2, 3]), X > 1), [_])`},
		"a negation":       {`agent_main :- L = [a, b], \+ member(a, L).`, `\+ member(a, [a, b])`},
		"a condition":      {`agent_main :- X = 1, ( X > 5 -> true ; X > 3 -> true ).`, `1 > 3`},
		"retries":          {`s(1, 10). s(0, 20). try(N) :- s(N, S), S >= 70, !. try(N) :- N > 0, M is N - 1, try(M). agent_main :- try(1).`, `20 >= 70`},
		"a loop that ends": {`p(_) :- member(X, [1, 2]), atom_length(X, _), fail. p(N) :- N > 1. agent_main :- p(0).`, `0 > 1`},
		"a field":          {`agent_main :- R = _{a: _{score: 40}}, R.a.score >= 70.`, `40 >= 70`},
		"a long search":    {`agent_main :- between(1, 5000, X), X < 0.`, `5000 < 0`},
		"after a search":   {`agent_main :- findall(X, (between(1, 5000, X), X < 3), L), member(_, [a, b]), L = [].`, `[1, 2] = []`},
		"within a search":  {`agent_main :- ( between(1, 5000, X) ; member(_, []) ), X < 0.`, `member(_, [])`},
		"a constraint":     {`agent_main :- \+ 1 > 2, freeze(X, fail), X = 1.`, `X = 1`},
		"a directive's":    {`:- ignore(member(3, [1])). agent_main :- X = 1, X = 2.`, `1 = 2`},
	} {
		if got := shownGoal(t, c.source); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAnyValueIsShownSafely(t *testing.T) {
	for making, want := range map[string]string{
		`X = "a\e[2J\nb\x202E\"`:                      `"a\x1B\[2J\nb\x202E\" == "X"`,
		`X = 1 + 2`:                                   `(1+2) == "X"`,
		`X = f(Y, Y), freeze(Y, a)`:                   `f(_, _) == "X"`,
		`X is 7 ** 100000`:                            `... == "X"`,
		`format(string(X), "~` + "`" + `at~99|", [])`: `"` + strings.Repeat("a", 60) + `…" == "X"`,
		`X = [a|X]`:                                   "[" + strings.Repeat("a, ", 19) + `a|...] == "X"`,
		`functor(X, f, 100000)`:                       "f(" + strings.Repeat("_, ", 32) + `_,… == "X"`,
	} {
		if got := shownGoal(t, "agent_main :- "+making+`, X == "X".`); got != want {
			t.Errorf("%s\n got %s\nwant %s", making, got, want)
		}
	}
}
