package markup

import (
	"maps"
	"strings"

	"github.com/durableclause/durableclause/engine/term"
)

// scope is a map whose entries last until the element that made them ends.
type scope struct {
	values map[string]string
	// hidden has the earlier value of each entry that was set, and marks its length at each open element.
	hidden []entry
	marks  []int
}

type entry struct{ key, value string }

func newScope(initial map[string]string) scope { return scope{values: maps.Clone(initial)} }

func (s *scope) enter() { s.marks = append(s.marks, len(s.hidden)) }

func (s *scope) set(key, value string) {
	s.hidden = append(s.hidden, entry{key: key, value: s.values[key]})
	s.values[key] = value
}

func (s *scope) leave() {
	last := len(s.marks) - 1
	for i := len(s.hidden) - 1; i >= s.marks[last]; i-- {
		s.values[s.hidden[i].key] = s.hidden[i].value
	}
	s.hidden = s.hidden[:s.marks[last]]
	s.marks = s.marks[:last]
}

// declaredPrefix returns the prefix that an attribute of this name declares, which is empty for xmlns alone.
func declaredPrefix(attribute string) (string, bool) {
	if attribute == "xmlns" {
		return "", true
	}
	return strings.CutPrefix(attribute, "xmlns:")
}

func (r *xmlReader) declarePrefixes(written []writtenAttribute) {
	for _, attribute := range written {
		if prefix, ok := declaredPrefix(attribute.name); ok {
			r.scope.set(prefix, attribute.value)
		}
	}
}

// qualified returns the term for a name as written. inDefault says whether one without a prefix is in the default namespace.
func (r *xmlReader) qualified(name string, inDefault bool) term.Term {
	if !r.namespaces {
		return r.atom(name)
	}
	prefix, local, hasPrefix := strings.Cut(name, ":")
	if !hasPrefix {
		prefix = ""
		local = name
	}
	address := r.scope.values[prefix]
	switch {
	case prefix == "" && (address == "" || !inDefault):
		return r.atom(name)
	case prefix == "xml" || prefix == "xmlns":
		address = prefix
		prefix = ""
	case address == "":
		r.complain(`namespace "%s" does not exist`, prefix)
		address = prefix
	}
	r.m.Scan(len(address))
	namespace := r.atom(address)
	if r.keepPrefix {
		namespace = r.m.New(prefixedName, r.atom(prefix), namespace)
	}
	return r.m.New(term.Colon, namespace, r.atom(local))
}
