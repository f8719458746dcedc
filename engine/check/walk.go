package check

import (
	"slices"

	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/term"
)

// This file walks one clause for the value analysis, in the order in which its goals run.

var (
	// typeTests show that the skill expects more than one type, so nothing is assumed of what they test.
	typeTests = []string{
		"is_list", "is_dict", "string", "atom", "atomic", "number", "integer", "float", "compound", "callable", "must_be", "is_of_type",
	}
	// keepBindings run their one goal, and keep what it binds.
	keepBindings = []string{
		"once", "call", "^", ":", "with_tools", "without_tools", "with_fresh_memory", "with_model", "with_reasoning",
		"with_judgment", "require_judgment", "call_with_time_limit",
	}
	// mapLists call their first argument on the items of the lists that follow it.
	mapLists = []string{"maplist", "pmap", "swarm", "include", "exclude", "partition", "foldl", "convlist"}
)

type clauseWalk struct {
	*valueAnalysis
	clause *loader.Clause
	head   []term.Term
	values map[term.Term]*value
	// bound lists the keys of values, oldest first, so that a branch can be undone.
	bound    []term.Term
	isTested map[term.Term]bool
}

func (w *clauseWalk) valueOf(t term.Term) *value {
	if w.isTested[t] {
		return nil
	}
	if term.IsVar(t) {
		return w.values[t]
	}
	return w.valueOfLiteral(t)
}

func (w *clauseWalk) valuesOf(terms []term.Term) []*value {
	values := make([]*value, len(terms))
	for i, t := range terms {
		values[i] = w.valueOf(t)
	}
	return values
}

func (c *checker) valueOfLiteral(t term.Term) *value {
	c.store.Spend(1)
	k := kindOf(t)
	switch {
	case k == 0:
		return nil
	case isConstant(t):
		return &value{options: []term.Term{t}}
	}
	literal := &value{kinds: k}
	if items, isWhole := c.store.AsList(t); isWhole {
		literal.items = items
	}
	return literal
}

// itemsOf returns the items of a list that is written out, here or where the variable got it, or else nil.
func (w *clauseWalk) itemsOf(list term.Term) []term.Term {
	v := w.valueOf(list)
	if v == nil {
		return nil
	}
	w.store.Spend(len(v.items))
	return v.items
}

// bind gives values to the variables of a pattern that have none.
func (w *clauseWalk) bind(pattern term.Term, v *value) {
	if v == nil {
		return
	}
	for cell, ok := term.Match(pattern, term.ConsName, 2); ok; cell, ok = term.Match(pattern, term.ConsName, 2) {
		if v.kinds&listKind == 0 {
			return
		}
		w.store.Spend(1)
		w.bind(cell[0], v.item)
		pattern = cell[1]
		v = listOf(v.item, v.origin)
	}
	if !term.IsVar(pattern) || w.values[pattern] != nil {
		return
	}
	if w.values == nil {
		w.values = map[term.Term]*value{}
	}
	w.values[pattern] = v
	w.bound = append(w.bound, pattern)
}

// unify is bind for a term that may already have a value, which is then compared.
func (w *clauseWalk) unify(goal loader.Goal, t term.Term, v *value) {
	w.compare(goal, "the result", v, t)
	w.bind(t, v)
}

func (w *clauseWalk) noteTested(t term.Term) {
	if !term.IsVar(t) {
		return
	}
	if w.isTested == nil {
		w.isTested = map[term.Term]bool{}
	}
	w.isTested[t] = true
}

// binding is a variable and its value.
type binding struct {
	variable term.Term
	value    *value
}

// undoing runs work, takes back the values that it has given, and returns them.
func (w *clauseWalk) undoing(work func()) (undone []binding) {
	mark := len(w.bound)
	work()
	w.store.Spend(len(w.bound) - mark)
	for _, variable := range w.bound[mark:] {
		undone = append(undone, binding{variable: variable, value: w.values[variable]})
		delete(w.values, variable)
	}
	w.bound = w.bound[:mark]
	return undone
}

// walk follows a goal that is called with these extra arguments, and reports whether it may succeed.
func (w *clauseWalk) walk(goal loader.Goal, extra []term.Term) (succeeds bool) {
	w.store.Spend(term.WorkPerGas)
	w.depth = w.store.Descend(w.depth)
	defer func() { w.depth-- }()
	if lambda, ok := term.Match(goal.Term, loader.LambdaName, 2); ok {
		w.walkLambda(lambda[0], goal.Inner(1, 0), extra)
		return true
	}
	key, isKnown := goal.Key()
	if !isKnown {
		return true
	}
	if len(extra) > 0 {
		goal.Term = w.store.New(key.Name, slices.Concat(goal.Args(), extra)...)
	}
	goal.Extra = 0
	key, _ = goal.Key()
	switch w.builtin(goal) {
	case "":
		w.walkInner(goal)
		w.callOwn(goal, key)
	case ",/2", "->/2", "*->/2":
		return w.walk(goal.Inner(0, 0), nil) && w.walk(goal.Inner(1, 0), nil)
	case ";/2":
		return w.walkEither(goal.Inner(0, 0), goal.Inner(1, 0))
	case "catch/3":
		return w.walkEither(goal.Inner(0, 0), goal.Inner(2, 0))
	case "fail/0", "false/0", "throw/1":
		return false
	default:
		w.walkBuiltin(goal)
	}
	return true
}

