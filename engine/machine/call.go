package machine

import "github.com/durableclause/durableclause/engine/term"

func (m *Machine) call(in *instruction, vars []term.Term) bool {
	callee := in.callee
	if callee == nil {
		callee = m.predicates[in.slot]
		if callee == nil {
			panic(m.unknownProcedure(in.owner))
		}
	}
	m.callSite = in.site
	patterns, args := in.args, m.args[:len(in.args)]
	if in.goals != nil && callee.library {
		m.buildWithClosures(in)
	} else {
		for i := range args {
			args[i] = m.argument(&patterns[i], vars)
		}
	}
	if m.TraceCalls != nil && in.site != nil {
		m.TraceCalls(in.site, int(m.frame.depth), in.owner, args)
	}
	return m.enter(callee, args)
}

// enter calls a predicate. Its arguments are the start of m.args.
func (m *Machine) enter(p *Predicate, args []term.Term) bool {
	if p.builtin != nil {
		for i, arg := range args {
			args[i] = term.Deref(arg)
		}
		return p.builtin(m, args)
	}
	clauses := p.all.back
	if len(clauses) == 0 || len(clauses) > fewClauses || p.all.front != nil {
		return m.enterThroughCursor(p, args)
	}
	first := anyKey
	if len(args) > 0 {
		if c, ok := term.Deref(args[0]).(*term.Compound); ok {
			first = functorKey(c.Name, len(c.Args))
		} else {
			first = keyOf(m.Store, args[0])
		}
	}
	clauses = skipNonMatching(clauses, first)
	if len(clauses) == 0 {
		return false
	}
	// A tail-recursive call reuses the scratch frame, and needs only a new cut barrier.
	if m.frame == &m.scratch && m.isLastCall(p.Key) {
		m.scratch.cut = int32(len(m.choices))
		m.scratch.calledAt = m.startCall()
	} else {
		m.switchTo(&m.scratch, p.Key)
	}
	code := clauses[0].code
	others := skipNonMatching(clauses[1:], first)
	if len(others) == 0 {
		return m.enterClause(code, args)
	}
	return m.enterOneOf(code, others, first, args)
}

// enterOneOf leaves a choice only once it must, since most clauses fail or cut in their guard.
func (m *Machine) enterOneOf(code *Code, others []*Clause, first indexKey, args []term.Term) bool {
	for len(others) > 0 {
		mark := m.Mark()
		if !m.enterClause(code, args) || !m.passGuard() {
			m.Undo(mark)
			m.Release(m.top().mark)
			m.Spend(failInstruction.work)
			code = others[0].code
			others = skipNonMatching(others[1:], first)
			continue
		}
		if m.next.op == opCut && len(m.Woken) == 0 {
			m.next = m.next.next
			m.Release(m.top().mark)
			m.tidyTrail()
			return true
		}
		c := m.pushAt(mark, clauseChoice, args)
		c.caller = m.scratch.caller
		c.clauses.back = others
		c.clauses.key = first
		c.clauses.generation = m.generation
		return true
	}
	return m.enterClause(code, args)
}

func skipNonMatching(clauses []*Clause, first indexKey) []*Clause {
	for i, clause := range clauses {
		if clause.mayMatch(first) && !clause.erased() {
			return clauses[i:]
		}
	}
	return nil
}

func (m *Machine) enterThroughCursor(p *Predicate, args []term.Term) bool {
	var clauses cursor
	p.open(&clauses, m, args)
	if clauses.done() {
		if !p.defined {
			panic(m.unknownProcedure(p.Key))
		}
		return false
	}
	clause := clauses.take(m.Store)
	m.switchTo(&m.scratch, p.Key)
	if !clauses.done() {
		c := m.push(clauseChoice, args...)
		c.caller = m.scratch.caller
		c.clauses = clauses
	}
	return m.enterClause(clause.code, args)
}

// enterClause matches a head in the scratch frame, which must be the current one.
func (m *Machine) enterClause(code *Code, args []term.Term) bool {
	f := &m.scratch
	if code.slots > cap(f.vars) {
		f.vars = make([]term.Term, code.slots)
	}
	f.vars = f.vars[:code.slots]
	m.next = code.body
	vars := f.vars
	for i := code.headSlots; i < len(vars); i++ {
		vars[i] = nil
	}
	m.Spend(code.headWork)
	head := code.head
	for i, arg := range args[:len(head)] {
		p := &head[i]
		if p.kind == freshSlot {
			vars[p.slot] = arg
			continue
		}
		// The usual list cells, [New|New] and [Known|New], are worth doing without a call.
		if len(p.args) == 2 && p.args[1].kind == freshSlot {
			first, second := &p.args[0], &p.args[1]
			arg = term.Deref(arg)
			if c, ok := arg.(*term.Compound); ok && first.kind == freshSlot && c.Is(p.name, 2) {
				vars[first.slot] = c.Args[0]
				vars[second.slot] = c.Args[1]
				continue
			}
			if v, ok := arg.(*term.Var); ok && first.kind == boundSlot {
				pair, rest := m.OpenPair(p.name, vars[first.slot])
				vars[second.slot] = rest
				m.Bind(v, pair)
				continue
			}
		}
		if p.kind != unused && !m.match(p, arg, vars) {
			// Slots left by an earlier clause must not be counted as live.
			f.vars = f.vars[:0]
			return false
		}
	}
	return true
}

// passGuard runs the tests that the clause just entered starts with, unless hooks must run first.
func (m *Machine) passGuard() bool {
	for in := m.next; in.otherwise == failInstruction && len(m.Woken) == 0; in = m.next {
		m.Spend(m.begin(in))
		holds := m.test(in, m.scratch.vars)
		if m.tracing != nil {
			m.traceGuard(in.site, holds)
		}
		if !holds {
			return false
		}
	}
	return true
}
