package engine_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/version"
)

// readParam returns a parameter as writeq/1 shows it in the run, or the reason why the run cannot start.
func readParam(t *testing.T, number version.Number, name, fallback, given string) string {
	t.Helper()
	skill := script.Skill(number, strings.NewReplacer("NAME", name, "DEFAULT", fallback).Replace(`:- param(NAME, "", DEFAULT).
		agent_main :- pmap([_, V]>>param(NAME, V), [1], [Value]), format(string(Text), "~q", [Value]), answer(Text).`))
	program, err := engine.Load(skill)
	if err != nil {
		t.Fatal(err)
	}
	inputs := engine.Inputs{Params: map[string]json.RawMessage{name: []byte(given)}}
	if _, err := program.Start(inputs); err != nil {
		return err.Error()
	}
	return script.DriveSkill(t, skill, inputs, engine.DefaultGas, script.InTurn(t), script.OldestFirst).String()
}

func TestAParameterTakesTheTypeOfItsDefault(t *testing.T) {
	for _, test := range []struct{ fallback, given, want string }{
		{`70`, `" 2 "`, `2`},
		{`70`, `"1e3"`, `1000`},
		{`70`, `2.0`, `2`},
		{`70`, `""`, `70`},
		{`70`, `null`, `70`},
		{`70`, `"2.5"`, `the parameter p must be an integer, like its default 70, and not "2.5"`},
		{`70`, `"1e30"`, `the parameter p must be an integer, like its default 70, and not "1e30"`},
		{`70`, `true`, `the parameter p must be an integer, like its default 70, and not true`},
		{`0.5`, `"2"`, `2.0`},
		{`0.5`, `"pi"`, `the parameter p must be a number, like its default 0.5, and not "pi"`},
		{`false`, `"TRUE"`, `true`},
		{`true`, `"no"`, `false`},
		{`true`, `0`, `false`},
		{`true`, `"maybe"`, `the parameter p must be true or false, like its default true, and not "maybe"`},
		{`fast`, `"Very slow"`, `'Very slow'`},
		{`none`, `5`, `'5'`},
		{`fast`, `[1]`, `the parameter p must be text, like its default "fast", and not [1]`},
		{`"x"`, `"007"`, `"007"`},
		{`"x"`, `""`, `""`},
		{`"x"`, `7`, `"7"`},
		{`[]`, `"[1, \"a\"]"`, `[1,"a"]`},
		{`[eu, us]`, `"[\"asia\"]"`, `[asia]`},
		{`[1.5]`, `[1, "2", null]`, `[1.0,2.0,null]`},
		{`[1, a]`, `["2"]`, `["2"]`},
		{`[1]`, `["a"]`, `the parameter p must be a list in JSON, like its default [1], and not ["a"]`},
		{`[eu]`, `"eu,us"`, `the parameter p must be a list in JSON, like its default ["eu"], and not "eu,us"`},
		{`_{n: 1, m: 2}`, `"{\"n\": \"3\", \"o\": \"4\"}"`, `dict{n:3,o:"4"}`},
		{`_{}`, `"[]"`, `the parameter p must be a JSON object, like its default {}, and not "[]"`},
		{`null`, `"2"`, `"2"`},
		{`a-b`, `"c-d"`, `"c-d"`},
	} {
		if got := readParam(t, version.Current, "p", test.fallback, test.given); got != test.want {
			t.Errorf("%s for the default %s:\n got %s\nwant %s", test.given, test.fallback, got, test.want)
		}
	}
	if got := readParam(t, version.Current, "previous_answer", "0", `"none"`); got != `"none"` {
		t.Errorf("a schedule's parameter is %s", got)
	}
	if got := readParam(t, version.First, "p", "70", `"x"`); got != `"x"` {
		t.Errorf("under version 1, it is %s", got)
	}
}

func TestAParameterThatIsNeverReadIsReported(t *testing.T) {
	const reads = `:- param(least, "", 1). :- param(unused, "", 1). agent_main :- param(least, _), answer("{Owner.name}").`
	const computes = `:- param(least, "", 1). agent_main(Name) :- param(Name, _).`
	for _, test := range []struct {
		sources    []string
		name, want string
	}{
		{[]string{reads}, "LEAST", ""},
		{[]string{reads}, "owner", ""},
		{[]string{reads}, "scheduled_time", ""},
		{[]string{reads}, "laest", "the parameter laest is never read; did you mean least?"},
		{[]string{reads}, "unused", "the parameter unused is never read; those that are: least, owner"},
		{[]string{reads, `agent_main :- param(title, _).`}, "title", ""},
		{[]string{`agent_main.`}, "x", "the parameter x is never read, nor is any other"},
		{[]string{computes}, "other", ""},
		{[]string{computes}, "laest", "the parameter laest is named nowhere in the source; did you mean least?"},
	} {
		var programs []*engine.Program
		for _, source := range test.sources {
			program, err := engine.Load(engine.SkillOf(source))
			if err != nil {
				t.Fatal(err)
			}
			programs = append(programs, program)
		}
		if got := strings.Join(engine.UnreadParams(map[string]json.RawMessage{test.name: nil}, programs...), "|"); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
