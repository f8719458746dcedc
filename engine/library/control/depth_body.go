package control

import (
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

var (
	callName       = term.Intern("call")
	applyName      = term.Intern("$apply")
	ifThenName     = term.Intern("->")
	softIfName     = term.Intern("*->")
	negationName   = term.Intern(`\+`)
	failName       = term.Intern("fail")
	depthCallName  = term.Intern("$depth_call")
	depthCutName   = term.Intern("$depth_cut")
	depthReachName = term.Intern("$depth_reach")
)

const cutName term.Atom = '!'

// goalKind is how a goal in a body counts against a depth limit.
type goalKind int

const (
	ordinaryGoal goalKind = iota
	// A connective's goals are at its own level.
	connective
	// A testInPlace takes no level if it has a variable as an argument, since SWI-Prolog then compiles it in place.
	testInPlace
	// An arithmeticGoal takes a level, and has no goal or clause below it.
	arithmeticGoal
	preparation
)

var goalKinds = func() map[machine.Key]goalKind {
	kinds := map[machine.Key]goalKind{}
	add := func(kind goalKind, arity int, names ...string) {
		for _, name := range names {
			kinds[keyOf(name, arity)] = kind
		}
	}
	add(connective, 2, ",", ";", "|", "->", "*->")
	add(connective, 1, `\+`)
	add(testInPlace, 2, "=", "==", `\==`)
	add(testInPlace, 1, "var", "nonvar", "atom", "atomic", "number", "integer", "float", "string", "compound", "callable")
	add(arithmeticGoal, 2, "is", "<", ">", "=<", ">=", "=:=", `=\=`)
	add(preparation, 4, "$prepare")
	return kinds
}()

func kindOf(goal term.Term) goalKind {
	if c, ok := goal.(*term.Compound); ok {
		return goalKinds[machine.Key{Name: c.Name, Arity: len(c.Args)}]
	}
	return ordinaryGoal
}

// limitedBody rewrites a body so that its goals keep to a depth limit.
type limitedBody struct {
	m *machine.Machine
	// scope is the *depthScope, or the variable that will have it, and cut what stands for a cut.
	scope, cut term.Term
	// module is that of the goals, if the body has named one.
	module term.Term
	depth  int
}

func (b limitedBody) rewrite(goal term.Term) term.Term {
	m := b.m
	m.Spend(term.WorkPerGas)
	b.depth = m.Descend(b.depth)
	goal = term.Deref(goal)
	if term.IsVar(goal) {
		return b.metaCall([]term.Term{goal})
	}
	if goal == cutName {
		return b.cut
	}
	if goal == term.True || goal == failName || !term.IsCallable(goal) {
		return goal
	}
	c, ok := goal.(*term.Compound)
	if !ok || len(c.Args) == 0 {
		return m.New(depthCallName, b.scope, b.qualify(goal))
	}
	if c.Name == callName || c.Name == applyName {
		return b.metaCall(c.Args)
	}
	if c.Is(term.Colon, 2) && term.IsAtom(term.Deref(c.Args[0])) {
		b.module = c.Args[0]
		return b.rewrite(c.Args[1])
	}
	switch kindOf(c) {
	case connective:
		return b.connective(c)
	case testInPlace:
		if term.IsVar(c.Args[0]) || term.IsVar(c.Args[len(c.Args)-1]) {
			return c
		}
	case arithmeticGoal:
		return m.New(term.Comma, m.New(depthReachName, b.scope), c)
	case preparation:
		return m.New(term.Equals, c.Args[3], c.Args[0])
	case ordinaryGoal:
	}
	return m.New(depthCallName, b.scope, b.qualify(c))
}

func (b limitedBody) connective(c *term.Compound) term.Term {
	first := b
	if c.Name == ifThenName || c.Name == softIfName || c.Name == negationName {
		first.cut = cutName
	}
	if len(c.Args) == 1 {
		return b.m.New(c.Name, first.rewrite(c.Args[0]))
	}
	return b.m.New(c.Name, first.rewrite(c.Args[0]), b.rewrite(c.Args[1]))
}

// metaCall is call/N, which takes no level in a body.
func (b limitedBody) metaCall(args []term.Term) term.Term {
	return b.m.New(depthGoalName, append([]term.Term{b.scope, term.Integer(0), b.qualify(args[0])}, args[1:]...)...)
}

func (b limitedBody) qualify(goal term.Term) term.Term {
	if b.module == nil {
		return goal
	}
	return b.m.New(term.Colon, b.module, goal)
}

var limitedRules = &machine.Local[*compiledCache[*machine.Clause]]{
	New: func(*machine.Machine) *compiledCache[*machine.Clause] { return &compiledCache[*machine.Clause]{} },
}

// limitedRule returns a rule as a predicate with a limited body, and a *depthScope as one more argument in front.
func limitedRule(m *machine.Machine, rule *machine.Clause) *machine.Predicate {
	cache := limitedRules.Of(m)
	if p := cache.predicates[rule]; p != nil {
		return p
	}
	key := rule.Key()
	args := make([]term.Term, 1+key.Arity)
	for i := range args {
		args[i] = m.NewVar()
	}
	body := m.NewVar()
	m.MatchClause(rule, args[1:], body)
	limited := limitedBody{m: m, scope: args[0], cut: m.New(depthCutName, args[0])}.rewrite(body)
	return cache.compile(m, rule, key.Module, m.New(term.Neck, m.New(key.Name, args...), limited))
}
