package machine

import "github.com/durableclause/durableclause/engine/term"

// Shortcut gives a builtin's results without making variables for them. Its args are dereferenced, and nil where
// the goal has a new variable. It fills in each of those and returns true, or returns false to have the builtin called.
type Shortcut func(m *Machine, args []term.Term) bool

// DeclareShortcut gives a builtin a quicker way for its usual calls.
func (l *Library) DeclareShortcut(name string, arity int, shortcut Shortcut) {
	l.predicate(Key{Name: term.Intern(name), Arity: arity}).shortcut = shortcut
}

// mayTakeShortcut reports whether a call has new variables as arguments, each once, and nothing else to build.
func mayTakeShortcut(args []pattern) bool {
	hasResult := false
	for i, p := range args {
		for _, earlier := range args[:i] {
			if earlier.kind == freshSlot && earlier.slot == p.slot && p.kind == boundSlot {
				return false
			}
		}
		if p.kind >= template {
			return false
		}
		hasResult = hasResult || p.kind == freshSlot
	}
	return hasResult
}

func (m *Machine) takeShortcut(in *instruction, shortcut Shortcut, vars []term.Term) bool {
	args := m.args[:len(in.args)]
	others := in.plan.steps[:in.plan.built]
	for _, step := range others {
		args[step.to] = term.Deref(in.args[step.to].value)
	}
	for _, step := range in.plan.steps[len(others):] {
		args[step.to] = term.Deref(vars[step.from])
	}
	if !shortcut(m, args) {
		return false
	}
	for _, step := range others {
		if in.args[step.to].kind == freshSlot {
			vars[step.from] = args[step.to]
		}
	}
	return true
}
