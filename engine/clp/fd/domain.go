package fd

import (
	"math/bits"

	"github.com/durableclause/durableclause/engine/clp/intset"
	"github.com/durableclause/durableclause/engine/term"
)

var (
	rangeName = term.Intern("..")
	unionName = term.Intern(`\/`)
)

const complementName term.Atom = '\\'

// parseDomain reads a domain such as 1..3 \/ 7.
func (s *solver) parseDomain(t term.Term) set {
	spans, ok := s.appendSpans(nil, t, 0)
	if !ok {
		panic(s.DomainError("clpfd_domain", t))
	}
	return s.union(spans)
}

func (s *solver) union(spans []span) set {
	s.Spend(term.WorkPerGas + 2*len(spans)*bits.Len(uint(len(spans))))
	return intset.Union(spans)
}

func (s *solver) appendSpans(spans []span, t term.Term, depth int) ([]span, bool) {
	s.Spend(term.WorkPerGas)
	s.Reserve(len(spans) * domainBytes)
	t = term.Deref(t)
	depth = s.Descend(depth)
	if term.IsVar(t) || term.IsInteger(t) {
		return append(spans, intset.Point(s.integer(t))), true
	}
	if ends, ok := term.Match(t, rangeName, 2); ok {
		lo, loOK := s.parseBound(ends[0], intset.Inf)
		hi, hiOK := s.parseBound(ends[1], intset.Sup)
		return append(spans, intset.Between(lo, hi)), loOK && hiOK
	}
	if parts, ok := term.Match(t, unionName, 2); ok {
		spans, ok = s.appendSpans(spans, parts[0], depth)
		if ok {
			return s.appendSpans(spans, parts[1], depth)
		}
	} else if inner, ok := term.Match(t, complementName, 1); ok {
		excluded, ok := s.appendSpans(nil, inner[0], depth)
		return append(spans, s.union(excluded).Complement()...), ok
	}
	return nil, false
}

func (s *solver) parseBound(t term.Term, infinity num) (num, bool) {
	t = term.Deref(t)
	if term.IsVar(t) || term.IsInteger(t) {
		return s.integer(t), true
	}
	return infinity, t == infinity.Term()
}

// domainTerm writes a domain as parseDomain reads it.
func (s *solver) domainTerm(values set) (t term.Term) {
	for _, p := range values {
		s.Spend(2 * term.WorkPerGas)
		part := p.Lo.Term()
		if !p.Single() || len(values) == 1 {
			part = s.New(rangeName, part, p.Hi.Term())
		}
		if t != nil {
			part = s.New(unionName, t, part)
		}
		t = part
	}
	return t
}

func in(s *solver, args []term.Term) bool {
	s.declare(args[0])
	return s.restrict(args[0], s.parseDomain(args[1]))
}

func ins(s *solver, args []term.Term) bool {
	return s.restrictAll(s.variables(args[0]), s.parseDomain(args[1]))
}

func (s *solver) restrictAll(x []term.Term, within set) bool {
	for _, each := range x {
		s.declare(each)
		if !s.restrict(each, within) {
			return false
		}
	}
	return true
}

func isConstrained(_ *solver, args []term.Term) bool {
	v, ok := args[0].(*term.Var)
	if ok {
		_, ok = v.Attribute(moduleName)
	}
	return ok
}

func reflection(property func(s *solver, x term.Term) term.Term) action {
	return func(s *solver, args []term.Term) bool { return s.Unify(args[1], property(s, args[0])) }
}

// degree returns the number of constraints on x that are not yet entailed.
func (s *solver) degree(x term.Term) (count int) {
	if d, _ := s.read(x); d == nil || d == unconstrained && !isConstrained(s, []term.Term{term.Deref(x)}) {
		return 0
	}
	for _, list := range s.state(term.Deref(x).(*term.Var))[:domainArg] {
		s.EachItem(list, func(p term.Term) bool {
			count += s.openConstraints(s.propagator(p))
			return true
		})
	}
	return count
}
