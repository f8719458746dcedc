package machine

import "github.com/durableclause/durableclause/engine/term"

var callDetName = term.Intern("$call_det")

// DeclareDet sends the calls of one of the program's own predicates to the library's '$call_det'(Module:Goal).
func (m *Machine) DeclareDet(key Key) {
	if !m.isDet(key) {
		m.clauseBytes += clauseBytes
		m.Allocated(clauseBytes)
	}
	put(&m.modules.det, key, true)
	m.NoteChange()
	m.relink(key)
}

func (l *links) isDet(key Key) bool {
	for ; l != nil; l = l.outer {
		if l.modules.det[key] {
			return true
		}
	}
	return false
}

func callingDet(target *Predicate) *Predicate {
	call := func(m *Machine, args []term.Term) bool {
		goal := m.NameOf(target.Name)
		if len(args) > 0 {
			goal = m.New(target.Name, args...)
		}
		return m.Call(callDetName, Qualify(m.Store, target.Module, goal))
	}
	return &Predicate{Key: target.Key, builtin: call, defined: true, target: target}
}
