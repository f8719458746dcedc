package control

import (
	"slices"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// depthSearch is one call of call_with_depth_limit/3.
type depthSearch struct {
	term.Handle
	limit int
	// reached is the deepest level tried since the last solution.
	reached int
}

// reach notes a call at a level, and reports whether the limit allows it.
func (s *depthSearch) reach(level int) bool {
	s.reached = max(s.reached, level)
	return level <= s.limit
}

// depthScope is what the goals of one clause's body share.
type depthScope struct {
	term.Handle
	search *depthSearch
	level  int
	module term.Atom
	// cutTo is where the clause's cut goes back to.
	cutTo machine.Delimiter
	// isInLibrary says that the skill's predicates do not hide the library's.
	isInLibrary bool
}

const scopeBytes = 80

func (*depthScope) Count(census *term.Census) { census.AddBytes(scopeBytes) }

func newScope(m *machine.Machine, from depthScope) *depthScope {
	m.Allocated(scopeBytes)
	from.Handle = term.Handle{Kind: "scope"}
	from.cutTo = m.Delimit()
	return &from
}

var (
	depthGoalName    = term.Intern("$depth_goal")
	depthGrammarName = term.Intern("$depth_grammar")
	callName         = term.Intern("call")
	applyName        = term.Intern("$apply")
	depthRulesKey    = keyOf("depth_rules_", 2)
	depthMetaKey     = keyOf("depth_meta_", 2)
)

func defineDepthLimit(l *machine.Library) {
	onScope := func(name string, arity int, builtin func(*depthScope, *machine.Machine, []term.Term) bool) {
		l.Define(name, arity, func(m *machine.Machine, args []term.Term) bool {
			return builtin(state[*depthScope](m, args[0]), m, args[1:])
		})
	}
	// '$depth_start'(+Limit, -Scope)
	l.Define("$depth_start", 2, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[1], newScope(m, depthScope{search: &depthSearch{limit: library.Int(m, args[0]), reached: 1}}))
	})
	// '$depth_reached'(+Scope, -Level) starts the count again.
	onScope("$depth_reached", 2, func(s *depthScope, m *machine.Machine, args []term.Term) bool {
		reached := s.search.reached
		s.search.reached = 1
		return m.Unify(args[0], term.Integer(reached))
	})
	// '$depth_scope'(+Outer, +Levels, -Scope) has a cut of its own, so many levels down.
	onScope("$depth_scope", 3, func(s *depthScope, m *machine.Machine, args []term.Term) bool {
		inner := newScope(m, *s)
		inner.level += library.Int(m, args[0])
		return m.Unify(args[1], inner)
	})
	// '$depth_module'(+Outer, +Module, -Scope) keeps the cut.
	onScope("$depth_module", 3, func(s *depthScope, m *machine.Machine, args []term.Term) bool {
		inner := newScope(m, *s)
		inner.cutTo = s.cutTo
		inner.module, _ = machine.StripModule(m.Store, s.module, m.New(term.Colon, args[0], term.True))
		return m.Unify(args[1], inner)
	})
	onScope("$depth_cut", 1, func(s *depthScope, m *machine.Machine, _ []term.Term) bool {
		m.CutTo(s.cutTo)
		return true
	})
	onScope("$depth_call", 2, (*depthScope).call)
	onScope("$depth_step", 2, (*depthScope).step)
	onScope("$depth_clause", 4, (*depthScope).eachClause)
	for extra := range maxDepthExtra + 1 {
		onScope("$depth_goal", 3+extra, (*depthScope).callClosure)
	}
}

// maxDepthExtra is the most arguments that call/N adds.
const maxDepthExtra = 10

// callClosure is '$depth_goal'(+Scope, +Levels, +Closure, ?Argument...), which is call/N so many levels down.
func (s *depthScope) callClosure(m *machine.Machine, args []term.Term) bool {
	module, goal := machine.StripModule(m.Store, s.module, args[1])
	key, given := machine.Callable(m.Store, goal)
	if extra := args[2:]; len(extra) > 0 {
		goal = m.New(key.Name, slices.Concat(given, extra)...)
	}
	inner := newScope(m, depthScope{search: s.search, level: s.level + library.Int(m, args[0]), module: module})
	return m.Enter(m.Library().Predicate(depthMetaKey), nil, []term.Term{goal, inner})
}

func (s *depthScope) predicate(m *machine.Machine, key machine.Key) *machine.Predicate {
	if s.isInLibrary {
		return m.Library().Predicate(key)
	}
	return m.Predicate(key.In(s.module))
}

// step is '$depth_step'(+Scope, +Goal), for a goal of a body. There call/N takes no level.
func (s *depthScope) step(m *machine.Machine, args []term.Term) bool {
	if c, ok := args[0].(*term.Compound); ok && len(c.Args) > 0 && (c.Name == callName || c.Name == applyName) {
		return s.callClosure(m, append([]term.Term{term.Integer(0)}, c.Args...))
	}
	return s.call(m, args)
}

// call is '$depth_call'(+Scope, +Goal), for a goal that takes a level.
func (s *depthScope) call(m *machine.Machine, args []term.Term) bool {
	goal := args[0]
	key, given := machine.Callable(m.Store, goal)
	if !s.search.reach(s.level) {
		return false
	}
	switch p := s.predicate(m, key); {
	case p == nil || p.InLibrary() && !followed[key]:
		goal = s.limitGoalsIn(m, key, goal, given)
	case !p.IsWrapped():
		return m.Enter(m.Library().Predicate(depthRulesKey), nil, []term.Term{goal, s})
	}
	return m.Call(machine.Qualify(m.Store, s.module, goal))
}

// eachClause is '$depth_clause'(+Outer, +Goal, -Body, -Scope).
func (s *depthScope) eachClause(m *machine.Machine, args []term.Term) bool {
	key, given := machine.Callable(m.Store, args[0])
	p := s.predicate(m, key)
	if p == nil {
		return false
	}
	inner := newScope(m, depthScope{search: s.search, level: s.level + 1, module: s.module, isInLibrary: p.InLibrary()})
	if !p.InLibrary() {
		given = m.Qualified(p, s.module, given)
		inner.module = p.Module
	}
	body, scope, clauses := args[1], args[2], m.Clauses(p, given)
	return clauses.More() && m.Solutions(args, func() (ok, more bool) {
		ok = m.MatchClause(clauses.Next(), given, body) && m.Unify(scope, inner)
		return ok, clauses.More()
	})
}
