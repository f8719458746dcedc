package machine

import "github.com/durableclause/durableclause/engine/term"

// call runs an opCall in the current frame.
func (m *Machine) call(in *instruction, caller *frame) *instruction {
	callee := m.calledBy(in)
	if callee == nil {
		panic(m.unknownProcedure(in.owner))
	}
	if callee.builtin != nil || in.goals != nil || m.TraceCalls != nil {
		return m.callThroughArgs(in, callee)
	}
	vars := caller.vars
	steps := in.plan.steps
	slots := max(callee.slots, len(steps))
	isLast := caller.depth >= in.lastFrom
	f := caller
	if isLast && in.plan.inPlace && f.level > m.protected && cap(vars) >= slots && m.isOnStack(f) {
		steps = steps[:in.plan.changed]
	} else {
		f = m.freeFrame(slots)
	}
	f.vars = f.vars[:len(in.args)]
	copied := steps[in.plan.built:]
	if in.plan.built > 0 {
		m.buildArguments(in, f.vars, vars)
	}
	copyArguments(copied, f.vars, vars)
	switch {
	case !isLast:
		m.pushFrame(f, in.next, in.site)
	case f != caller:
		m.replaceFrame(f)
	}
	return m.enterClauses(callee, f)
}

// calledBy returns the predicate that an opCall enters, or nil if there is none.
func (m *Machine) calledBy(in *instruction) *Predicate {
	if in.callee != nil {
		return in.callee
	}
	return m.predicates[in.slot]
}

// callThroughArgs is call by way of m.args, as a builtin needs.
func (m *Machine) callThroughArgs(in *instruction, callee *Predicate) *instruction {
	vars := m.frame.vars
	if in.mayTestType && callee.typeTest != nil && m.TraceCalls == nil {
		return in.nextIf(callee.typeTest(term.Deref(vars[in.args[0].slot])))
	}
	if in.mayTakeShortcut && callee.shortcut != nil && m.TraceCalls == nil && m.takeShortcut(in, callee.shortcut, vars) {
		return in.next
	}
	m.callSite = in.site
	args := m.args[:len(in.args)]
	if in.goals != nil && callee.library {
		m.buildWithClosures(in)
	} else {
		m.buildArguments(in, args, vars)
		copyArguments(in.plan.steps[in.plan.built:], args, vars)
	}
	if m.TraceCalls != nil && in.site != nil {
		m.TraceCalls(in.site, int(m.frame.depth), in.owner, args)
	}
	return m.enter(callee, args)
}

// enter calls a predicate that is to return to m.next. Its arguments are the start of m.args.
func (m *Machine) enter(p *Predicate, args []term.Term) *instruction {
	if p.builtin != nil {
		for i, arg := range args {
			args[i] = term.Deref(arg)
		}
		if !p.stateless {
			m.KeepCells()
		}
		m.running = p
		var ok bool
		if m.deadlineAt > 0 && p.interruptible {
			ok = m.callBeforeDeadline(p, args)
		} else {
			ok = p.builtin(m, args)
		}
		m.running = nil
		return m.after(ok)
	}
	return m.callClauses(p, args)
}

func (m *Machine) callClauses(p *Predicate, args []term.Term) *instruction {
	f := m.freeFrame(max(p.slots, len(args)))
	f.vars = append(f.vars[:0], args...)
	return m.enterInFrame(p, f)
}

// enterInFrame calls a predicate that is to return to m.next, with the arguments in a free frame.
func (m *Machine) enterInFrame(p *Predicate, f *frame) *instruction {
	m.switchFrame(f, p.Key)
	return m.enterClauses(p, f)
}

// enterClauses tries a predicate's clauses in the current frame, which holds just the arguments.
func (m *Machine) enterClauses(p *Predicate, f *frame) *instruction {
	f.cut = int32(len(m.choices))
	f.calledAt = m.startCall()
	// Reports must not take this frame for that of the goal that made the call.
	m.next = factBody
	clauses := p.all.back
	if len(clauses) == 0 || len(clauses) > fewClauses || p.all.front != nil {
		return m.enterThroughCursor(p, f)
	}
	first := anyKey
	if len(f.vars) > 0 {
		arg := term.Deref(f.vars[0])
		if c, ok := arg.(*term.Compound); ok {
			first = functorKey(c.Name, len(c.Args))
		} else {
			first = keyOf(m.Store, arg)
		}
	}
	clauses = skipNonMatching(clauses, first)
	if len(clauses) == 0 {
		return failInstruction
	}
	code := clauses[0].code
	if first != anyKey && !p.sharesKeys {
		return m.enterClause(code, f)
	}
	return m.enterOneOf(code, skipNonMatching(clauses[1:], first), first, f)
}

func skipNonMatching(clauses []*Clause, first indexKey) []*Clause {
	for i, clause := range clauses {
		if clause.mayMatch(first) && !clause.erased() {
			return clauses[i:]
		}
	}
	return nil
}

func (m *Machine) enterThroughCursor(p *Predicate, f *frame) *instruction {
	var clauses cursor
	p.open(&clauses, m, f.vars)
	if clauses.done() {
		if !p.defined {
			panic(m.unknownProcedure(p.Key))
		}
		return failInstruction
	}
	clause := clauses.take(m.Store)
	if !clauses.done() {
		m.push(clauseChoice).clauses = clauses
	}
	return m.enterClause(clause.code, f)
}

// enterClause matches a head with the arguments in the current frame, and returns the body or failInstruction.
func (m *Machine) enterClause(code *Code, f *frame) *instruction {
	m.Spend(code.headWork)
	if code.slots > cap(f.vars) {
		m.Allocated(slotBytes * code.slots)
		f.vars = append(make([]term.Term, 0, code.slots), f.vars[:len(code.head)]...)
	}
	vars := f.vars[:code.slots]
	matches := true
	switch {
	case code.isSingleSided:
		matches = m.matchWithoutBinding(code.head, vars)
	case !code.matchesAnything:
		matches = m.matchAll(code.head, vars, vars)
	}
	if !matches {
		// Slots left by an earlier clause must not be counted as live.
		f.vars = f.vars[:len(code.head)]
		return failInstruction
	}
	f.vars = f.vars[:len(vars)]
	for i := code.headSlots; i < len(vars); i++ {
		vars[i] = nil
	}
	return code.body
}

func (m *Machine) matchWithoutBinding(head []pattern, vars []term.Term) bool {
	before := m.TrailLength()
	return m.Tentatively(func() bool { return m.matchAll(head, vars, vars) && m.TrailLength() == before })
}
