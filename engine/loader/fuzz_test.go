package loader_test

import (
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/check"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/version"
)

// FuzzDirectives looks for a source that makes the loader panic, and for a problem that it cannot place.
func FuzzDirectives(f *testing.F) {
	for _, seed := range []string{
		":- X. :- 1. :- a:b:C. :- M:dynamic(p/1). :- use_module(X), use_module(a, Y), use_module(a, [Z]). :- module(N, E).",
		":- module(m, [p/1, op(1, xfx, q)]). :- reexport(a, except([p/0 as r, op(_, _, _)])). :- export(s//0). :- import(a:private/0).",
		":- if(X). :- elif(m:(a, !)). :- else. :- endif. :- include(plain). :- initialization(G, W). :- det(p/0).",
		"term_expansion(a, [X, 1, (:- if(b)), m:(c --> d), end_of_file]). a. goal_expansion(G, m:G) :- G = e. f :- e, maplist(e, []).",
		"m:(a, b => c). m:n:d --> M:e, m:[]. f, L --> L. M:g. :- meta_predicate m:h(0, :). :- op(200, xfy, m:[i]).",
		":- use_module(library(record)). :- record r(a:integer=1, B). :- dynamic [a/1|T], b//c. :- begin_tests(t). :- end_tests(t).",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		skill := script.Skill(version.Current, source+"\nagent_main."+exporters)
		_, report := engine.Check(skill.Name, skill.Open, engine.Inputs{}, check.Options{})
		for _, problem := range report.Problems {
			if _, isKnown := skill.Files[problem.File]; !isKnown {
				t.Errorf("%q is in no file of the skill", problem)
			}
		}
	})
}
