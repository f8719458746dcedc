package csv_test

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/engine/version"
)

func TestScripts(t *testing.T) { script.Run(t, "testdata/*.pl") }

func TestVersion1(t *testing.T) { script.RunAs(t, version.First, "testdata/version1/*.pl") }

func TestARowCostsLittleGas(t *testing.T) {
	outcome, _ := script.Eval(t, `agent_main :-
		findall(row(N, 'Oslo, Norway', 2.5, active), between(1, 10000, N), Rows),
		with_output_to(string(Text), csv_write_stream(current_output, Rows, [])),
		open_string(Text, Stream), csv_read_stream(Stream, Rows, []).`, engine.Inputs{Gas: 500_000})
	if outcome.Error != "" {
		t.Error(outcome.Error)
	}
}

// FuzzReading checks that any text survives as a field, and that the rows read from any text survive being written.
func FuzzReading(f *testing.F) {
	const source = `
		read_rows(Text, Rows) :- open_string(Text, Stream), csv_read_stream(Stream, Rows, [convert(false), match_arity(false)]).
		survives(Rows) :- with_output_to(string(Text), csv_write_stream(current_output, Rows, [])), read_rows(Text, Rows).
		agent_main(Text) :- atom_string(Field, Text), survives([row(Field, Field)]), forall(read_rows(Text, Rows), survives(Rows)).`
	for _, seed := range []string{"", "a,b\r\n\n\"c\"\"\",\r", `"a`, `a"b,"c"d`, "é,\"\n\""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			t.Skip()
		}
		if outcome, _ := script.Eval(t, source, engine.Inputs{Args: []json.RawMessage{jsonterm.Quote(text)}}); outcome.Error != "" {
			t.Error(outcome.Error)
		}
	})
}
