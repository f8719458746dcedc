package regex_test

import (
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/version"
)

func TestScripts(t *testing.T) { script.Run(t, "testdata/*.pl") }

func TestFirstVersion(t *testing.T) {
	script.RunAs(t, version.First, "testdata/version1/*.pl")
	script.RunAs(t, version.First, "testdata/regex.pl")
}

func TestMatchingMeetsTheLimits(t *testing.T) {
	const setUp = `agent_main :- format(string(S), "~*c!", [200000, 0'a]), `
	for goal, want := range map[string]string{
		// Each match reads to the end of the text before it settles for one character.
		`re_replace("a\\w*b|a"/g, "", S, _)`:   "Gas exhausted",
		`re_match("^(a+)+\\1$", S)`:            "Gas exhausted",
		`re_match("^(?:(((a)))|\\w\\w)*$", S)`: "Memory exhausted",
	} {
		if outcome, _ := script.Eval(t, setUp+goal+".", engine.Inputs{Gas: 2_000_000, Memory: 4 << 20}); !strings.HasPrefix(outcome.Error, want) {
			t.Errorf("%s: got %q", goal, outcome.Error)
		}
	}
}

func TestGasDoesNotDependOnEarlierRuns(t *testing.T) {
	const source = `agent_main :- re_match("(\\p{Greek}+)+[[:punct:]]"/i, "αβγ!", [ucp(true)]), statistics(inferences, Gas), answer(Gas).`
	first, _ := script.Eval(t, source, engine.Inputs{})
	second, _ := script.Eval(t, source, engine.Inputs{})
	if *first.Answer != *second.Answer {
		t.Errorf("used %s gas, and then %s", *first.Answer, *second.Answer)
	}
}

func TestAMistakeIsLocated(t *testing.T) {
	outcome, _ := script.Eval(t, `agent_main :- re_match("é[z-a]b", "ab").`, engine.Inputs{})
	if !strings.Contains(outcome.Error, `at character 5 of the pattern, after "é[z-a"`) {
		t.Errorf("got %q", outcome.Error)
	}
}
