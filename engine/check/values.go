package check

import (
	"slices"

	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// The value analysis follows values from where they enter the skill to where they are compared or taken apart. It
// walks each clause twice: first to learn what each predicate returns, and then, callers first, with what its callers give it.

type valueAnalysis struct {
	*checker
	predicates map[machine.Key]*predicateValues
	// calleesFirst lists the predicates in the order in which their first walk ended.
	calleesFirst []machine.Key
	schemaValues map[string]*value
	depth        int

	// isSecondWalk says that mistakes are reported.
	isSecondWalk bool
	comparisons
}

// predicateValues has something for each argument of one of the skill's predicates.
type predicateValues struct {
	// given is what its callers pass, and returned what the argument is once it has succeeded. Both are nil until known.
	given, returned []*value
	// isTested says that a clause tests the argument's type, and isOpen that recursion may pass anything.
	isTested, isOpen []bool
	isBeingWalked    bool
	heads            []*headValues
}

func (c *checker) checkValues() {
	a := &valueAnalysis{checker: c, predicates: map[machine.Key]*predicateValues{}, schemaValues: map[string]*value{}}
	for _, clause := range c.clauses {
		a.learn(clause.Code.Key)
	}
	a.isSecondWalk = true
	for _, clause := range c.clauses {
		if clause.Tool != nil || clause.Head == nil {
			a.walkRoot(clause)
			a.reportComparisons()
		}
	}
	for _, key := range slices.Backward(a.calleesFirst) {
		given := a.givenTo(key)
		a.checkCatchAll(key, given)
		for _, rule := range c.rules[key] {
			a.walkClause(rule, headArgs(rule), given)
		}
		a.reportComparisons()
	}
}

func headArgs(clause *loader.Clause) []term.Term { return loader.NewGoal(clause.Head, 0, nil).Args() }

// learn makes the first walk of a predicate. It returns nil if the skill has no clauses for it.
func (a *valueAnalysis) learn(key machine.Key) *predicateValues {
	if known := a.predicates[key]; known != nil || a.rules[key] == nil {
		return known
	}
	p := &predicateValues{
		isTested:      make([]bool, key.Arity),
		isOpen:        make([]bool, key.Arity),
		heads:         make([]*headValues, key.Arity),
		isBeingWalked: true,
	}
	a.predicates[key] = p
	var returned []*value
	for _, rule := range a.rules[key] {
		head := headArgs(rule)
		w, succeeds := a.walkClause(rule, head, make([]*value, len(head)))
		for i, arg := range head {
			p.isTested[i] = p.isTested[i] || w.isTested[arg]
		}
		if succeeds {
			returned = a.joinEach(returned, w.valuesOf(head))
		}
	}
	if a.isFixed(key) {
		p.returned = returned
	}
	p.isBeingWalked = false
	a.calleesFirst = append(a.calleesFirst, key)
	return p
}

// isFixed reports whether a predicate has only the clauses that the source shows.
func (c *checker) isFixed(key machine.Key) bool {
	return !c.summary.dynamic[key.In(machine.User)] && !c.summary.assertsAnything && len(c.unit.Unread) == 0
}

// joinEach joins more into all, which is nil the first time.
func (c *checker) joinEach(all, more []*value) []*value {
	for i := range all {
		more[i] = c.join(all[i], more[i])
	}
	return more
}

func (a *valueAnalysis) givenTo(key machine.Key) []*value {
	p := a.predicates[key]
	if key.Name == entryName {
		arguments := make([]*value, key.Arity)
		for i := range arguments {
			arguments[i] = inputValue("from an argument")
		}
		p.given = a.joinEach(p.given, arguments)
	}
	given := make([]*value, key.Arity)
	for i, v := range p.given {
		if !p.isTested[i] && !p.isOpen[i] {
			given[i] = v
		}
	}
	return given
}

func (a *valueAnalysis) walkRoot(clause *loader.Clause) {
	if clause.Tool == nil {
		a.walkClause(clause, nil, nil)
		return
	}
	var given []*value
	for _, input := range clause.Tool.Inputs {
		v := valueOfType(input.Type, fromModel)
		v.listAdvice = "give the input the type array, in the third argument of tool"
		given = append(given, v)
	}
	a.walkClause(clause, loader.NewGoal(headArgs(clause)[0], 0, nil).Args()[:len(given)], given)
}

func (a *valueAnalysis) walkClause(clause *loader.Clause, head []term.Term, given []*value) (_ *clauseWalk, succeeds bool) {
	w := &clauseWalk{valueAnalysis: a, clause: clause, head: head}
	for i, arg := range head {
		w.bind(arg, given[i])
	}
	return w, clause.Body == term.True || w.walk(loader.NewGoal(clause.Body, 0, clause.Site), nil)
}

// callOwn follows a call of one of the skill's predicates.
func (w *clauseWalk) callOwn(goal loader.Goal, key machine.Key) {
	p := w.learn(key)
	if p == nil {
		return
	}
	args := goal.Args()
	given := w.valuesOf(args)
	for i, arg := range args {
		switch {
		case p.isTested[i]:
			w.noteTested(arg)
		case w.isSecondWalk:
			w.checkHeads(goal, key, i, given[i])
		case p.isBeingWalked && !w.passesOn(key, i, arg):
			p.isOpen[i] = true
		}
	}
	if w.isSecondWalk {
		p.given = w.joinEach(p.given, given)
	}
	for i, v := range p.returned {
		w.bind(args[i], v)
	}
}

// passesOn reports whether a recursive call has the same argument as the head, or the rest of its list.
func (w *clauseWalk) passesOn(key machine.Key, index int, arg term.Term) bool {
	if w.clause.Code.Key != key || !term.IsVar(arg) {
		return false
	}
	cell, isCell := term.Match(w.head[index], term.ConsName, 2)
	return w.head[index] == arg || isCell && cell[1] == arg
}
