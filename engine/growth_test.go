package engine_test

import (
	"fmt"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
)

// mostGrowth is what ten times the size may cost. It leaves room for sorting.
const mostGrowth = 14

// checkGrowth runs a goal, in which N is the size, at two sizes.
func checkGrowth(t *testing.T, goal string) {
	t.Helper()
	gas := func(size int) int64 {
		source := fmt.Sprintf("agent_main :- N = %d, %s, answer(done).", size, goal)
		did := script.Drive(t, source, engine.Inputs{}, engine.DefaultGas, script.InTurn(t))
		if did.String() != "done" {
			t.Fatalf("%s: %s", goal, did)
		}
		return did.Gas
	}
	if small, large := gas(300), gas(3000); large > mostGrowth*small {
		t.Errorf("%s\ntakes %d gas, and %d at ten times the size", goal, small, large)
	}
}

func TestFactsGrowWithTheirNumber(t *testing.T) {
	for name, c := range map[string]struct{ rules, key, fact, call string }{
		"the first argument":     {"true", "K = I", "f(K, a)", "f(K, _)"},
		"a later argument":       {"true", "K = I", "f(a, K)", "f(_, K)"},
		"the eighth argument":    {"true", "K = I", "f(a, b, c, d, e, f, g, K)", "f(a, _, _, _, _, _, _, K)"},
		"inside a compound":      {"true", "K = I", "f(a, key(b, K))", "f(a, key(_, K))"},
		"inside a list":          {"true", "K = I", "f([a, b, K])", "f([a, b, K])"},
		"inside a dict":          {"true", "K = I", "f(_{id: K, name: a})", "f(_{id: K, name: _})"},
		"a large integer":        {"true", "K is 2**70 + I", "f(K)", "f(K)"},
		"the middle of a text":   {"true", `format(string(K), "~*c~w~*c", [200, 0'a, I, 200, 0'b])`, "f(K)", "f(K)"},
		"beside a rule":          {"assertz((f(_, _) :- fail))", "K = I", "f(a, K)", "f(_, K)"},
		"beside a dozen rules":   {"forall(between(1, 12, _), assertz((f(_) :- fail)))", "K = I", "f(K)", "f(K)"},
		"beside a changing fact": {"true", "K = I, asserta(f(_, b)), once(retract(f(a, b)))", "f(K, a)", "f(K, _)"},
	} {
		t.Run(name, func(t *testing.T) {
			checkGrowth(t, fmt.Sprintf(`%s,
				forall(between(1, N, I), (%[2]s, assertz(%[3]s))),
				forall(between(1, N, I), (%[2]s, %[4]s)),
				forall(between(1, N, J), (I is N + 1 - J, %[2]s, retract(%[4]s)))`, c.rules, c.key, c.fact, c.call))
		})
	}
}

func TestAChainOfBranchesCompilesInLinearTime(t *testing.T) {
	checkGrowth(t, `numlist(1, N, L),
		foldl({X, Y}/[I, Else, (X = I -> succ(I, Z), Y = Z ; Else)]>>true, L, fail, Body),
		assertz((f(X, Y) :- Body)), f(7, 8)`)
}

func TestTheLibraryGrowsWithItsInput(t *testing.T) {
	const (
		list = "numlist(1, N, L), "
		text = `findall("wörd 12,\n", between(1, N, _), Words), atomics_to_string(Words, S), `
	)
	for _, goal := range []string{
		list + "append(L, L, M), reverse(M, R), msort(R, _), list_to_set(M, _), flatten([L, [L]], _), forall(nth1(_, L, _), true)",
		list + "pairs_keys_values(P, L, L), list_to_assoc(P, A), forall(member(K, L), get_assoc(K, A, _)), forall(bagof(V, member(_-V, P), _), true)",
		list + "pairs_keys_values(P, L, L), dict_pairs(D, t, P), forall(member(K, L), get_dict(K, D, _)), put_dict(D, D, _)",
		list + "atom_json_dict(A, L, [as(atom)]), atom_json_dict(A, _, [])",
		text + "forall(between(1, N, I), (sub_string(S, I, 1, _, _), string_length(S, _)))",
		text + `forall(sub_string(S, _, _, _, "12"), true), split_string(S, " ", "", P), atomic_list_concat(P, -, _)`,
		text + `re_replace("\\d+"/g, "x", S, _), re_split("\\s", S, _)`,
		text + "string_codes(S, C), phrase(csv(Rows), C), phrase(csv(Rows), _)",
	} {
		checkGrowth(t, goal)
	}
}
