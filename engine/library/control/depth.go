package control

import (
	"slices"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// Under a depth limit, rules run in a rewritten form that counts levels. So the solver need not count them for all other goals.

const (
	scopeBytes = 80
	// maxCallExtra is the most arguments that call/N adds.
	maxCallExtra = 10
)

var depthGoalName = term.Intern("$depth_goal")

// depthSearch is one call of call_with_depth_limit/3.
type depthSearch struct {
	limit int
	// reached is the deepest level tried since the last solution.
	reached int
}

// depthScope is what the goals of one body share.
type depthScope struct {
	term.Handle
	search *depthSearch
	level  int
	module term.Atom
	// cutTo is where a rule's cut goes back to.
	cutTo machine.Delimiter
	// isInLibrary says that the skill's predicates do not hide the library's.
	isInLibrary bool
}

func (*depthScope) Count(census *term.Census) { census.AddBytes(scopeBytes) }

func (s *depthScope) below(m *machine.Machine, levels int, module term.Atom) *depthScope {
	m.Allocated(scopeBytes)
	return &depthScope{Handle: term.Handle{Kind: "scope"}, search: s.search, level: s.level + levels, module: module}
}

// reach notes a call at the scope's level, and reports whether the limit allows it.
func (s *depthScope) reach() bool {
	s.search.reached = max(s.search.reached, s.level)
	return s.level <= s.search.limit
}

func defineDepthLimit(l *machine.Library) {
	onScope := func(name string, arity int, builtin func(*depthScope, *machine.Machine, []term.Term) bool) {
		l.Define(name, arity, func(m *machine.Machine, args []term.Term) bool {
			return builtin(state[*depthScope](m, args[0]), m, args[1:])
		})
		l.DeclareStateless(keyOf(name, arity))
	}
	// '$depth_start'(+Limit, -Scope)
	l.Define("$depth_start", 2, func(m *machine.Machine, args []term.Term) bool {
		start := depthScope{search: &depthSearch{limit: library.Int(m, args[0]), reached: 1}}
		return m.Unify(args[1], start.below(m, 0, machine.User))
	})
	// '$depth_reached'(+Scope, -Level) starts the count again.
	onScope("$depth_reached", 2, func(s *depthScope, m *machine.Machine, args []term.Term) bool {
		reached := s.search.reached
		s.search.reached = 1
		return m.Unify(args[0], term.Integer(reached))
	})
	onScope("$depth_reach", 1, func(s *depthScope, _ *machine.Machine, _ []term.Term) bool { return s.reach() })
	onScope("$depth_cut", 1, (*depthScope).cut)
	onScope("$depth_call", 2, func(s *depthScope, m *machine.Machine, args []term.Term) bool { return s.call(m, args[0]) })
	for extra := range maxCallExtra + 1 {
		onScope("$depth_goal", 3+extra, (*depthScope).callClosure)
	}
}

func (s *depthScope) cut(m *machine.Machine, _ []term.Term) bool {
	m.CutTo(s.cutTo)
	return true
}

// callClosure is '$depth_goal'(+Scope, +Levels, +Closure, ?Argument...), which is call/N so many levels down.
func (s *depthScope) callClosure(m *machine.Machine, args []term.Term) bool {
	levels := library.Int(m, args[0])
	module, goal := machine.StripModule(m.Store, s.module, args[1])
	key, given := machine.Callable(m.Store, goal)
	if extra := args[2:]; len(extra) > 0 {
		goal = m.New(key.Name, slices.Concat(given, extra)...)
	}
	if kindOf(goal) != connective {
		return s.below(m, levels, module).call(m, goal)
	}
	// As in SWI-Prolog, it is a clause of its own.
	body := limitedBody{m: m, scope: s.below(m, levels+1, module), cut: cutName}.rewrite(goal)
	return m.Call(machine.Qualify(m.Store, module, body))
}

// call runs a goal that takes a level.
func (s *depthScope) call(m *machine.Machine, goal term.Term) bool {
	module, goal := machine.StripModule(m.Store, s.module, goal)
	if module != s.module {
		s = s.below(m, 0, module)
	}
	key, args := machine.Callable(m.Store, goal)
	if !s.reach() {
		return false
	}
	var p *machine.Predicate
	if s.isInLibrary {
		p = m.Library().Predicate(key)
	} else {
		p = m.Predicate(key.In(module))
	}
	switch {
	case p == nil || p.InLibrary() && !followed[key]:
		goal = s.limitGoalsIn(m, key, goal, args)
	case !p.IsWrapped():
		return s.eachClause(m, p, args)
	}
	return m.Call(machine.Qualify(m.Store, module, goal))
}

func (s *depthScope) eachClause(m *machine.Machine, p *machine.Predicate, args []term.Term) bool {
	inner := s.below(m, 1, s.module)
	inner.cutTo = m.Delimit()
	inner.isInLibrary = p.InLibrary()
	if !p.InLibrary() {
		args = m.Qualified(p, s.module, args)
		inner.module = p.Module
	}
	scope, clauses := []term.Term{inner}, m.Clauses(p, args)
	return clauses.More() && m.Solutions(args, func() (ok, more bool) {
		clause := clauses.Next()
		if clause.IsFact() {
			return m.MatchClause(clause, args, term.True), clauses.More()
		}
		return m.Enter(limitedRule(m, clause), scope, args), clauses.More()
	})
}
