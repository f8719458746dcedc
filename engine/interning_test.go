package engine_test

import (
	"fmt"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/term"
)

// A and B are atoms that the run makes, and that another run of the process may have interned.
func TestARunDoesNotDependOnWhichAtomsAreInterned(t *testing.T) {
	for name, goal := range map[string]string{
		"two atoms":     `assertz(f(k, A)), assertz(f(k, B)), call_det(f(k, A), R)`,
		"an argument":   `assertz(f(k, _)), assertz(f(k, "text")), call_det(f(k, A), R)`,
		"a head":        `assertz(f(k, _)), assertz(f(k, A)), findall(D, (member(X, [g(1), "text", 1.0, 1, []]), call_det(f(k, X), D)), R)`,
		"a lambda":      `assertz(A), numlist(1, 50, R), maplist([_]>>A, R)`,
		"a closure":     `G =.. [A, _], assertz(G), numlist(1, 50, R), maplist([]>>A, R)`,
		"a module":      `numlist(1, 50, R), maplist([X]>>(true, A:integer(X)), R)`,
		"a nonterminal": `dcg_translate_rule((g --> m:A), (_ :- _:Body)), functor(Body, _, R)`,
		"a table":       `assertz(known(A)), assertz(known(g(B))), findall(X, tabled(X), R)`,
	} {
		t.Run(name, func(t *testing.T) {
			// The name is new each time that the test runs in a process.
			prefix := "made_"
			for term.NewStore(term.Unlimited).Atom(prefix+"1") != term.UninternedAtom(prefix+"1") {
				prefix += "_"
			}
			source := fmt.Sprintf(`:- table tabled/1.
				tabled(X) :- known(X).
				agent_main :- atom_concat(%[1]s, 1, A), atom_concat(%[1]s, 2, B), %s, answer(R).`, prefix, goal)
			before := script.Drive(t, source, engine.Inputs{}, engine.DefaultGas, script.InTurn(t))
			term.Intern(prefix + "1")
			term.Intern(prefix + "2")
			after := script.Drive(t, source, engine.Inputs{}, engine.DefaultGas, script.InTurn(t))
			if before.Error != "" || before.String() != after.String() || before.Gas != after.Gas {
				t.Errorf("got %s for %d gas, and then %s for %d", before, before.Gas, after, after.Gas)
			}
		})
	}
}

func TestARunDoesNotDependOnHowAtomsAreNumbered(t *testing.T) {
	const source = `agent_main :-
		forall((between(1, 20, I), between(1, 20, J)), assertz(f(I, J))),
		forall(between(1, 20, I), (assertz(f(I, last)), assertz(f(I, %d)))),
		call_det(f(1, last), Det), answer(Det).`
	if got := run(t, fmt.Sprintf(source, term.Intern("last")), engine.Inputs{}); got != "true" {
		t.Errorf("an index takes an atom for its number: got %s", got)
	}
}
