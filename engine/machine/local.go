package machine

import "github.com/durableclause/durableclause/engine/term"

// Local is state that a part of the library keeps for each machine, made on first use.
// Declare one as a package-level pointer. Backtracking restores only what goes through Store.Assign.
type Local[T term.Holder] struct {
	New func(m *Machine) T
	// Inherit, if set, makes a branch's value in place of New. It must not change the parent's.
	Inherit func(parent T) T
}

type localKey interface{ isLocal() }

type local struct {
	key   localKey
	value term.Holder
}

func (*Local[T]) isLocal() {}

// Of returns this machine's value.
func (l *Local[T]) Of(m *Machine) T {
	for _, known := range m.locals {
		if known.key == l {
			return known.value.(T)
		}
	}
	var value T
	if m.parent != nil && !m.hasOwnProgram && l.Inherit != nil {
		value = l.Inherit(l.Of(m.parent))
	} else {
		value = l.New(m)
	}
	l.Set(m, value)
	return value
}

// Set gives a machine its value, before any use.
func (l *Local[T]) Set(m *Machine, value T) { m.locals = append(m.locals, local{key: l, value: value}) }
