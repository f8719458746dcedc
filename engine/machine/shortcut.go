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
	for i := range args {
		if p := &in.args[i]; p.kind == boundSlot {
			args[i] = term.Deref(vars[p.slot])
		} else {
			args[i] = term.Deref(p.value)
		}
	}
	if !shortcut(m, args) {
		return false
	}
	for i, result := range args {
		if p := &in.args[i]; p.kind == freshSlot {
			vars[p.slot] = result
		}
	}
	return true
}
