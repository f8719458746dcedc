package machine

import "github.com/durableclause/durableclause/engine/term"

// solve is the interpreter's loop. Each step returns the instruction to run next.
func (m *Machine) solve() Status {
	ok := true
	if finish := m.resume; finish != nil {
		m.resume = nil
		ok = finish()
	}
	in := m.noted(m.after(ok))
	for {
		if len(m.Woken) > 0 && in.op < opFail {
			m.next = in
			m.callSite = nil
			in = m.after(m.Call(m.wakeUps()))
		}
		if m.needsPoll() && in.op < opSuspend && m.poll(in) {
			return Paused
		}
		m.begin(in)
		m.Spend(in.work)
		f := m.frame
		switch in.op {
		case opCall:
			in = m.noted(m.call(in, f))
		case opProceed:
			m.frame = f.parent
			in = f.next
		case opUnify:
			in = m.noted(in.nextIf(m.match(in.args, m.argument(&in.args[1], f.vars), f.vars)))
		case opIs:
			value := m.evaluate(&in.args[1], f.vars)
			in = m.noted(in.nextIf(m.match(in.args, value, f.vars) || m.isShownBy(value, &in.args[0], f.vars)))
		case opTest:
			if m.test(in, f.vars) {
				in = in.next
				continue
			}
			if in.causesFailure {
				m.noteFailure()
			}
			in = in.otherwise
		case opFresh:
			f.vars[in.slot] = m.ReusableVar()
			in = in.next
		case opTry:
			m.pushHere(disjunctionChoice, in.otherwise)
			in = in.next
		case opTryCondition:
			f.vars[in.slot] = term.Integer(len(m.choices))
			m.pushHere(disjunctionChoice, in.otherwise)
			in = in.next
		case opCommit:
			in = m.cutAndGo(int(f.vars[in.slot].(term.Integer)))
		case opCommitOnce:
			height := int(f.vars[in.slot].(term.Integer))
			if len(m.choices) > height+1 {
				panic(m.determinismError("nondet"))
			}
			in = m.cutAndGo(height)
		case opSoftCommit:
			m.disableChoice(int(f.vars[in.slot].(term.Integer)))
			in = in.next
		case opCutInCondition:
			in = m.cutAndGo(int(f.vars[in.slot].(term.Integer)) + 1)
		case opCut:
			in = m.cutAndGo(int(f.cut))
		case opLeaveCatch:
			m.disableChoice(int(f.cut))
			m.frame = f.parent
			in = f.next
		case opFail:
			if in.causesFailure {
				m.noteFailure()
			}
			in = m.backtrack()
		case opEnter:
			callee := m.callee
			m.callee = nil
			in = m.noted(m.enter(callee, m.args[:callee.Arity]))
		case opSuspend:
			m.suspended = false
			m.dropFreeFrames()
			m.ForgetCells()
			return Suspended
		case opThrow:
			return threw
		case opSolved:
			return Solved
		case opFailed:
			return Failed
		}
	}
}

// noted returns what follows a goal, and notes if the goal has failed.
func (m *Machine) noted(next *instruction) *instruction {
	if next == failInstruction && m.next != failInstruction {
		m.noteFailure()
	}
	return next
}

// begin moves past an instruction.
func (m *Machine) begin(in *instruction) {
	if in.op < opEnter {
		m.next = in.next
	}
	if in.site != nil {
		m.site = in.site
	}
}

// after returns what to do once a builtin has returned ok.
func (m *Machine) after(ok bool) *instruction {
	switch {
	case !ok && m.ball != nil:
		return throwInstruction
	case !ok:
		m.callee = nil
		return failInstruction
	case m.suspended:
		return suspendInstruction
	case m.callee != nil:
		return enterInstruction
	}
	return m.next
}

// disableChoice disables one choice and leaves the newer ones.
func (m *Machine) disableChoice(at int) {
	if at == len(m.choices)-1 {
		m.pop()
	} else {
		m.choices[at].kind = inertChoice
	}
}

var wakeUpName = term.Intern("$wake_up")

// wakeUps returns the goal that runs the hooks of the attributed variables just bound.
func (m *Machine) wakeUps() term.Term {
	goals := make([]term.Term, len(m.Woken))
	for i, v := range m.Woken {
		goals[i] = m.New(wakeUpName, v.Attributes(), v)
	}
	m.Woken = m.Woken[:0]
	return m.conjunction(goals)
}

func (m *Machine) conjunction(goals []term.Term) term.Term {
	all := goals[len(goals)-1]
	for i := len(goals) - 2; i >= 0; i-- {
		all = m.New(term.Comma, goals[i], all)
	}
	return all
}

func (m *Machine) unknownProcedure(key Key) *term.Thrown {
	return m.ExistenceError("procedure", QualifiedIndicator(m.Store, key))
}
