package yaml_test

import (
	"encoding/json"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/jsonterm"
)

func TestScripts(t *testing.T) { script.Run(t, "testdata/*.pl") }

// FuzzRoundTrip checks that any text is read or refused, and that it survives being written as a string.
func FuzzRoundTrip(f *testing.F) {
	for _, seed := range []string{"a: &x [1, {b: !c d}]\ne: *x\nf: |\n  g\n", "true", " 1", "a\n\n b\n", "<<", "é: - '", "2024-01-02"} {
		f.Add(seed)
	}
	const source = `agent_main(Text) :-
		catch(( yaml_read(string(Text), Read), with_output_to(string(_), yaml_write(current_output, Read, [factorize(true)])) ), error(_, _), true),
		Value = yaml{a: [Text, yaml{b: Text}], c: Text},
		with_output_to(string(Written), yaml_write(current_output, Value)),
		yaml_read(string(Written), Value),
		answer(ok).`
	f.Fuzz(func(t *testing.T, text string) {
		outcome, _ := script.Eval(t, source, engine.Inputs{Args: []json.RawMessage{jsonterm.Quote(text)}})
		if outcome.Answer == nil {
			t.Fatalf("%q: %s", text, outcome.Error)
		}
	})
}
