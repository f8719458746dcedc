package machine

import (
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

var (
	callName     = term.Intern("call")
	failName     = term.Intern("fail")
	ifThenName   = term.Intern("->")
	softIfName   = term.Intern("*->")
	negationName = term.Intern(`\+`)
	notDetName   = term.Intern("$failed_though_det")
	// passOnName fails without a site of its own, so that the goal that failed before it is the one reported.
	passOnName = term.Intern("$pass_on_failure")
)

// SingleSided is a goal that marks its clause as a Head => Body rule, whose head may bind nothing in a call.
var SingleSided = term.Intern("$single_sided")

const dollarName term.Atom = '$'

type construct int

const (
	conjunction construct = iota + 1
	disjunction
	ifThen
	softIf
	negation
	once
	ignore
	forall
	deterministic
	singleSided
	cut
	succeed
	fail
	passOnFailure
)

var constructs = map[Key]construct{
	{Name: term.Comma, Arity: 2}:            conjunction,
	{Name: term.Semicolon, Arity: 2}:        disjunction,
	{Name: '|', Arity: 2}:                   disjunction,
	{Name: ifThenName, Arity: 2}:            ifThen,
	{Name: softIfName, Arity: 2}:            softIf,
	{Name: negationName, Arity: 1}:          negation,
	{Name: term.Intern("not"), Arity: 1}:    negation,
	{Name: term.Intern("once"), Arity: 1}:   once,
	{Name: term.Intern("ignore"), Arity: 1}: ignore,
	{Name: term.Intern("forall"), Arity: 2}: forall,
	{Name: '!', Arity: 0}:                   cut,
	{Name: dollarName, Arity: 1}:            deterministic,
	{Name: SingleSided, Arity: 0}:           singleSided,
	{Name: dollarName, Arity: 0}:            cut,
	{Name: term.True, Arity: 0}:             succeed,
	{Name: failName, Arity: 0}:              fail,
	{Name: term.False, Arity: 0}:            fail,
	{Name: passOnName, Arity: 0}:            passOnFailure,
}

// IsControl reports whether key is a control construct. All its arguments are goals.
func IsControl(key Key) bool { return constructs[key] != 0 }

// constructIn returns the control construct that key is in a version of the engine, or zero.
func constructIn(number version.Number, key Key) construct {
	if key.Name == dollarName && !number.Has(version.DeterminismMarks) {
		return 0
	}
	return constructs[key]
}

// control compiles goal if it is a control construct.
func (c *compiler) control(goal term.Term, key Key, args []term.Term, within scope) bool {
	kind := constructIn(c.store.Version, key)
	// Nothing in its construct follows a last branch, so it shares no unset variable. Looking would make a long chain quadratic.
	if kind != 0 && len(args) > 0 && goal != within.lastBranch {
		c.initSharedVariables(goal)
	}
	switch kind {
	case disjunction:
		c.disjunction(args[0], args[1], within)
	case ifThen:
		c.conditional(opCommit, args[0], args[1], passOnName, within)
	case softIf:
		c.conditional(opSoftCommit, args[0], args[1], passOnName, within)
	case negation:
		c.conditional(opCommit, c.wrapIfNotCallable(args[0]), failName, term.True, within)
	case once:
		c.conditional(opCommit, c.wrapIfNotCallable(args[0]), term.True, passOnName, within)
	case ignore:
		c.conditional(opCommit, c.wrapIfNotCallable(args[0]), term.True, term.True, within)
	case forall:
		check := c.store.New(term.Semicolon, c.store.New(ifThenName, c.wrapIfNotCallable(args[1]), passOnName), term.True)
		c.conditional(opCommit, c.store.New(term.Comma, c.wrapIfNotCallable(args[0]), check), passOnName, term.True, within)
	case deterministic:
		c.conditional(opCommitOnce, c.wrapIfNotCallable(args[0]), term.True, notDetName, within)
	case cut:
		if within.cutSlot < 0 {
			c.emit(&instruction{op: opCut, work: 1})
		} else {
			c.emit(&instruction{op: opCutInCondition, slot: within.cutSlot, work: 1})
		}
	case fail:
		c.emit(&instruction{op: opFail, work: failInstruction.work, site: within.site, causesFailure: true})
	case passOnFailure:
		c.emit(&instruction{op: opFail, work: failInstruction.work})
	case singleSided:
		c.isSingleSided = true
	case succeed:
	default:
		return false
	}
	return true
}

// wrapIfNotCallable wraps in call/1 a goal that is not callable, so that it throws when reached, as in SWI-Prolog.
func (c *compiler) wrapIfNotCallable(goal term.Term) term.Term {
	if bare, _ := WithoutSite(goal); term.IsCallable(bare) {
		return goal
	}
	return c.store.New(callName, goal)
}

// initSharedVariables sets the variables that a construct shares with the rest of the clause, since each branch may skip them.
func (c *compiler) initSharedVariables(goal term.Term) {
	unset, uses := c.unset(goal)
	for _, v := range unset {
		if uses[v] < v.uses {
			c.initVariables([]*variable{v})
		}
	}
}

func (c *compiler) disjunction(left, right term.Term, within scope) {
	bare, _ := WithoutSite(left)
	if args, ok := term.Match(bare, ifThenName, 2); ok {
		c.conditional(opCommit, args[0], args[1], right, within)
		return
	}
	if args, ok := term.Match(bare, softIfName, 2); ok {
		c.conditional(opSoftCommit, args[0], args[1], right, within)
		return
	}
	set := len(c.set)
	try := c.emit(&instruction{op: opTry, work: term.WorkPerGas / 2})
	c.goal(left, within)
	c.otherBranch(right, []**instruction{&try.otherwise}, set, within)
}

func (c *compiler) conditional(commit opcode, condition, then, otherwise term.Term, within scope) {
	set := len(c.set)
	var toOtherwise []**instruction
	if tests, ok := c.onlyTests(condition); ok {
		for _, test := range tests {
			in := c.compileTest(test, within)
			in.causesFailure = then == passOnName || otherwise == passOnName
			toOtherwise = append(toOtherwise, &in.otherwise)
		}
	} else {
		inner := within
		inner.cutSlot = c.newSlot()
		try := c.emit(&instruction{op: opTryCondition, slot: inner.cutSlot, work: term.WorkPerGas / 2})
		toOtherwise = append(toOtherwise, &try.otherwise)
		c.goal(condition, inner)
		c.emit(&instruction{op: commit, slot: inner.cutSlot})
	}
	c.goal(then, within)
	c.otherBranch(otherwise, toOtherwise, set, within)
}

// otherBranch compiles goal as entered from entries, and joins it with the branch just compiled.
func (c *compiler) otherBranch(goal term.Term, entries []**instruction, set int, within scope) {
	ends := c.holes
	c.holes = entries
	c.forget(set)
	within.lastBranch, _ = WithoutSite(goal)
	c.goal(goal, within)
	c.forget(set)
	c.holes = append(c.holes, ends...)
}
