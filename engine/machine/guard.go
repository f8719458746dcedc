package machine

import (
	"slices"

	"github.com/durableclause/durableclause/engine/term"
)

// A choice costs about as much as a call, and keeps a frame alive. So a call leaves none for a clause that
// cuts or fails in its guard, the tests that its body starts with, nor for clauses that are sure to fail.

// enterOneOf tries code, and then the others.
func (m *Machine) enterOneOf(code *Code, others []*Clause, first indexKey, f *frame) *instruction {
	for {
		if !code.commits && m.library.looksAhead {
			for len(others) > 0 && others[0].code.rejects(f.vars, code) {
				m.Spend(1)
				others = skipNonMatching(others[1:], first)
			}
		}
		if len(others) == 0 {
			return m.enterClause(code, f)
		}
		mark := m.Mark()
		next := m.passGuard(m.enterClause(code, f), f)
		if next.op == opCut && len(m.Woken) == 0 {
			m.Release(m.top().mark)
			m.tidyTrail()
			return next.next
		}
		if next != failInstruction {
			m.pushAt(mark, clauseChoice).clauses = cursor{clauseList: clauseList{back: others}, key: first, generation: m.generation}
			return next
		}
		m.Undo(mark)
		m.Release(m.top().mark)
		m.Spend(failInstruction.work)
		code = others[0].code
		others = skipNonMatching(others[1:], first)
	}
}

// passGuard runs the tests that a body starts with, unless hooks must run first.
func (m *Machine) passGuard(in *instruction, f *frame) *instruction {
	for len(m.Woken) == 0 {
		typeTest := m.typeTestOf(in)
		if typeTest == nil && in.otherwise != failInstruction {
			break
		}
		m.begin(in)
		m.Spend(in.work)
		var holds bool
		if typeTest != nil {
			holds = typeTest(term.Deref(f.vars[in.args[0].slot]))
		} else {
			holds = m.test(in, f.vars)
		}
		if m.tracing != nil {
			m.traceGuard(in.site, holds)
		}
		in = in.nextIf(holds)
	}
	return in
}

// typeTestOf returns the type test that an instruction gives a variable to, or nil.
func (m *Machine) typeTestOf(in *instruction) func(term.Term) bool {
	if !in.mayTestType || !m.library.looksAhead {
		return nil
	}
	// The program may have hidden it with a predicate of its own.
	if callee := m.calledBy(in); callee != nil {
		return callee.typeTest
	}
	return nil
}

// findGuard notes what the start of the body says about the clause.
func (c *Code) findGuard() {
	in := c.body
	if in.otherwise == failInstruction && in.test <= unequal && c.needOnlyArguments(in.args) {
		c.guard = in
	}
	for in.otherwise == failInstruction || in.mayTestType {
		in = in.next
	}
	c.commits = in.op == opCut
}

// needOnlyArguments reports whether expressions can be evaluated before the head is matched.
func (c *Code) needOnlyArguments(expressions []pattern) bool {
	return !slices.ContainsFunc(expressions, func(p pattern) bool {
		return p.kind == boundSlot && int(p.slot) >= len(c.head) || p.operation != 0 && !c.needOnlyArguments(p.args)
	})
}

// rejects reports whether a quick look at the arguments shows that the clause would fail. It leaves out the first, whose key says so.
func (c *Code) rejects(args []term.Term, earlier *Code) bool {
	// After any other clause, this guard may be the failure that explains a failed run, so it has to run.
	if in := c.guard; in != nil && (earlier.guard != nil || earlier.body == factBody) {
		holds, known := compareSmall(in, args)
		return known && !holds
	}
	for i := 1; i < len(c.head); i++ {
		if p := &c.head[i]; p.clashesWith(args[i]) {
			return true
		}
	}
	return false
}

// clashesWith reports whether the outermost parts of a pattern and a term differ.
// It must say the same of an atom whether or not that is interned, which depends on the process.
func (p *pattern) clashesWith(t term.Term) bool {
	if p.kind >= freshSlot && p.kind < structure {
		return false
	}
	switch t := term.Deref(t).(type) {
	case *term.Var:
		return false
	case *term.Compound:
		return p.kind != constant && (p.kind < structure || !t.Is(p.name, len(p.args)))
	case term.Atom:
		return p.kind != atomConstant || t != p.name
	case term.UninternedAtom:
		// Comparing long ones would cost gas.
		other, isAtom := p.value.(term.UninternedAtom)
		return !isAtom || term.LongAtomBytes(t) == 0 && other != t
	case term.EmptyList:
		return p.kind != emptyList
	case term.Integer:
		n, isInteger := p.value.(term.Integer)
		return !isInteger || n != t
	}
	return p.kind != constant
}
