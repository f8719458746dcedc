package engine_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/jsonterm"
)

func prologBlocks(t *testing.T, page string) (blocks []string) {
	t.Helper()
	text, err := os.ReadFile(page)
	for _, match := range regexp.MustCompile("(?s)```prolog\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	if err != nil || blocks == nil {
		t.Fatalf("%s has no example (%v)", page, err)
	}
	return blocks
}

func TestTheLanguagePagesExamplesRunAsTheySay(t *testing.T) {
	for _, source := range slices.Concat(prologBlocks(t, "../docs/language.md"), prologBlocks(t, "../docs/citations.md"), prologBlocks(t, "../docs/libraries.md"), prologBlocks(t, "../docs/regex.md"), prologBlocks(t, "../docs/search.md")) {
		var (
			inputs  engine.Inputs
			results []effect.Result
			want    string
		)
		for _, comment := range regexp.MustCompile(`(?m)^% (argument|model|tool|answer): (.*)$`).FindAllStringSubmatch(source, -1) {
			switch text := comment[2]; comment[1] {
			case "argument":
				inputs.Args = append(inputs.Args, jsonterm.Quote(text))
			case "model":
				results = append(results, script.Calls(strings.SplitN(text, " ", 2)...))
			case "tool":
				results = append(results, script.Value(text))
			case "answer":
				want = text
			}
		}
		if did := script.Drive(t, source, inputs, engine.DefaultGas, script.InTurn(t, results...)); did.String() != want || len(did.Results) != len(results) {
			t.Errorf("%s\ngave %s, after %d effects", source, did, len(did.Results))
		}
		_, report := engine.Check("example", func(string) (string, error) { return source, nil }, inputs, check.Options{Tools: hosttool.ForChecker()})
		if len(report.Problems) > 0 {
			t.Error(report.Problems)
		}
	}
}

func TestTheReadmesSkillBacktracks(t *testing.T) {
	inputs := engine.Inputs{}
	inputs.Args = append(inputs.Args, jsonterm.Quote("tides"))
	drafts := script.InTurn(t, script.Finish(`"Draft":"`+strings.Repeat("long ", 100)+`"`), script.Finish(`"Draft":"short"`))
	if got := script.Drive(t, prologBlocks(t, "../README.md")[0], inputs, engine.DefaultGas, drafts).String(); got != "short" {
		t.Error(got)
	}
}
