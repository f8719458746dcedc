package streams_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
)

func TestScripts(t *testing.T) { script.Run(t, "testdata/*.pl") }

func TestStandardStreamsBecomeEvents(t *testing.T) {
	_, events := script.Eval(t, `agent_main :-
		write(a), format("~t~w~4|~n", [b]), with_output_to(string(_), writeln(hidden)),
		format(user_error, "careful~n", []), print_message(informational, format("note", [])), print_message(silent, format("quiet", [])),
		print_message(warning, format("two~nlines", [])), catch(atom_length(_, _), E, print_message(error, E)).`, engine.Inputs{})
	var got []string
	for _, event := range events {
		got = append(got, string(event.Type)+" "+event.Content)
	}
	want := []string{"output a  b", "log careful", "log % note", "log Warning: two lines", "log ERROR: a variable is unbound where a value is needed"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHugeOutputEndsTheRun(t *testing.T) {
	for _, goal := range []string{
		`tab(10**12)`,
		`format("~*c", [2000000000, 0'x])`,
		`format("~1000000000f", [1.5])`,
		`format("~1000000f", [1r3])`,
		`format("~t~2000000000|")`,
		`with_output_to(string(_), (repeat, tab(1000), fail))`,
	} {
		outcome, _ := script.Eval(t, "agent_main :- "+goal+".", engine.Inputs{Gas: 1_000_000, Memory: 4 << 20})
		if !strings.Contains(outcome.Error, "exhausted") {
			t.Errorf("%s: got %q", goal, outcome.Error)
		}
	}
}

func FuzzFormat(f *testing.F) {
	for _, seed := range []string{"~w~t~10|~a", "~`-t~*|~2f", "~3D~e~8R", "~i~c~s~N~@", "é~t~t~+~W", "~:2I~0g~k~p~q"} {
		f.Add(seed, uint8(0))
	}
	const source = `agent_main(Template, Skip) :-
		Values = [7, -2r3, "é", 0.5, -123456789012345678901234567890, write(x), [quoted(true)], 3, _, t{a: 1}, 1.0e300],
		Count is Skip mod 11, length(Front, Count), append(Front, Back, Values), append(Back, Front, Turned),
		forall(append(Arguments, _, Turned), catch(format(string(_), Template, Arguments), error(_, _), true)).`
	f.Fuzz(func(t *testing.T, template string, skip uint8) {
		quoted, _ := json.Marshal(template)
		number, _ := json.Marshal(skip)
		outcome, _ := script.Eval(t, source, engine.Inputs{Args: []json.RawMessage{quoted, number}, Gas: 200_000, Memory: 4 << 20})
		if strings.HasPrefix(outcome.Error, "internal error") {
			t.Fatal(outcome.Error)
		}
	})
}
