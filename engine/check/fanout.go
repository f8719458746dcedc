package check

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// This file reports a fact or global variable that a fan-out's worker changes and a later goal reads. A branch's changes are dropped.

// storeSet is a set of dynamic predicates and global variables, a bit for each. It is never changed, and its zero value is empty.
type storeSet struct{ bits *big.Int }

var noBits = new(big.Int)

func (s storeSet) value() *big.Int { return cmp.Or(s.bits, noBits) }

func (s storeSet) with(other storeSet) storeSet {
	if s.bits == nil || other.bits == nil {
		return storeSet{cmp.Or(s.bits, other.bits)}
	}
	return storeSet{new(big.Int).Or(s.bits, other.bits)}
}

func (s storeSet) without(other storeSet) storeSet {
	if s.bits == nil || other.bits == nil {
		return s
	}
	return storeSet{new(big.Int).AndNot(s.bits, other.bits)}
}

// storeUse is what a goal does with the database.
type storeUse struct {
	// reads leaves out what the same predicate writes, such as its cache. lost is what it writes or retracts in a fan-out.
	reads, writes, retracts, lost storeSet
	// runsTask and losesTask say the same of the writes of the skill's tools.
	runsTask, losesTask bool
	// fanOut is the last one that lost something.
	fanOut loader.Goal
}

func (u storeUse) then(next storeUse) storeUse {
	if next.fanOut.Site != nil {
		u.fanOut = next.fanOut
	}
	u.reads = u.reads.with(next.reads)
	u.writes = u.writes.with(next.writes)
	u.retracts = u.retracts.with(next.retracts)
	u.lost = u.lost.with(next.lost)
	u.runsTask = u.runsTask || next.runsTask
	u.losesTask = u.losesTask || next.losesTask
	return u
}

type storeAnalysis struct {
	*checker
	// names has what each bit stands for.
	names []string
	sets  map[string]storeSet
	known map[machine.Key]storeUse
	// byTools is what the tools write, and reported what needs no second report.
	byTools, reported storeSet
	isReporting       bool
}

func (c *checker) checkFanOuts() {
	if !c.summary.fansOut {
		return
	}
	a := &storeAnalysis{checker: c, sets: map[string]storeSet{}, known: map[machine.Key]storeUse{}}
	for _, clause := range c.clauses {
		for goal := range c.unit.Goals(clause) {
			if name, how := c.storeUsedBy(goal); how&(writing|retracting) != 0 && a.sets[name].bits == nil {
				c.store.Charge(len(a.names) / 8)
				a.sets[name] = storeSet{new(big.Int).SetBit(noBits, len(a.names), 1)}
				a.names = append(a.names, name)
			}
		}
	}
	a.byTools = a.ofClauses(c.toolClauses, 0).writes
	for _, clause := range c.clauses {
		a.ofPredicate(clause.Code.Key, 0)
	}
	a.isReporting = true
	a.ofClauses(c.clauses, 0)
}

// access is a set of ways to use a store.
type access uint8

const (
	reading access = 1 << iota
	writing
	retracting
)

var (
	clauseAccess = map[string]access{
		"assert": writing, "asserta": writing, "assertz": writing,
		"retract": reading | retracting, "retractall": retracting, "clause": reading,
	}
	globalAccess = map[string]access{
		"nb_setval": writing, "b_setval": writing, "flag": writing,
		"nb_getval": reading, "b_getval": reading, "nb_current": reading,
	}
)

// storeUsedBy names the predicate or global variable that a goal uses. Any other goal reads its own predicate.
func (c *checker) storeUsedBy(goal loader.Goal) (name string, how access) {
	args := goal.Args()
	builtin := c.builtinName(goal)
	how = globalAccess[builtin]
	if how != 0 {
		text, isNamed := term.Text(args[0])
		if !isNamed {
			return "", 0
		}
		if builtin == "flag" && args[1] == args[2] {
			how = reading
		}
		return "the global variable " + text, how
	}
	how = clauseAccess[builtin]
	if how != 0 {
		goal = goal.Head()
	}
	key, isKnown := goal.Key()
	if !isKnown {
		return "", 0
	}
	return key.String(), cmp.Or(how, reading)
}

func (a *storeAnalysis) ofPredicate(key machine.Key, depth int) storeUse {
	use, isKnown := a.known[key]
	if !isKnown && a.rules[key] != nil {
		a.known[key] = storeUse{}
		use = a.ofClauses(a.rules[key], depth)
		use.reads = use.reads.without(use.writes)
		a.known[key] = use
	}
	return use
}

func (a *storeAnalysis) ofClauses(clauses []*loader.Clause, depth int) (all storeUse) {
	for _, clause := range clauses {
		all = all.then(a.after(storeUse{}, loader.NewGoal(clause.Body, 0, clause.Site), depth))
	}
	return all
}

// after adds what a goal does to what was done before it.
func (a *storeAnalysis) after(before storeUse, goal loader.Goal, depth int) storeUse {
	depth = a.store.Descend(depth)
	a.store.Spend(term.WorkPerGas + len(a.names)/64)
	inner := a.unit.Subgoals(goal)
	switch name := a.builtinName(goal); {
	case name == ";":
		return a.after(before, inner[0], depth).then(a.after(before, inner[1], depth))
	case isFanOut(name) && len(inner) == 1:
		worker := a.after(storeUse{}, inner[0], depth)
		use := storeUse{
			reads:     worker.reads.without(worker.writes),
			lost:      worker.writes.with(worker.retracts).with(worker.lost),
			losesTask: worker.runsTask || worker.losesTask,
		}
		a.checkRead(before, goal, use.reads)
		if use.lost.bits != nil || use.losesTask {
			use.fanOut = goal
		}
		return before.then(use)
	}
	for _, subgoal := range inner {
		before = a.after(before, subgoal, depth)
	}
	key, _ := goal.Key()
	use := a.ofPredicate(key, depth)
	use.runsTask = use.runsTask || a.builtinName(goal) == "task"
	name, how := a.storeUsedBy(goal)
	if how&reading != 0 {
		use.reads = use.reads.with(a.sets[name])
	}
	if how&writing != 0 {
		use.writes = use.writes.with(a.sets[name])
	}
	if how&retracting != 0 {
		use.retracts = use.retracts.with(a.sets[name])
	}
	a.checkRead(before, goal, use.reads)
	return before.then(use)
}

func isFanOut(name string) bool { return slices.Contains([]string{"pmap", "swarm"}, name) }

func (a *storeAnalysis) checkRead(before storeUse, goal loader.Goal, reads storeSet) {
	if !a.isReporting || reads.bits == nil {
		return
	}
	lost := before.lost
	// Where a task outside the fan-out has the same tools, what is read may well be its work.
	if before.losesTask && !before.runsTask {
		lost = lost.with(a.byTools)
	}
	missed := new(big.Int).And(reads.without(a.reported).value(), lost.value())
	for missed.Sign() != 0 {
		bit := int(missed.TrailingZeroBits())
		missed.SetBit(missed, bit, 0)
		name := a.names[bit]
		a.reported = a.reported.with(a.sets[name])
		fanOut := a.builtinName(before.fanOut)
		a.warn(goal.Site, fmt.Sprintf("this reads %s, but what the workers of the %s at %s change there is dropped when they end",
			name, fanOut, before.fanOut.Site.Place()),
			"return the value in the worker's last argument, and use the list of results that "+fanOut+" gives")
	}
}
