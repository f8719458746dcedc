package dml_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/version"
)

func bound(scope dml.Scope, trigger dml.Trigger, source string) engine.Compactor {
	return engine.Compactor{
		Binding: engine.Binding{Name: "c", Scope: scope, Trigger: trigger},
		Skill:   engine.Skill{Name: "c.dml", Files: map[string]string{"c.dml": source}},
	}
}

func compacting(t *testing.T, source string, compactor engine.Compactor, results ...effect.Result) script.Transcript {
	t.Helper()
	return script.Drive(t, source, engine.Inputs{Compactors: []engine.Compactor{compactor}}, engine.DefaultGas, script.InTurn(t, results...))
}

func TestACompactorsAnswers(t *testing.T) {
	const (
		skill = `long(X) :- format(string(S), "~w~t~100|", [X]), user(S).
			agent_main :- system("rule"), long(a), long(b), user("c"), task("T").`
		unchanged = "s:rule|u:a|u:b|u:c|u:Subtask: T|finish"
	)
	for _, c := range [][3]string{
		{`answer(skip)`, "c skipped", unchanged},
		{`answer("no_op\n")`, "c skipped", unchanged},
		{`answer(_{apply: false, summary: "S"})`, "c skipped", unchanged},
		{`answer(_{summary: "S", keep_last_messages: 2})`, "c applied", "s:rule|a:S|u:c|u:Subtask: T|finish"},
		{`answer(_{summary: "S", keep_last_messages: 99})`, "c skipped", unchanged},
		{`answer("DC_COMPACTOR_REWRITE_V1\napply=true\nkeep_last_messages=0\nsummary:\nS\napply=false")`, "c applied", "s:rule|a:S\napply=false|u:Subtask: T|finish"},
		{`answer(_{messages: [_{role: system, content: "more"}, _{role: user, content: "U"}]})`, "c applied", "s:rule|s:more|u:U|u:Subtask: T|finish"},
		{`get_memory([S, _, _|Rest]), answer(_{messages: [S|Rest]})`, "c applied", "s:rule|u:c|u:Subtask: T|finish"},
		{`answer(_{messages: [_{role: tool, content: "x"}]})`, "c failed its answer", unchanged},
		{`answer("Sure!")`, "c failed its answer", unchanged},
		{`fail`, "c failed it gave no answer", unchanged},
		{`long(a)`, "c failed unknown procedure", unchanged},
		{`catch((repeat, fail), _, true)`, "c failed it ran out of its 1000000 gas", unchanged},
		{`exec(bash("true"), _)`, "c failed no permission", unchanged},
		{`input("?", _)`, "c failed no permission", unchanged},
	} {
		did := compacting(t, skill, bound(dml.LoopScope, dml.BeforeModelCall, "agent_main :- "+c[0]+"."), done)
		if got := compactions(did); !strings.HasPrefix(strings.ToLower(got), c[1]) {
			t.Errorf("%s: %s", c[0], got)
		}
		is(t, c[0], strings.ReplaceAll(seen(did.Requests[0]), strings.Repeat(" ", 99), ""), c[2])
	}
}

func TestWhenEachBindingRuns(t *testing.T) {
	const (
		skill  = pages + `agent_main :- user("u"), task("one"), prompt("two"), task("three").`
		counts = `agent_main :- param(message_count, N), output(N), answer(skip).`
	)
	for binding, want := range map[string]string{
		"session before_user_message": "1", "session before_task": "2", "session before_model_call": "2", "session after_task": "4",
		"run before_user_message": "1 1 2 4", "run before_task": "2 4", "run before_model_call": "2 4", "run after_task": "4 6",
		"loop before_user_message": "3 1 5", "loop before_task": "3 1 5", "loop before_model_call": "3 5 1 5", "loop after_task": "7 7",
	} {
		scope, trigger, _ := strings.Cut(binding, " ")
		inputs := engine.Inputs{Compactors: []engine.Compactor{bound(dml.Scope(scope), dml.Trigger(trigger), counts)}}
		inputs.Context.Messages = []effect.Message{{Role: effect.User, Content: "seeded"}}
		var got []string
		for _, e := range script.Drive(t, skill, inputs, engine.DefaultGas, script.InTurn(t, calls(page(1, 20)...), done, done, done)).Events {
			if e.Type == dml.Output {
				got = append(got, e.Content)
			}
		}
		is(t, binding, strings.Join(got, " "), want)
	}
}

