package uri_test

import (
	"encoding/json"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/engine/version"
)

func TestScripts(t *testing.T) { script.Run(t, "testdata/*.pl") }

func TestFirstVersion(t *testing.T) { script.RunAs(t, version.First, "testdata/version1/*.pl") }

// FuzzAddresses checks that the components of any text join to that text, and that a normal form is its own.
func FuzzAddresses(f *testing.F) {
	for _, seed := range []string{"HTTP://u:p@[::1]:80/a/../%2e/é%e9%?b=c+d#e", "../a:b", "//", "%2"} {
		f.Add(seed)
	}
	const source = `agent_main(Text) :-
		uri_components(Text, Parts), uri_components(Joined, Parts), atom_string(Joined, Text),
		ignore(parse_url(Text, 'http://a/b', _)),
		string_concat("http://a/", Text, Whole),
		uri_normalized(Whole, Normal), uri_normalized(Normal, Normal),
		uri_iri(Normal, IRI), uri_normalized(IRI, Normal),
		answer(ok).`
	f.Fuzz(func(t *testing.T, text string) {
		outcome, _ := script.Eval(t, source, engine.Inputs{Args: []json.RawMessage{jsonterm.Quote(text)}})
		if outcome.Answer == nil {
			t.Fatalf("%q: %s", text, outcome.Error)
		}
	})
}
