package loader

import (
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

var (
	singleSidedName = term.Intern("=>")
)

// singleSidedRules translates Head => Body (single-sided unification), and remembers the predicates that need a
// last clause which throws.
type singleSidedRules struct {
	keys  []machine.Key
	first map[machine.Key]*Clause
}

func (r *singleSidedRules) translate(s *term.Store, clause *Clause, head, body term.Term) term.Term {
	body = s.New(term.Comma, term.Atom('!'), body)
	if guarded, ok := term.Match(head, term.Comma, 2); ok {
		head = guarded[0]
		body = s.New(term.Comma, guarded[1], body)
	}
	key, _ := machine.QualifiedHead(s, clause.Module, head)
	head = machine.WithoutModule(head)
	if r.first[key] == nil {
		if r.first == nil {
			r.first = map[machine.Key]*Clause{}
		}
		r.first[key] = clause
		r.keys = append(r.keys, key)
	}
	return s.New(term.Neck, s.New(term.Colon, sourceModule(key.Module), head), s.New(term.Comma, machine.SingleSided, body))
}

var noMatchingRuleName = term.Intern("$no_matching_rule")

func (r *singleSidedRules) noMatchClauses(s *term.Store) (clauses []*Clause) {
	for _, key := range r.keys {
		call, first := MostGeneral(s, key), r.first[key]
		clauses = append(clauses, &Clause{
			Written: syntax.Clause{Term: call, Span: first.Written.Span, Layout: first.Written.Layout},
			File:    first.File,
			Head:    call,
			Key:     first.Key,
			Module:  first.Key.Module,
			Body:    s.New(noMatchingRuleName, call),
		})
	}
	return clauses
}

// MostGeneral returns a goal for key whose arguments are all new variables.
func MostGeneral(s *term.Store, key machine.Key) term.Term {
	if key.Arity == 0 {
		return key.Name
	}
	goal := s.Alloc(key.Name, key.Arity)
	for i := range goal.Args {
		goal.Args[i] = s.NewVar()
	}
	return goal
}
