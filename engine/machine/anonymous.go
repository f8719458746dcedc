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
	copy(m.args[len(first):], rest)
	copy(m.args[:], first)
	m.callee = p
	return true
}
