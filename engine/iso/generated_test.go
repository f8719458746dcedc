package iso_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var seeds = flag.Uint64("seeds", 200, "how many programs to generate for the comparison with stock ichiban/prolog")

// generator writes programs on which ISO leaves no choice, and which avoid testdata/differences.txt.
//
// Every program ends, because a predicate calls only earlier ones. No term is cyclic, because there are two sorts of
// term and of variable: simple ones are atomic, and a structure holds only simple ones.
type generator struct {
	*rand.Rand
	// callable is how many of the predicates p0, p1 and so on the current clause may call.
	callable int
	// catches counts the catch/3 goals so far, and catching holds the numbers of those around the current goal.
	catches  int
	catching []int
	// variables counts the calls of newVariable.
	variables int
}

const (
	predicates = 5
	// tableRows is enough clauses for the engine to index them.
	tableRows = 20
)

const prelude = `:- dynamic(fact/2).
in(X, [X|_]).
in(X, [_|Xs]) :- in(X, Xs).
`

func (g *generator) oneOf(texts ...string) string { return texts[g.IntN(len(texts))] }

func (g *generator) constant() string { return g.oneOf("a", "b", "c", "0", "1", "2") }

func (g *generator) simpleVariable() string { return g.oneOf("A", "B", "C", "D") }

func (g *generator) structureVariable() string { return g.oneOf("S", "T") }

func (g *generator) newVariable() string {
	g.variables++
	return fmt.Sprint("_V", g.variables)
}

func (g *generator) simple() string {
	return g.oneOf(g.constant(), g.simpleVariable(), g.simpleVariable())
}

func (g *generator) structure() string {
	return g.oneOf(g.structureVariable(), g.structureVariable(), g.structureOf(g.simple))
}

func (g *generator) structureOf(argument func() string) string {
	return g.oneOf("f("+argument()+")", "f("+argument()+", "+argument()+")", "["+argument()+", "+argument()+"]")
}

