package machine

import (
	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/term"
)

// Unification, arithmetic and simple tests run in place, without a call.

type testKind uint8

const (
	less testKind = iota + 1
	greater
	atMost
	atLeast
	equal
	unequal
	identical
	notIdentical
	isVar
	isNonvar
)

var (
	unifyKey = Key{Name: term.Equals, Arity: 2}
	isKey    = Key{Name: term.Intern("is"), Arity: 2}
)

var tests = map[Key]testKind{
	{Name: '<', Arity: 2}:                   less,
	{Name: '>', Arity: 2}:                   greater,
	{Name: term.Intern("=<"), Arity: 2}:     atMost,
	{Name: term.Intern(">="), Arity: 2}:     atLeast,
	{Name: term.Intern("=:="), Arity: 2}:    equal,
	{Name: term.Intern(`=\=`), Arity: 2}:    unequal,
	{Name: term.Intern("=="), Arity: 2}:     identical,
	{Name: term.Intern(`\==`), Arity: 2}:    notIdentical,
	{Name: term.Intern("var"), Arity: 1}:    isVar,
	{Name: term.Intern("nonvar"), Arity: 1}: isNonvar,
}

const inlineWork = term.WorkPerGas / 2

func isInline(key Key) bool { return key == unifyKey || key == isKey || tests[key] != 0 }

// inline compiles a goal that needs no call.
func (c *compiler) inline(key Key, args []term.Term, within scope) bool {
	switch {
	case key == unifyKey && c.isUnset(args[1]):
		c.emitMatch(opUnify, args[1], args[0], within)
	case key == unifyKey && !term.IsVar(args[0]) || key == unifyKey && c.isUnset(args[0]):
		c.emitMatch(opUnify, args[0], args[1], within)
	case key == unifyKey:
		c.emitMatch(opUnify, args[1], args[0], within)
	case key == isKey:
		c.emitMatch(opIs, args[0], args[1], within)
	case tests[key] != 0:
		in := c.emitWithArgs(opTest, args, inlineWork, within)
		in.test = tests[key]
		in.otherwise = failInstruction
		in.causesFailure = true
	default:
		return false
	}
	return true
}

// emitMatch compiles source before target, the order in which they run.
func (c *compiler) emitMatch(op opcode, target, source term.Term, within scope) {
	in := c.emitWithArgs(op, []term.Term{source, target}, inlineWork, within)
	in.args[0], in.args[1] = in.args[1], in.args[0]
}

// onlyTests splits a condition into its goals if all are tests, which need no choice point.
func (c *compiler) onlyTests(condition term.Term) (goals []term.Term, ok bool) {
	const maxTests = 8
	for range maxTests {
		first, more := condition, false
		bare, _ := WithoutSite(condition)
		if args, ok := term.Match(bare, term.Comma, 2); ok {
			first = args[0]
			condition = args[1]
			more = true
		}
		bare, _ = WithoutSite(first)
		if test, ok := bare.(*term.Compound); !ok || tests[Key{Name: test.Name, Arity: len(test.Args)}] == 0 {
			break
		}
		goals = append(goals, first)
		if !more {
			return goals, true
		}
	}
	return nil, false
}

func (c *compiler) compileTest(goal term.Term, within scope) *instruction {
	var in *instruction
	c.holes = append(c.holes, &in)
	c.goal(goal, within)
	return in
}

func (m *Machine) test(in *instruction, vars []term.Term) bool {
	if in.test >= isVar {
		return term.IsVar(m.argument(&in.args[0], vars)) == (in.test == isVar)
	}
	if in.test > unequal {
		x := m.argument(&in.args[0], vars)
		y := m.argument(&in.args[1], vars)
		m.running = m.library.comparisons[in.test]
		holds := m.holds(in.test, x, y)
		m.running = nil
		return holds
	}
	if holds, known := compareSmall(in, vars); known {
		return holds
	}
	m.running = m.library.comparisons[in.test]
	x := m.evalAny(&in.args[0], vars, 0)
	y := m.evalAny(&in.args[1], vars, 0)
	m.running = nil
	return m.compareNumbers(in.test, x, y)
}

// compareSmall runs an arithmetic comparison if both sides are small integers.
func compareSmall(in *instruction, vars []term.Term) (holds, known bool) {
	x, known := evalSmall(&in.args[0], vars)
	if !known {
		return false, false
	}
	y, known := evalSmall(&in.args[1], vars)
	return holdsBetween(in.test, x, y), known
}

func (m *Machine) holds(test testKind, x, y term.Term) bool {
	switch test {
	case isVar, isNonvar:
		return term.IsVar(x) == (test == isVar)
	case identical, notIdentical:
		return m.Identical(x, y) == (test == identical)
	}
	return m.compareNumbers(test, arith.Eval(m.Store, x), arith.Eval(m.Store, y))
}

func (m *Machine) compareNumbers(test testKind, x, y term.Term) bool {
	order, ordered := arith.Compare(m.Store, x, y)
	if !ordered {
		return test == unequal
	}
	return holdsBetween(test, term.Integer(order), 0)
}

func holdsBetween(test testKind, x, y term.Integer) bool {
	switch test {
	case less:
		return x < y
	case greater:
		return x > y
	case atMost:
		return x <= y
	case atLeast:
		return x >= y
	case equal:
		return x == y
	default:
		return x != y
	}
}
