package xpath

import (
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/markup"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

const anyName = term.Atom('*')

// search finds the elements of a name, one group of siblings at a time. As in SWI-Prolog,
// all the matching children of an element come before anything inside them.
type search struct {
	m *machine.Machine
	// namespace is nil for a name without one.
	namespace, local term.Term
	// siblings are the matches in the current group, of which next is the one to give.
	siblings []*term.Compound
	next     int
	// unvisited has, for each level, the rest of the list whose elements are still to be looked into.
	unvisited []term.Term
}

// step is '$xpath_step'(+Axis, +Nodes, +Name, -Index, -Count, -Element). It looks among Nodes,
// and for the axis deep also inside them. Element is number Index of Count siblings that match.
func step(m *machine.Machine, args []term.Term) bool {
	s := &search{m: m, local: args[2]}
	if name, ok := term.Match(args[2], term.Colon, 2); ok {
		s.namespace = term.Deref(name[0])
		s.local = term.Deref(name[1])
	}
	isDeep := library.AtomName(m, args[0]) == "deep"
	s.visit(args[1], isDeep)
	return m.Solutions(args, func() (ok, more bool) {
		for s.next == len(s.siblings) {
			if !s.visitNext() {
				return false, false
			}
		}
		element := s.siblings[s.next]
		s.next++
		ok = m.Unify(args[3], term.Integer(s.next)) && m.Unify(args[4], term.Integer(len(s.siblings))) &&
			s.bindNamespace(element) && m.Unify(args[5], element)
		return ok, isDeep || s.next < len(s.siblings)
	})
}

// visit makes the matches in a list the current group.
func (s *search) visit(nodes term.Term, isDeep bool) {
	s.siblings = s.siblings[:0]
	s.next = 0
	hasElements := false
	s.m.EachItem(nodes, func(node term.Term) bool {
		if element, ok := node.(*term.Compound); ok && element.Is(markup.ElementName, 3) {
			hasElements = true
			if s.matches(term.Deref(element.Args[0])) {
				s.siblings = append(s.siblings, element)
			}
		}
		return true
	})
	if isDeep && hasElements {
		s.m.Descend(len(s.unvisited))
		s.unvisited = append(s.unvisited, nodes)
	}
}

// visitNext goes on to the content of the next element, and reports whether there was one.
func (s *search) visitNext() bool {
	for len(s.unvisited) > 0 {
		s.m.Spend(2)
		last := len(s.unvisited) - 1
		cell, ok := term.Match(s.unvisited[last], term.ConsName, 2)
		if !ok {
			s.unvisited = s.unvisited[:last]
			continue
		}
		s.unvisited[last] = cell[1]
		if element, ok := term.Match(cell[0], markup.ElementName, 3); ok {
			s.visit(element[2], true)
			return true
		}
	}
	return false
}

func (s *search) matches(name term.Term) bool {
	if s.namespace != nil {
		parts, ok := term.Match(name, term.Colon, 2)
		if !ok || !s.m.Unifiable(s.namespace, parts[0]) {
			return false
		}
		name = term.Deref(parts[1])
	}
	return s.local == anyName || s.m.SameAtomic(s.local, name)
}

func (s *search) bindNamespace(element *term.Compound) bool {
	if s.namespace == nil {
		return true
	}
	parts, _ := term.Match(element.Args[0], term.Colon, 2)
	return s.m.Unify(s.namespace, parts[0])
}