// expression returns an integer expression whose value stays far inside 64 bits.
func (g *generator) expression(depth int) string {
	if depth == 0 {
		return fmt.Sprintf("(%d)", g.IntN(41)-20)
	}
	left := g.expression(g.IntN(depth))
	right := g.expression(g.IntN(depth))
	switch g.IntN(6) {
	case 0:
		return fmt.Sprintf("%s(%s)", g.oneOf("abs", "sign", "-", `\`), left)
	case 1:
		return fmt.Sprintf("%s(%s, %s)", g.oneOf("min", "max", "xor"), left, right)
	case 2:
		return fmt.Sprintf("(%s %s %d)", left, g.oneOf("<<", ">>"), g.IntN(4))
	default:
		return fmt.Sprintf("(%s %s %s)", left, g.oneOf("+", "-", "*", "//", "mod", "rem", `/\`, `\/`), right)
	}
}

func (g *generator) call() string {
	if g.callable == 0 || g.IntN(5) == 0 {
		return fmt.Sprintf("row(%s, %s)", g.simple(), g.structure())
	}
	return fmt.Sprintf("p%d(%s, %s, %s)", g.IntN(g.callable), g.simple(), g.simple(), g.structure())
}

// leaf returns a goal that has no goal inside it.
func (g *generator) leaf() string {
	x := g.simpleVariable()
	switch g.IntN(16) {
	case 0, 1:
		return fmt.Sprintf("%s %s %s", x, g.oneOf("=", "=", `\=`, "==", `\==`), g.simple())
	case 2:
		return fmt.Sprintf("%s %s %s", g.structure(), g.oneOf("=", "=", `\=`, `\==`), g.structure())
	case 3:
		return fmt.Sprintf("%s(%s)", g.oneOf("var", "nonvar", "atom", "integer", "atomic"), x)
	case 4:
		return fmt.Sprintf("%s %s %s", x, g.oneOf("@<", "@>", "@=<", "@>="), g.constant())
	case 5:
		return fmt.Sprintf("(integer(%s) -> %s is %[1]s + %[3]s ; true)", x, g.simpleVariable(), g.expression(1))
	case 6:
		return fmt.Sprintf("(atom(%s) ; %[1]s %s 1)", x, g.oneOf("<", ">", "=<", ">=", "=:=", `=\=`))
	case 7:
		// It asserts a copy, since stock's retract/1 sees later bindings of an asserted term's variables.
		fact := g.newVariable()
		return fmt.Sprintf("(copy_term(fact(%s, %s), %s), %s(%[3]s))", g.simple(), g.structure(), fact, g.oneOf("asserta", "assertz"))
	case 8:
		return fmt.Sprintf(g.oneOf("fact(%s, %s)", "once(retract(fact(%s, %s)))"), g.simple(), g.structure())
	case 9, 10:
		return fmt.Sprintf("in(%s, [%s, %s, %s])", x, g.simple(), g.constant(), g.constant())
	case 11:
		return fmt.Sprintf("copy_term(%s, %s)", g.structure(), g.structure())
	default:
		return g.call()
	}
}

func (g *generator) goal(depth int) string {
	if depth == 0 {
		return g.leaf()
	}
	if len(g.catching) > 0 && g.IntN(4) == 0 {
		return fmt.Sprintf("throw(ball(%d, %s))", g.catching[g.IntN(len(g.catching))], g.simple())
	}
	inner := func() string { return g.goal(g.IntN(depth)) }
	switch g.IntN(12) {
	case 0, 1:
		return fmt.Sprintf("(%s ; %s)", inner(), inner())
	case 2, 3:
		return fmt.Sprintf("(%s -> %s ; %s)", inner(), inner(), inner())
	case 4:
		return fmt.Sprintf("(%s, %s)", inner(), inner())
	case 5:
		return fmt.Sprintf(g.oneOf(`\+ (%s)`, `\+ \+ (%s)`, "once((%s))"), inner())
	case 6:
		return fmt.Sprintf("call((%s, !, %s))", inner(), inner())
	case 7:
		return g.collect("findall", g.simple(), inner())
	case 9:
		// No variable is free and none is sorted, since ISO leaves the order of both open.
		x := g.simpleVariable()
		return g.collect(g.oneOf("bagof", "setof"), x, fmt.Sprintf("A^B^C^D^S^T^(%s, nonvar(%s))", g.call(), x))
	case 8:
		return g.catch(depth)
	default:
		return g.leaf()
	}
}

// collect gives the list to a new variable first, since stock throws for a result that is not a list.
func (g *generator) collect(name, template, goal string) string {
	return fmt.Sprintf("(%s(%s, (%s), %s), %[4]s = %s)", name, template, goal, g.newVariable(), g.structureVariable())
}

// catch has a ball of its own that is thrown only inside it, since stock's catch/3 goes on catching after its exit.
func (g *generator) catch(depth int) string {
	g.catches++
	number := g.catches
	g.catching = append(g.catching, number)
	goal := g.goal(depth-1) + ", " + g.goal(depth)
	g.catching = g.catching[:len(g.catching)-1]
	return fmt.Sprintf("catch((%s), ball(%d, _), (%s))", goal, number, g.leaf())
}

// clause has a cut only at the top of its body, since stock ignores one in a branch.
func (g *generator) clause(name string) string {
	head := fmt.Sprintf("%s(%s, %s, %s)", name, g.simple(), g.simple(), g.structure())
	var body []string
	for range g.IntN(4) {
		body = append(body, g.goal(2))
	}
	if g.IntN(4) == 0 {
		body = slices.Insert(body, g.IntN(len(body)+1), "!")
	}
	if body == nil {
		return head + ".\n"
	}
	return head + " :- " + strings.Join(body, ", ") + ".\n"
}

func (g *generator) program() (program string, goals []string) {
	program = prelude
	for range tableRows {
		program += fmt.Sprintf("row(%s, %s).\n", g.oneOf(g.constant(), g.constant(), g.simple()), g.structureOf(g.constant))
	}
	for i := range predicates {
		g.callable = i
		for range 1 + g.IntN(3) {
			program += g.clause(fmt.Sprint("p", i))
		}
		goals = append(goals, fmt.Sprintf("p%d(A, B, S)", i))
	}
	g.callable = predicates
	for range 3 {
		goals = append(goals, g.goal(2), "X is "+g.expression(3))
	}
	return program, append(goals, "fact(A, S)")
}

func TestGeneratedProgramsAgreeWithStock(t *testing.T) {
	var all, several, none, thrown int
	for seed := range *seeds {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		program, goals := g.program()
		outcomes := compare(t, program, goals...)
		if t.Failed() {
			t.Fatalf("seed %d has the goals %q and the program\n%s", seed, goals, program)
		}
		for _, o := range outcomes {
			all++
			switch {
			case o.threw():
				thrown++
			case len(o) == 0:
				none++
			case len(o) > 1:
				several++
			}
		}
	}
	t.Logf("of %d goals, %d have several solutions, %d have none and %d throw", all, several, none, thrown)
	if min(several, none, thrown) < all/10 {
		t.Error("too few goals of some kind for the comparison to mean much")
	}
}
