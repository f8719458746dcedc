package iso_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ichiban/prolog"
	stock "github.com/ichiban/prolog/engine"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// This file runs goals on stock ichiban/prolog and on the engine. Each reads the same text with its own reader, and
// gives an outcome for each goal: its solutions in order, then the exception that ended it, if any.

// maxSolutions cuts short a goal that has endless solutions.
const maxSolutions = 40

var variableName = regexp.MustCompile(`\b[A-Z]\w*`)

// variablesOf returns the variables whose values a solution shows. Those that start with _ are left out.
func variablesOf(goal string) (names []string) {
	for _, name := range variableName.FindAllString(goal, -1) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// solutionOf returns the text of a term that holds a goal's variables.
func solutionOf(goal string) string {
	return "solution(" + strings.Join(append([]string{"of"}, variablesOf(goal)...), ", ") + ")"
}

// outcome holds a goal's solutions and exception, each as text.
type outcome []string

func (o outcome) String() string {
	if len(o) == 0 {
		return "false"
	}
	return strings.Join(o, " ; ")
}

func (o outcome) threw() bool { return len(o) > 0 && strings.HasPrefix(o[len(o)-1], throws) }

const throws = "throws "

func (o *outcome) addSolution(goal string, solution stock.Term, env *stock.Env) {
	p := printer{env: env}
	values := env.Resolve(solution).(stock.Compound)
	var bindings []string
	for i, name := range variablesOf(goal) {
		bindings = append(bindings, name+" = "+p.text(values.Arg(i+1)))
	}
	if bindings == nil {
		bindings = []string{"true"}
	}
	*o = append(*o, strings.Join(bindings, ", "))
}

func (o *outcome) addException(ball stock.Term) {
	p := printer{}
	*o = append(*o, throws+p.text(ball))
}

// printer writes the terms of either side in one notation, with no operators. It numbers variables as it meets them,
// and leaves out the context of an error, which ISO leaves to the implementation.
type printer struct {
	env       *stock.Env
	variables []stock.Term
}

func (p *printer) text(t stock.Term) string {
	switch t := p.env.Resolve(t).(type) {
	case stock.Variable, *term.Var:
		if !slices.Contains(p.variables, t) {
			p.variables = append(p.variables, t)
		}
		return fmt.Sprint("_", slices.Index(p.variables, t))
	case stock.Compound:
		return p.compound(t)
	case stock.Float:
		return syntax.FormatFloat(float64(t))
	case term.EmptyList:
		return "[]"
	case term.String:
		return fmt.Sprintf("%q", string(t))
	case *term.BigInt:
		return t.Int.String()
	case stock.Integer:
		return fmt.Sprint(t)
	case stock.Atom, term.UninternedAtom:
		if name, _ := term.AtomText(t); name != "[]" {
			return syntax.QuoteAtom(name)
		}
		return "[]"
	default:
		panic(fmt.Sprintf("a %T is not in the ISO subset", t))
	}
}

func (p *printer) compound(c stock.Compound) string {
	var parts []string
	switch {
	case isListCell(c):
		var rest stock.Term = c
		for isListCell(rest) {
			cell := rest.(stock.Compound)
			parts = append(parts, p.text(cell.Arg(0)))
			rest = p.env.Resolve(cell.Arg(1))
		}
		if tail := p.text(rest); tail != "[]" {
			return "[" + strings.Join(parts, ",") + "|" + tail + "]"
		}
		return "[" + strings.Join(parts, ",") + "]"
	case c.Functor() == term.ErrorName && c.Arity() == 2:
		return "error(" + p.text(c.Arg(0)) + ")"
	}
	for i := range c.Arity() {
		parts = append(parts, p.text(c.Arg(i)))
	}
	return syntax.QuoteAtom(c.Functor().String()) + "(" + strings.Join(parts, ",") + ")"
}

func isListCell(t stock.Term) bool {
	c, ok := t.(stock.Compound)
	return ok && c.Arity() == 2 && (c.Functor() == term.Dot || c.Functor() == term.ConsName)
}

// onStock runs the goals one after another, on one database.
func onStock(t *testing.T, program string, goals ...string) []outcome {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	interpreter := prolog.New(nil, nil)
	if err := interpreter.ExecContext(ctx, program); err != nil {
		t.Fatalf("stock cannot load the program: %v\n%s", err, program)
	}
	outcomes := make([]outcome, len(goals))
	for i, goal := range goals {
		text := fmt.Sprintf("query(%s, (%s)).", solutionOf(goal), goal)
		read, err := stock.NewParser(&interpreter.VM, strings.NewReader(text)).Term()
		if err != nil {
			t.Fatalf("stock cannot read %s: %v", goal, err)
		}
		query := read.(stock.Compound)
		_, err = stock.Call(&interpreter.VM, query.Arg(1), func(env *stock.Env) *stock.Promise {
			outcomes[i].addSolution(goal, query.Arg(0), env)
			return stock.Bool(len(outcomes[i]) == maxSolutions)
		}, nil).Force(ctx)
		if exception, ok := errors.AsType[stock.Exception](err); ok {
			outcomes[i].addException(exception.Term())
		} else if ctx.Err() != nil {
			t.Fatalf("stock does not finish %s", goal)
		} else if err != nil {
			outcomes[i] = append(outcomes[i], "Go error: "+err.Error())
		}
	}
	return outcomes
}

// The engine compiles a goal in one way if it stands in a clause, and in another if it is built while running.
// Each of these is a body that runs the goal %s.
var callForms = []string{"call((%s))", "_Built = (%s), call(_Built)"}

const reporter = `
agent_main :-
    between(1, %d, N),
    catch(forall(limit(%d, '$goal'(N, Solution)), '$report'(N, Solution)), Ball, '$report'(N, exception(Ball))),
    fail.
agent_main :- answer(done).

'$report'(N, Term) :- format(string(Text), "~k", [report(N, Term)]), log(Text).
`

// onEngine is onStock for the engine, with the goals in one of the callForms.
func onEngine(t *testing.T, form, program string, goals ...string) []outcome {
	t.Helper()
	source := program + fmt.Sprintf(reporter, len(goals), maxSolutions)
	for i, goal := range goals {
		source += fmt.Sprintf("'$goal'(%d, %s) :- "+form+".\n", i+1, solutionOf(goal), goal)
	}
	ended, events := script.Eval(t, source, engine.Inputs{})
	if ended.Error != "" {
		t.Fatalf("%s\n%s", ended.Error, source)
	}
	outcomes := make([]outcome, len(goals))
	for _, event := range events {
		read, err := syntax.ReadTerm(term.NewStore(term.Unlimited), event.Content, nil)
		if err != nil {
			t.Fatalf("%v\n%s", err, source)
		}
		report := read.Term.(*term.Compound)
		i := report.Args[0].(term.Integer) - 1
		if ball, ok := term.Match(report.Args[1], term.Intern("exception"), 1); ok {
			outcomes[i].addException(ball[0])
		} else {
			outcomes[i].addSolution(goals[i], report.Args[1], nil)
		}
	}
	return outcomes
}

// compare fails the test at the first goal on which the engine and stock disagree, and returns stock's outcomes.
func compare(t *testing.T, program string, goals ...string) []outcome {
	t.Helper()
	want := onStock(t, program, goals...)
	for _, form := range callForms {
		for i, got := range onEngine(t, form, program, goals...) {
			if !slices.Equal(got, want[i]) {
				t.Errorf("%s\n    stock: %s\n    ours:  %s", goals[i], want[i], got)
				return want
			}
		}
	}
	return want
}
