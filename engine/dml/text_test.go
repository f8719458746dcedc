package dml_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/version"
)

// evalAs returns the answer of a skill that has no effects, or the first line of its error.
func evalAs(t *testing.T, number version.Number, source string, params map[string]json.RawMessage) string {
	t.Helper()
	skill := script.Skill(number, source)
	did := script.DriveSkill(t, skill, engine.Inputs{Params: params}, engine.DefaultGas, script.InTurn(t), script.OldestFirst)
	line, _, _ := strings.Cut(did.String(), "\n")
	return line
}

func TestAPlaceholderFollowsKeys(t *testing.T) {
	const start = `agent_main :- F = _{name: "Docks", at: _{city: oslo}, tags: [a, _{b: 1}], 7: seven, later: _}, answer("`
	params := map[string]json.RawMessage{"owner": []byte(`{"name":"Ada","2024":"{F.name}"}`)}
	for text, want := range map[string]string{
		"Is {F.name} big?":             "Is Docks big?",
		"{F.at.city} {F.at} {F.tags}":  `oslo {"city":"oslo"} ["a",{"b":1}]`,
		"{F.tags.1.b} {F.7}":           "1 seven",
		"{Owner.name} {owner.2024}":    "Ada {F.name}",
		"{F.} {.name} {F. name} {1.5}": "{F.} {.name} {F. name} {1.5}",
		"{F.at.town}":                  "error: no key town in _{city:oslo}: {F.at.town} cannot be filled in",
		"{F.name.first}":               `error: type error: expected dict, found "Docks": {F.name.first} cannot be filled in`,
		"{F.tags.b}":                   "error: type error: expected dict, found [a,_{b:1}]: {F.tags.b} cannot be filled in",
		"{F.tags.2}":                   "error: no index 2 in [a,_{b:1}]: {F.tags.2} cannot be filled in",
		"{F.later.name}":               "error: a variable is unbound where a value is needed: {F.later.name} has no value yet",
		"${FIRM.name}":                 "error: unknown placeholder 'FIRM': {FIRM} is neither a variable of this clause nor a parameter of the run",
	} {
		got := evalAs(t, version.Current, start+text+`").`, params)
		is(t, text, dictTags.ReplaceAllString(got, "_{"), want)
	}
	is(t, "version 1", evalAs(t, version.First, start+`{F.name} {a.b}").`, nil), "{F.name} {a.b}")
}

var dictTags = regexp.MustCompile(`_\w+\{`)

func TestAListAsTheAnswerIsJSON(t *testing.T) {
	for list, want := range map[string]string{
		`["Docks, Inc.", _{n: 1}]`:   `["Docks, Inc.",{"n":1}]`,
		`[]`:                         `[]`,
		`[a, true, null, [], [1.5]]`: `["a",true,null,[],[1.5]]`,
		`[a-1, f("x")]`:              `["a-1","f(x)"]`,
		"`hi`":                       `[104,105]`,
		`a-["b"]`:                    `a-[b]`,
		`[a|_]`:                      "error: a variable is unbound where a value is needed",
		`[a|b]`:                      "error: type error: expected list, found [a|b]",
	} {
		is(t, list, evalAs(t, version.Current, "agent_main :- answer("+list+").", nil), want)
	}
	is(t, "version 1", evalAs(t, version.First, `agent_main :- answer(["a b", c|d]).`, nil), "[a b,c|d]")
}
