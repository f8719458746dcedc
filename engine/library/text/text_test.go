package text_test

import (
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
)

func TestScripts(t *testing.T) { script.Run(t, "testdata/*.pl") }

func TestWalkingALongTextTakesLinearGas(t *testing.T) {
	const setUp = `agent_main :- N = 50000, format(string(S), "~*c", [N, 0'é]), `
	for _, walk := range []string{
		`aggregate_all(count, sub_string(S, _, _, _, "é"), N)`,
		`aggregate_all(count, sub_atom(S, _, 1, _, _), N)`,
		`forall(between(1, N, I), (string_length(S, N), string_code(I, S, _), sub_string(S, I, 0, _, _)))`,
		`forall(between(1, N, I), (sub_string(S, I, _, 0, _), sub_atom(S, _, I, 0, _), sub_atom(S, 0, I, _, _)))`,
		`numlist(1, N, L), foldl([_, A, B]>>(string_concat(A, "é", B), string_length(B, _)), L, "", S)`,
		`open_string(S, In), forall(between(1, N, _), get_char(In, é))`,
	} {
		if outcome, _ := script.Eval(t, setUp+walk+".", engine.Inputs{Gas: 2_000_000}); outcome.Error != "" {
			t.Errorf("%s: %s", walk, outcome.Error)
		}
	}
}

func TestTakingTheRestOfATextTakesLinearGasAndMemory(t *testing.T) {
	// Each rest stays alive until the end.
	const walk = `walk(S) :- ( step(S, Rest) -> walk(Rest), atomic(Rest) ; atom_length(S, 0) ).`
	for _, step := range []string{
		`sub_string(S, 1, _, 0, Rest)`,
		`S \== '', sub_atom(S, 0, _, 1, Rest), atom_length(Rest, _)`,
		`sub_atom(S, 0, 1, _, First), string_concat(First, Rest, S)`,
		`sub_atom(S, 1, _, 0, Atom), atom_string(Atom, Padded), split_string(Padded, "", " ", [Rest])`,
		`re_matchsub("^.(.*)$"/s, S, Match), get_dict(1, Match, Rest)`,
	} {
		for _, character := range []string{"a", "é"} {
			source := `agent_main :- format(string(S), "~*c", [30000, 0'` + character + `]), walk(S). ` + walk + ` step(S, Rest) :- ` + step + "."
			if outcome, _ := script.Eval(t, source, engine.Inputs{Gas: 1_500_000, Memory: 24 << 20}); outcome.Error != "" {
				t.Errorf("%s on %s: %s", step, character, outcome.Error)
			}
		}
	}
}

func TestGrowingTextMeetsTheMemoryLimit(t *testing.T) {
	for _, source := range []string{
		`agent_main :- double("ab"). double(S) :- string_concat(S, S, T), double(T).`,
		`agent_main :- format(string(S), "~*c", [100000, 0'a]), findall(a, between(1, 1000, _), L), atomic_list_concat(L, S, _).`,
		`agent_main :- format(string(S), "~*c", [1000000, 0'a]), string_codes(S, _).`,
	} {
		if outcome, _ := script.Eval(t, source, engine.Inputs{Memory: 8 << 20}); !strings.HasPrefix(outcome.Error, "Memory exhausted") {
			t.Errorf("%s: got %q", source, outcome.Error)
		}
	}
}
