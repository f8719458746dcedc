package tabling_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
)

const (
	nodes, relations = 5, 5
	unrelated        = 1 << 30
)

// costs is a relation between nodes, with the least cost of each pair.
type costs [nodes][nodes]int

// rule is head(X, Y) :- left(X, Z), right(Z, Y), and perhaps \+ without(X, Y). Relation 0 is the facts.
type rule struct {
	head, left, right, without int
	// wrapper is a format for the body, which does not change its meaning.
	wrapper string
}

type randomProgram struct {
	facts costs
	rules []rule
}

var wrappers = []string{"%s", "%s", "catch((%s), never, fail)", "G = (%s), call(G)", "( fail ; %s )", "dif(X, none), %s, ( X > 9 -> fail ; true )"}

// stratum keeps negation out of cycles: a rule uses no higher stratum, and negates only a lower one.
func stratum(relation int) int { return (relation + 1) / 2 }

func newRandomProgram(random *rand.Rand) randomProgram {
	p := randomProgram{facts: emptyRelation()}
	for range 3 + random.IntN(6) {
		p.facts[random.IntN(nodes)][random.IntN(nodes)] = 1 + random.IntN(9)
	}
	for range 4 + random.IntN(10) {
		head := 1 + random.IntN(relations-1)
		usable := 2*stratum(head) + 1
		r := rule{head: head, left: random.IntN(usable), right: random.IntN(usable), wrapper: wrappers[random.IntN(len(wrappers))]}
		if random.IntN(3) == 0 {
			r.left = 0
			r.right = 0
		}
		if stratum(head) == 2 {
			r.without = random.IntN(3)
		}
		p.rules = append(p.rules, r)
	}
	return p
}

func emptyRelation() (c costs) {
	for x := range c {
		for y := range c[x] {
			c[x][y] = unrelated
		}
	}
	return c
}

// fixpoint applies the rules of each stratum until nothing changes.
func (p randomProgram) fixpoint() (model [relations]costs) {
	for i := range model {
		model[i] = emptyRelation()
	}
	model[0] = p.facts
	for level := 1; level <= 2; level++ {
		for before := [relations]costs{}; before != model; {
			before = model
			for _, r := range p.rules {
				if stratum(r.head) == level {
					r.apply(&model)
				}
			}
		}
	}
	return model
}

func (r rule) apply(model *[relations]costs) {
	for i := range nodes * nodes * nodes {
		x, y, z := i%nodes, i/nodes%nodes, i/nodes/nodes
		if r.without == 0 || model[r.without][x][y] == unrelated {
			model[r.head][x][y] = min(model[r.head][x][y], model[r.left][x][z]+model[r.right][z][y])
		}
	}
}

// source writes the program with costs under the mode min, or with every cost 0.
func (p randomProgram) source(withCosts bool) string {
	var text strings.Builder
	mode, sum := "_", "C = 0"
	if withCosts {
		mode = "min"
		sum = "C is A + B"
	}
	for relation := 1; relation < relations; relation++ {
		fmt.Fprintf(&text, ":- table r%d(_, _, %s).\n", relation, mode)
	}
	for i := range nodes * nodes {
		if cost := p.facts[i/nodes][i%nodes]; cost != unrelated {
			fmt.Fprintf(&text, "r0(%d, %d, %d).\n", i/nodes, i%nodes, cost)
		}
	}
	for i, r := range p.rules {
		body := fmt.Sprintf(r.wrapper, fmt.Sprintf("r%d(X, Z, A), r%d(Z, Y, B)", r.left, r.right))
		if r.without != 0 {
			body += fmt.Sprintf(", tnot(r%d(X, Y, _))", r.without)
		}
		fmt.Fprintf(&text, "r%d(X, Y, C) :- first_run(%d, X, Y, C), %s, %s.\n", r.head, i, body, sum)
	}
	text.WriteString(`:- dynamic has_run/1.
		first_run(Rule, X, Y, C) :- copy_term(Rule-X-Y-C, Call), numbervars(Call, 0, _),
			( has_run(Call) -> throw(twice(Call)) ; assertz(has_run(Call)) ).
	`)
	return text.String()
}

// randomQuery returns a goal with each node given or not, and its sorted answers.
func randomQuery(random *rand.Rand, model [relations]costs, withCosts bool) (goal, want string) {
	relation := 1 + random.IntN(relations-1)
	from, to := random.IntN(2*nodes), random.IntN(2*nodes)
	var answers []string
	for i := range nodes * nodes {
		x, y := i/nodes, i%nodes
		cost := model[relation][x][y]
		if cost == unrelated || from < nodes && x != from || to < nodes && y != to {
			continue
		}
		if !withCosts {
			cost = 0
		}
		answers = append(answers, fmt.Sprintf("%d-%d-%d", x, y, cost))
	}
	goal = fmt.Sprintf("( %d < %d -> X = %[1]d ; true ), ( %[3]d < %[2]d -> Y = %[3]d ; true ), r%d(X, Y, C)", from, nodes, to, relation)
	if !withCosts && random.IntN(2) == 0 {
		goal = "C = 0, " + goal
	}
	return goal, "[" + strings.Join(answers, ",") + "]"
}

func TestRandomProgramsReachTheNaiveFixpointAndRunNoClauseTwice(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		program := newRandomProgram(random)
		withCosts := seed%2 == 1
		source, model := program.source(withCosts), program.fixpoint()
		var wants []string
		for range 6 {
			goal, want := randomQuery(random, model, withCosts)
			source += fmt.Sprintf("query(Sorted) :- findall(X-Y-C, (%s), All), msort(All, Sorted).\n", goal)
			wants = append(wants, want)
		}
		source += `agent_main :- findall(Q, query(Q), Qs), format(string(S), "~w", [Qs]), answer(S).`
		got := script.Drive(t, source, engine.Inputs{Trace: seed%10 == 0}, 1+int64(seed)*7, script.InTurn(t)).String()
		if want := "[" + strings.Join(wants, ",") + "]"; got != want {
			t.Fatalf("seed %d:\n%s\n got %s\nwant %s", seed, source, got, want)
		}
	}
}
