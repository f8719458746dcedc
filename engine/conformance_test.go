package engine_test

import (
	"cmp"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
)

// departures has our results for the cases where DML means to differ.
var departures = map[string]string{
	// "12" + 1 and '3' * 2: text that is a plain number counts as that number.
	"arith-016": "[type_error(evaluable,foo/0),instantiation_error,type_error(evaluable,foo/2),13,6]",
}

// The cases are model-written programs, with the results that SWI-Prolog 9.0.4 gave for them.
func TestConformance(t *testing.T) {
	const main = `
agent_main :-
    catch(( t(X) -> R = X ; R = failed ), E, ( E = error(F, _) -> R = error(F) ; R = thrown(E) )),
    format(string(S), "~q", [R]), answer(S).`
	data, err := os.ReadFile("testdata/conformance.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var c struct{ ID, Program, Want string }
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		c.Want = cmp.Or(departures[c.ID], c.Want)
		t.Run(c.ID, func(t *testing.T) {
			t.Parallel()
			if got := script.Drive(t, c.Program+main, engine.Inputs{}, engine.DefaultGas, script.InTurn(t)).String(); got != c.Want {
				t.Errorf("%s\n got %s\nwant %s", c.Program, got, c.Want)
			}
		})
	}
}
