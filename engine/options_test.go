package engine_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/internal/testkit/golden"
)

// optionList is a predicate of testdata/options.pl, and its error message for an unknown option.
type optionList struct {
	Name    string
	Arity   int
	Refusal string
}

func optionLists(t *testing.T) (lists []optionList) {
	t.Helper()
	source, err := os.ReadFile("testdata/options.pl")
	if err != nil {
		t.Fatal(err)
	}
	did := script.Drive(t, string(source), engine.Inputs{}, engine.DefaultGas, script.InTurn(t))
	if err := json.Unmarshal([]byte(did.String()), &lists); err != nil {
		t.Fatal(did)
	}
	return lists
}

// TestEveryOptionListIsTried finds option lists by how they are written: a library.Options in
// Go, and in Prolog a public predicate with an argument named Options.
func TestEveryOptionListIsTried(t *testing.T) {
	inGo := regexp.MustCompile(`\bPredicate: +"(\w+)"`)
	inProlog := regexp.MustCompile(`(?m)^([a-z]\w*[a-z0-9])\((?:[^()\n]*, )?_?Options(?:, \w+)*\)`)
	// These take choices, or any options at all.
	tried := []string{"choose", "option", "select_option", "dict_options"}
	for _, list := range optionLists(t) {
		speaker, _, _ := strings.Cut(list.Refusal, " ")
		tried = append(tried, list.Name, speaker)
	}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		pattern := map[string]*regexp.Regexp{".go": inGo, ".pl": inProlog}[filepath.Ext(path)]
		if err != nil || entry.IsDir() || pattern == nil || strings.Contains(path, "testdata") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, match := range pattern.FindAllStringSubmatch(string(source), -1) {
			if !slices.Contains(tried, match[1]) {
				t.Errorf("%s: %s takes options, so add a call of it to testdata/options.pl", path, match[1])
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

const optionsIntroduction = `# Options

The options that each library predicate takes, generated from the code by ` + "`task docs`" + `. They work as in SWI-Prolog 9.
Any other option or value throws an error that lists these:

` + "```text" + `
%s
` + "```" + `

Write an option as ` + "`name(Value)` or `name = Value`" + `, or pass a dict. In the table, a capitalised word is a type
(` + "`Text` is an atom or a string, and `Nonneg` an integer from 0" + `), and other words are the values allowed.
An option with one value, such as ` + "`type(text)`" + `, names what the engine always does.

| Predicates | Options |
|---|---|
`

func TestGeneratedOptionTable(t *testing.T) {
	var rows []string
	predicates := map[string][]string{}
	for _, list := range optionLists(t) {
		_, supported, found := strings.Cut(list.Refusal, "; its options are ")
		if !found && !strings.HasSuffix(list.Refusal, "it takes no options") {
			t.Errorf("%s/%d does not refuse an unknown option with a list of its own: %q", list.Name, list.Arity, list.Refusal)
		}
		if predicates[supported] == nil {
			rows = append(rows, supported)
		}
		predicates[supported] = append(predicates[supported], fmt.Sprintf("`%s/%d`", list.Name, list.Arity))
	}
	example, _ := script.Eval(t, `agent_main :- md5_hash("a", _, [hmac("key")]).`, engine.Inputs{})
	message, _, _ := strings.Cut(example.Error, "\n")
	var page strings.Builder
	fmt.Fprintf(&page, optionsIntroduction, message)
	for _, supported := range rows {
		options := "none"
		if supported != "" {
			options = "`" + strings.ReplaceAll(supported, "|", `\|`) + "`"
		}
		fmt.Fprintf(&page, "| %s | %s |\n", strings.Join(predicates[supported], ", "), options)
	}
	golden.Page(t, "../docs/options.md", page.String())
}
