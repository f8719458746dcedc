package names_test

import (
	"encoding/json"
	"testing"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/bidi"
	"golang.org/x/text/unicode/norm"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/jsonterm"
)

func TestScripts(t *testing.T) { script.Run(t, "testdata/*.pl") }

// The tables come with the Go release. Newer ones fold newer characters, which changes what an open run computes from them.
func TestTheUnicodeTablesAreThoseThatRunsReplayOn(t *testing.T) {
	for _, got := range []string{unicode.Version, norm.Version, cases.UnicodeVersion, bidi.UnicodeVersion} {
		if got != "15.0.0" {
			t.Errorf("the tables are those of Unicode %s; say so in docs/libraries.md, and give an upgrade step in CHANGELOG.md", got)
		}
	}
}

// FuzzWords checks that any short text can be cut up and stemmed, and is as like itself as can be.
func FuzzWords(f *testing.F) {
	for _, seed := range []string{"The running dogs, -1.5e3 Éléphants", "eed ion ies", "книгами ᾳ한\u0301", "1e999 .5"} {
		f.Add(seed)
	}
	const source = `agent_main(Text) :-
		tokenize_atom(Text, _), atom_to_stem_list(Text, _), porter_stem(Text, _),
		forall(snowball_current_algorithm(Language), snowball(Language, Text, _)),
		unicode_map(Text, _, [compose, compat, casefold, lump, ignore, stripcc, stripmark, charbound]),
		isub(Text, Text, 1.0, [substring_threshold(0)]),
		answer(ok).`
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > 1000 {
			t.Skip()
		}
		outcome, _ := script.Eval(t, source, engine.Inputs{Args: []json.RawMessage{jsonterm.Quote(text)}})
		if outcome.Answer == nil {
			t.Fatalf("%q: %s", text, outcome.Error)
		}
	})
}
