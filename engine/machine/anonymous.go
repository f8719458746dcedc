package machine

import "github.com/durableclause/durableclause/engine/term"

// Anonymous compiles a clause into a predicate that no goal can name, and returns it with its size in bytes.
// Its body's goals are those of a module. Only this machine may enter it.
func (m *Machine) Anonymous(module term.Atom, clause term.Term) (p *Predicate, bytes int) {
	head, _ := SplitClause(clause)
	key, _ := Callable(m.Store, head)
	code := compileClause(m.Store, &m.links, key.In(module), clause)
	p = &Predicate{Key: code.Key}
	p.add(m.Store, &Clause{code: code, first: code.first}, false)
	return p, code.bytes
}

// Enter makes a builtin that has bound nothing go on as a predicate. Its arguments are those of first and then those of rest.
func (m *Machine) Enter(p *Predicate, first, rest []term.Term) bool {
	if p.builtin != nil {
		copy(m.args[len(first):], rest)
		copy(m.args[:], first)
		m.callee = p
		return true
	}
	f := m.freeFrame(max(p.slots, p.Arity))
	f.vars = f.vars[:p.Arity]
	// For so few arguments, a loop is quicker than copy.
	for i := range f.vars {
		if i < len(first) {
			f.vars[i] = first[i]
		} else {
			f.vars[i] = rest[i-len(first)]
		}
	}
	m.next = m.enterInFrame(p, f)
	return true
}

// Callee returns what a call to key enters, or nil. That stays so for as long as Changes does.
func (m *Machine) Callee(key Key) *Predicate { return m.calleeOf(key) }

// Predicate returns one of the library's predicates, or nil.
func (l *Library) Predicate(key Key) *Predicate { return l.lookUp(key) }

// Qualified returns the arguments that a call from a module passes to one of the program's own predicates.
func (m *Machine) Qualified(p *Predicate, module term.Atom, args []term.Term) []term.Term {
	positions := m.DeclaredMeta(p.Key).qualifiedArguments()
	if positions == nil {
		return args
	}
	passed := append([]term.Term(nil), args...)
	for _, i := range positions {
		passed[i] = withInnermostModule(m.Store, m.New(term.Colon, ModuleName(m.Store, module), args[i]))
	}
	return passed
}

// IsFact reports whether the clause has no body.
func (c *Clause) IsFact() bool { return c.code.body == factBody }