func (w *clauseWalk) walkEither(left, right loader.Goal) (succeeds bool) {
	var leftSucceeds, rightSucceeds bool
	fromLeft := w.undoing(func() { leftSucceeds = w.walk(left, nil) })
	fromRight := w.undoing(func() { rightSucceeds = w.walk(right, nil) })
	kept := fromLeft
	switch {
	case !leftSucceeds:
		kept = fromRight
	case rightSucceeds:
		others := map[term.Term]*value{}
		for _, b := range fromRight {
			others[b.variable] = b.value
		}
		for i, b := range kept {
			kept[i].value = w.join(b.value, others[b.variable])
		}
	}
	for _, b := range kept {
		w.bind(b.variable, b.value)
	}
	return leftSucceeds || rightSucceeds
}

func (w *clauseWalk) walkLambda(params term.Term, body loader.Goal, extra []term.Term) {
	if free, ok := term.Match(params, term.Slash, 2); ok {
		params = free[1]
	}
	formals, _ := w.store.AsList(params)
	formals = formals[:min(len(formals), len(extra))]
	var results []*value
	w.undoing(func() {
		for i, formal := range formals {
			w.bind(formal, w.valueOf(extra[i]))
		}
		w.walk(body, extra[len(formals):])
		results = w.valuesOf(formals)
	})
	for i, result := range results {
		w.bind(extra[i], result)
	}
}

// walkInner follows the goal arguments of a goal that may run them in any way, or not at all.
func (w *clauseWalk) walkInner(goal loader.Goal) {
	for _, inner := range w.unit.Subgoals(goal) {
		w.undoing(func() { w.walk(inner, w.newVariables(inner.Extra)) })
	}
}

func (w *clauseWalk) newVariables(count int) []term.Term {
	variables := make([]term.Term, count)
	for i := range variables {
		variables[i] = w.store.NewVar()
	}
	return variables
}

func (w *clauseWalk) walkBuiltin(goal loader.Goal) {
	args := goal.Args()
	inner := w.unit.Subgoals(goal)
	w.checkLists(goal)
	switch name := w.builtinName(goal); {
	case slices.Contains(typeTests, name):
		for _, arg := range args {
			w.noteTested(arg)
		}
	case name == "call" && len(args) > 1:
		w.walk(inner[0], args[1:])
	case slices.Contains(keepBindings, name) && len(inner) == 1:
		w.walk(inner[0], nil)
	case slices.Contains(mapLists, name) && len(inner) == 1:
		w.walkMap(name, inner[0], args[1:])
	case name == "forall":
		w.undoing(func() { _ = w.walk(inner[0], nil) && w.walk(inner[1], nil) })
	case name == "findall" && len(args) == 3:
		var item *value
		w.undoing(func() {
			w.walk(inner[0], nil)
			item = w.valueOf(args[0])
		})
		w.bind(args[2], listOf(item, ""))
	default:
		w.walkInner(goal)
		w.walkUse(goal)
		w.bindResults(goal)
	}
}

func (w *clauseWalk) walkMap(name string, closure loader.Goal, lists []term.Term) {
	items := w.newVariables(closure.Extra)
	mapped := 1
	if name == "maplist" || name == "pmap" {
		mapped = len(items)
	}
	var results []*value
	w.undoing(func() {
		for i := range mapped {
			w.bind(items[i], w.valueOf(lists[i]).listItem())
		}
		w.walk(closure, items)
		results = w.valuesOf(items[:mapped])
	})
	for i, result := range results {
		w.bind(lists[i], listOf(result, ""))
	}
	if name == "include" || name == "exclude" {
		w.bind(lists[1], listOf(w.valueOf(lists[0]).listItem(), ""))
	}
}

// walkUse follows the library goals that compare values or take them apart.
func (w *clauseWalk) walkUse(goal loader.Goal) {
	args := goal.Args()
	switch w.builtin(goal) {
	case "=/2", "==/2":
		w.compareSides(goal, args[0], args[1])
		w.bind(args[0], w.valueOf(args[1]))
		w.bind(args[1], w.valueOf(args[0]))
	case `\=/2`, `\==/2`, "dif/2":
		w.compareSides(goal, args[0], args[1])
	case "member/2", "memberchk/2":
		w.compareWithItems(goal, args[0], args[1])
		w.bind(args[0], w.valueOf(args[1]).listItem())
	case "nth0/3", "nth1/3":
		w.bind(args[2], w.valueOf(args[1]).listItem())
	case "last/2":
		w.bind(args[1], w.valueOf(args[0]).listItem())
	case "./3", "$field/3":
		w.unify(goal, args[2], w.fieldOf(goal, args[0], args[1]))
	case "get_dict/3":
		w.unify(goal, args[2], w.fieldOf(goal, args[1], args[0]))
	default:
		w.checkHolePaths(goal)
	}
}
