package dml

import (
	"slices"

	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// This file forecasts, from the source, what follows each call of a model.

// outlook is what may follow a goal.
type outlook struct {
	// isExtended says that a task goes on from the memory that the goal leaves.
	isExtended bool
	// isResumed says that a task starts from the memory as it was before the goal, or earlier.
	isResumed bool
	// isRepeated says that the goal is in a loop.
	isRepeated bool
}

// unknownOutlook is for a goal that is built while running. A cache that is missed costs more than one that is never read.
var unknownOutlook = outlook{isExtended: true, isRepeated: true}

func (o outlook) or(other outlook) outlook {
	return outlook{
		isExtended: o.isExtended || other.isExtended,
		isResumed:  o.isResumed || other.isResumed,
		isRepeated: o.isRepeated || other.isRepeated,
	}
}

// afterUndoing is the outlook of a goal whose additions to memory are taken back.
func (o outlook) afterUndoing() outlook {
	return outlook{isResumed: o.isExtended || o.isResumed, isRepeated: o.isRepeated}
}

// The library's predicates, by how they call their goals. Any other that takes a goal is a loop that keeps memory, as maplist/2 is.
var (
	sequences  = []string{",", "->", "*->"}
	plainCalls = []string{
		";", "|", ":", "^", ">>", "call", "once", "ignore", "catch", "call_cleanup", "setup_call_cleanup",
		"with_tools", "without_tools", "with_model", "with_reasoning", "with_judgment", "require_judgment",
	}
	forgetfulCalls = []string{`\+`, "not", "pmap", "swarm"}
	forgetfulLoops = []string{"forall", "findall", "findnsols", "aggregate_all", "bagof", "setof"}
	failingGoals   = []string{"fail", "false"}
)

// maxForecastWork bounds the visits to goals, which loops within loops multiply.
const maxForecastWork = 1_000_000

type forecast struct {
	unit    *loader.Unit
	clauses map[machine.Key][]*loader.Clause
	// hasTask holds the skill's predicates that may come to a task.
	hasTask map[machine.Key]bool
	// called holds what may follow each predicate that is called, and pending those whose clauses are to be visited for that.
	called  map[machine.Key]outlook
	pending []machine.Key
	sites   map[*machine.Site]outlook
	work    int
}

// findOutlooks returns those of the calls of a model that the entry or a tool is seen to reach.
func findOutlooks(unit *loader.Unit, entry term.Atom) map[*machine.Site]outlook {
	f := &forecast{
		unit:    unit,
		clauses: map[machine.Key][]*loader.Clause{},
		hasTask: map[machine.Key]bool{},
		called:  map[machine.Key]outlook{},
		sites:   map[*machine.Site]outlook{},
	}
	f.index()
	for _, clause := range unit.Clauses() {
		if clause.Tool != nil {
			f.visitClause(clause, outlook{})
		} else if clause.Key.Name == entry {
			f.noteCall(clause.Key, outlook{})
		}
	}
	for len(f.pending) > 0 {
		key := f.pending[0]
		f.pending = f.pending[1:]
		for _, clause := range f.clauses[key] {
			f.visitClause(clause, f.called[key])
		}
	}
	return f.sites
}

// index groups the rules by predicate, and finds those that may come to a task.
func (f *forecast) index() {
	callers := map[machine.Key][]machine.Key{}
	var found []machine.Key
	for _, clause := range f.unit.Clauses() {
		key := clause.Key
		if clause.Head == nil || clause.Tool != nil || clause.Body == term.True {
			continue
		}
		f.clauses[key] = append(f.clauses[key], clause)
		for goal := range f.unit.Goals(clause) {
			if called, _ := goal.Key(); f.isTask(called) {
				found = append(found, key)
			} else if f.unit.Defined[called] {
				callers[called] = append(callers[called], key)
			}
		}
	}
	for ; len(found) > 0; found = found[1:] {
		if key := found[0]; !f.hasTask[key] {
			f.hasTask[key] = true
			found = append(found, callers[key]...)
		}
	}
}

func (f *forecast) isTask(key machine.Key) bool { return key.Name == taskName && !f.unit.Defined[key] }

func (f *forecast) noteCall(key machine.Key, after outlook) {
	earlier, wasCalled := f.called[key]
	if !wasCalled || earlier.or(after) != earlier {
		f.called[key] = earlier.or(after)
		f.pending = append(f.pending, key)
	}
}

func (f *forecast) visitClause(clause *loader.Clause, after outlook) {
	if clause.Body != nil {
		f.visit(loader.NewGoal(clause.Body, 0, clause.Site), after)
	}
}

// visit takes what may follow a goal, and returns what may follow the goal before it.
func (f *forecast) visit(goal loader.Goal, after outlook) outlook {
	f.work++
	key, isKnown := goal.Key()
	if !isKnown || f.work > maxForecastWork {
		return after
	}
	name := key.Name.String()
	switch {
	case f.unit.Defined[key]:
		f.noteCall(key, after)
		return after.or(f.visitInner(goal, after)).or(outlook{isExtended: f.hasTask[key]})
	case AsksModel(key.Name):
		f.sites[goal.Site] = f.sites[goal.Site].or(after)
		return after.or(outlook{isExtended: f.isTask(key)})
	case slices.Contains(sequences, name):
		for _, inner := range slices.Backward(f.unit.Subgoals(goal)) {
			after = f.visit(inner, after)
		}
		return after
	case slices.Contains(plainCalls, name):
		return after.or(f.visitInner(goal, after))
	case name == "clear_memory":
		return outlook{isRepeated: after.isRepeated}
	case name == "pop_context":
		return after.afterUndoing()
	case name == "with_fresh_memory":
		f.visitInner(goal, outlook{isRepeated: after.isRepeated})
		return after
	case slices.Contains(failingGoals, name):
		return outlook{isRepeated: true}
	}
	return after.or(outlook{isExtended: f.visitLoop(goal, name, after).isExtended})
}

// visitLoop visits the goals of a library predicate that does more than call them. Its result is extended if they have a task.
func (f *forecast) visitLoop(goal loader.Goal, name string, after outlook) outlook {
	if slices.Contains(forgetfulCalls, name) {
		return f.visitInner(goal, after.afterUndoing())
	}
	before := f.visitInner(goal, outlook{isRepeated: true})
	if before.isExtended && !slices.Contains(forgetfulLoops, name) {
		f.visitInner(goal, unknownOutlook)
	}
	return before
}

func (f *forecast) visitInner(goal loader.Goal, after outlook) (before outlook) {
	for _, inner := range f.unit.Subgoals(goal) {
		before = before.or(f.visit(inner, after))
	}
	return before
}
