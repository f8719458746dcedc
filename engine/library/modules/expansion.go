package modules

import (
	"slices"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// The names of the predicates that rewrite source text.
var (
	TermExpansion = term.Intern("term_expansion")
	GoalExpansion = term.Intern("goal_expansion")
)

// Hooks returns the predicates of this name that apply to the text of a module: for each of that module, user and
// system, those with 4 and with 2 arguments that have clauses.
func Hooks(m *machine.Machine, module, name term.Atom) (byModule [][]machine.Key) {
	var seen []machine.Key
	for _, owner := range [...]term.Atom{module, machine.User, machine.System} {
		var keys []machine.Key
		for _, arity := range [...]int{4, 2} {
			key := m.Owner(machine.Key{Name: name, Arity: arity, Module: owner})
			if m.Defines(key) && m.Predicate(key).ClauseCount() > 0 && !slices.Contains(seen, key) {
				seen = append(seen, key)
				keys = append(keys, key)
			}
		}
		if keys != nil {
			byModule = append(byModule, keys)
		}
	}
	return byModule
}

func defineExpansion(l *machine.Library) {
	// '$hooks'(+Module, +Name, -Hooks) gives a list of lists of Module:Name/Arity.
	l.Define("$hooks", 3, func(m *machine.Machine, args []term.Term) bool {
		name, _ := machine.Callable(m.Store, args[1])
		var lists []term.Term
		for _, keys := range Hooks(m, machine.ModuleNamed(m.Store, args[0]), name.Name) {
			var hooks []term.Term
			for _, key := range keys {
				hooks = append(hooks, m.New(term.Colon, machine.ModuleName(m.Store, key.Module), m.Indicator(key.Name, key.Arity)))
			}
			lists = append(lists, m.List(hooks...))
		}
		return m.Unify(args[2], m.List(lists...))
	})
	l.Define("$pause", 0, func(m *machine.Machine, _ []term.Term) bool { return m.Suspend() })
	l.Define("$goal_arguments", 2, goalArguments)
}

// goalArguments is '$goal_arguments'(+Module:Goal, -Specifiers). Each is how many arguments a call adds to that
// argument, or else no integer. It fails if the predicate has no declaration.
func goalArguments(m *machine.Machine, args []term.Term) bool {
	key, _ := machine.QualifiedHead(m.Store, machine.User, args[0])
	var specifiers []term.Term
	key, isOwn := m.Library().Resolve(m, key)
	if isOwn || m.DeclaredMeta(key) != nil {
		specifiers = slices.Clone(m.DeclaredMeta(key))
	} else {
		for _, kind := range m.Library().Meta(key) {
			specifiers = append(specifiers, librarySpecifier(kind))
		}
	}
	for i, specifier := range specifiers {
		if specifier == term.Atom('^') {
			specifiers[i] = term.Integer(0)
		}
	}
	return specifiers != nil && m.Unify(args[1], m.List(specifiers...))
}

func librarySpecifier(kind machine.MetaArg) term.Term {
	switch kind {
	case machine.InspectedGoal:
		return term.Integer(0)
	case machine.Data, machine.GrammarBody:
		return term.Atom('?')
	}
	return term.Integer(kind)
}
