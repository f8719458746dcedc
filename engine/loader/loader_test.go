package loader_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/version"
)

func TestScripts(t *testing.T) { script.Run(t, "testdata/*.pl") }

func TestVersion1(t *testing.T) {
	script.RunAs(t, version.First, "testdata/version1/*.pl")
	source := ":- if(fail). kind(a). :- else. kind(b). :- endif. :- no_such. agent_main :- findall(K, kind(K), L), answer(L)."
	did := script.DriveSkill(t, script.Skill(version.First, source), engine.Inputs{}, engine.DefaultGas, script.InTurn(t), script.OldestFirst)
	if did.String() != "[a,b]" {
		t.Errorf("got %s", did)
	}
}

const exporters = `
%--- a.pl
:- module(a, [p/0, each/1]).
p.
private.
each(Goal) :- call(Goal).
%--- b.pl
:- module(b, [p/0]).
p.
%--- plain.pl
q.`

func TestProblems(t *testing.T) {
	for source, want := range map[string]string{
		":- use_module(a).\n:- use_module(b).":                                             "2: error: no permission to import procedure b:p/0: p/0 is already imported from a",
		":- use_module(a), use_module(b, except([p/0])).":                                  "",
		":- use_module(a).\np.":                                                            "1: warning: p/0 is also defined here, which hides the one that a exports",
		":- use_module(a, [p/0]).\np.":                                                     "1: error: p/0 is imported from a and also defined here",
		":- use_module(a, [private/0]).":                                                   "1: warning: the module a does not export private/0",
		":- use_module(a).\nq :- private.":                                                 "2: warning: unknown predicate private/0: the module a has it, but does not export it",
		":- use_module(a, []).\nq :- p.":                                                   "2: warning: unknown predicate p/0: the module a exports it, but it is not imported here",
		":- use_module(a).\nq :- a:absent.":                                                "2: warning: unknown predicate a:absent/0",
		":- use_module(a).\nq(M) :- M:private, each(private), assertz(M:new), new, a:new.": "",
		":- module(m, []).\n:- use_module(a).\nown.\nq :- each(own).":                      "4: warning: unknown predicate a:own/0: the module m has it",
		":- module(m, [absent/0]).":                                                        "1: warning: the module m exports absent/0, but does not define it",
		":- module(a, []).\n:- use_module(a).":                                             "1: error: test.dml already declares the module a",
		":- module(m, [p]).":                                                               "1: error: type error: expected predicate_indicator, found p",
		"p.\n:- module(m, []).":                                                            "2: error: module/2 must come before the first clause",
		"q.\n:- consult(plain).":                                                           "1: warning: q/0 also has clauses in test.dml",
		":- multifile q/0.\nq.\n:- consult(plain).":                                        "",
		":- m:consult(plain).\n:- consult(plain).":                                         "2: error: plain.pl is already loaded into the module m",
		":- include('test.dml').":                                                          "1: error: cannot consult test.dml: it includes itself",
		":- use_module(app(a)).":                                                           "1: error: cannot load app(a)",
		":- use_module(library(chr)).":                                                     "1: error: DML has no library(chr)",
		":- no_such(1).":                                                                   "1: error: unknown procedure no_such/1",
		":- module_transparent p/1.":                                                       "1: error: the directive module_transparent/1 is not supported",
		":- initialization(main, main).":                                                   "1: error: initialization(Goal, main) is not supported",
		":- true -> set_prolog_flag(double_quotes, codes).":                                "1: error: set_prolog_flag/2 must be a directive of its own",
		":- set_prolog_flag(var_prefix, true).":                                            "1: error: no permission to modify flag var_prefix",
		":- op(1300, xfx, a).":                                                             "1: error: domain error: expected operator_priority",
		":- encoding(iso_latin_1).":                                                        "",
		":- encoding(iso_latin_1). % é":                                                    "1: error: encoding(iso_latin_1) is not supported",
		":- begin_tests(a).":                                                               "1: error: this :- begin_tests has no :- end_tests",
		":- if(true).":                                                                     "1: error: this :- if has no :- endif",
		":- else.":                                                                         "1: error: this :- else has no :- if",
		":- if(true).\n:- else.\n:- elif(true).\n:- endif.":                                "3: error: this :- elif comes after an :- else",
		":- if(absent).\n:- endif.":                                                        "1: error: in this condition: unknown procedure absent/0",
		":- if(param(a, _)).\n:- endif.":                                                   "1: error: in this condition: parameters, models, tools, files and the clock are there only in a run",
		":- output(a).\n:- if(1 < 2).\n:- endif.":                                          "",
		":- param(a, X), assertz(a(X)).\n:- if(a(1)).\n:- endif.":                          "1: error: parameters, models, tools, files and the clock are there only in a run; the loader has to run this",
		"term_expansion(a, _) :- atom_length(_, _).\na.":                                   "2: error: in expanding this: a variable is unbound",
		"term_expansion(a, b(X)) :- X = f(X).\na.":                                         "2: error: in expanding this: over the limit on acyclic_term",
		"term_expansion(a, _) :- length(_, 100000000).\na.":                                "2: error: in expanding this: ",
		"goal_expansion(a, true).\nq :-\n  a,\n  absent(1).":                               "4: warning: unknown predicate absent/1",
		"goal_expansion(a, absent).\nq :-\n  true,\n  a.":                                  "4: warning: unknown predicate absent/0",
		"term_expansion((q :- B), (r :- true, B)).\nq :-\n  absent(1).":                    "3: warning: unknown predicate absent/1",
	} {
		skill := script.Skill(version.Current, source+"\nagent_main."+exporters)
		_, report := engine.Check(skill.Name, skill.Open, engine.Inputs{}, check.Options{})
		var got []string
		isFound := want == "" && len(report.Problems) == 0
		for _, problem := range report.Problems {
			line := fmt.Sprintf("%d: %s: %s", problem.Line, problem.Severity, problem.Message)
			got = append(got, line)
			isFound = isFound || want != "" && strings.HasPrefix(line, want)
		}
		if !isFound {
			t.Errorf("%s\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestASkillThatIsAModuleHasToolsAndSchemasInOthers(t *testing.T) {
	source := `
:- module(skill, []).
:- use_module(pets).
goal_expansion(ask(Text, Output), task(Text, Output)).
helper(skill).
agent_main :- helper(Who), with_tools([count], ask("For {Who}, store a pet in Pet.", schema(pet, Pet))), answer(Pet).
%--- pets.pl
:- module(pets, []).
schema(pet, [field(legs, integer, required)]).
helper(4).
tool(count(Legs), "Counts legs") :- helper(Legs).`
	did := script.Drive(t, source, engine.Inputs{}, engine.DefaultGas, script.InTurn(t, script.Calls("count", "{}"), script.Finish(`"Pet":{"legs":4}`)))
	var seen strings.Builder
	for _, message := range did.Requests[1].Model.Conversation.Messages() {
		seen.WriteString(message.Content + "|")
	}
	if did.String() != `{"legs":4}` || !strings.Contains(seen.String(), "For skill, store") || !strings.HasSuffix(seen.String(), "|4|") {
		t.Errorf("got %s after %s", did, &seen)
	}
}

func TestAnErrorNamesTheModuleAndTheLine(t *testing.T) {
	source := ":- use_module(m).\nagent_main :- p.\n%--- m.pl\n:- module(m, [p/0]).\np :-\n  G = absent,\n  call(G)."
	outcome, _ := script.Eval(t, source, engine.Inputs{})
	if want := "unknown procedure m:absent/0"; !strings.HasPrefix(outcome.Error, want) || !strings.Contains(outcome.Error, "m.pl:4, in m:p/0") {
		t.Errorf("got %s", outcome.Error)
	}
}

// oneFile is a world that has only the file that the run writes to path.
func oneFile(path string) script.World {
	var text string
	return func(request *effect.Request) effect.Result {
		switch call := request.File; {
		case call.Path != path:
			return effect.Result{Fault: &effect.Fault{Kind: effect.NoSuchFile}}
		case call.Op == effect.WriteFile:
			text = call.Text
			return effect.Result{}
		case call.Op == effect.StatFile:
			return script.Value(`{"isFolder":false}`)
		}
		return script.Value(strconv.Quote(text))
	}
}

func TestAFileThatTheRunWrites(t *testing.T) {
	for text, want := range map[string]string{
		":- op(700, xfx, is_a). x is_a y. p(X) :- X is_a y.":                         "x",
		":- if(fail). p(1). bad text. :- elif(true). p(2). :- else. p(3). :- endif.": "2",
		"term_expansion(q(X), [p(X), p(X)]). q(1).":                                  "1 1",
		":- initialization(assertz(p(2))). :- dynamic p/1. :- mode(p(-)). p(1).":     "1 2",
		":- module(m, []).":      "error: no permission to declare module m",
		":- if(true).":           "error: no permission to load term if",
		"p(X) :- X = _{a: 1}.a.": "error: no permission to load term",
		"p(_) => true.":          "error: no permission to load term",
		":- no_such.":            "error: unknown procedure no_such/0",
	} {
		source := fmt.Sprintf(`agent_main :-
			File = '/tmp/late.pl', write_file(File, "p(old)."), consult(File), write_file(File, %q), consult(File), ensure_loaded(File),
			findall(X, p(X), All), atomic_list_concat(All, ' ', Text), answer(Text).`, text)
		did := script.Drive(t, source, engine.Inputs{}, engine.DefaultGas, oneFile("/tmp/late.pl"))
		if got := did.String(); got != want && (did.Error == "" || !strings.HasPrefix(got, want)) {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestTheModulesPagesExamplesRunAsTheySay(t *testing.T) {
	page, err := os.ReadFile("../../docs/modules.md")
	blocks := regexp.MustCompile("(?s)```prolog\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(blocks) < 2 {
		t.Fatalf("the page has no examples (%v)", err)
	}
	for _, block := range blocks[1:] {
		_, want, _ := strings.Cut(strings.TrimSpace(block[1]), "% answer: ")
		did := script.Drive(t, block[1]+"\n%--- tally.pl\n"+blocks[0][1], engine.Inputs{}, engine.DefaultGas, script.InTurn(t))
		if did.String() != want {
			t.Errorf("%s\ngave %s", block[1], did)
		}
	}
}
