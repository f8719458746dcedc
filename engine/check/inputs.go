package check

import (
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/dml"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// Entry is one way to start a skill: an agent_main of some number of arguments.
type Entry struct {
	// Args are the names of its variables, or "" where no clause names one.
	Args []string
	// Params are those, with no default, that it reads on every way to an answer.
	Params []string
}

// Entries returns a skill's entries, those with the most arguments first.
func Entries(unit *loader.Unit) (entries []Entry) {
	c := newChecker(unit, Options{})
	a := &paramAnalysis{throwAnalysis: throwAnalysis{checker: c}, known: map[machine.Key][]string{}}
	_ = term.Try(c.summarise)
	for arity := 3; arity >= 0; arity-- {
		rules := c.mainClauses(arity)
		if rules == nil {
			continue
		}
		entry := Entry{Args: make([]string, arity)}
		for _, rule := range slices.Backward(rules) {
			for i, arg := range loader.NewGoal(rule.Head, 0, nil).Args() {
				if name := strings.TrimLeft(rule.VarName(term.Deref(arg)), "_"); name != "" {
					entry.Args[i] = name
				}
			}
		}
		_ = term.Try(func() { entry.Params = slices.DeleteFunc(slices.Clone(a.ofClauses(rules, 0)), c.hasDefault) })
		entries = append(entries, entry)
	}
	return entries
}

func (c *checker) hasDefault(name string) bool {
	return slices.Contains(dml.ImplicitParams, name) ||
		slices.ContainsFunc(c.unit.Params, func(p loader.Param) bool { return p.Name == name && p.Default != nil })
}

// paramAnalysis finds the parameters without which a goal cannot succeed. Its lists are sorted.
type paramAnalysis struct {
	throwAnalysis
	known map[machine.Key][]string
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func intersection(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(name string) bool { return !slices.Contains(b, name) })
}

func (a *paramAnalysis) ofClauses(rules []*loader.Clause, depth int) (names []string) {
	for i, rule := range rules {
		if own := a.ofGoal(loader.NewGoal(rule.Body, 0, rule.Site), depth); i == 0 {
			names = own
		} else {
			names = intersection(names, own)
		}
	}
	return names
}

func (a *paramAnalysis) ofGoal(goal loader.Goal, depth int) (names []string) {
	depth = a.store.Descend(depth)
	a.store.Spend(term.WorkPerGas)
	switch a.builtin(goal) {
	case ",/2", "->/2", "*->/2":
		names = a.ofGoal(goal.Inner(0, 0), depth)
		if a.mayAnswer(goal.Inner(0, 0), depth) {
			return names
		}
		return union(names, a.ofGoal(goal.Inner(1, 0), depth))
	case ";/2":
		return intersection(a.ofGoal(goal.Inner(0, 0), depth), a.ofGoal(goal.Inner(1, 0), depth))
	case "once/1", "call/1", "with_fresh_memory/1", "with_tools/2", "without_tools/2":
		return a.ofGoal(goal.Inner(len(goal.Args())-1, 0), depth)
	case "param/2", "param/3":
		if name, ok := term.Text(goal.Args()[0]); ok {
			return []string{strings.ToLower(name)}
		}
	}
	key, _ := goal.Key()
	if _, seen := a.known[key]; !seen && !a.summary.dynamic[key] && !a.summary.assertsAnything {
		a.known[key] = nil
		a.known[key] = a.ofClauses(a.rules[key], depth)
	}
	return union(a.paramsInText(goal), a.known[key])
}

func (c *checker) paramsInText(goal loader.Goal) (names []string) {
	for _, arg := range goal.Args() {
		if template := templateOf(arg); template != nil {
			for _, hole := range template.Holes {
				if !hole.IsVariable && !c.isSecret(hole) {
					names = append(names, strings.ToLower(hole.Name))
				}
			}
		}
	}
	return names
}
