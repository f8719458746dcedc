package machine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/version"
)

func TestScripts(t *testing.T) { script.Run(t, "testdata/*.pl") }

func TestTheFirstVersion(t *testing.T) { script.RunAs(t, version.First, "testdata/version1/*.pl") }

// The property test below sets the solver against a reference that is too simple to be wrong:
// it searches by Go recursion, over variables that hold 0 for unbound or a small number.

type bindings [3]int

// signal is why a search stopped early.
type signal struct {
	cutTo  int
	thrown bool
}

type goal struct {
	text  string
	solve func(b bindings, barrier int, next func(bindings) *signal) *signal
}

type generator struct {
	*rand.Rand
	predicates [][]goal
	barriers   int
}

var variableNames = []string{"A", "B", "C"}

// opaque runs a goal with a barrier of its own for cuts.
func (g *generator) opaque(inner goal, b bindings, next func(bindings) *signal) *signal {
	g.barriers++
	barrier := g.barriers
	if s := inner.solve(b, barrier, next); s != nil && (s.thrown || s.cutTo != barrier) {
		return s
	}
	return nil
}

func (g *generator) leaf() goal {
	v, n := g.IntN(3), 1+g.IntN(3)
	unify := func(b bindings, n int, next func(bindings) *signal) *signal {
		if b[v] != 0 && b[v] != n {
			return nil
		}
		b[v] = n
		return next(b)
	}
	switch kind := g.IntN(14); {
	case kind < 2:
		return goal{"!", func(b bindings, barrier int, next func(bindings) *signal) *signal {
			if s := next(b); s != nil {
				return s
			}
			return &signal{cutTo: barrier}
		}}
	case kind == 2:
		return goal{"throw(ball)", func(bindings, int, func(bindings) *signal) *signal { return &signal{thrown: true} }}
	case kind < 5:
		return goal{fmt.Sprintf(`%s \== %d`, variableNames[v], n), func(b bindings, _ int, next func(bindings) *signal) *signal {
			if b[v] == n {
				return nil
			}
			return next(b)
		}}
	case kind < 7:
		return goal{fmt.Sprintf("%s = %d", variableNames[v], n), func(b bindings, _ int, next func(bindings) *signal) *signal { return unify(b, n, next) }}
	case kind < 10 && len(g.predicates) > 0:
		return g.call(g.IntN(len(g.predicates)))
	}
	return goal{fmt.Sprintf("between(1, %d, %s)", n, variableNames[v]), func(b bindings, _ int, next func(bindings) *signal) (s *signal) {
		for i := 1; i <= n && s == nil; i++ {
			s = unify(b, i, next)
		}
		return s
	}}
}

func (g *generator) call(predicate int) goal {
	clauses := goal{solve: func(b bindings, barrier int, next func(bindings) *signal) (s *signal) {
		for i := 0; i < len(g.predicates[predicate]) && s == nil; i++ {
			s = g.predicates[predicate][i].solve(b, barrier, next)
		}
		return s
	}}
	return goal{fmt.Sprintf("p%d(A, B, C)", predicate), func(b bindings, _ int, next func(bindings) *signal) *signal { return g.opaque(clauses, b, next) }}
}

func (g *generator) conditional(x, y, z goal, soft bool) goal {
	arrow := map[bool]string{false: "->", true: "*->"}[soft]
	return goal{fmt.Sprintf("( %s %s %s ; %s )", x.text, arrow, y.text, z.text), func(b bindings, barrier int, next func(bindings) *signal) *signal {
		held, committed := false, &signal{cutTo: -1}
		s := g.opaque(x, b, func(b bindings) *signal {
			held = true
			if s := y.solve(b, barrier, next); s != nil || soft {
				return s
			}
			return committed
		})
		switch {
		case s == committed:
			return nil
		case s != nil || held:
			return s
		}
		return z.solve(b, barrier, next)
	}}
}

func (g *generator) goal(depth int) goal {
	if depth == 0 {
		return g.leaf()
	}
	x, y := g.goal(g.IntN(depth)), g.goal(depth-1)
	switch g.IntN(10) {
	case 0, 1:
		return goal{fmt.Sprintf("( %s ; %s )", x.text, y.text), func(b bindings, barrier int, next func(bindings) *signal) *signal {
			if s := x.solve(b, barrier, next); s != nil {
				return s
			}
			return y.solve(b, barrier, next)
		}}
	case 2, 3:
		return g.conditional(x, y, g.goal(depth-1), g.IntN(2) == 0)
	case 4:
		// Goals are run from compiled code, and from a term that is compiled when called.
		text := []string{"call(%s)", "call(call, %s)"}[g.IntN(2)]
		return goal{fmt.Sprintf(text, y.text), func(b bindings, _ int, next func(bindings) *signal) *signal { return g.opaque(y, b, next) }}
	case 5:
		return goal{fmt.Sprintf("catch(%s, ball, %s)", y.text, x.text), func(b bindings, _ int, next func(bindings) *signal) *signal {
			var later *signal
			s := g.opaque(y, b, func(b bindings) *signal {
				later = next(b)
				return later
			})
			if s != nil && s.thrown && s != later {
				return g.opaque(x, b, next)
			}
			return s
		}}
	}
	return goal{fmt.Sprintf("( %s, %s )", x.text, y.text), func(b bindings, barrier int, next func(bindings) *signal) *signal {
		return x.solve(b, barrier, func(b bindings) *signal { return y.solve(b, barrier, next) })
	}}
}

func TestSolverAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(1500) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 2))}
		var source strings.Builder
		for p := range 3 {
			clauses := []goal{g.goal(3), g.goal(2)}
			for _, clause := range clauses {
				fmt.Fprintf(&source, "p%d(A, B, C) :- %s.\n", p, clause.text)
			}
			g.predicates = append(g.predicates, clauses)
		}
		source.WriteString(`agent_main :- catch(forall(p2(A, B, C), (term_variables(A-B-C, Vs), maplist(=(0), Vs), output([A, B, C]))), ball, output(ball)).`)

		var want, got []string
		if g.call(2).solve(bindings{}, 0, func(b bindings) *signal {
			want = append(want, fmt.Sprintf("[%d,%d,%d]", b[0], b[1], b[2]))
			return nil
		}) != nil {
			want = append(want, "ball")
		}
		outcome, events := script.Eval(t, source.String(), engine.Inputs{})
		for _, e := range events {
			got = append(got, e.Content)
		}
		if outcome.Error != "" || !slices.Equal(got, want) {
			t.Fatalf("seed %d:\n%s\n got %v %s\nwant %v", seed, source.String(), got, outcome.Error, want)
		}
	}
}
