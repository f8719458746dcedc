package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// The taint analysis interprets the skill abstractly, on taints instead of values: through its own predicates,
// once for each pattern of arguments, and through the database.

// taint is what is known of a value. Where two paths meet, the higher wins.
type taint byte

const (
	unbound taint = iota
	clean
	// tainted is text from a person, a model or a tool.
	tainted
)

// taints are those of one clause's variables.
type taints map[*term.Var]taint

type tracer struct {
	*checker
	// exits holds the taints that a predicate leaves on its arguments, by the call's key and taints.
	exits map[string][]taint
	// stored holds the dynamic predicates and global variables that have been given tainted text.
	stored map[string]bool
	// memoryTaint is the goal that last put tainted text in the model's memory.
	memoryTaint *machine.Site
	depth       int
}

func (c *checker) traceTaint() {
	t := &tracer{checker: c, stored: map[string]bool{}}
	for known := -1; known < len(t.stored); {
		known = len(t.stored)
		t.exits = map[string][]taint{}
		for _, clause := range c.clauses {
			t.memoryTaint = nil
			switch head := loader.NewGoal(clause.Head, 0, nil); {
			case clause.Tool != nil:
				t.traceTool(clause, loader.NewGoal(head.Args()[0], 0, nil).Args())
			case clause.Code.Key.Name == entryName:
				t.traceClause(clause, head.Args(), slices.Repeat([]taint{tainted}, len(head.Args())))
			}
		}
	}
}

func (t *tracer) traceTool(clause *loader.Clause, args []term.Term) {
	given := make([]taint, len(args))
	for i, input := range clause.Tool.Inputs {
		given[i] = tainted
		if slices.Contains([]string{"integer", "number", "boolean"}, input.Type) {
			given[i] = clean
		}
	}
	t.traceClause(clause, args, given)
}

func (t *tracer) traceClause(clause *loader.Clause, head []term.Term, given []taint) []taint {
	vars := taints{}
	for i, arg := range head {
		t.raise(vars, arg, given[i])
	}
	t.trace(vars, loader.NewGoal(clause.Body, 0, clause.Site), nil)
	return t.taintsOf(vars, head)
}

// taintOf returns the highest taint in a term. One without variables is clean.
func (t *tracer) taintOf(vars taints, in term.Term) taint {
	highest, hasVars := unbound, false
	t.store.Walk(in, func(sub term.Term) bool {
		if v, ok := sub.(*term.Var); ok {
			highest = max(highest, vars[v])
			hasVars = true
		}
		return true
	})
	if !hasVars {
		return clean
	}
	return highest
}

func (t *tracer) taintsOf(vars taints, terms []term.Term) []taint {
	found := make([]taint, len(terms))
	for i, one := range terms {
		found[i] = t.taintOf(vars, one)
	}
	return found
}

// raise gives each variable of a term at least this taint.
func (t *tracer) raise(vars taints, in term.Term, to taint) {
	for _, v := range t.store.Variables(in) {
		vars[v] = max(vars[v], to)
	}
}

// bind gives this taint to the variables of a term that have no value yet.
func (t *tracer) bind(vars taints, in term.Term, to taint) {
	for _, v := range t.store.Variables(in) {
		if vars[v] == unbound {
			vars[v] = to
		}
	}
}

// trace follows a goal that is called with these extra arguments.
func (t *tracer) trace(vars taints, goal loader.Goal, extra []term.Term) {
	t.store.Spend(term.WorkPerGas)
	t.depth = t.store.Descend(t.depth)
	defer func() { t.depth-- }()
	if lambda, ok := term.Match(goal.Term, loader.LambdaName, 2); ok {
		t.traceLambda(vars, lambda[0], goal.Inner(1, 0), extra)
		return
	}
	key, known := goal.Key()
	if !known {
		return
	}
	if len(extra) > 0 {
		goal = loader.NewGoal(t.store.New(key.Name, slices.Concat(goal.Args(), extra)...), 0, goal.Site)
	}
	goal.Extra = 0
	key, _ = goal.Key()
	switch {
	case t.builtin(goal) == ";/2":
		other := maps.Clone(vars)
		t.store.Spend(len(vars))
		t.trace(vars, goal.Inner(0, 0), nil)
		t.trace(other, goal.Inner(1, 0), nil)
		t.merge(vars, other, goal)
	case t.builtin(goal) == `\+/1`:
		t.trace(maps.Clone(vars), goal.Inner(0, 0), nil)
	case t.builtin(goal) != "":
		t.traceBuiltin(vars, goal)
	default:
		t.traceInner(vars, goal)
		t.traceOwn(vars, key, goal.Args())
	}
}

// merge joins the taints of a disjunction's branches. One that never comes back, as in ( valid(X) -> true ; fail ), adds nothing.
func (t *tracer) merge(left, right taints, disjunction loader.Goal) {
	last := disjunction.Inner(1, 0)
	for t.builtin(last) == ",/2" {
		last = last.Inner(1, 0)
	}
	if slices.Contains([]string{"fail/0", "false/0", "throw/1", "answer/1"}, t.builtin(last)) {
		return
	}
	for _, v := range t.store.Variables(disjunction.Term) {
		left[v] = max(left[v], right[v])
	}
}

func (t *tracer) traceLambda(vars taints, params term.Term, body loader.Goal, extra []term.Term) {
	if free, ok := term.Match(params, term.Slash, 2); ok {
		params = free[1]
	}
	formals, _ := t.store.AsList(params)
	formals = formals[:min(len(formals), len(extra))]
	inner := maps.Clone(vars)
	for i, formal := range formals {
		t.raise(inner, formal, t.taintOf(vars, extra[i]))
	}
	t.trace(inner, body, extra[len(formals):])
	for i, formal := range formals {
		t.bind(vars, extra[i], t.taintOf(inner, formal))
	}
}

// traceInner follows a goal's goal arguments. A closure gets the goal's last arguments, which stand for their items.
func (t *tracer) traceInner(vars taints, goal loader.Goal) {
	for _, inner := range t.unit.Subgoals(goal) {
		data := goal.Args()[1:]
		extra := slices.Clone(data[:min(inner.Extra, len(data))])
		for len(extra) < inner.Extra {
			extra = append(extra, t.store.NewVar())
		}
		t.trace(vars, inner, extra)
	}
}

func (t *tracer) traceOwn(vars taints, key machine.Key, args []term.Term) {
	given := t.taintsOf(vars, args)
	call := fmt.Sprintf("%s %v", key, given)
	exit, known := t.exits[call]
	if !known {
		// A recursive call is taken to pass on the worst that it is given.
		t.exits[call] = slices.Repeat([]taint{slices.Max(append(given, clean))}, len(args))
		exit = make([]taint, len(args))
		for _, rule := range t.rules[key] {
			for i, m := range t.traceClause(rule, loader.NewGoal(rule.Head, 0, nil).Args(), given) {
				exit[i] = max(exit[i], m)
			}
		}
		t.exits[call] = exit
	}
	// Facts that spell out an argument are a list of what is allowed.
	for i, arg := range args {
		if v, ok := arg.(*term.Var); ok && given[i] == tainted && exit[i] == clean && !t.stored[key.String()] {
			vars[v] = clean
		}
		if t.stored[key.String()] {
			t.bind(vars, arg, tainted)
		}
		t.bind(vars, arg, exit[i])
	}
}
