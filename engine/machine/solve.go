package machine

import "github.com/durableclause/durableclause/engine/term"

// solve is the interpreter's loop. ok says whether the last step succeeded.
func (m *Machine) solve() Status {
	ok := true
	if finish := m.resume; finish != nil {
		m.resume = nil
		ok = finish()
	}
	for {
		switch {
		case !ok:
			m.noteFailure()
			m.callee = nil
			m.next = failInstruction
		case m.suspended:
			m.suspended = false
			m.freeFrames = freeLists{}
			return Suspended
		case m.callee != nil:
			if m.needsPoll() && m.poll() {
				return Paused
			}
			callee := m.callee
			m.callee = nil
			m.Spend(term.WorkPerGas)
			ok = m.enter(callee, m.args[:callee.Arity])
			continue
		case len(m.Woken) > 0:
			m.callSite = nil
			ok = m.Call(m.wakeUps())
			continue
		}
		if m.needsPoll() && m.poll() {
			return Paused
		}

		in, f := m.next, m.frame
		m.Spend(m.begin(in))
		ok = true
		switch in.op {
		case opCall:
			ok = m.call(in, f.vars)
		case opProceed:
			m.frame = f.parent
			m.next = f.next
			m.releaseFrame(f)
		case opUnify:
			ok = m.match(&in.args[0], m.build(&in.args[1], f.vars), f.vars)
		case opIs:
			ok = m.match(&in.args[0], m.evaluate(&in.args[1], f.vars), f.vars)
		case opTest:
			if !m.test(in, f.vars) {
				if in.causesFailure {
					m.noteFailure()
				}
				m.next = in.otherwise
			}
		case opFresh:
			f.vars[in.slot] = m.NewVar()
		case opTry:
			m.pushHere(disjunctionChoice, in.otherwise)
		case opTryCondition:
			f.vars[in.slot] = term.Integer(len(m.choices))
			m.pushHere(disjunctionChoice, in.otherwise)
		case opCommit:
			m.cut(int(f.vars[in.slot].(term.Integer)))
		case opSoftCommit:
			m.disableChoice(int(f.vars[in.slot].(term.Integer)))
		case opCutInCondition:
			m.cut(int(f.vars[in.slot].(term.Integer)) + 1)
		case opCut:
			m.cut(int(f.cut))
		case opFail:
			if in.causesFailure {
				m.noteFailure()
			}
			if !m.backtrack() {
				m.callee = nil
				m.next = failInstruction
			}
		case opLeaveCatch:
			m.disableChoice(int(f.cut))
			m.frame = f.parent
			m.next = f.next
		case opSolved:
			return Solved
		case opFailed:
			return Failed
		}
	}
}

// begin moves past an instruction, and returns the work that it costs.
func (m *Machine) begin(in *instruction) int {
	m.next = in.next
	if in.site != nil {
		m.site = in.site
	}
	return in.work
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
