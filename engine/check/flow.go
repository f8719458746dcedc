package check

import (
	"slices"

	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// This file checks the order of goals: what can never run, and what every run must reach.

func (c *checker) checkOrder(clause *loader.Clause, goal loader.Goal) {
	if clause.Tool != nil && c.builtin(goal) == "answer/1" {
		c.warn(goal.Site, "a tool cannot answer for the run; the model would get an error", "bind the tool's last argument instead")
	}
	if c.builtin(goal) != ",/2" || !c.alwaysAnswers(goal.Inner(0, 0)) {
		return
	}
	next := goal.Inner(1, 0)
	for c.builtin(next) == ",/2" {
		next = next.Inner(0, 0)
	}
	if harmless := []string{"!/0", "true/0"}; !slices.Contains(harmless, c.builtin(next)) || c.builtin(goal.Inner(1, 0)) == ",/2" {
		c.warn(next.Site, "this never runs, because answer/1 ends the run", "move it before the answer")
	}
}

func (c *checker) alwaysAnswers(goal loader.Goal) bool {
	c.store.Spend(term.WorkPerGas)
	switch c.builtin(goal) {
	case ",/2", "->/2", "*->/2":
		return c.alwaysAnswers(goal.Inner(1, 0))
	case ";/2":
		return c.alwaysAnswers(goal.Inner(0, 0)) && c.alwaysAnswers(goal.Inner(1, 0))
	}
	return c.builtin(goal) == "answer/1"
}

func (c *checker) checkProgress() {
	const manyCalls = 3
	calls := c.summary.modelCalls
	usesTools := c.tools != nil && slices.ContainsFunc(calls, func(goal loader.Goal) bool { return c.builtinName(goal) == "task" })
	if !c.summary.reportsProgress && (usesTools || len(calls) >= manyCalls) {
		c.reportAt(calls[0].Site.File, calls[0].Site.Offset, loader.Note,
			"this skill may work for long without saying what it does", `put output("...") before each slow step`)
	}
}

// promoteSureFailures makes errors of the goals that throw and that a run cannot get past.
func (c *checker) promoteSureFailures() {
	var sure []*machine.Site
	a := &throwAnalysis{checker: c, known: map[machine.Key][]*machine.Site{}}
	for arity := range 4 {
		rules := c.mainClauses(arity)
		if rules == nil {
			continue
		}
		sites := a.ofClauses(rules, 0)
		if sites == nil {
			return
		}
		sure = append(sure, sites...)
	}
	for _, site := range sure {
		c.Problems[c.throws[site]].Severity = loader.Error
	}
}

// mainClauses leaves out a fallback that only apologises, which is no way past a main clause that cannot work.
func (c *checker) mainClauses(arity int) []*loader.Clause {
	rules := c.rules[machine.Key{Name: entryName, Arity: arity}]
	for len(rules) > 1 && c.onlyPrints(rules[len(rules)-1]) {
		rules = rules[:len(rules)-1]
	}
	return rules
}

func (c *checker) onlyPrints(clause *loader.Clause) bool {
	for goal := range c.unit.Goals(clause) {
		if !slices.Contains([]string{",", "!", "answer", "output", "log", "format"}, c.builtinName(goal)) {
			return false
		}
	}
	return true
}

// throwAnalysis finds the throwing goals that lie on every path through a goal. Its methods return nil if some
// path avoids them.
type throwAnalysis struct {
	*checker
	known map[machine.Key][]*machine.Site
	// answering holds the predicates that may end the run, once mayAnswer has needed them.
	answering map[machine.Key]bool
}

func (a *throwAnalysis) ofClauses(rules []*loader.Clause, depth int) (sites []*machine.Site) {
	for _, rule := range rules {
		more := a.ofGoal(loader.NewGoal(rule.Body, 0, rule.Site), depth)
		if more == nil {
			return nil
		}
		sites = append(sites, more...)
	}
	return sites
}

func (a *throwAnalysis) ofGoal(goal loader.Goal, depth int) []*machine.Site {
	depth = a.store.Descend(depth)
	a.store.Spend(term.WorkPerGas)
	switch a.builtin(goal) {
	case ",/2", "->/2", "*->/2":
		first := a.ofGoal(goal.Inner(0, 0), depth)
		if a.mayAnswer(goal.Inner(0, 0), depth) {
			return first
		}
		return slices.Concat(first, a.ofGoal(goal.Inner(1, 0), depth))
	case ";/2":
		if left, right := a.ofGoal(goal.Inner(0, 0), depth), a.ofGoal(goal.Inner(1, 0), depth); left != nil && right != nil {
			return slices.Concat(left, right)
		}
		return nil
	case "once/1", "call/1", "with_fresh_memory/1", "with_tools/2", "without_tools/2":
		if site := goal.Inner(len(goal.Args())-1, 0).Site; site != goal.Site {
			return a.ofGoal(goal.Inner(len(goal.Args())-1, 0), depth)
		}
	}
	// A closure shares the site of the goal that it is passed to, and may never be called.
	if _, throws := a.throws[goal.Site]; throws && a.unit.Subgoals(goal) == nil {
		return []*machine.Site{goal.Site}
	}
	key, _ := goal.Key()
	if _, seen := a.known[key]; !seen && !a.summary.dynamic[key] && !a.summary.assertsAnything {
		a.known[key] = nil
		a.known[key] = slices.Compact(a.ofClauses(a.rules[key], depth))
	}
	return a.known[key]
}

// mayAnswer reports whether a goal could end the run, so that what follows it need not be reached.
func (a *throwAnalysis) mayAnswer(goal loader.Goal, depth int) bool {
	a.store.Spend(term.WorkPerGas)
	if a.answering == nil {
		a.findAnswering()
	}
	key, known := goal.Key()
	return !known || key.Name == answerName || a.answering[key] ||
		slices.ContainsFunc(a.unit.Subgoals(goal), func(inner loader.Goal) bool { return a.mayAnswer(inner, a.store.Descend(depth)) })
}

var answerName = term.Intern("answer")

// findAnswering goes from the predicates that answer, or call a goal that is not known, to their callers.
func (a *throwAnalysis) findAnswering() {
	var pending []machine.Key
	callers := map[machine.Key][]machine.Key{}
	for _, clause := range a.clauses {
		for goal := range a.unit.Goals(clause) {
			if key, known := goal.Key(); !known || key.Name == answerName {
				pending = append(pending, clause.Code.Key)
			} else if a.rules[key] != nil {
				callers[key] = append(callers[key], clause.Code.Key)
			}
		}
	}
	a.answering = map[machine.Key]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		if key := pending[0]; !a.answering[key] {
			a.answering[key] = true
			pending = append(pending, callers[key]...)
		}
	}
}
