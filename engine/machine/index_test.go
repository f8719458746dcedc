package machine_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
)

// mirrored keeps a list beside the predicate f/3, and looks each call up in both.
const mirrored = `
:- dynamic f/3.
step(first(F), Known, [F|Known]) :- asserta(F).
step(last(F), Known, More) :- assertz(F), append(Known, [F], More).
step(drop(F), Known, Rest) :- ( \+ \+ retract(F), select(G, Known, Rest), \+ G \= F -> true ; Rest = Known ).
step(ask(F), Known, Known) :-
    findall(F, F, Got), findall(F, member(F, Known), Wanted),
    ( Got =@= Wanted -> true ; throw(differ(F)) ).
go_on(Known, Steps, agreed) :- foldl(step, Steps, Known, _).
`

func randomArgument(r *rand.Rand, depth int) string {
	switch kind := r.IntN(12); {
	case kind < 2:
		return "_"
	case kind < 4 || depth == 0:
		return fmt.Sprint(r.IntN(3))
	case kind == 4:
		padding := strings.Repeat("a", 130)
		return fmt.Sprintf(`"%s%d%s"`, padding, r.IntN(2), padding)
	case kind == 6:
		return fmt.Sprintf("_{a: %s}", randomArgument(r, depth-1))
	case kind == 5:
		return fmt.Sprintf("g(%s)", randomArgument(r, depth-1))
	}
	return fmt.Sprintf("g(%s, %s)", randomArgument(r, depth-1), randomArgument(r, depth-1))
}

func randomSteps(r *rand.Rand, count int) string {
	steps := make([]string, count)
	for i := range steps {
		kind := []string{"first", "last", "last", "drop", "ask", "ask"}[r.IntN(6)]
		serial := "_"
		if kind == "first" || kind == "last" {
			serial = fmt.Sprint(r.Int())
		}
		steps[i] = fmt.Sprintf("%s(f(%s, %s, %s))", kind, randomArgument(r, 2), randomArgument(r, 3), serial)
	}
	return "[" + strings.Join(steps, ", ") + "]"
}

func TestIndexesFindWhatAScanWould(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 3))
		source := mirrored + fmt.Sprintf("agent_main :- foldl(step, %s, [], Known), pmap(go_on(Known), [%s, %s], Said), answer(Said).",
			randomSteps(r, 300), randomSteps(r, 200), randomSteps(r, 200))
		if got := script.Drive(t, source, engine.Inputs{}, engine.DefaultGas, script.InTurn(t)).String(); got != `["agreed","agreed"]` {
			t.Fatalf("seed %d: %.500s", seed, got)
		}
	}
}
