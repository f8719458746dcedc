package machine

import "github.com/durableclause/durableclause/engine/term"

func (m *Machine) call(in *instruction, vars []term.Term) bool {
	callee := in.callee
	if callee == nil {
		if callee = m.predicates[in.slot]; callee == nil {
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
	if m.Trace != nil && in.site != nil {
		m.Trace(in.site, int(m.frame.depth), in.owner, args)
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
	if clauses = skipMisfits(clauses, first); len(clauses) == 0 {
		return false
	}
	m.switchTo(&m.scratch, p.Key)
	for {
		code := clauses[0].code
		if clauses = skipMisfits(clauses[1:], first); len(clauses) == 0 {
			return m.enterClause(code, args)
		}
		// Most clauses fail or cut in their guard, and then no choice is needed.
		mark := m.Mark()
		if !m.enterClause(code, args) || !m.passGuard() {
			m.Undo(mark)
			m.Release(m.top().mark)
			m.Spend(failInstruction.work)
			continue
		}
		if m.next.op == opCut && len(m.Woken) == 0 {
			m.next = m.next.next
			m.Release(m.top().mark)
			m.tidyTrail()
			return true
		}
		c := m.pushAt(mark, clauseChoice, args)
		c.caller, c.clauses.back, c.clauses.key, c.clauses.generation = m.scratch.caller, clauses, first, m.generation
		return true
	}
}

func skipMisfits(clauses []*Clause, first indexKey) []*Clause {
	for i, clause := range clauses {
		if clause.mayMatch(first) && !clause.erased() {
			return clauses[i:]
		}
	}
	return nil
}

func (m *Machine) enterThroughCursor(p *Predicate, args []term.Term) bool {
	var clauses cursor
	if p.open(&clauses, m, args); clauses.done() {
		if !p.defined {
			panic(m.unknownProcedure(p.Key))
		}
		return false
	}
	clause := clauses.take(m.Store)
	if m.switchTo(&m.scratch, p.Key); !clauses.done() {
		c := m.push(clauseChoice, args...)
		c.caller, c.clauses = m.scratch.caller, clauses
	}
	return m.enterClause(clause.code, args)
}

// enterClause matches a head in the scratch frame, which must be the current one.
func (m *Machine) enterClause(code *Code, args []term.Term) bool {
	f := &m.scratch
	if code.slots > cap(f.vars) {
		f.vars = make([]term.Term, code.slots)
	}
	f.vars, m.next = f.vars[:code.slots], code.body
	vars, head := f.vars, code.head
	for i := code.headSlots; i < len(vars); i++ {
		vars[i] = nil
	}
	m.Spend(code.headWork)
	for i, arg := range args[:len(head)] {
		if p := &head[i]; p.kind == freshSlot {
			vars[p.slot] = arg
		} else if p.kind != unused && !m.match(p, arg, vars) {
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
		if m.begin(in); !m.test(in, m.scratch.vars) {
			return false
		}
	}
	return true
}