func TestACompactorHasTheRunsVersion(t *testing.T) {
	compactor := bound(dml.RunScope, dml.BeforeTask, `agent_main :- D = _{a: 1}, output("{D.a}"), answer(skip).`)
	for number, want := range map[version.Number]string{version.First: "{D.a}", version.Current: "1"} {
		compactor.Skill.Engine = version.First + version.Current - number
		skill := script.Skill(number, `agent_main :- user("c"), task("T").`)
		inputs := engine.Inputs{Compactors: []engine.Compactor{compactor}}
		did := script.DriveSkill(t, skill, inputs, engine.DefaultGas, script.InTurn(t, done), script.OldestFirst)
		is(t, "its output", did.Events[0].Content, want)
	}
}

func TestACompactorHasItsOwnModelAndTools(t *testing.T) {
	compactor := bound(dml.LoopScope, dml.BeforeModelCall, `agent_main :-
		param(message_count, N), N > 3, \+ param(city, _), !,
		exec(web_search("q"), _), task("Sum up.", S), answer(_{summary: S, keep_last_messages: 1}).
		agent_main :- answer(skip).`)
	compactor.Model = "small"
	compactor.Tools = []string{"web_*"}
	did := compacting(t, pages+`agent_main :- with_model("big", task("T")).`, compactor,
		calls(page(1, 900)...), calls("page", `{"N":"2","Size":"0"}`), script.Value("[]"), finish(`"S":"short"`), script.Value("true"), done)
	is(t, "events", compactions(did), "c skipped|c skipped|c applied")
	is(t, "the compactor's model", did.Requests[3].Model.Choice.Name, "small")
	is(t, "its place", did.Requests[3].Place, "c.dml:3")
	is(t, "its memory", strings.Contains(seen(did.Requests[3]), `a:[call of page] {"N":"2","Size":"0"}|u:[result of page] "page-2  end-2"|u:Subtask: Sum up.`), true)
	var roles []effect.Role
	for _, message := range did.Requests[5].Model.Conversation.Messages() {
		roles = append(roles, message.Role)
	}
	is(t, "the task, the summary, a turn, and the call with its result", fmt.Sprint(roles), "[user assistant user assistant tool]")
}

func TestAfterATaskMemoryGetsItsSummary(t *testing.T) {
	did := compacting(t, pages+`agent_main :- system("rule"), task("T"), task("U").`,
		bound(dml.LoopScope, dml.AfterTask, `agent_main :- answer(_{summary: "read a page"}).`), calls(page(1, 900)...), done, done)
	is(t, "memory", seen(did.Requests[2]), "s:rule|u:Subtask: T|a:read a page|a:Done.|u:Subtask: U|page|finish")
}

func TestCompactorsDoNotDependOnPauses(t *testing.T) {
	compactor := bound(dml.RunScope, dml.BeforeTask, `count(N) :- output(N), M is N + 1, count(M).
		agent_main :- count(1).`)
	compactor.Gas = 5000
	const skill = `work(I, R) :- user(I), task("T"), random(R).
		agent_main :- pmap(work, [1, 2], Rs), answer(Rs).`
	run := func(slice int64, compactors ...engine.Compactor) script.Transcript {
		return script.Drive(t, skill, engine.Inputs{Compactors: compactors}, slice, script.InTurn(t, done, done))
	}
	whole := run(engine.DefaultGas, compactor)
	is(t, "events", compactions(whole), "c failed it ran out of its 5000 gas|c failed it ran out of its 5000 gas")
	is(t, "random numbers", whole.String(), run(engine.DefaultGas).String())
	for _, slice := range []int64{1, 7, 1000} {
		is(t, fmt.Sprint("events in slices of ", slice), len(run(slice, compactor).Events), len(whole.Events))
	}
}

func TestTheExampleCompactor(t *testing.T) {
	source, err := os.ReadFile("../../examples/context/digest.dml")
	if err != nil {
		t.Fatal(err)
	}
	did := compacting(t, readPages, bound(dml.LoopScope, dml.BeforeModelCall, string(source)),
		calls(page(1, 39_000)...), calls(page(2, 10)...), calls(page(3, 2000)...), finish(`"Digest":"facts"`), finish(`"R":"r"`))
	is(t, "events", compactions(did), "c skipped|c skipped|c skipped|c applied")
}
